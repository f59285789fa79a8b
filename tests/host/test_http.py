import itertools

import pytest
from harness.mock_server import MockServer, Reply

from .probe import fetch, step

OK = {"status": 200, "body": "ok"}


@pytest.fixture
def other():
    with MockServer() as server:
        yield server


def redirect(location, status=307):
    return Reply(status=status, headers={"Location": location})


def test_a_request_and_its_reply_arrive_whole(start_probe, mock):
    mock.routes["/orders"] = Reply("已满", status=409)
    body = "订" * 100_000
    request = fetch(f"{mock.url}/orders?q=a b", "PUT", headers={"x-key": "1"}, body=body)
    assert start_probe({"http": [mock.url]}).save(request) == [{"status": 409, "body": "已满"}]
    [got] = mock.requests
    assert (got.method, got.target, got.headers["x-key"], got.body.decode()) == ("PUT", "/orders?q=a%20b", "1", body)


def test_only_the_approved_scheme_host_and_port_are_reached(start_probe, mock, other):
    probe = start_probe({"http": [mock.url]})
    for origin in [other.url, f"http://localhost:{mock.port}", f"https://127.0.0.1:{mock.port}"]:
        assert f"missing right `http:{origin}`" in probe.save_error(fetch(origin))
    probe.save_error(fetch(f"{mock.url}@127.0.0.1:{other.port}/"))
    probe.save_error(fetch(mock.url, headers={"host": f"127.0.0.1:{other.port}"}))
    assert mock.requests == other.requests == []


def test_sockets_are_closed_even_to_an_approved_origin(start_probe, mock):
    assert "access-denied" in start_probe({"http": [mock.url]}).save_error(step("connect", port=mock.port))


@pytest.mark.parametrize("status", [301, 302, 303, 307, 308])
def test_a_redirect_cannot_leave_the_approved_origins(start_probe, mock, other, status):
    mock.routes |= {"/first": redirect("/second", status), "/second": redirect(other.url, status)}
    error = start_probe({"http": [mock.url]}).save_error(fetch(f"{mock.url}/first", "POST", body="secret"))
    assert f"missing right `http:{other.url}`" in error
    assert (len(mock.requests), other.requests) == (2, [])


def test_a_redirect_to_another_approved_origin_drops_credentials(start_probe, mock, other):
    mock.routes["/"] = redirect(other.url)
    request = fetch(mock.url, "POST", headers={"authorization": "canary", "x-api-key": "canary"}, body="kept")
    assert start_probe({"http": [mock.url], "privateHttp": [other.url]}).save(request) == [OK]
    [got] = other.requests
    assert (got.method, got.body) == ("POST", b"kept")
    assert "canary" not in str(got.headers)


def test_redirects_and_requests_are_counted(start_probe, mock):
    mock.routes["/loop"] = redirect("/loop")
    probe = start_probe({"http": [mock.url]}, http_requests=3)
    assert "redirected more than 5 times" in probe.peek_error(fetch(f"{mock.url}/loop"))
    assert probe.peek(*[fetch(mock.url)] * 3) == [OK] * 3
    assert "limit http-requests (3)" in probe.peek_error(*[fetch(mock.url)] * 4)
    assert len(mock.requests) == 6 + 3 + 3


def test_bodies_are_capped_in_both_directions(start_probe, mock):
    mock.routes |= {"/full": Reply("x" * 1000), "/over": Reply("x" * 1001), "/endless": Reply(itertools.repeat(b"x"))}
    probe = start_probe({"http": [mock.url]}, http_bytes=1000)
    assert "the request body is larger than the limit" in probe.save_error(fetch(mock.url, "POST", body="x" * 1001))
    assert mock.requests == []
    assert probe.save(fetch(f"{mock.url}/full", "POST", body="x" * 1000))[0]["body"] == "x" * 1000
    for path in ["/over", "/endless"]:
        assert "the response body is larger than the limit http-bytes (1000)" in probe.peek_error(
            fetch(mock.url + path)
        )


def test_a_readonly_call_only_gets_and_heads(start_probe, mock):
    probe = start_probe({"http": [mock.url]})
    writes = [fetch(mock.url, method) for method in ["POST", "PUT", "PATCH", "DELETE", "OPTIONS"]]
    for attempt in [*writes, fetch(mock.url, headers={"X-HTTP-Method-Override": "DELETE"})]:
        assert f"missing right `http.write:{mock.url}`: this call is readonly" in probe.peek_error(attempt)
    assert probe.peek(fetch(mock.url), fetch(mock.url, "HEAD")) == [OK, {"status": 200, "body": ""}]
    assert [request.method for request in mock.requests] == ["GET", "HEAD"]


def test_a_failure_names_the_origin_but_not_the_query(start_probe, mock):
    mock.routes["/drop"] = lambda _: None
    error = start_probe({"http": [mock.url]}).peek_error(fetch(f"{mock.url}/drop?key=canary"))
    assert f"the request to {mock.url} failed" in error
    assert "canary" not in error
