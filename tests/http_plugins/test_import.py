"""`mortise import openapi`: what the imported tools send."""

import json
from pathlib import Path

import pytest
from harness.plugins import failure, value

from .declare import json_reply, parts, query

ROOMS = Path(__file__).with_name("rooms.yaml").read_text()


def ref(name):
    return {"$ref": f"#/components/schemas/{name}"}


def posting(schema, media_type="application/json", **media):
    return {"post": {"requestBody": {"content": {media_type: {"schema": schema, **media}}}}}


def described(mock, paths, **schemas):
    return {"openapi": "3.0.3", "servers": [{"url": mock.url}], "paths": paths, "components": {"schemas": schemas}}


def test_a_description_becomes_a_plugin(imported):
    plugin = imported(ROOMS)
    assert plugin.manifest["runtime"]["baseUrl"] == "https://eu.rooms.example/v2"
    assert (plugin.manifest["name"], plugin.manifest["version"]) == ("Meeting rooms", "2.1.0")
    assert list(plugin.tools) == ["listRooms", "rooms_replace", "uploadPlan", "post_labels"]
    assert "skipped HEAD /rooms/{name}: a tool cannot use the method HEAD" in plugin.printed
    assert 'credentials in "X-Api-Key"' in plugin.printed


def test_imported_tools_send_what_the_description_says(imported, mock):
    plugin = imported(ROOMS, "--base-url", f"{mock.url}/own")
    assert "/country" in failure(plugin.call("listRooms", {"country": "DK"}))
    plugin.call("listRooms", {"country": "NO", "floors": [1, 2], "near": {"x": 1}, "page_after": "k"})
    plugin.call("rooms_replace", {"name": "old", "body_name": "new", "note": None})
    plugin.call("uploadPlan", {"name": "a", "plan": {"name": "p.svg", "text": "<svg/>"}, "scale": 0.5})
    plugin.call("post_labels", {"body": ["red"]})
    listing, replacing, uploading, labelling = mock.requests
    assert query(listing) == [("country", "NO"), ("floors", "1,2"), ("near[x]", "1"), ("page[after]", "k")]
    assert (replacing.target, json.loads(replacing.body)) == ("/own/rooms/old", {"name": "new", "note": None})
    assert parts(uploading) == [("plan", "p.svg", "image/svg+xml", b"<svg/>"), ("scale", None, "text/plain", b"0.5")]
    assert labelling.body == b'["red"]'


def test_replies_are_cut_down_only_on_request(imported, mock):
    mock.routes["/rooms"] = json_reply([{"id": 1, "undocumented": True}])
    assert value(imported(ROOMS, "--base-url", mock.url).call("listRooms")) == [{"id": 1, "undocumented": True}]
    assert value(imported(ROOMS, "--base-url", mock.url, "--responses").call("listRooms")) == {"items": [{"id": 1}]}


@pytest.mark.parametrize(
    ("choices", "tools"),
    [
        (["tag:rooms"], ["listRooms", "rooms_replace"]),
        (["rooms/replace", "POST /labels"], ["rooms_replace", "post_labels"]),
        (["upload*"], ["uploadPlan"]),
    ],
)
def test_operations_can_be_chosen(imported, choices, tools):
    assert list(imported(ROOMS, *(f"--operation={choice}" for choice in choices)).tools) == tools


def test_recursion_is_cut_and_only_a_broken_reference_is_skipped(imported, mock):
    folder = {"properties": {"children": {"type": "array", "items": ref("Folder")}, "owner": ref("User")}}
    user = {"properties": {"name": {"type": "string"}, "home": ref("Folder")}, "required": ["name"]}
    paths = {
        "/folders": posting(ref("Folder")),
        "/ghost": posting(ref("Ghost")),
        "/haunted": {"get": {"responses": {"200": {"content": {"application/json": {"schema": ref("Ghost")}}}}}},
        "/remote": posting({"$ref": f"{mock.url}/schema.json"}),
        "/beside": posting({"$ref": "description#/components/schemas/User"}),
    }
    plugin = imported(described(mock, paths, Folder=folder, User=user))
    assert list(plugin.tools) == ["post_folders"]
    assert "$ref" not in json.dumps(plugin.manifest)
    assert [plugin.printed.count(reason) for reason in ('/Ghost", which', "never fetched")] == [2, 2]
    assert not mock.requests

    assert "name" in failure(plugin.call("post_folders", {"owner": {}}))
    tree = {"children": [{"children": [{"children": [], "owner": {"name": "Ada"}}]}]}
    plugin.call("post_folders", tree)
    assert json.loads(mock.requests[0].body) == tree


def test_references_that_multiply_make_a_small_plugin(imported, mock):
    wide = {f"W{n}": {"properties": {key: ref(f"W{n + 1}") for key in "abcdefgh"}} for n in range(40)}
    flat = {f"F{n}": {"allOf": [ref(f"F{n + 1}")] * 2} for n in range(40)}
    paths = {"/wide": posting(ref("W0")), "/flat": posting(ref("F0"))}
    plugin = imported(described(mock, paths, **wide, **flat, W40={}, F40={}))
    assert len(json.dumps(plugin.tools["post_wide"])) < 200_000
    assert "skipped POST /flat: one of its schemas expands" in plugin.printed


def test_bodies_of_every_kind_arrive(imported, mock):
    text, number = {"type": "string"}, {"type": "integer"}
    pet = {
        "oneOf": [
            {"properties": {"kind": {"enum": [kind]}, key: text}, "required": ["kind", key]}
            for kind, key in ("ca", "db")
        ]
    }
    form = {"properties": {"a": text, "list": {"items": number}, "deep": {"type": "object"}}}
    cases = [
        (posting(number), {"body": 7}, "application/json", b"7"),
        (posting({"oneOf": [text, {"items": text}]}), {"body": ["a"]}, "application/json", b'["a"]'),
        (posting(pet), {"kind": "d", "b": "x"}, "application/json", b'{"kind":"d","b":"x"}'),
        (posting({**form, "additionalProperties": True}), {"body": {"z": 1}}, "application/json", b'{"z":1}'),
        (posting(form, "application/merge-patch+json"), {"a": ""}, "application/merge-patch+json", b'{"a":""}'),
        (posting(text, "text/csv"), {"body": "a,b"}, "text/csv", b"a,b"),
        (posting({}, "application/octet-stream"), {"body": "AP8="}, "application/octet-stream", b"\x00\xff"),
        (
            posting(form, "application/x-www-form-urlencoded", encoding={"deep": {"style": "deepObject"}}),
            {"a": "x&y", "list": [1, 2], "deep": {"k": "v"}},
            "application/x-www-form-urlencoded",
            b"a=x%26y&list=1&list=2&deep%5Bk%5D=v",
        ),
    ]
    plugin = imported(described(mock, {f"/{index}": case[0] for index, case in enumerate(cases)}))
    for index, (_, arguments, media_type, body) in enumerate(cases):
        assert not plugin.call(f"post_{index}", arguments)["isError"]
        assert (mock.requests[-1].headers["Content-Type"], mock.requests[-1].body) == (media_type, body)


def test_what_cannot_be_expressed_is_skipped_with_its_reason(imported, mock):
    def getting(**parameter):
        return {"get": {"operationId": "same", "parameters": [{"name": "v", "schema": {"type": "array"}, **parameter}]}}

    paths = {
        "/matrix/{v}": getting(style="matrix", **{"in": "path"}),
        "/optional-cookie": getting(**{"in": "cookie"}),
        "/label/{v}": getting(style="label", explode=True, **{"in": "path"}),
        "/cookie": getting(required=True, **{"in": "cookie"}),
        "/elsewhere": {"get": {}, "servers": [{"url": "https://uploads.rooms.example"}]},
    }
    plugin = imported(described(mock, paths))
    assert list(plugin.tools) == ["same", "same_2"]
    for reason in ("exploded label style", 'requires the cookie "v"', "server of its own", "Imported 2 of 5"):
        assert reason in plugin.printed
    plugin.call("same", {"v": [1, 2]})
    assert mock.requests[0].target == "/matrix/;v=1,2"


def test_swagger_2(imported, mock):
    def parameter(name, place, kind=None, **more):
        return {"name": name, "in": place, **({"type": kind} if kind else {}), **more}

    lists = [parameter("a", "query", "array"), parameter("b", "query", "array", collectionFormat="multi")]
    operations = {
        "get": lists,
        "put": [parameter("room", "body", schema={"$ref": "#/definitions/Room"})],
        "post": [parameter("plan", "formData", "file", required=True)],
        "patch": [parameter("seats", "formData", "integer")],
    }
    plugin = imported(
        {
            "swagger": "2.0",
            "host": f"127.0.0.1:{mock.port}",
            "schemes": ["http"],
            "basePath": "/v1/",
            "paths": {"/r": {method: {"parameters": parameters} for method, parameters in operations.items()}},
            "definitions": {"Room": {"properties": {"note": {"type": "string", "x-nullable": True}}}},
        }
    )
    plugin.call("get_r", {"a": [1, 2], "b": [3, 4]})
    plugin.call("put_r", {"note": None})
    plugin.call("post_r", {"plan": {"name": "a.txt", "text": "hi"}})
    plugin.call("patch_r", {"seats": 4})
    get, put, post, patch = mock.requests
    assert (get.target, put.body, patch.body) == ("/v1/r?a=1,2&b=3&b=4", b'{"note":null}', b"seats=4")
    assert parts(post) == [("plan", "a.txt", "text/plain", b"hi")]
