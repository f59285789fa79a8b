import pytest
from harness.mock_server import MockServer, Reply


@pytest.fixture
def service():
    with MockServer(
        {"/v1/rooms/7": Reply('{"id": 7, "floor": 2}', headers={"Content-Type": "application/json"})}
    ) as mock:
        yield mock


@pytest.fixture
def rooms(service):
    """The fields of a plugin with a secret header."""
    return {
        "id": "rooms",
        "name": "Rooms",
        "type": "http",
        "description": "Meeting rooms.",
        "url": f"{service.url}/v1",
        "headers": {"X-Api-Key": "plugin-canary"},
    }


@pytest.fixture
def get_room():
    return {
        "name": "get_room",
        "description": "Reads a room.",
        "httpConfig": {"method": "GET", "path": "/rooms/{id}"},
        "paramsSchema": [{"name": "id", "description": "Its number.", "type": "Integer", "injectMethod": "Path"}],
        "responseSchema": [{"name": "floor", "description": "Where it is.", "type": "Integer"}],
    }


@pytest.fixture
def host(serve, rooms, get_room):
    """A host on which the API has made that plugin and that tool."""
    host = serve()
    host.api("POST", "plugins", rooms)
    host.api("POST", "plugins/rooms/tools", get_room)
    return host
