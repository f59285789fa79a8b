"""An HTTP plugin with a secret and one tool."""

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
