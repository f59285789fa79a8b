"""The list of plugins, and the dialogs that change it."""

import json

from harness.plugins import value, write_plugin
from playwright.sync_api import expect

from .controls import button, card, choose, field, sent_by
from .rooms import SECRET, add_rooms


def test_a_plugin_is_created_switched_deleted_and_brought_back(serve, console, service):
    host = serve()
    page = console(host)
    button(page, "New plugin").click()
    dialog = page.get_by_role("dialog")
    button(dialog, "Create").click()
    expect(dialog.get_by_text("This is required.")).to_have_count(2)
    field(dialog, "Name").fill("Rooms")
    field(dialog, "Description").fill("会议室")
    field(dialog, "Base URL").fill(service.url)
    field(dialog, "Sort order").fill("-5")
    button(dialog, "Add header").click()
    field(dialog, "Headers: Name").fill("X-Api-Key")
    dialog.get_by_label("X-Api-Key", exact=True).fill(SECRET)
    button(dialog, "Create").click()
    expect(page.get_by_role("heading", name="Rooms")).to_be_visible()
    made = host.plugin("rooms")
    assert (made["description"], made["secrets"]["headers"]) == ("会议室", ["X-Api-Key"])

    page.get_by_role("navigation").get_by_role("link", name="Plugins").click()
    expect(page.get_by_role("article").first).to_contain_text("Rooms")
    page.get_by_role("switch", name="Enable Rooms").press("Space")
    expect(card(page, "Rooms")).to_contain_text("Disabled")
    assert not host.plugin("rooms")["enabled"]

    button(choose(page, "Rooms", "Delete"), "Delete").click()
    expect(card(page, "Rooms")).to_have_count(0)
    button(page, "Undo").click()
    expect(card(page, "Rooms")).to_be_visible()

    page.get_by_role("article").filter(has_text="mortise.agent").get_by_role("button").click()
    expect(page.get_by_role("menuitem")).to_have_text(["Export manifest"])


def test_editing_erases_no_other_data(serve, console, service):
    host = serve()
    tool = add_rooms(host, service.url)
    host.api("POST", "plugins", {"type": "http", "name": "Desks", "description": "Desks.", "url": service.url})
    before = {name: host.api("GET", f"plugins/{name}/manifest") for name in ("rooms", "desks")}
    page = console(host)

    dialog = choose(page, "Rooms", "Edit")
    button(dialog, "Choose an icon").click()
    button(page, "calendar").click()
    assert SECRET not in page.content()
    assert sent_by(page, "PATCH", button(dialog, "Save").click) == {"icon": "calendar"}
    expect(dialog).to_have_count(0)
    button(choose(page, "Desks", "Edit"), "Save").click()
    expect(dialog).to_have_count(0)

    assert host.api("GET", "plugins/rooms/manifest") == {**before["rooms"], "icon": "calendar"}
    assert host.api("GET", "plugins/rooms/tools/get_room") == tool
    assert value(host.call("rooms__get_room", {"id": 7})) == {"seats": 12}
    assert service.requests[-1].headers["X-Api-Key"] == SECRET
    assert host.api("GET", "plugins/desks/manifest") == before["desks"]
    assert host.plugin("desks")["secrets"] == {}


def test_keeping_replacing_and_clearing_a_secret_are_distinct(serve, console, service):
    host = serve()
    add_rooms(host, service.url)
    page = console(host)

    def key_after(*actions, typed=None):
        dialog = choose(page, "Rooms", "Edit")
        for action in actions:
            button(dialog, f"{action} X-Api-Key").click()
        if typed:
            button(dialog, "Save").click()
            expect(dialog.get_by_text("This is required.")).to_be_visible()
            dialog.get_by_label("X-Api-Key", exact=True).fill(typed)
        button(dialog, "Save").click()
        expect(dialog).to_have_count(0)
        host.call("rooms__get_room", {"id": 7})
        return service.requests[-1].headers["X-Api-Key"]

    dialog = choose(page, "Rooms", "Edit")
    field(dialog, "Base URL").fill("https://rooms.example")
    expect(dialog.get_by_role("alert")).to_contain_text("do not follow a plugin to a new address")
    button(dialog, "Cancel").click()

    assert key_after("Clear", "Keep") == SECRET
    assert key_after("Replace", typed="another-key") == "another-key"
    assert key_after("Clear") is None


def test_dialogs_work_by_keyboard(serve, console, service):
    host = serve()
    add_rooms(host, service.url)
    page = console(host)
    menu, dialog = button(page, "Actions for Rooms"), page.get_by_role("dialog", name="Edit plugin")
    menu.press("Enter")
    page.get_by_role("menuitem", name="Edit").press("Enter")
    expect(field(dialog, "Name")).to_be_focused()
    page.keyboard.press("Shift+Tab")
    page.keyboard.press("Enter")
    expect(button(page, "puzzle")).to_be_focused()
    page.keyboard.press("Escape")
    expect(button(dialog, "Choose an icon")).to_be_focused()
    page.keyboard.press("Escape")
    expect(dialog).to_have_count(0)
    expect(menu).to_be_focused()


def test_an_edit_does_not_overwrite_someone_elses(serve, console, service):
    host = serve()
    add_rooms(host, service.url)
    page = console(host)
    dialog = choose(page, "Rooms", "Edit")
    field(dialog, "Description").fill("Mine.")
    host.api("PATCH", "plugins/rooms", {"description": "Theirs."})
    expect(page.get_by_text("Theirs.")).to_be_attached()
    button(dialog, "Save").click()
    expect(dialog.get_by_role("alert")).to_contain_text("Someone changed this")
    expect(field(dialog, "Description")).to_have_value("Mine.")
    assert host.plugin("rooms")["description"] == "Theirs."


def test_chosen_operations_are_imported_from_a_file(serve, console, service):
    paths = {f"/{name}": {"get": {"operationId": name, "responses": {}}} for name in ("rooms", "desks")}
    document = {"openapi": "3.0.3", "info": {"title": "Office"}, "servers": [{"url": service.url}], "paths": paths}
    page = console(serve())
    button(page, "Import OpenAPI").click()
    field(page, "Or paste it here").fill("not a description")
    button(page, "Preview").click()
    expect(page.get_by_role("dialog").get_by_role("alert")).to_be_visible()
    file = {"name": "office.json", "mimeType": "application/json", "buffer": json.dumps(document).encode("utf-16")}
    page.locator("input[type=file]").set_input_files(file)
    button(page, "Preview").click()
    page.get_by_role("checkbox", name="GET /desks").uncheck()
    button(page, "Import 1 tool").click()
    expect(page.get_by_role("heading", name="Office")).to_be_visible()
    expect(page.get_by_role("article")).to_contain_text(["GET /rooms"])
    expect(page.get_by_role("article")).to_have_count(1)


def test_long_lists_are_paged_and_filtered_by_the_host(serve, console, service, tmp_path):
    tools = [
        {"name": f"t{n}", "description": "A tool.", "httpConfig": {"method": "GET", "path": "/"}} for n in range(10)
    ]
    runtime = {"kind": "http", "baseUrl": service.url}
    for n in range(1000):
        write_plugin(tmp_path / f"many/{n}", f"bulk.p{n:03}", runtime=runtime, contributes={"tools": tools})
    host = serve("--plugins", tmp_path / "many")
    host.api("PATCH", "plugins/bulk.p500", {"enabled": False})
    page = console(host)
    cards = page.get_by_role("article")
    page.get_by_label("Type").select_option("HTTP")
    expect(page.get_by_text("1–24 of 1,000")).to_be_visible()
    expect(cards).to_have_count(24)
    button(page, "Next page").click()
    expect(cards.first).to_contain_text("bulk.p024")
    page.get_by_label("Status").select_option("Disabled")
    expect(cards.get_by_role("heading")).to_have_text(["bulk.p500"])
    page.get_by_role("searchbox").fill("P99")
    button(page, "Clear the filters").click()
    page.get_by_role("searchbox").fill("P99")
    expect(cards).to_have_count(10)

    page.get_by_role("link", name="Tools", exact=True).click()
    page.get_by_label("Type").select_option("HTTP")
    expect(page.get_by_text("1–24 of 9,990")).to_be_visible()
    expect(cards).to_have_count(24)


def test_what_a_plugin_supplies_stays_text(serve, console, service, tmp_path):
    markup = f'<img src="{service.url}/seen"><b>bold</b>'
    for name, icon in {"markup": markup, "link": f"{service.url}/icon.png", "inherited": "constructor"}.items():
        write_plugin(tmp_path / f"odd/{name}", f"odd.{name}", name=f"{name} {markup}", description=markup, icon=icon)
    page = console(serve("--plugins", tmp_path / "odd"))
    expect(page.get_by_text(markup, exact=True)).to_have_count(3)
    expect(page.locator("main img, main b")).to_have_count(0)
    page.get_by_role("link", name=f"markup {markup}").click()
    expect(page.get_by_role("heading", level=1)).to_have_text(f"markup {markup}")
    assert service.requests == []


def test_language_theme_and_a_narrow_screen(serve, console):
    host = serve()
    page = console(host, locale="zh-CN", color_scheme="dark", viewport={"width": 375, "height": 700})
    root = page.locator("html")
    expect(page.get_by_role("heading", name="插件", exact=True)).to_be_visible()
    expect(page.get_by_role("article").first).to_be_visible()
    expect(root).to_have_attribute("data-mantine-color-scheme", "dark")
    assert root.evaluate("root => root.scrollWidth") == 375
    button(page, "菜单").click()
    for menu, item in [("主题", "浅色"), ("语言", "English")]:
        button(page, menu).click()
        page.get_by_role("menuitem", name=item).click()
    page.reload()
    expect(page.get_by_role("heading", name="Plugins", exact=True)).to_be_visible()
    expect(root).to_have_attribute("lang", "en")
    expect(root).to_have_attribute("data-mantine-color-scheme", "light")

    host.stop()
    expect(page.get_by_role("alert")).to_contain_text("cannot be reached")


def test_a_lapsed_session_returns_to_the_sign_in(serve, console):
    host = serve()
    page = console(host)
    expect(page.get_by_role("article").first).to_be_visible()
    page.evaluate("""localStorage.setItem("mortise.session", '{"token": "ms_lapsed", "administrator": true}')""")
    page.reload()
    expect(page.get_by_role("heading", name="Sign in to Mortise")).to_be_visible()
