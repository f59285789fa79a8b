"""The editor of formula-tips, and through it the browser SDK, in a sandboxed page."""

import subprocess
import threading

from agent.client import Agent
from agent.providers import Say
from harness.host import REPO
from harness.plugins import write_plugin
from playwright.sync_api import expect

from .controls import button
from .stalling import stalling

PLUGIN = "mortise.formula-tips"
FIRST = "{Unit Price} * {Quantity}"


def test_the_console_opens_the_editor_which_checks_as_one_types(serve, compiled_data, console):
    host = serve(data=compiled_data)
    page = console(host, f"/plugins/{PLUGIN}", color_scheme="light")
    page.get_by_role("tab", name="Page").click()
    editor = page.frame_locator("iframe")
    draft = editor.locator("#draft")
    expect(editor.get_by_text("AI suggestions need the agent and a model.")).to_be_visible()

    draft.fill('"😀" & {Customer.Frist Name}')
    expect(editor.get_by_role("listitem")).to_contain_text("Customer.First Name")
    expect(editor.get_by_role("listitem")).not_to_contain_text("`")
    expect(button(editor, "Save")).to_be_disabled()
    button(editor, "Fix").click()
    expect(draft).to_have_value('"😀" & {Customer.First Name}')
    button(editor, "Save").click()
    expect(editor.locator("#saved")).to_have_text('"😀" & {Customer.First Name}')

    page.emulate_media(color_scheme="dark")
    expect(editor.locator("html")).to_have_css("color-scheme", "dark")
    expect(draft).to_have_value('"😀" & {Customer.First Name}')

    page.goto("about:blank")
    page.goto(f"{host.url}/plugins/{PLUGIN}/")
    expect(page.get_by_role("status")).to_contain_text("open this page from")


def test_the_panel_leaves_the_formula_in_view_in_a_small_window(start, model, console):
    model.script(Say("1 +\n" * 20 + "1"))
    page = console(start().host, f"/plugins/{PLUGIN}/page", viewport={"width": 1280, "height": 800})
    editor = page.frame_locator("iframe")
    button(editor, "Ask AI").click()
    button(editor, "Flag overdue rows").click()
    expect(button(editor, "Apply to draft")).to_be_in_viewport(ratio=1)
    draft = editor.locator("#draft").bounding_box()
    assert editor.get_by_role("dialog").bounding_box()["y"] >= draft["y"] + draft["height"]


def test_a_suggestion_knows_the_draft_and_changes_nothing_else(start, model, new_page):
    agent, page = start(), new_page()
    page.goto(agent.host.url + agent.host.api("POST", f"plugins/{PLUGIN}/page-token")["url"])
    draft, answer = page.locator("#draft"), page.get_by_role("group", name="Suggestion")
    completed = 'IF({Paid}, "<b>yes</b>", "no")'
    model.script(Say("IF({Pa", cut_off=True), Say(f"```\n{completed}\n```"))

    button(page, "Ask AI").click()
    button(page, "Flag overdue rows").click()
    expect(page.get_by_role("alert")).to_contain_text("did not give a complete answer")
    expect(button(page, "Apply to draft")).to_be_hidden()
    page.keyboard.press("Escape")

    draft.fill("IF({Piad}, ")
    button(page, "Ask AI").click()
    page.get_by_label("Describe what you want").fill("Finish it")
    page.keyboard.press("Enter")
    expect(answer).to_contain_text(completed)
    expect(draft).to_have_value("IF({Piad}, ")
    sent = "".join(model.seen[-1].user)
    for part in ("Finish it", "IF({Piad}, ", "Customer.Discount", "备注", "suggestion", "never restart"):
        assert part in sent
    assert "Completing formulas" in model.seen[-1].system

    button(page, "Apply to draft").click()
    expect(draft).to_have_value(completed)
    expect(button(page, "Save")).to_be_enabled()
    expect(page.locator("#saved")).to_have_text(FIRST)
    page.keyboard.press("Control+z")
    expect(draft).to_have_value("IF({Piad}, ")
    assert [row.get("pluginId") for row in agent.get("usage")["items"]] == [PLUGIN]


def test_the_compiled_package_aborts_disposes_and_reports_refusals(serve, compiled_data, plugins, model, new_page):
    public = write_plugin(plugins / "page", "acme.page", routes={"files": "public"}) / "public"
    subprocess.run([REPO / "tests/node_modules/.bin/tsc", "--project", REPO / "sdk/ui", "--outDir", public], check=True)
    (public / "index.html").write_text("<!doctype html><html lang=zh-CN><meta charset=utf-8><body>")
    host, page = serve("--plugins", plugins, data=compiled_data), new_page()
    page.goto(host.url + host.api("POST", "plugins/acme.page/page-token")["url"])
    page.evaluate("""async () => {
        window.sdk = await import(new URL("index.js", location));
        window.turn = (pluginId) => new Promise((resolve) =>
            sdk.createMicroClient({ pluginId }).run({ message: "Hi" }, (event) => event.text ?? resolve(event)));
    }""")
    assert page.evaluate("sdk.agentChannelAvailable()") is False
    assert page.evaluate("turn('acme.page')")["code"] == "not_configured"
    Agent(host).configure(model)
    assert page.evaluate("sdk.agentChannelAvailable()") is True
    assert page.evaluate(f"turn('{PLUGIN}')")["code"] == "forbidden"
    foreign = f"sdk.callTool({{ pluginId: '{PLUGIN}' }}, 'validate_formula', {{ formula: '1' }}).catch(String)"
    assert "limited to acme.page" in page.evaluate(foreign)

    release = threading.Event()
    model.script(stalling(release))
    page.evaluate("""() => {
        window.panel = sdk.mountMicroPanel(document.body, { pluginId: "acme.page", quickChips: ["Go"], onApply() {} });
    }""")
    button(page, "AI 助手").click()
    button(page, "Go").click()
    expect(page.get_by_role("group", name="建议")).to_have_text("Begun")
    with page.expect_event("requestfailed"):
        page.evaluate("panel.dispose()")
    release.set()
    assert page.evaluate("document.body.childElementCount") == 0
