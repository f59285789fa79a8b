import copy

import pytest
from harness.plugins import EXAMPLES, value


def refusal(host, method, path, body=None, **headers):
    reply = host.http.request(method, f"/api/v1/{path}", json=body, headers=headers)
    return f"{reply.status_code} {reply.json()['error']['message']}"


def test_a_tool_records_its_history_and_type(host):
    tool = host.api("GET", "plugins/rooms/tools/get_room")
    assert (tool["type"], tool["createdBy"], tool["organisation"], tool["enabled"]) == (
        "http",
        "admin",
        "default",
        True,
    )
    assert tool["effect"] == {"kind": "readonly", "guarantee": "declared"}
    edited = host.api("PATCH", "plugins/rooms/tools/get_room", {"icon": "🔎"})
    assert (edited["createdAt"], edited["revision"]) == (tool["createdAt"], 2)
    assert {key for key in tool if tool[key] != edited[key]} <= {"icon", "updatedAt", "revision", "etag"}


@pytest.mark.parametrize(
    ("path", "message"),
    [
        (["name"], "name is required"),
        (["description"], "description is required"),
        (["httpConfig", "path"], "httpConfig.path is required"),
        (["httpConfig", "method"], "httpConfig.method is required"),
        (["paramsSchema", 0, "name"], "missing field `name`"),
        (["paramsSchema", 0, "description"], "paramsSchema[0].description is required"),
        (["responseSchema", 0, "description"], "responseSchema[0].description is required"),
    ],
)
def test_required_fields(host, get_room, path, message):
    holder = tool = copy.deepcopy({**get_room, "name": "other"})
    for key in path[:-1]:
        holder = holder[key]
    del holder[path[-1]]
    refused = refusal(host, "POST", "plugins/rooms/tools", tool)
    assert (refused[:3], message in refused) == ("400", True), refused
    assert host.plugin("rooms")["toolCount"] == 1


def test_real_duplicates_are_refused_on_save(host, get_room):
    assert 'the tool "get_room" is declared twice' in refusal(host, "POST", "plugins/rooms/tools", get_room)
    twice = {"paramsSchema": get_room["paramsSchema"] * 2}
    assert refusal(host, "PATCH", "plugins/rooms/tools/get_room", twice).startswith("400")
    key = {"name": "x-api-key", "description": "A key.", "type": "String", "injectMethod": "Header"}
    shadow = {"paramsSchema": [*get_room["paramsSchema"], key]}
    assert "x-api-key" in refusal(host, "PATCH", "plugins/rooms/tools/get_room", shadow)


def test_the_stable_id_survives_a_new_name_and_never_passes_on(host, get_room):
    tool_id = host.api("GET", "plugins/rooms/tools/get_room")["id"]
    assert host.api("PATCH", f"plugins/rooms/tools/{tool_id}", {"name": "查询房间"})["id"] == tool_id
    assert value(host.call(tool_id, {"id": 7})) == {"floor": 2}
    assert host.api("POST", "plugins/rooms/tools", get_room)["id"] != tool_id


def test_the_effect_follows_the_method_unless_the_operator_says_otherwise(host):
    def effect_after(edit):
        return host.api("PATCH", "plugins/rooms/tools/get_room", edit)["effect"]["kind"]

    assert effect_after({"httpConfig": {"method": "POST"}}) == "write"
    assert effect_after({"effect": {"kind": "readonly"}}) == "readonly"
    assert effect_after({"effect": None}) == "write"


@pytest.mark.parametrize(("plugin", "tool"), [("rooms", "get_room"), ("example.echo", "echo")])
def test_a_single_tool_is_switched_at_once_and_durably(host, serve, plugin, tool):
    host.stop()
    host = serve("--plugins", EXAMPLES / "echo")
    host.api("PATCH", f"plugins/{plugin}/tools/{tool}", {"enabled": False})
    for each in [host, serve("--plugins", EXAMPLES / "echo")]:
        assert refusal(each, "POST", f"tools/{plugin}__{tool}/call") == f'404 the tool "{plugin}__{tool}" is disabled'
        assert each.items(f"tools?plugin={plugin}") == each.items(f"plugins/{plugin}/tools?status=enabled") == []
        assert [found["name"] for found in each.items(f"plugins/{plugin}/tools?status=disabled")] == [tool]
    host.api("PATCH", f"plugins/{plugin}/tools/{tool}", {"enabled": True})
    assert len(host.items(f"tools?plugin={plugin}")) == 1


def test_each_tool_has_its_own_etag(host, get_room):
    path = "plugins/rooms/tools/get_room"
    expected = {"If-Match": host.http.get(f"/api/v1/{path}").headers["ETag"]}
    host.api("POST", "plugins/rooms/tools", {**get_room, "name": "other"})
    assert host.http.patch(f"/api/v1/{path}", json={"title": "First"}, headers=expected).status_code == 200
    assert refusal(host, "PATCH", path, {"title": "Second"}, **expected).startswith("412")
    assert refusal(host, "DELETE", path, **expected).startswith("412")


def test_a_deleted_tool_can_be_restored(host):
    tool_id = host.api("GET", "plugins/rooms/tools/get_room")["id"]
    host.api("DELETE", "plugins/rooms/tools/get_room")
    assert refusal(host, "POST", f"tools/{tool_id}/call").startswith("404")
    assert host.api("POST", "plugins/rooms/tools/get_room/restore")["id"] == tool_id
    assert value(host.call(tool_id, {"id": 7})) == {"floor": 2}


def test_tools_come_in_the_shapes_of_model_apis(host):
    [plain] = host.items("tools?type=http")
    common, schema = {"name": "rooms__get_room", "description": "Reads a room."}, plain["inputSchema"]
    assert host.items("tools?type=http&format=anthropic") == [{**common, "input_schema": schema}]
    function = {**common, "parameters": schema}
    assert host.items("tools?type=http&format=openai") == [{"type": "function", "function": function}]
    assert host.items("tools?type=http&format=openai-responses") == [{"type": "function", **function, "strict": False}]
