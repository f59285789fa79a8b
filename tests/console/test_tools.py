"""The tool editor and its trial run."""

import json

from harness.plugins import EXAMPLES, value
from playwright.sync_api import expect

from .controls import button, card, choose, field, sent_by
from .rooms import GET_ROOM, SECRET, add_rooms


def fill_row(table, number, name, kind="String", default=None):
    field(table, f"Name {number}").fill(name)
    field(table, f"Description {number}").fill(f"The {name}.")
    table.get_by_label(f"Type {number}", exact=True).select_option(kind)
    if default:
        field(table, f"Default {number}").fill(default)


def test_a_tool_with_nested_inputs_is_built_and_tried(serve, console, service):
    host = serve()
    add_rooms(host, service.url)
    page = console(host, "/plugins/rooms")
    page.get_by_role("link", name="New tool").click()
    field(page, "Name").fill("book")
    field(page, "Description").fill("Books a room.")
    page.get_by_label("Method", exact=True).select_option("POST")
    field(page, "Path").fill("/rooms/{i}")
    field(page, "Path").fill("/rooms/{id}")
    expect(field(page, "Name 1")).to_have_value("id")
    expect(field(page, "Name 2")).to_have_count(0)
    expect(page.get_by_text(service.url, exact=True)).to_be_visible()
    for _ in range(3):
        button(page, "Add input").click()
    button(page, "Create").click()
    expect(page.get_by_role("alert")).to_have_text("Fill in the marked fields.")
    fill_row(page, "1", "id", "Integer")
    expect(page.get_by_role("checkbox", name="Required 1")).to_be_checked()
    fill_row(page, "2", "guest", "Object")
    button(page, "Add a field 2").click()
    fill_row(page, "2.1", "badge", "Integer")
    fill_row(page, "3", "hours", "Number", default="1.50")
    page.get_by_label("Sent in 3").select_option("Query")
    fill_row(page, "4", "tags", "Array", default='["a", "b"]')
    field(page, "Description 4.1").fill("A tag.")
    button(page, "Create").click()

    button(page, "Trial run").click()
    trial = page.get_by_role("dialog")
    field(trial, "id").fill("7")
    field(trial, "guest").fill("{")
    button(trial, "Run").click()
    expect(trial.get_by_text("This is not valid JSON.")).to_be_visible()
    field(trial, "guest").fill('{"badge": 9007199254740993}')
    button(trial, "Run").click()
    request = trial.get_by_role("region", name="Request")
    expect(request).to_contain_text(f"POST {service.url}/rooms/7?hours=1.5")
    expect(request).to_contain_text("x-api-key: ***", ignore_case=True)
    expect(trial.get_by_role("region", name="Result")).to_contain_text('"seats": 12')
    assert json.loads(service.requests[-1].body) == {"guest": {"badge": 9007199254740993}, "tags": ["a", "b"]}
    assert SECRET not in page.content()

    button(trial, "Use as output parameters").click()
    [seats, floor] = sent_by(page, "PATCH", button(page, "Save").click)["responseSchema"]
    assert (seats["type"], floor["children"][0]["name"]) == ("Number", "level")


def test_a_path_alone_makes_a_working_tool(serve, console, service):
    host = serve()
    add_rooms(host, service.url)
    page = console(host, "/plugins/rooms")
    page.get_by_role("link", name="New tool").click()
    field(page, "Name").fill("look")
    field(page, "Description").fill("Looks at a room.")
    field(page, "Path").press_sequentially("/rooms/{id}")
    sent_by(page, "POST", button(page, "Create").click)
    assert value(host.call("rooms__look", {"id": "7"}))["seats"] == 12


def test_an_edit_sends_only_its_part_and_keeps_what_has_no_column(serve, console, service):
    host = serve()
    before = add_rooms(host, service.url)
    page = console(host, "/plugins/rooms")
    page.get_by_role("link", name="get_room").click()
    field(page.get_by_role("region", name="Input parameters"), "Description 2").fill("Detail.")
    page.go_back()
    page.get_by_role("link", name="get_room").click()
    assert list(sent_by(page, "PATCH", button(page, "Save").click)) == ["paramsSchema"]
    after = host.api("GET", "plugins/rooms/tools/get_room")
    assert after["paramsSchema"] == [before["paramsSchema"][0], {**before["paramsSchema"][1], "description": "Detail."}]
    assert after["responseSchema"] == before["responseSchema"]

    expect(page.get_by_text("Unsaved changes")).to_have_count(0)
    field(page, "Name").fill("find_room")
    host.api("PATCH", "plugins/rooms/tools/get_room", {"description": "Theirs."})
    button(page, "Save").click()
    expect(page.get_by_text("Someone changed this")).to_be_visible()
    button(page, "Discard").click()
    expect(field(page, "Description")).to_have_value("Theirs.")


def test_tools_are_switched_filtered_and_deleted(serve, console, service):
    host = serve()
    add_rooms(host, service.url)
    host.api("POST", "plugins/rooms/tools", {**GET_ROOM, "name": "spare"})
    page = console(host, "/plugins/rooms")
    expect(card(page, "spare")).to_contain_text("Read-only · declared")
    sent_by(page, "PATCH", lambda: page.get_by_role("switch", name="Enable spare").press("Space"))
    assert [tool["name"] for tool in host.items("tools?plugin=rooms")] == ["rooms__get_room"]
    page.get_by_label("Status").select_option("Disabled")
    expect(page.get_by_role("article").get_by_role("heading")).to_have_text(["spare"])
    sent_by(page, "DELETE", button(choose(page, "spare", "Delete"), "Delete").click)
    assert host.plugin("rooms")["toolCount"] == 1


def test_a_packaged_tool_is_read_only_but_can_be_tried(serve, console):
    page = console(serve("--plugins", EXAMPLES / "echo"), "/plugins/example.echo")
    expect(page.get_by_role("article")).to_contain_text("Read-only · enforced")
    page.get_by_role("article").get_by_role("link").click()
    expect(page.get_by_role("region", name="Input parameters").get_by_role("cell").first).to_have_text("text")
    expect(page.get_by_role("textbox")).to_have_count(0)
    button(page, "Input parameters").click()
    expect(page.get_by_role("region", name="Input parameters")).to_be_hidden()
    button(page, "Trial run").click()
    result = page.get_by_role("region", name="Result")
    button(page, "Run").click()
    expect(result).to_contain_text("Failed")
    field(page, "text").fill("你好")
    button(page, "Run").click()
    expect(result).to_contain_text('"text": "你好"')
