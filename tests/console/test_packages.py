"""Uploading packages, their versions and their publishers."""

from packages.commands import upload
from packages.conftest import cli  # noqa: F401
from playwright.sync_api import expect

from .controls import button, row, submit

ID = "acme.tips"
SITE = "https://tips.example"


def choose(page, package):
    button(page, "Upload package").click()
    page.locator("input[type=file]").set_input_files(package)
    return page.get_by_role("dialog")


def trust(page, key):
    button(page, "Trust a key").click()
    page.get_by_role("textbox", name="Name").fill(key.name)
    page.get_by_label("Public key").fill(key.with_suffix(".pub").read_text())
    submit(page, "Trust")


def test_a_signed_package_is_reviewed_and_installed_once_its_key_is_trusted(serve, console, cli):  # noqa: F811
    key, successor = (cli.key(name, trusted=False) for name in ("acme", "successor"))
    package = cli.package(ID, key=key, name="<b>Tips</b>", permissions={"http": [SITE]})
    host = serve()
    page = console(host, "/packages")
    dialog = choose(page, {"name": "cut", "mimeType": "application/zip", "buffer": package.read_bytes()[:-40]})
    expect(dialog.get_by_role("alert")).to_contain_text("The request was not accepted")
    page.locator("input[type=file]").set_input_files(package)
    expect(dialog).to_contain_text("Not trusted")
    expect(button(dialog, "Approve and install")).to_be_disabled()
    submit(page, "Cancel")

    trust(page, key)
    trust(page, successor)
    dialog = choose(page, package)
    expect(dialog.get_by_role("listitem")).to_contain_text(["<b>Tips</b>", "Published by acme", f"http:{SITE}"])
    assert host.items("packages") == []
    submit(page, "Approve and install")
    expect(page.get_by_role("heading", level=1)).to_have_text("<b>Tips</b>")
    assert host.plugin(ID)["rights"]["granted"] == [f"http:{SITE}"]

    page.get_by_role("tab", name="Versions").click()
    choose(page, cli.package(ID, "2.0.0", key=successor)).get_by_label("Hand this id").check()
    submit(page, "Install")
    assert host.plugin(ID)["version"] == "2.0.0"
    page.get_by_role("link", name="Packages").click()
    button(page, "Stop trusting acme").click()
    submit(page, "Stop trusting")
    assert [publisher["name"] for publisher in host.items("publishers")] == ["successor"]


def test_an_update_is_declined_approved_rolled_back_and_removed(serve, console, cli):  # noqa: F811
    host = serve()
    update = cli.package(ID, "2.0.0", permissions={"http": [SITE]})
    for package in (cli.package(ID), update):
        upload(host, package).raise_for_status()
    page = console(host, "/packages")
    expect(row(page, ID)).to_contain_text("An update waits")
    page.get_by_role("link", name=ID).click()
    button(page, "Decline 2.0.0").click()
    submit(page, "Decline")
    assert host.api("GET", f"packages/{ID}")["waiting"] is None

    upload(host, update).raise_for_status()
    page.reload()
    button(page, "Review the update").click()
    expect(row(page.get_by_role("dialog"), SITE)).to_contain_text("New")
    submit(page, "Approve and install")
    expect(row(page, "Installed")).to_contain_text("2.0.0")
    button(page, "Roll back 1.0.0").click()
    submit(page, "Roll back")
    expect(row(page, "Installed")).to_contain_text("1.0.0")

    button(page, f"Remove {ID}").click()
    submit(page, "Remove")
    button(page, f"Delete data {ID}").click()
    submit(page, "Delete data")
    expect(page.get_by_text("No packages are installed")).to_be_visible()
