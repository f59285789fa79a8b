"""The host's errors are in English, so the console heads them in the reader's language."""

from playwright.sync_api import expect


def test_an_error_has_a_chinese_headline_over_the_servers_text(start, model, console):
    page = console(start().host, "/plugins/no.such", locale="zh-CN")
    expect(page.get_by_role("alert", name="未找到所需内容")).to_contain_text("no.such")

    model.script(model.error(403, "No credit left"))
    page.get_by_role("link", name="对话", exact=True).click()
    page.get_by_role("textbox").fill("你好")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert", name="模型未能回答")).to_contain_text("No credit left")
