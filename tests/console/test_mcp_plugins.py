"""Connecting MCP servers from the console."""

from harness.host import BINARY
from harness.plugins import EXAMPLES
from playwright.sync_api import expect

from .rooms import button, field


def begin_plugin(page, kind):
    button(page, "New plugin").click()
    page.get_by_text(kind, exact=True).click()
    field(page, "Name").fill("Upstream")
    field(page, "Description").fill("Another server.")


def test_a_command_is_approved_and_its_hint_is_trusted(serve, console, tmp_path):
    page = console(serve())
    begin_plugin(page, "MCP command")
    field(page, "Command").fill(BINARY)
    field(page, "Arguments").fill(f"stdio\n--plugins\n{EXAMPLES / 'echo'}\n--data\n{tmp_path / 'its data'}")
    button(page, "Create").click()
    button(page, "Review").click()
    expect(page.get_by_role("listitem")).to_contain_text("outside the sandbox")
    button(page, "Approve all").click()
    page.get_by_role("tab", name="Tools").click()
    page.get_by_role("article").filter(has_text="example_echo__echo").get_by_role("link").click()
    expect(page.get_by_text("Writes · declared")).to_have_count(1)
    page.get_by_role("switch", name="Treat it as read-only").press("Space")
    expect(page.get_by_text("Read-only · declared")).to_be_visible()
