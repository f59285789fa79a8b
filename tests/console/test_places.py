"""The console in another organisation, and under another application's path."""

import pytest
from agent.providers import Say
from embedding.test_table_app import users  # noqa: F401
from harness.host import TOKEN
from playwright.sync_api import expect

from .controls import button, links, row, submit

EDITOR = "/plugins/mortise.formula-tips/page"


def sign_in(page, url, token):
    page.goto(url)
    page.get_by_label("Token", exact=True).fill(token)
    page.keyboard.press("Enter")


def use_the_editor(page):
    """Its check of a formula is a tool call through the browser SDK."""
    editor = page.frame_locator("iframe")
    editor.locator("#draft").fill("{Customer.Frist Name}")
    expect(editor.get_by_role("listitem")).to_contain_text("Customer.First Name")
    return editor


def test_an_operator_creates_enters_and_deletes_an_organisation(serve, console):
    host = serve()
    page = console(host, "/organisations")
    button(page, "New organisation").click()
    page.get_by_role("textbox", name="Name").fill("North Side")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("lower-case")
    page.get_by_role("textbox", name="Name").fill("north")
    submit(page, "Create")
    button(page, "Allowance of north").click()
    page.get_by_label("Allowed rights").fill(" privateHttp:http://rooms.example:8080 \n\n")
    submit(page, "Save")
    assert host.api("GET", "organisations/north")["allowance"] == ["privateHttp:http://rooms.example:8080"]

    page.get_by_role("link", name="Switch to north").click()
    expect(page.get_by_role("group", name="Account")).to_contain_text("Operatornorth")
    page.get_by_role("switch", name="Enable Formula").press("Space")
    expect(page.get_by_role("article", name="Formula")).to_contain_text("Disabled")
    assert host.plugin("mortise.formula-tips")["enabled"]

    page.get_by_role("link", name="Organisations").click()
    page.get_by_role("link", name="Switch to default").click()
    expect(page.get_by_role("group", name="Account")).to_contain_text("Operatordefault")
    page.get_by_role("link", name="Organisations").click()
    button(page, "Delete north").click()
    expect(button(page, "Delete")).to_be_disabled()
    page.get_by_label("Type its name").fill("north")
    submit(page, "Delete")
    expect(row(page, "north")).to_have_count(0)
    assert host.items("organisations") == [{"name": "default"}]


def test_a_member_is_led_back_from_another_organisation(serve, console):
    host = serve()
    for name in ("north", "south"):
        host.api("POST", "organisations", {"name": name})
    token = host.http.post("/orgs/north/api/v1/tokens", json={"user": "lead", "role": "administrator"}).json()["token"]
    page = console(host, token=token, prefix="/orgs/south")
    expect(page.get_by_role("alert")).to_contain_text("another organisation")
    page.get_by_role("link", name="Go to your own organisation").click()
    expect(page.get_by_role("group", name="Account")).to_contain_text("leadAdministratornorth")
    expect(links(page).last).to_have_text("Audit log")


@pytest.mark.parametrize("name", ["north", "plugins"])
def test_chat_and_a_plugins_page_use_the_organisations_own_agent(serve, compiled_data, new_page, model, name):
    host = serve(data=compiled_data)
    host.api("POST", "organisations", {"name": name})
    host.api("PATCH", f"organisations/{name}", {"allowance": [f"http:{model.server.url}"]})
    host.http.put(f"/orgs/{name}/api/v1/plugins/mortise.agent/settings", json=model.settings).raise_for_status()
    page = new_page()
    sign_in(page, f"{host.url}/orgs/{name}#{EDITOR}", TOKEN)
    expect(use_the_editor(page).get_by_role("button", name="Ask AI")).to_be_visible()
    model.script(Say("Hello from here."))
    page.get_by_role("link", name="Chat").click()
    page.get_by_role("textbox", name="Message").fill("Hello?")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Hello from here.")).to_be_visible()


def test_the_console_works_where_an_application_mounts_it(users, new_page):  # noqa: F811
    owner = users["owner"]
    token = owner.post("/mortise/api/v1/tokens", json={"user": "owner", "role": "administrator"}).json()["token"]
    mount = str(owner.base_url.join("/mortise"))
    page, requested = new_page(), []
    page.on("request", lambda request: requested.append(request.url))
    sign_in(page, mount, token)
    expect(page.get_by_role("article", name="tables", exact=True)).to_contain_text("Native")
    page.get_by_role("link", name="Chat").click()
    expect(page.get_by_text("No model is set up")).to_be_visible()
    page.goto(f"{mount}/#{EDITOR}")
    use_the_editor(page)
    assert [url for url in requested if not url.startswith(mount)] == []
