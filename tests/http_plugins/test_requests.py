"""The service receives exactly what the caller gave."""

import json
from urllib.parse import parse_qsl, unquote

import pytest
from harness.plugins import failure

from .declare import query, row, tool

AWKWARD = ["a/b", "../up", "50% off?", "a#b&c=d+e", "%2e%2e", "会议室 ☕", "{id}", "a\\b", "'\"<>", "x\r\ny"]


@pytest.mark.parametrize("method", ["GET", "POST", "PUT", "DELETE", "PATCH"])
def test_each_method_carries_all_four_places(service, mock, method):
    rows = [row("id", "Integer", "Path"), row("q", "Boolean", "Query"), row("X-Zone", "String", "Header")]
    call = service(tool(f"{method} /rooms/{{id}}", *rows, row("seats", "Number", "Body")))
    assert not call({"id": 7, "q": False, "X-Zone": "eu", "seats": 2.5})["isError"]
    [sent] = mock.requests
    assert (sent.method, sent.target, sent.headers["X-Zone"]) == (method, "/rooms/7?q=false", "eu")
    assert (sent.headers["Content-Type"], json.loads(sent.body)) == ("application/json", {"seats": 2.5})


def test_awkward_text_arrives_unchanged_in_path_query_and_form(service, mock):
    rows = [row("id"), row("q", place="Query"), row("f")]
    call = service(tool("POST /rooms/{id}/notes", *rows, bodyEncoding="form"))
    for text in AWKWARD:
        assert not call({"id": text, "q": text, "f": text})["isError"]
        sent = mock.requests.pop()
        assert [unquote(segment) for segment in sent.path.split("/")] == ["", "rooms", text, "notes"]
        assert (query(sent), parse_qsl(sent.body.decode())) == ([("q", text)], [("f", text)])


def test_a_path_argument_cannot_reach_another_resource(service, mock):
    files = tool("GET /files/{path}", row("path", style="segments"), name="files")
    call = service(tool("DELETE /rooms/{id}", row("id")), files)
    for name, arguments in [("t", {"id": text}) for text in ("", ".", "..")] + [
        ("files", {"path": text}) for text in ("a/../../b", "/a", "a//b")
    ]:
        assert "cannot be" in failure(call(arguments, name))
    assert not mock.requests
    call({"path": "docs/read me.md"}, "files")
    assert mock.requests[0].target == "/files/docs/read%20me.md"


@pytest.mark.parametrize(
    ("base", "path", "target"),
    [
        ("/v1", "/rooms", "/v1/rooms?q=1"),
        ("/v1/", "rooms/", "/v1/rooms/?q=1"),
        ("/v1?version=2", "/rooms?kind=all", "/v1/rooms?version=2&kind=all&q=1"),
        ("/hook", "", "/hook?q=1"),
        ("", "/会议 室", "/%E4%BC%9A%E8%AE%AE%20%E5%AE%A4?q=1"),
    ],
)
def test_the_path_is_added_to_the_base_url(service, mock, base, path, target):
    service(tool(f"GET {path}", row("q", "Integer")), base=base)({"q": 1})
    assert mock.requests[0].target == target


def test_integers_keep_every_digit_or_are_refused(service, mock):
    call = service(tool("POST /{a}", row("a", "Integer"), row("b", "Integer", "Query"), row("c", "Integer")))
    for given, digits in [(2**53 + 1,) * 2, (2**64 - 1,) * 2, (-(2**63),) * 2, (5.0, 5)]:
        call({"a": given, "b": given, "c": given})
        sent = mock.requests.pop()
        assert (sent.target, sent.body.decode()) == (f"/{digits}?b={digits}", f'{{"c":{digits}}}')
    assert "64 bits" in failure(call({"a": 2**64 + 1}))
    assert not mock.requests


def test_defaults_fill_only_what_is_absent(service, mock):
    rows = [
        row("size", "Integer", required=True, defaultValue="10"),
        row("on", "Boolean", defaultValue=True),
        row("note", defaultValue="none", nullable=True),
        row("unset", "Number", defaultValue=""),
    ]
    call = service(tool("PATCH /", *rows))
    for given, sent in [({}, {"size": 10, "on": True, "note": "none"}), ({"size": 0, "on": False, "note": None},) * 2]:
        call(given)
        assert json.loads(mock.requests.pop().body) == sent


def test_a_disabled_parameter_is_neither_sent_nor_validated(service, mock):
    off = row("off", "Integer", required=True, defaultValue=1, enabled=False)
    call = service(tool("POST /", off, row("box", "Object", None, off, row("on"))))
    assert not call({"off": "text", "box": {"off": "text", "on": "yes"}})["isError"]
    assert json.loads(mock.requests[0].body) == {"box": {"on": "yes"}}


def test_nested_values_are_validated_renamed_and_sent_whole(service, mock):
    guest = row(
        "guest",
        "Object",
        None,
        row("name", required=True, wireName="fullName"),
        row("vip", "Boolean", defaultValue=False),
    )
    call = service(tool("POST /", row("booking", "Object", None, row("guests", "Array", None, guest))))
    assert "/booking/guests/0" in failure(call({"booking": {"guests": [{}]}}))
    assert "fullName" in failure(call({"booking": {"guests": [{"name": "a", "fullName": 1}]}}))
    assert not mock.requests
    call({"booking": {"guests": [{"name": "Ada", "diet": [None, {"a": 1}]}]}})
    sent = {"fullName": "Ada", "vip": False, "diet": [None, {"a": 1}]}
    assert json.loads(mock.requests[0].body) == {"booking": {"guests": [sent]}}


def test_rows_nest_to_the_limit(service, mock):
    declared, given = row("a", "Integer"), {"a": 1}
    for _ in range(31):
        declared, given = row("a", "Object", None, declared), {"a": given}
    service(tool("POST /", declared))(given)
    assert json.loads(mock.requests[0].body) == given


def test_a_misspelt_argument_is_refused_rather_than_dropped(service, mock):
    call = service(tool("DELETE /rooms", row("floor", "Integer")))
    assert 'no argument "flor"' in failure(call({"flor": 3}))
    assert not mock.requests


def test_lists_and_objects_follow_their_style_in_a_query(service, mock):
    cases = [
        (None, ["a b", 2], "v=a%20b&v=2"),
        (None, [], ""),
        (None, None, ""),
        (None, {"a": 1}, "v=%7B%22a%22%3A1%7D"),
        ("comma", ["a,b", "c"], "v=a%2Cb,c"),
        ("comma", {"a": 1, "b": 2}, "v=a,1,b,2"),
        ("pipe", [1, 2], "v=1%7C2"),
        ("space", [1, 2], "v=1%202"),
        ("repeat", {"a": 1, "b": [2, 3]}, "a=1&b=2&b=3"),
        ("brackets", {"a": [1], "b": [{"c": 2}]}, "v%5Ba%5D%5B%5D=1&v%5Bb%5D%5B0%5D%5Bc%5D=2"),
        ("json", "a", "v=%22a%22"),
    ]
    call = service(*(tool("GET /", row("v", "Any", style=style), name=str(style)) for style in {c[0] for c in cases}))
    for style, given, spelled in cases:
        call({"v": given}, str(style))
        assert mock.requests.pop().target.partition("?")[2] == spelled
    assert "separates its items" in failure(call({"v": ["a|b"]}, "pipe"))


def test_one_wire_name_takes_two_values_and_a_body_may_be_an_array(service, mock):
    rename = tool("PUT /rooms/{name}", row("name"), row("new_name", place="Body", wireName="name"))
    call = service(
        rename, tool("POST /labels", row("labels", "Array", None, row("label"), wholeBody=True), name="label")
    )
    call({"name": "old", "new_name": "new"})
    call({"labels": ["red"]}, "label")
    assert [(sent.target, sent.body) for sent in mock.requests] == [
        ("/rooms/old", b'{"name":"new"}'),
        ("/labels", b'["red"]'),
    ]


def test_a_body_of_optional_fields_is_an_empty_object(service, mock):
    call = service(tool("POST /", row("optional")), tool("DELETE /", row("optional", place="Body"), name="delete"))
    call()
    call(name="delete")
    assert [sent.body for sent in mock.requests] == [b"{}", b""]


def test_an_empty_put_states_its_length(service, mock):
    """Some servers answer 411 to a POST or PUT of no stated length."""
    service(tool("PUT /"))()
    assert mock.requests[0].headers["Content-Length"] == "0"
