"""The chat page, against a mock provider."""

import threading

import pytest
from agent.client import AGENT, LAYERED, activate, call_tool, skill, write_pack
from agent.providers import Call, Say
from harness.host import eventually
from harness.mock_server import MockServer
from harness.plugins import EXAMPLES, value
from playwright.sync_api import expect

from .controls import button
from .stalling import stalling

NOTES = ("--plugins", EXAMPLES / "notes", "--grant", "example.notes")


def say(page, message):
    expect(button(page, "Send")).to_be_visible()
    page.get_by_label("Message").fill(message)
    page.get_by_label("Message").press("Enter")


def answers(page):
    return page.get_by_role("article", name="Agent")


def test_a_model_is_set_up_from_the_page_and_a_disabled_agent_is_explained(serve, compiled_data, model, console):
    host = serve(data=compiled_data)
    host.api("PUT", f"plugins/{AGENT}/settings", {"maxSteps": 3})
    user = console(host, "/chat", token=host.api("POST", "tokens", {"user": "ann"})["token"])
    expect(user.get_by_text("Ask an administrator")).to_be_visible()

    page = console(host, "/chat")
    button(page, "Set up a model").click()
    page.get_by_label("Base URL").fill(model.server.url)
    page.get_by_label("API key").fill(model.settings["apiKey"])
    button(page, "Save").click()
    expect(page.get_by_text("This is required.")).to_be_visible()
    page.get_by_role("textbox", name="Model").fill("mock-model")
    button(page, "Save").click()

    # Saving again, with the key left empty, keeps the key and the settings that the dialog does not show.
    button(page, "Model").click()
    expect(page.get_by_role("textbox", name="Model")).to_have_value("mock-model")
    button(page, "Save").click()
    expect(page.get_by_role("dialog")).to_be_hidden()
    say(page, "Hello")
    expect(answers(page)).to_have_text("ok")
    assert host.api("GET", f"plugins/{AGENT}/settings")["maxSteps"] == 3

    host.api("PATCH", f"plugins/{AGENT}", {"enabled": False})
    page.reload()
    expect(page.get_by_text("The agent is not running")).to_be_visible()


def test_a_chip_starts_a_conversation_that_shows_its_steps_and_is_kept(start, plugins, model, console):
    write_pack(plugins, "acme.billing", LAYERED, skill("tips", quickChips=["Check an invoice"]))
    agent = start()
    model.script(
        Say(calls=[activate("invoices")]),
        Say(calls=[call_tool("acme_billing__echo", text="发票" * 500 + "END")]),
        Say("All **paid**."),
    )
    page = console(agent.host, "/chat")
    button(page, "Check an invoice").click()

    for _ in ("as it streams", "from the history"):
        expect(answers(page).locator("strong")).to_have_text("paid")
        expect(button(page, "Send")).to_be_visible()
        expect(page.get_by_text("Using the skill invoices")).to_be_visible()
        page.locator("summary", has_text="billing__echo").click()
        expect(page.get_by_role("group", name="Result")).to_contain_text("发票END")
        page.reload()

    history = page.get_by_role("navigation", name="History")
    page.get_by_role("link", name="New chat").click()
    expect(answers(page)).to_have_count(0)
    history.get_by_role("link", name="Check an invoice").click()
    expect(answers(page)).to_have_count(1)
    say(page, "Thanks")
    expect(answers(page).last).to_have_text("ok")
    assert model.seen[-1].assistant[-1] == "All **paid**."

    button(page, "Delete Check an invoice").click()
    button(page, "Delete").click()
    expect(history).to_have_text("No conversations yet")
    expect(answers(page)).to_have_count(0)


def test_a_write_runs_only_when_allowed_and_the_hosts_record_is_shown(start, model, console):
    agent = start(*NOTES)
    page = console(agent.host, "/chat")
    approval = page.get_by_role("region", name="Approval needed")
    for text, choice, state in (("first", "Decline", "Failed"), ("second", "Allow once", "Done")):
        model.script(Say(calls=[Call("example_notes__add_note", {"text": text})]), Say(f"after {text}"))
        with page.expect_response("**/api/v1/approvals/*") as record:
            say(page, "Note it")
        expect(approval).to_contain_text(record.value.json()["tool"])
        expect(approval).to_contain_text(f'"text": "{text}"')
        button(approval, choice).click()
        expect(answers(page).last).to_have_text(f"after {text}")
        expect(page.locator("summary").last).to_contain_text(state)
    notes = str(value(agent.host.api("POST", "tools/example.notes__list_notes/call", {})))
    assert "second" in notes and "first" not in notes

    model.script(Say(calls=[Call("example_notes__add_note", {"text": "third"})]))
    say(page, "Note it")
    expect(approval).to_be_visible()
    button(page, "Stop").click()
    expect(page.locator("summary").last).to_contain_text("Stopped")
    eventually(lambda: not agent.host.api("GET", "approvals")["items"])


@pytest.fixture
def outside():
    server = MockServer({})
    yield server
    server.close()


def test_text_streams_stops_retries_and_never_becomes_html(start, model, console, outside):
    release = threading.Event()
    hostile = f"<b id=raw>bold</b> ![chart]({outside.url}/leak) [run](javascript:alert(1))\n\n| a |\n|---|\n| 1 |"
    model.script(stalling(release), model.error(403, "No credit left"), Say(hostile))
    page = console(start().host, "/chat")
    say(page, "Go")
    expect(answers(page)).to_have_text("Begun")
    button(page, "Stop").click()
    expect(page.get_by_text("You stopped this answer.")).to_be_visible()
    release.set()

    say(page, "Again")
    expect(page.get_by_role("alert")).to_contain_text("No credit left")
    button(page, "Try again").click()
    answer = answers(page).nth(1)
    expect(answer.get_by_role("cell")).to_have_text("1")
    expect(answer).to_contain_text("<b id=raw>bold</b>")
    expect(answer.locator("img, #raw")).to_have_count(0)
    expect(answer.get_by_role("link")).to_have_text(["chart"])
    expect(answers(page).first).to_have_text("Begun")
    assert not outside.requests
