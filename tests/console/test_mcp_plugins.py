"""Connecting MCP servers from the console."""

from contextlib import closing
from urllib.parse import parse_qsl, urlencode, urlsplit

from clients.messages import MODERN
from harness.host import BINARY
from harness.mock_server import Reply
from harness.plugins import EXAMPLES
from playwright.sync_api import expect
from upstreams.server import McpServer
from upstreams.test_oauth import Authority

from .controls import button, field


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


def approve(request):
    query = dict(parse_qsl(urlsplit(request.target).query))
    answer = urlencode({"state": query["state"], "code": "granted"})
    return Reply(status=302, headers={"Location": f"{query['redirect_uri']}?{answer}"})


def test_a_server_is_signed_in_to(serve, console):
    with closing(McpServer(MODERN)) as server, Authority(server) as authority:
        authority.routes["/authorization"] = approve
        page = console(serve())
        begin_plugin(page, "MCP server")
        field(page, "Server URL").fill(server.url)
        page.get_by_label("Other addresses it may reach").first.fill(authority.url)
        page.keyboard.press("Enter")
        button(page, "Create").click()
        button(page, "Sign in to the server").click()
        with page.context.expect_page() as opened:
            page.get_by_role("link", name=f"Continue at 127.0.0.1:{authority.port}").click()
        expect(opened.value.locator("body")).to_contain_text("is signed in")
        opened.value.close()
        expect(page.get_by_role("article", name="echo")).to_be_visible()
