"""Apps in the console: the two examples, and the published ones."""

import re
import shutil

import pytest
from agent.providers import Call, Say
from apps.views import EDITOR, ROOM, SHOW_ROOM, serve_programs
from harness.host import REPO
from harness.plugins import value
from playwright.sync_api import expect

from .probe_view import view_in
from .test_chat import answers, say


def test_the_dashboard_opens_from_the_sidebar_and_switches(serve, console):
    host = serve(*ROOM)
    page = console(host, color_scheme="dark")
    page.get_by_role("group", name="Apps").get_by_role("link", name="Machine room", exact=True).click()
    view = view_in(page)
    expect(view.locator("#celsius")).to_have_text("22.0 °C")
    expect(view.locator("html")).to_have_css("color-scheme", "dark")
    view.get_by_role("switch", name="Cooling").click()
    expect(view.locator("#celsius")).to_have_text("31.0 °C")
    expect(view.get_by_role("switch", name="Cooling")).not_to_be_checked()
    assert value(host.call(SHOW_ROOM))["celsius"] == 31
    page.emulate_media(color_scheme="light")
    expect(view.locator("html")).to_have_css("color-scheme", "light")


def test_a_call_in_the_chat_shows_its_view(start, model, console):
    model.script(Say(calls=[Call("example_room-dashboard__show_room")]))
    page = console(start(*ROOM).host, "/chat", viewport={"width": 390, "height": 640})
    say(page, "Show the room")
    view = view_in(page)
    expect(view.get_by_role("switch", name="Lights")).to_be_in_viewport()
    expect(answers(page)).to_be_in_viewport()
    view.get_by_role("switch", name="Lights").click()
    expect(view.locator("#celsius")).to_have_text("21.5 °C")
    page.get_by_role("button", name="Full screen").click()
    expect(page.locator(".app-frame")).to_have_css("position", "fixed")
    expect(view.locator("#celsius")).to_have_text("21.5 °C")
    page.get_by_role("button", name="Leave full screen").click()
    expect(page.get_by_role("button", name="Context from Machine room")).to_be_visible()
    say(page, "How warm is it now?")
    expect(answers(page)).to_have_count(2)
    assert '"celsius":21.5' in model.seen[-1].user[-1]


def test_the_editor_saves_and_lets_the_user_settle_a_conflict(serve, console, tmp_path):
    file = tmp_path / "shared" / "50% 笔记 #1~.md"
    file.parent.mkdir()
    file.write_bytes(b"\xef\xbb\xbfone\r\n")
    page = console(serve(*EDITOR, "--files", file.parent))
    page.get_by_role("group", name="Apps").get_by_role("link", name="Text editor").click()
    page.get_by_role("link", name=file.name).click()
    view = view_in(page)
    editor, status = view.get_by_label("Content"), view.get_by_role("status")
    expect(status).to_have_text("Up to date · lines: 1 · words: 1")
    editor.fill("one\ntwo\n")
    view.get_by_role("button", name="Save").click()
    expect(status).to_have_text("Saved · lines: 2 · words: 2")
    assert file.read_bytes() == b"\xef\xbb\xbfone\r\ntwo\r\n"

    file.write_text("theirs")
    expect(editor).to_have_value("theirs")
    expect(status).to_have_text("Up to date · lines: 1 · words: 1")
    editor.fill("mine")
    file.write_text("theirs again")
    view.get_by_role("button", name="Save").click()
    expect(status).to_have_text("Not saved")
    assert file.read_text() == "theirs again"
    view.get_by_role("button", name="Overwrite with mine").click()
    expect(status).to_contain_text("Saved")
    assert file.read_text() == "mine"


def asks_for_the_time(view):
    expect(view.locator("#server-time")).to_contain_text(re.compile(r"\d{4}-\d\d-\d\dT"))
    first = view.locator("#server-time").inner_text()
    view.locator("#get-time-btn").click()
    expect(view.locator("#server-time")).not_to_have_text(first)
    expect(view.locator("#server-time")).to_contain_text(re.compile(r"\d{4}-\d\d-\d\dT"))


def moves_a_budget(view):
    slider = view.get_by_role("slider").first
    expect(slider).to_be_visible()
    before = view.locator("#status-bar").inner_text()
    slider.fill("60")
    expect(view.locator("#status-bar")).not_to_have_text(before, use_inner_text=True)


def fetches_other_cohorts(view):
    expect(view.get_by_text("M1", exact=True)).to_be_visible()
    before = view.locator("#root").inner_text()
    view.get_by_role("combobox").first.select_option(index=1)
    expect(view.locator("#root")).not_to_have_text(before, use_inner_text=True)
    expect(view.get_by_text("M1", exact=True)).to_be_visible()


def polls_its_app_only_tool(view):
    expect(view.locator("#memory-percent")).to_have_text(re.compile(r"[1-9]\d*%"))


@pytest.mark.parametrize(
    ("package", "tool", "use"),
    [
        ("basic-vanillajs", "get-time", asks_for_the_time),
        ("budget-allocator", "get-budget-data", moves_a_budget),
        ("cohort-heatmap", "get-cohort-data", fetches_other_cohorts),
        ("system-monitor", "get-system-info", polls_its_app_only_tool),
    ],
)
def test_a_published_app_works_unchanged_in_a_trial_run(serve, console, tmp_path, package, tool, use):
    program = REPO / f"tests/node_modules/@modelcontextprotocol/server-{package}/dist/index.js"
    host = serve_programs(serve, tmp_path / "plugins", {package: [shutil.which("node"), program, "--stdio"]})
    page = console(host, f"/plugins/{package}/tools/{tool}")
    page.get_by_role("button", name="Trial run").click()
    page.get_by_role("button", name="Run", exact=True).click()
    use(view_in(page))
