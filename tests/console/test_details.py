"""A plugin's rights, settings, problems and activity, and the picture of contribution points."""

from clients.messages import PEEK
from harness.plugins import EXAMPLES, PROBE, failure, value, write_plugin
from playwright.sync_api import expect

from .controls import button, field, sent_by
from .rooms import SECRET


def test_rights_are_approved_and_revoked_and_calls_are_charted(serve, console):
    host = serve("--plugins", EXAMPLES / "notes")
    page = console(host, "/plugins/example.notes")
    button(page, "Review").click()
    sent_by(page, "PUT", button(page, "Approve all").click)
    value(host.call("example.notes__add_note", {"text": "Hello"}))
    sent_by(page, "PUT", button(page, "Revoke storage").click)
    assert "denied" in failure(host.call("example.notes__list_notes"))
    expect(page.get_by_role("listitem")).to_contain_text("Not approved")

    page.get_by_role("tab", name="Activity").click()
    expect(page.get_by_role("figure", name="Calls").get_by_text("2", exact=True)).to_be_visible()
    expect(page.get_by_role("figure", name="Errors").get_by_text("1", exact=True)).to_be_visible()
    expect(page.get_by_role("figure", name="Mean latency")).to_contain_text("ms")


def test_settings_keep_their_secret_until_it_is_cleared(serve, console, service):
    host = serve()
    settings = {"provider": "openai-compatible", "baseUrl": service.url, "model": "small"}
    host.api("PUT", "plugins/mortise.agent/settings", {**settings, "apiKey": SECRET})
    page = console(host, "/plugins/mortise.agent/settings")
    field(page, "maxSteps").fill("0")
    button(page, "Save").click()
    expect(page.get_by_role("alert")).to_contain_text("invalid settings")
    field(page, "maxSteps").fill("5")
    assert sent_by(page, "PUT", button(page, "Save").click) == {**settings, "maxSteps": 5}
    assert host.plugin("mortise.agent")["settings"]["secrets"] == {"apiKey": True}
    expect(page.get_by_text("Saved", exact=True)).to_be_visible()
    button(page, "Clear apiKey").click()
    sent_by(page, "PUT", button(page, "Save").click)
    assert host.plugin("mortise.agent")["settings"]["secrets"] == {"apiKey": False}


def test_load_errors_are_shown_with_their_place(serve, console, tmp_path):
    write_plugin(tmp_path / "all/lost", "test.lost", runtime={"kind": "wasm", "component": "absent.wasm"})
    (write_plugin(tmp_path / "all/garbled", "test.garbled") / "manifest.json").write_text("{\n  oops")
    page = console(serve("--plugins", tmp_path / "all"))
    page.get_by_label("Status").select_option("Failed")
    expect(page.get_by_role("article").filter(has_text="garbled")).to_contain_text("manifest.json:2")
    page.get_by_role("link", name="test.lost").click()
    expect(page.get_by_role("alert")).to_contain_text("absent.wasm")
    expect(page.get_by_role("alert")).to_contain_text("manifest.json:")


def test_a_plugins_own_page_is_framed(serve, console, tmp_path):
    folder = write_plugin(tmp_path / "site", "test.site", routes={"files": "public"})
    (folder / "public").mkdir()
    (folder / "public/index.html").write_text("<h1>Its own page</h1>")
    page = console(serve("--plugins", folder), "/plugins/test.site/page")
    expect(page.frame_locator("iframe").get_by_role("heading")).to_have_text("Its own page")


def test_the_log_is_shown_by_level(serve, console):
    host = serve("--plugins", PROBE)
    value(host.call(PEEK, {"steps": [{"do": "log", "message": "<b>started</b>", "times": 1}]}))
    page = console(host, "/plugins/test.probe/activity")
    log = page.get_by_role("region", name="Log")
    expect(log).to_contain_text("<b>started</b>")
    log.get_by_label("Level").select_option("error")
    expect(log).to_contain_text("Nothing has been logged")


def test_points_show_who_contributes_and_what_is_refused_or_dormant(serve, console, tmp_path):
    point = {"id": "test.owner/units", "schema": {"type": "object", "required": ["symbol"]}}
    write_plugin(tmp_path / "all/owner", "test.owner", contributes={"contributionPoints": [point]})
    for name, target, data in [
        ("good", "test.owner/units", {"symbol": "km"}),
        ("bad", "test.owner/units", {}),
        ("early", "test.absent/things", {}),
    ]:
        contributes = {"contributions": [{"point": target, "data": data}]}
        write_plugin(tmp_path / f"all/{name}", f"test.{name}", contributes=contributes)
    page = console(serve("--plugins", tmp_path / "all"), "/points")
    units = page.get_by_role("region", name="test.owner/units")
    expect(units.get_by_role("link")).to_have_text("test.owner")
    expect(units.get_by_role("button", name="test.bad Refused")).to_contain_text("symbol")
    expect(page.get_by_role("region", name="test.absent/things")).to_contain_text("no plugin test.absent is loaded")
    units.get_by_role("button", name="test.good km Accepted").click()
    expect(page.get_by_role("dialog")).to_contain_text('"symbol": "km"')
