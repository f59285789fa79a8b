"""Finds the console's controls as a person would."""

from playwright.sync_api import expect


def button(scope, name):
    return scope.get_by_role("button", name=name, exact=True)


def field(scope, name):
    return scope.get_by_role("textbox", name=name, exact=True)


def card(page, name):
    return page.get_by_role("article", name=name, exact=True)


def choose(page, name, action):
    """Picks from a card's menu, and returns the dialog that may open."""
    button(page, f"Actions for {name}").click()
    page.get_by_role("menuitem", name=action).click()
    return page.get_by_role("dialog")


def sent_by(page, method, act):
    """The body of the request with this method that `act` causes, once it has succeeded."""
    with page.expect_response(lambda reply: reply.request.method == method) as caught:
        act()
    assert caught.value.ok, caught.value.text()
    return caught.value.request.post_data_json


def row(within, text):
    return within.get_by_role("listitem").filter(has_text=text)


def links(page):
    return page.get_by_role("navigation").get_by_role("link")


def submit(page, name):
    """Presses a dialog's button, and waits for the dialog to close."""
    button(page.get_by_role("dialog"), name).click()
    expect(page.get_by_role("dialog")).to_have_count(0)
