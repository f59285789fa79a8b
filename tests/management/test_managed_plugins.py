import json
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime

import pytest
from harness.databases import sql
from harness.host import eventually, run
from harness.plugins import EXAMPLES, failure, value


def send(host, method, path, body=None, **headers):
    reply = host.http.request(method, f"/api/v1/{path}", json=body, headers=headers)
    return reply.status_code, reply.json()["error"]["message"] if reply.is_error else None


def test_a_new_plugin_is_live_at_once_and_after_a_restart(host, serve, service):
    plugin = host.plugin("rooms")
    assert (plugin["type"], plugin["status"], plugin["organisation"]) == ("http", "active", "default")
    assert plugin["createdBy"] == plugin["updatedBy"] == "admin"
    assert datetime.fromisoformat(plugin["createdAt"]).year >= 2025
    assert plugin["headers"]["User-Agent"].startswith("mortise/")
    assert value(host.call("rooms__get_room", {"id": 7})) == {"floor": 2}

    host.stop()
    again = serve()
    assert again.plugin("rooms") == plugin
    assert value(again.call("rooms__get_room", {"id": 7})) == {"floor": 2}
    assert [request.headers["X-Api-Key"] for request in service.requests] == ["plugin-canary"] * 2


@pytest.mark.parametrize("key", ["name", "type", "description", "url"])
def test_required_fields(serve, rooms, key):
    host = serve()
    status, message = send(host, "POST", "plugins", {name: v for name, v in rooms.items() if name != key})
    assert (status, message.startswith(f"{key} is required")) == (400, True)
    assert send(host, "GET", "plugins/rooms")[0] == 404


@pytest.mark.parametrize(
    ("edit", "status", "cause"),
    [
        ({"name": " "}, 400, "name is required"),
        ({"url": None}, 400, "url is required"),
        ({"url": "ftp://rooms.example"}, 400, "baseUrl is not an http or https URL"),
        ({"url": "https://me:hunter2@rooms.example"}, 400, "without a password"),
        ({"headers": {"X-Region": "eu\r\nX-Extra: 1"}}, 400, "line break"),
        ({"sortOrder": "first"}, 400, "sortOrder: invalid type"),
        ({"colour": "red"}, 400, "unknown field `colour`"),
        ({"command": "cat"}, 400, "command"),
        ({"type": "mcp"}, 409, "fixed once it is created"),
        ({"enabled": False, "url": "nowhere"}, 400, "baseUrl"),
    ],
)
def test_a_refused_edit_names_the_cause_and_changes_nothing(host, edit, status, cause):
    before = host.plugin("rooms")
    refused, message = send(host, "PATCH", "plugins/rooms", edit)
    assert (refused, cause in message, "hunter2" in message) == (status, True, False), message
    assert host.plugin("rooms") == before


def test_ids_come_from_names_and_are_never_shared(host, rooms):
    assert send(host, "POST", "plugins", rooms) == (409, "the id rooms is taken")
    assert send(host, "POST", "plugins", {**rooms, "id": "mortise.formula-tips"})[0] == 409
    del rooms["id"]
    ids = [host.api("POST", "plugins", {**rooms, "name": name})["id"] for name in ["Desk Booking", "Rooms", "会议室"]]
    assert (ids[0], ids[1][:6], ids[2][:7]) == ("desk-booking", "rooms-", "plugin-")


def test_editing_one_field_keeps_the_others_and_the_secret(host, rooms, service):
    before, tools = host.plugin("rooms"), host.items("plugins/rooms/tools")
    host.api("POST", "plugins", {**rooms, "id": "desks", "headers": {}})

    after = host.api("PATCH", "plugins/rooms", {"icon": "🚪"})
    host.api("PATCH", "plugins/desks", {"name": "Desks"})

    assert {key for key in after if after[key] != before[key]} <= {"icon", "updatedAt", "revision", "etag"}
    assert (after["icon"], host.items("plugins/rooms/tools")) == ("🚪", tools)
    assert host.plugin("desks")["secrets"] == {}
    value(host.call("rooms__get_room", {"id": 7}))
    assert service.requests[-1].headers["X-Api-Key"] == "plugin-canary"


def test_keeping_replacing_and_clearing_a_secret_are_distinct(host, service):
    def sent_after(headers):
        host.api("PATCH", "plugins/rooms", {"headers": headers})
        host.call("rooms__get_room", {"id": 7})
        return service.requests[-1].headers.get_all("X-Api-Key")

    assert sent_after(host.plugin("rooms")["headers"]) == ["plugin-canary"]
    assert sent_after({"x-api-key": "second-canary"}) == ["second-canary"]
    assert sent_after({"X-API-KEY": None}) is None


def test_secrets_are_in_no_reply_and_no_file(host):
    host.api("PATCH", "plugins/rooms", {"query": {"code": "query-canary"}})
    assert host.plugin("rooms")["secrets"] == {"headers": ["X-Api-Key"], "query": ["code"]}
    replies = [host.api("GET", path) for path in ["plugins", "plugins/rooms/manifest", "plugins/rooms/tools", "tools"]]
    assert "canary" not in json.dumps(replies)
    assert not [file for file in host.data.rglob("*") if file.is_file() and b"canary" in file.read_bytes()]


def test_under_another_secret_key_the_plugin_says_so_and_can_be_mended(host, serve, service):
    host.stop()
    assert run("key", "reset", data=host.data, env={"MORTISE_SECRET_KEY": "another"}).returncode == 0
    host = serve(env={"MORTISE_SECRET_KEY": "another"})
    assert "another secret key" in host.plugin("rooms")["problems"][0]["message"]
    assert host.api("PATCH", "plugins/rooms", {"headers": {"X-Api-Key": "new-canary"}})["status"] == "active"
    assert value(host.call("rooms__get_room", {"id": 7})) == {"floor": 2}


def test_concurrent_edits_are_detected(host):
    etag = host.http.get("/api/v1/plugins/rooms").headers["ETag"]
    assert etag == host.plugin("rooms")["etag"]
    with ThreadPoolExecutor(8) as pool:
        edits = pool.map(
            lambda n: send(host, "PATCH", "plugins/rooms", {"sortOrder": n}, **{"If-Match": etag}), range(8)
        )
    assert sorted(status for status, _ in edits) == [200] + [412] * 7
    assert send(host, "DELETE", "plugins/rooms", **{"If-Match": etag})[0] == 412


def test_two_processes_lose_none_of_each_others_edits(host, serve, get_room):
    hosts = [host, serve()]
    with ThreadPoolExecutor(8) as pool:
        list(
            pool.map(
                lambda n: hosts[n % 2].api("POST", "plugins/rooms/tools", {**get_room, "name": f"t{n}"}), range(20)
            )
        )
    for each in hosts:
        eventually(lambda each=each: each.plugin("rooms")["toolCount"] == 21)


def test_deletion_is_soft(host, rooms):
    host.api("DELETE", "plugins/rooms")
    assert send(host, "GET", "plugins/rooms")[0] == send(host, "POST", "tools/rooms__get_room/call")[0] == 404
    assert sql(host.data, "SELECT plugin FROM definitions WHERE deleted_at > 0") == ["rooms"]

    host.api("POST", "plugins/rooms/restore")
    assert value(host.call("rooms__get_room", {"id": 7})) == {"floor": 2}

    host.api("DELETE", "plugins/rooms")
    fresh = host.api("POST", "plugins", {**rooms, "headers": {}})
    assert (fresh["toolCount"], fresh["secrets"]) == (0, {})
    assert send(host, "POST", "plugins/rooms/restore") == (409, "the id rooms is taken")


@pytest.mark.parametrize("plugin", ["mortise.formula-tips", "example.echo"])
def test_packages_can_only_be_switched(serve, get_room, plugin):
    host = serve("--plugins", EXAMPLES / "echo")
    tool = f"plugins/{plugin}/tools/{host.items(f'plugins/{plugin}/tools')[0]['id']}"
    for method, path, body in [
        ("PATCH", f"plugins/{plugin}", {"name": "Mine"}),
        ("DELETE", f"plugins/{plugin}", None),
        ("POST", f"plugins/{plugin}/tools", get_room),
        ("PATCH", tool, {"description": "Mine"}),
        ("DELETE", tool, None),
    ]:
        status, message = send(host, method, path, body)
        assert (status, "only enable or disable" in message) == (409, True), (method, path, message)
    assert host.api("PATCH", f"plugins/{plugin}", {"enabled": False})["status"] == "disabled"


def test_filters_sort_order_and_paging(host, rooms):
    for index, name in enumerate(["会议室 A", "会议室 B", "Canteen"]):
        host.api(
            "POST", "plugins", {**rooms, "id": f"p{index}", "name": name, "sortOrder": -index, "enabled": index != 1}
        )

    def ids(query):
        return [plugin["id"] for plugin in host.items(f"plugins?limit=1&{query}")]

    assert ids("type=http") == ["p2", "p1", "p0", "rooms"]
    assert ids("name=会议室") == ["p1", "p0"]
    assert ids("name=CANT") == ["p2"]
    assert ids("status=disabled") == ["p1"]
    assert ids("type=http&status=enabled&name=会") == ["p0"]
    assert "mortise.formula-tips" in ids("type=package")
    assert send(host, "GET", "plugins?type=wasm")[0] == 400


def test_an_export_loads_from_a_folder_and_imports_again(host, serve, service, tmp_path):
    manifest, tools = host.api("GET", "plugins/rooms/manifest"), host.items("tools?plugin=rooms")
    folder = tmp_path / "rooms"
    folder.mkdir()
    (folder / "manifest.json").write_text(json.dumps(manifest))
    assert "0 errors, 0 warnings" in run("check", folder, data=tmp_path / "unused").stdout

    from_folder = serve("--plugins", folder, "--grant", "rooms", data=tmp_path / "second")
    imported = serve(data=tmp_path / "third")
    imported.api("POST", "imports/manifest", from_folder.api("GET", "plugins/rooms/manifest"))
    for other in [from_folder, imported]:
        assert other.items("tools?plugin=rooms") == tools
        assert "secret" in failure(other.call("rooms__get_room", {"id": 7}))
        other.api("PUT", "plugins/rooms/settings", {"X-Api-Key": "their-canary"})
        assert value(other.call("rooms__get_room", {"id": 7})) == {"floor": 2}
        assert service.requests[-1].headers["X-Api-Key"] == "their-canary"


def test_an_export_keeps_how_to_sign_in_but_not_the_client(serve, service):
    host, how = serve(), {"grant": "client_credentials", "scope": "rooms"}
    runtime = {"kind": "mcp", "url": service.url, "oauth": {**how, "clientId": "ours", "clientSecret": "canary"}}
    host.api("POST", "imports/manifest", {"id": "signed", "version": "1.0.0", "runtime": runtime})
    exported = host.api("GET", "plugins/signed/manifest")
    assert exported["runtime"]["oauth"] == {**how, "clientId": "", "clientSecret": ""}
    host.api("POST", "imports/manifest", {**exported, "id": "copy"})


def test_a_command_waits_for_approval_again_when_it_changes(serve):
    host = serve()
    fields = {"id": "local", "name": "Local", "type": "mcp", "description": "A program.", "command": "true"}
    [right] = host.api("POST", "plugins", fields)["rights"]["pending"]
    assert right.startswith("command:true")
    assert host.api("PUT", "plugins/local/grant", {"rights": [right]})["rights"]["pending"] == []
    assert host.api("PATCH", "plugins/local", {"env": {"MODE": "other"}})["rights"]["granted"] == []


def test_importing_openapi(serve, service):
    host = serve()
    document = """openapi: 3.0.3
info: {title: Rooms, version: "1"}
paths:
  /rooms/{id}:
    get: {operationId: getRoom, parameters: [{name: id, in: path, required: true, schema: {type: integer}}]}
    head: {}
"""
    request = {"document": document, "baseUrl": f"{service.url}/v1", "headers": {"X-Api-Key": "plugin-canary"}}
    preview = host.api("POST", "imports/openapi", {**request, "preview": True})
    assert preview["tools"] == [{"name": "getRoom", "method": "GET", "path": "/rooms/{id}"}]
    assert [skipped["operation"] for skipped in preview["skipped"]] == ["HEAD /rooms/{id}"]
    assert host.items("plugins?type=http") == []

    plugin = host.api("POST", "imports/openapi", request)["id"]
    assert value(host.call(f"{plugin}__getRoom", {"id": 7})) == {"id": 7, "floor": 2}
    assert service.requests[-1].headers["X-Api-Key"] == "plugin-canary"
    assert send(host, "POST", "imports/openapi", {"document": {"openapi": "9"}})[0] == 400


def test_withdrawing_its_own_address_is_refused_rather_than_ignored(host):
    status, message = send(host, "PUT", "plugins/rooms/grant", {"rights": []})
    assert (status, "disable the plugin instead" in message) == (400, True)
