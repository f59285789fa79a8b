"""Users' tokens, tokens limited to a plugin, and page tokens."""

import time

import pytest
from harness.databases import stored_bytes
from harness.host import TOKEN, eventually
from harness.plugins import failure

from .gateway import bearer, in_handler, in_tool, issue, ok, step


@pytest.fixture
def host(gateway, start):
    gateway("own")
    gateway("other", routes={"shared": ["/steps"]})
    return start()


def page_token(host, token=TOKEN):
    return host.http.post("/api/v1/plugins/own/page-token", headers=bearer(token)).json()["token"]


@pytest.fixture(params=["issued", "page"])
def limited(request, host):
    """A token of the administrator's user that is limited to the plugin `own`."""
    return issue(host, "admin", plugin="own") if request.param == "issued" else page_token(host)


def status(host, token, path="/plugins/own/anything"):
    return host.http.get(path, headers=bearer(token)).status_code


def test_a_token_is_shown_once_kept_as_a_digest_and_survives_a_restart(host, start):
    issued = host.api("POST", "tokens", {"user": "ada"})
    token = issued.pop("token")
    assert host.items("tokens") == [issued]
    stored = stored_bytes(host.data)
    assert issued["id"].encode() in stored
    random_part = token.removeprefix("mt_default.")
    assert random_part.encode() not in stored and bytes.fromhex(random_part) not in stored
    assert status(start(), token) == 200


def test_a_token_expires(host):
    lasting, brief = (issue(host, "ada", expiresInSeconds=seconds) for seconds in (3600, 1))
    assert max(token["expiresAt"] for token in host.items("tokens")) == pytest.approx(time.time() + 3600, abs=600)
    eventually(lambda: status(host, brief) == 401)
    assert status(host, lasting) == 200


def test_revoking_a_token_ends_its_page_tokens_and_no_others(host):
    revoked, kept = (host.api("POST", "tokens", {"user": "ada"}) for _ in range(2))
    tokens = [token for parent in (revoked, kept) for token in (parent["token"], page_token(host, parent["token"]))]
    assert [status(host, token) for token in tokens] == [200] * 4
    host.api("DELETE", f"tokens/{revoked['id']}")
    assert [status(host, token) for token in tokens] == [401, 401, 200, 200]
    assert host.http.delete(f"/api/v1/tokens/{revoked['id']}").status_code == 404


def test_a_revocation_reaches_another_process(host, start):
    issued = host.api("POST", "tokens", {"user": "ada"})
    second = start()
    assert status(second, issued["token"]) == 200
    host.api("DELETE", f"tokens/{issued['id']}")
    eventually(lambda: status(second, issued["token"]) == 401)


def test_a_changed_or_foreign_token_is_refused(host, serve, plugins, tmp_path):
    stored, page = issue(host, "ada"), page_token(host)
    foreign = page_token(serve("--plugins", plugins, data=tmp_path / "elsewhere"))
    flipped = page[:10] + ("A" if page[10] != "A" else "B") + page[11:]
    for token in (stored[:-1], page[:-2], flipped, "mp_", foreign):
        assert status(host, token) == 401, token


@pytest.mark.parametrize("user", ["", "a/b", " ada", "a\nb", "x" * 201])
def test_a_name_that_could_not_stand_in_a_key_is_refused(host, user):
    reply = host.http.post("/api/v1/tokens", json={"user": user})
    assert reply.status_code == 400 and "a user's name" in reply.text


def test_a_user_calls_every_plugin(host):
    token = issue(host, "ada")
    assert ok(*in_tool(host, "other__act", step("Context"), token=token))["user"] == "ada"
    assert status(host, token, "/plugins/other/anything") == 200


def test_a_limited_token_makes_no_other(host, limited):
    for plugin in ("own", "other"):
        assert host.http.post(f"/api/v1/plugins/{plugin}/page-token", headers=bearer(limited)).status_code == 403


def test_a_limited_token_has_only_its_plugins_tools_over_rest(host, limited):
    listed = host.http.get("/api/v1/tools", headers=bearer(limited)).json()["items"]
    assert [tool["name"] for tool in listed] == ["own__act", "own__look"]
    assert not ok(*in_tool(host, "own__act", step("Context"), token=limited))["administrator"]
    reply = host.http.post("/api/v1/tools/other__look/call", json={"steps": []}, headers=bearer(limited))
    assert "limited to own" in failure(reply.json())


def test_a_limited_token_has_only_its_plugins_tools_over_mcp(host, limited):
    def request(path, method, **params):
        message = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
        return host.http.post(path, json=message, headers=bearer(limited)).json()["result"]

    assert [tool["name"] for tool in request("/mcp", "tools/list")["tools"]] == ["own__act", "own__look"]
    assert request("/mcp/plugins/other", "tools/list")["tools"] == []
    for path, name in (("/mcp", "other__look"), ("/mcp/plugins/other", "look")):
        assert "limited to own" in failure(request(path, "tools/call", name=name, arguments={"steps": []}))


def test_a_limited_token_reaches_only_the_routes_that_others_share(host, limited):
    [seen] = in_handler(host, "other", step("Context"), token=limited)
    assert (ok(seen)["plugin"], ok(seen)["callingPlugin"]) == ("other", "own")
    for path in ("anything", "steps/", "steps/more", "Steps", "%73teps", "x?/steps"):
        assert status(host, limited, f"/plugins/other/{path}") == 403, path


def test_a_sandboxed_page_is_heard_only_with_a_limited_token(host, limited):
    def from_page(token, path):
        return host.http.get(path, headers={**bearer(token), "Origin": "null"}).status_code

    open_to_pages = ["/plugins/own/anything", "/api/v1/tools"]
    assert [from_page(limited, path) for path in open_to_pages] == [200, 200]
    assert [from_page(TOKEN, path) for path in [*open_to_pages, "/api/v1/plugins"]] == [403] * 3
