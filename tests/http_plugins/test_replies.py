"""Any ordinary reply is a usable result."""

import gzip
import json
import zlib

import jsonschema
from harness.mock_server import Reply
from harness.plugins import failure, value

from .declare import json_reply, row, tool

OWNER = row("owner", "Object", None, row("name"), row("pin", enabled=False))
FIELDS = [row("id", "Integer"), OWNER, row("tags", "Array", None, row("tag"))]


def typed(body, media_type, **headers):
    return Reply(body, headers={"Content-Type": media_type, **{k.replace("_", "-"): v for k, v in headers.items()}})


def texts(result):
    return [block["text"] for block in result["content"]]


def test_json_of_any_type_and_label_is_data(service, mock):
    call = service(tool("GET /"))
    for reply, expected in [
        (json_reply([1, {"a": None}]), [1, {"a": None}]),
        (json_reply(2**64 - 1), 2**64 - 1),
        (typed('{"a": 1}', "application/hal+json"), {"a": 1}),
        (typed('{"a": 1}', "text/html"), {"a": 1}),
        (Reply('{"a": 1}'), {"a": 1}),
        (typed('\ufeff{"a": "é"}', "application/json"), {"a": "é"}),
        (typed('{"a": "会议"}'.encode("gbk"), "application/json; charset=GBK"), {"a": "会议"}),
        (typed('{"a": 1}', "application/json", Content_Disposition="attachment; filename=f.txt"), {"a": 1}),
        (typed(gzip.compress(b"[1]"), "application/json", Content_Encoding="gzip"), [1]),
        (typed(zlib.compress(b"[2]"), "application/json", Content_Encoding="deflate"), [2]),
    ]:
        mock.routes["/"] = reply
        result = call()
        assert value(result) == json.loads(texts(result)[0]) == expected


def test_text_and_empty_replies_succeed_with_or_without_output_parameters(service, mock):
    call = service(tool("POST /"), tool("POST /", name="shaped", reply=FIELDS))
    for reply, expected in [
        (Reply(status=204), "HTTP 204 No Content"),
        (Reply(status=201, headers={"Location": "/rooms/7"}), "HTTP 201 Created\nlocation: /rooms/7"),
        (typed("42", "text/plain"), "42"),
        (typed("café".encode("latin-1"), 'text/plain; charset="ISO-8859-1"'), "café"),
        (typed("café".encode("utf-16"), "text/plain; charset=utf-16"), "café"),
        (typed("<a>1</a>", "application/xml"), "<a>1</a>"),
        (typed('{"cut": ', "application/json"), '{"cut": '),
        (typed("{}\n{}\n", "application/x-ndjson"), "{}\n{}\n"),
    ]:
        mock.routes["/"] = reply
        plain, shaped = call(), call(name="shaped")
        assert (plain["isError"], texts(plain), texts(shaped), value(shaped)) == (False, [expected], [expected], {})


def test_an_array_is_a_valid_result_for_a_client_that_knows_only_objects(service, mock):
    mock.routes["/"] = json_reply([1])
    message = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "test_http__t"}}
    headers = {"Accept": "application/json, text/event-stream", "MCP-Protocol-Version": "2025-11-25"}
    result = service(tool("GET /")).host.http.post("/mcp", json=message, headers=headers).json()["result"]
    assert texts(result) == ["[1]"]
    assert isinstance(result.get("structuredContent", {}), dict)


def test_a_number_beyond_64_bits_is_exact_in_the_text(service, mock):
    mock.routes["/"] = json_reply({"id": 10**30 + 1})
    assert json.loads(texts(service(tool("GET /"))())[0]) == {"id": 10**30 + 1}


def test_a_failure_carries_its_status_and_body(service, mock):
    call = service(tool("GET /", reply=FIELDS))
    mock.routes["/"] = json_reply({"error": "no such room"}, 404)
    assert failure(call()) == 'HTTP 404 Not Found\n{"error": "no such room"}'
    mock.routes["/"] = Reply(status=429, headers={"Retry-After": "7"})
    assert failure(call()) == "HTTP 429 Too Many Requests\nretry-after: 7"
    mock.routes["/"] = Reply("会" * 100_000, 500)
    assert failure(call()).endswith("会… (283617 more bytes)")


def test_output_parameters_shape_every_reply_to_fit_the_published_schema(service, mock):
    call = service(tool("GET /", reply=FIELDS))
    [listed] = [each for each in call.host.items("tools") if each["name"].endswith("http__t")]
    assert list(listed["outputSchema"]["properties"]) == ["id", "owner", "tags"]
    owner = {"name": "Ada", "pin": "hidden", "other": "hidden"}
    for reply, expected, remark in [
        (
            {"id": 1, "owner": owner, "tags": ["a"], "x": "hidden"},
            {"id": 1, "owner": {"name": "Ada"}, "tags": ["a"]},
            None,
        ),
        ({"owner": None}, {"owner": None}, None),
        ([{"id": 1, "x": "hidden"}], {"items": [{"id": 1}]}, None),
        (True, {"value": True}, None),
        ({"id": "r-7", "owner": [owner]}, {"id": None, "owner": None}, '{"/id":"r-7","/owner":[{"name":"Ada"}]}'),
        ({"error": "hidden"}, {}, 'Its fields are ["error"].'),
    ]:
        mock.routes["/"] = json_reply(reply)
        result = call()
        copy, *remarks = texts(result)
        assert value(result) == json.loads(copy) == expected
        assert [text.endswith(remark) for text in remarks] == ([True] if remark else [])
        assert "hidden" not in json.dumps(result)
        jsonschema.validate(value(result), listed["outputSchema"])


def test_a_sole_output_parameter_names_a_reply_that_is_no_object(service, mock):
    mock.routes["/"] = json_reply([{"name": "Ada", "pin": 1}])
    call = service(tool("GET /", reply=[row("owners", "Array", None, OWNER)]))
    assert value(call()) == {"owners": [{"name": "Ada"}]}


def test_a_reply_over_a_limit_is_an_error_that_names_it(service, mock):
    call = service(tool("GET /"), flags=["--limit", "http-bytes=100000", "--limit", "output-bytes=50000"])
    for reply, limit in [
        (Reply("a" * 100_001), "http-bytes"),
        (Reply(gzip.compress(b"a" * 100_001), headers={"Content-Encoding": "gzip"}), "http-bytes"),
        (Reply("a" * 50_001), "output-bytes"),
    ]:
        mock.routes["/"] = reply
        assert limit in failure(call())
