"""Tokens, roles and the audit log."""

import time

from identity.people import Person, person
from playwright.sync_api import expect

from .controls import button, links, row, submit
from .rooms import add_rooms


def test_a_token_is_shown_once_and_revoked(serve, console, service):
    host = serve()
    add_rooms(host, service.url)
    page = console(host, "/tokens")
    expect(page.get_by_text("No tokens yet")).to_be_visible()
    button(page, "New token").click()
    page.get_by_role("textbox", name="User").fill("a/b")
    button(page, "Issue").click()
    expect(page.get_by_role("alert")).to_contain_text("slash")
    page.get_by_role("textbox", name="User").fill("<b>报表")
    page.get_by_label("Role").select_option("Read-only")
    page.get_by_label("Expires after").select_option("7 days")
    page.get_by_role("dialog").get_by_label("Scope").fill("mortise.formula-tips, rooms__get_room")
    button(page, "Issue").click()
    token = page.get_by_role("group", name="Token").inner_text().strip()
    submit(page, "Done")
    assert token not in page.content()
    [issued] = host.items("tokens")
    assert (issued["role"], issued["scope"]) == ("readonly", ["mortise.formula-tips", "rooms__get_room"])
    assert round((issued["expiresAt"] - time.time()) / 86_400) == 7
    expect(row(page, "<b>报表")).to_contain_text("Only mortise.formula-tips")

    theirs = console(host, token=token)
    expect(theirs.get_by_role("group", name="Account")).to_contain_text("<b>报表Read-onlydefault")
    expect(links(theirs)).to_have_text(["My credentials"])
    button(page, "Revoke <b>报表").click()
    submit(page, "Revoke")
    assert Person(host, token).http.get("me").status_code == 401
    expect(theirs.get_by_role("heading", name="Sign in to Mortise")).to_be_visible()


def test_an_expired_token_is_marked(serve, console):
    host = serve()
    host.api("POST", "tokens", {"user": "mei"})
    host.api("POST", "tokens", {"user": "ann", "expiresInSeconds": 600})
    page = console(host)
    page.clock.set_fixed_time(time.time() + 1200)
    page.get_by_role("link", name="Tokens").click()
    expect(row(page, "ann").get_by_text("Expired", exact=True)).to_be_visible()
    expect(row(page, "mei")).not_to_contain_text("Expired")


def test_a_user_has_only_their_own_pages(serve, console):
    host = serve()
    page = console(host, "/tokens", token=person(host, "mei").token)
    expect(links(page)).to_have_text(["Chat", "My credentials"])
    expect(page.get_by_text("There is no such page")).to_be_visible()


def test_a_readonly_administrator_is_offered_no_change(serve, console, service):
    host = serve()
    add_rooms(host, service.url)
    host.api("POST", "organisations", {"name": "north"})
    [tool] = host.items("plugins/rooms/tools")
    page = console(host, token=person(host, "auditor", role="administrator", readonly=True).token)
    expect(page.get_by_role("switch", name="Enable Rooms")).to_be_disabled()
    button(page, "Actions for Rooms").click()
    expect(page.get_by_role("menuitem")).to_have_text(["Export manifest"])
    page.keyboard.press("Escape")
    main = page.get_by_role("main")
    for route, shown, absent in [
        ("plugins", "Rooms", ["New plugin", "Import OpenAPI", "Upload package"]),
        ("plugins/rooms/tools", tool["title"], ["New tool"]),
        (f"plugins/rooms/tools/{tool['id']}", tool["wireName"], ["Trial run"]),
        ("plugins/rooms/rights", "Granted", ["Revoke"]),
        ("plugins/mortise.agent/settings", "apiKey", ["Save"]),
        ("packages", "No packages are installed", ["Upload package", "Trust a key"]),
        ("tokens", "auditor", ["New token", "Revoke"]),
        ("organisations", "north", ["New organisation", "Delete"]),
    ]:
        page.goto(f"{host.url}/#/{route}")
        expect(main).to_contain_text(shown)
        for name in absent:
            expect(main.get_by_text(name, exact=True)).to_have_count(0)


def test_the_audit_log_is_searched_filtered_and_paged(serve, console):
    host = serve()
    assert person(host, "<i>mei").http.post("tokens", json={"user": "x"}).status_code == 403
    for number in range(55):
        host.api("POST", "tokens", {"user": f"user-{number}"})
    page = console(host, "/audit")
    records = page.get_by_role("listitem")
    expect(records).to_have_count(50)
    expect(row(page, "<i>mei")).to_have_count(0)
    button(page, "Next page").click()
    expect(row(page, "Denied")).to_contain_text("<i>mei")

    page.get_by_role("searchbox").fill("MEI")
    expect(records).to_have_count(2)
    page.get_by_label("Kind").select_option("Denial")
    expect(records).to_have_count(1)
    button(records, "POST /api/v1/tokens").press("Enter")
    expect(page.get_by_role("dialog")).to_contain_text('"outcome": "denied"')
    page.keyboard.press("Escape")
    page.get_by_label("Outcome").select_option("Succeeded")
    button(page, "Clear the filters").click()
    expect(records).to_have_count(50)
    page.get_by_label("Before").fill("2001-01-01T00:00")
    button(page, "Clear the filters").click()
    expect(records).to_have_count(50)

    host.api("POST", "organisations", {"name": "north"})
    button(page, "Refresh").click()
    expect(records.first).to_contain_text("POST /api/v1/organisations")
