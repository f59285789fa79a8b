"""An HTTP plugin with a secret and one tool, and ways to find things on the console's pages."""

SECRET = "key-1234567890"
GET_ROOM = {
    "name": "get_room",
    "description": "Looks up a meeting room.",
    "httpConfig": {"method": "GET", "path": "/rooms/{id}"},
    "paramsSchema": [
        {"name": "id", "type": "Integer", "description": "The room's number.", "minimum": 1},
        {"name": "view", "type": "String", "description": "How much to say.", "enum": ["short"], "wireName": "v"},
    ],
    "responseSchema": [{"name": "seats", "type": "Integer", "description": "How many people fit."}],
}


def add_rooms(host, url):
    plugin = {"type": "http", "name": "Rooms", "description": "Meeting rooms.", "url": url}
    host.api("POST", "plugins", {**plugin, "headers": {"X-Api-Key": SECRET}})
    return host.api("POST", "plugins/rooms/tools", GET_ROOM)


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
