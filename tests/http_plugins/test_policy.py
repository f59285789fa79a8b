"""What an HTTP tool may send, to where, and what must not come back."""

import gzip
import json
import threading
from urllib.parse import quote

import pytest
from harness.mock_server import MockServer, Reply
from harness.plugins import failure

from .declare import PLUGIN, http_plugin, query, row, tool

KEY = "canary+91/x"


def test_only_the_plugins_key_reaches_the_service(service, mock):
    env = {"MORTISE_ADMIN_TOKEN": "caller-canary"}
    call = service(tool("GET /", row("X-Zone", place="Header")), headers={"Authorization": "plugin-canary"}, env=env)
    call.host.http.headers.update({"Authorization": "Bearer caller-canary", "Cookie": "a=caller-canary"})
    assert "control character" in failure(call({"X-Zone": "eu\r\nX-Extra: 1"}))
    assert "no argument" in failure(call({"authorization": "mine"}))
    assert not mock.requests

    call({"X-Zone": "eu"})
    [sent] = mock.requests
    assert sent.headers.get_all("Authorization") == ["plugin-canary"]
    assert sent.headers["User-Agent"].startswith("mortise/")
    assert "caller-canary" not in str(sent.headers)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        *(
            ([row(name, place="Header")], "cannot set the header")
            for name in ("authorization", "Host", "Transfer-Encoding")
        ),
        ([row("key", place="Header", wireName="x-api-key")], "would replace the plugin's own header"),
        ([row("token", place="Query")], "would replace the plugin's own query key"),
        ([row("name", place="Query"), row("name", place="Body")], '"name" is declared twice'),
        ([row("a"), row("b", wireName="a")], 'two parameters are sent as "a"'),
        ([row("a", "Object", None, row("b", "Text"))], "String, Integer, Number"),
    ],
)
def test_check_refuses_a_faulty_declaration(command, mock, tmp_path, rows, message):
    runtime = {"headers": {"X-Api-Key": "k"}, "query": {"token": "k"}}
    checked = command("check", http_plugin(tmp_path / "p", mock.url, tool("POST /", *rows), **runtime))
    assert (checked.returncode, message in checked.stdout) == (1, True), checked.stdout


def test_an_exploded_object_cannot_replace_the_plugins_query_key(service, mock):
    call = service(tool("GET /", row("filter", "Object", style="repeat")), query={"token": KEY})
    assert 'the plugin sets the query key "token"' in failure(call({"filter": {"token": "mine"}}))
    assert not mock.requests


def test_a_key_appears_in_no_result_log_or_listing(service, mock):
    def echo(request):
        return f"{request.target} has the wrong key {query(request)[0][1]}"

    call = service(tool("GET /"), query={"token": KEY}, env={"MORTISE_LOG": "trace"})
    shown = []
    for route in [
        lambda _: None,
        lambda request: Reply(echo(request), 401),
        lambda request: Reply(gzip.compress(echo(request).encode()), 401, {"Content-Encoding": "gzip"}),
        lambda request: Reply(echo(request).encode("utf-16"), 401, {"Content-Type": "text/plain; charset=utf-16"}),
        lambda request: Reply(json.dumps([echo(request)]).replace("+", "\\u002B"), 401),
    ]:
        mock.routes["/"] = route
        shown.append(failure(call()))
    assert [query(sent) for sent in mock.requests] == [[("token", KEY)]] * 5
    assert all("/?token=[secret] has the wrong key [secret]" in text for text in shown[1:]), shown

    host = call.host
    shown += [json.dumps([host.plugin(PLUGIN), host.items("plugins"), host.items("tools")]), host.log.read_text()]
    assert not [text for text in shown for spelling in (KEY, quote(KEY, safe="")) if spelling in text]


def test_a_redirect_is_followed_only_within_what_is_granted(service, mock):
    call = service(tool("POST /", row("a")), headers={"X-Api-Key": "plugin-canary"})
    with MockServer() as other:
        mock.routes["/"] = Reply(status=307, headers={"Location": other.url})
        assert f"missing right `http:{other.url}`" in failure(call({"a": "b"}))
        assert not other.requests

    mock.routes["/"] = Reply(status=307, headers={"Location": "/moved"})
    assert not call({"a": "b"})["isError"]
    moved = mock.requests[-1]
    assert (moved.path, moved.body, moved.headers["X-Api-Key"]) == ("/moved", b'{"a":"b"}', "plugin-canary")


def test_nothing_is_sent_before_the_address_is_approved(serve, mock, tmp_path):
    host = serve("--plugins", http_plugin(tmp_path / "p", mock.url, tool("GET /")))
    assert f"--grant {PLUGIN}" in failure(host.call(f"{PLUGIN}__t"))
    assert not mock.requests


def test_only_get_is_readonly_unless_declared(service):
    search = {**tool("POST /", name="search"), "effect": {"kind": "readonly"}}
    call = service(tool("GET /", name="get"), tool("DELETE /", name="delete"), search)
    listed = {each["name"]: each["effect"] for each in call.host.items("tools")}
    assert [listed[f"{PLUGIN}__{name}"] for name in ("get", "delete", "search")] == [
        {"kind": kind, "guarantee": "declared"} for kind in ("readonly", "write", "readonly")
    ]
    assert not call(name="search")["isError"]


def test_a_write_with_no_reply_is_reported_as_unknown_and_not_repeated(service, mock):
    call = service(tool("POST /"))
    call()
    mock.routes["/"] = lambda _: None
    assert "unknown" in failure(call())
    assert len(mock.requests) == 2


def test_a_silent_service_ends_at_the_time_limit(service, mock):
    released = threading.Event()
    mock.routes["/"] = lambda _: released.wait() and None
    try:
        assert "timed out" in failure(service(tool("GET /"), flags=["--limit", "time-ms=300"])())
    finally:
        released.set()
