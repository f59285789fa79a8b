"""Making a plugin's credential personal, and giving one."""

from harness.mock_server import Reply
from harness.plugins import failure, value
from identity.people import person
from identity.test_connected_accounts import Accounts, agree
from playwright.sync_api import expect

from .controls import button, choose, row, submit
from .rooms import add_rooms


def make_personal(page):
    choose(page, "Rooms", "Edit").get_by_role("switch", name="Each person uses their own credential").check()


def test_a_user_sets_and_removes_their_key(serve, console, service):
    host = serve()
    add_rooms(host, service.url)
    mei = person(host, "mei")
    page = console(host)
    make_personal(page)
    page.get_by_label("Header for the key").fill("X-Own-Key")
    page.get_by_label("Where people get one").fill("Ask <b>reception</b>.")
    submit(page, "Save")

    page = console(host, "/credentials", token=mei.token)
    expect(row(page, "Rooms")).to_contain_text("Ask <b>reception</b>.")
    button(page, "Set key").click()
    page.get_by_label("API key", exact=True).fill("her-own-key")
    submit(page, "Save")
    expect(row(page, "Rooms")).to_contain_text("Ready")
    value(mei.call("rooms__get_room", id=7))
    assert service.requests[-1].headers["X-Own-Key"] == "her-own-key"

    looking = console(host, "/credentials", token=person(host, "mei", readonly=True).token)
    expect(row(looking, "Rooms")).to_contain_text("Ready")
    expect(row(looking, "Rooms").get_by_role("button")).to_have_count(0)
    button(page, "Remove Rooms").click()
    submit(page, "Remove")
    assert "credential" in failure(mei.call("rooms__get_room", id=7))


def test_a_user_connects_their_account(serve, console, service):
    host = serve()
    add_rooms(host, service.url)
    mei = person(host, "mei")
    with Accounts() as accounts:
        accounts.routes["/page"] = lambda request: Reply(status=302, headers={"Location": agree(request.target, "mei")})
        page = console(host)
        make_personal(page)
        page.get_by_role("dialog").get_by_text("OAuth", exact=True).click()
        page.get_by_label("Authorization URL").fill(accounts.credential["authorizationUrl"])
        page.get_by_label("Token URL").fill(accounts.credential["tokenUrl"])
        button(page, "Add OAuth setting").click()
        page.get_by_label("OAuth client: Name").fill("clientId")
        page.get_by_label("clientId", exact=True).fill("mortise")
        submit(page, "Save")

        page = console(host, "/credentials", token=mei.token)
        button(page, "Connect").click()
        page.get_by_role("link", name="Continue at").click()
        expect(row(page, "Rooms")).to_contain_text("Ready")
        value(mei.call("rooms__get_room", id=7))
        assert accounts.access[service.requests[-1].headers["Authorization"]] == "mei"
