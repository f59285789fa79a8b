"""The host's errors are in English, and advise requests: the console adds a headline and a link."""

from harness.plugins import EXAMPLES
from identity.people import person
from playwright.sync_api import expect

from .probe_view import view_in
from .test_chat import say


def test_an_error_has_a_chinese_headline_over_the_servers_text(start, model, console):
    page = console(start().host, "/plugins/no.such", locale="zh-CN")
    expect(page.get_by_role("alert", name="未找到所需内容")).to_contain_text("no.such")

    model.script(model.error(403, "No credit left"))
    page.get_by_role("link", name="对话", exact=True).click()
    page.get_by_role("textbox").fill("你好")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert", name="模型未能回答")).to_contain_text("No credit left")


def test_an_app_without_its_rights_links_to_them(serve, console):
    host = serve("--plugins", EXAMPLES / "room-dashboard")
    route = "/apps/example.room-dashboard__show_room/main"
    page = console(host, route)
    expect(view_in(page).locator("#problem")).to_contain_text("storage")
    expect(view_in(page).locator("#problem")).not_to_contain_text("PUT")
    page.get_by_role("link", name="Review its rights").click()
    expect(page.get_by_role("tab", name="Rights")).to_have_attribute("aria-selected", "true")
    theirs = console(host, route, token=person(host, "mei").token)
    expect(theirs.get_by_text("An administrator can put this right.")).to_be_visible()


def test_a_refused_key_links_to_the_settings(start, model, console):
    model.script(model.error(401, "No such key"))
    page = console(start().host, "/chat")
    say(page, "Hello")
    expect(page.get_by_role("alert")).to_contain_text("apiKey is missing or wrong.")
    page.get_by_role("link", name="Open its settings").click()
    expect(page.get_by_role("tab", name="Settings")).to_have_attribute("aria-selected", "true")
