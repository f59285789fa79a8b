"""What the conformance suite leaves out: keeping, refreshing and confining tokens."""

import json
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import parse_qsl, urlsplit

import httpx
import pytest
from clients.messages import MODERN
from harness.mock_server import MockServer, Reply
from harness.plugins import failure, value

from .client import reach
from .server import JSON, text


def document(**keys):
    return Reply(json.dumps(keys), headers=JSON)


class Authority(MockServer):
    """Guards `server`. Only the newest access token and refresh token work."""

    def __init__(self, server):
        super().__init__()
        self.grants, self.access, self.refresh = [], None, None
        self.metadata = {
            f"{name}_endpoint": f"{self.url}/{name}" for name in ("authorization", "token", "registration")
        }
        self.metadata |= {"issuer": self.url, "code_challenge_methods_supported": ["S256"]}
        self.metadata |= {"token_endpoint_auth_methods_supported": ["client_secret_post"]}
        self.routes = {
            "/.well-known/oauth-authorization-server": lambda _: document(**self.metadata),
            "/registration": document(client_id="issued", client_secret="issued-secret", redirect_uris=[]),
            "/token": self.issue,
        }
        described = document(resource=server.url, authorization_servers=[self.url])
        server.http.routes["/.well-known/oauth-protected-resource/mcp"] = described
        refusal = Reply(status=401, headers={"WWW-Authenticate": "Bearer"})
        server.gate = lambda request: None if request.headers["Authorization"] == f"Bearer {self.access}" else refusal

    def issue(self, request):
        form = dict(parse_qsl(request.body.decode()))
        self.grants.append(form["grant_type"])
        if form.get("client_secret") != "issued-secret" or form.get("refresh_token", self.refresh) != self.refresh:
            return Reply('{"error": "invalid_grant"}', 400, JSON)
        self.access, self.refresh = (f"{kind}-canary-{len(self.grants)}" for kind in ("access", "refresh"))
        return document(access_token=self.access, refresh_token=self.refresh, token_type="Bearer", expires_in=3600)


@pytest.fixture
def authority(server):
    with Authority(server) as started:
        yield started


@pytest.fixture
def guarded(server, authority, flags):
    return flags({"http": [authority.url]}, up=server)


def come_back(host, **changes):
    """What the operator's browser does once the authorization server has agreed."""
    query = dict(parse_qsl(urlsplit(host.api("POST", "plugins/up/authorize")["url"]).query))
    return httpx.get(query["redirect_uri"], params={"state": query["state"], "code": "c", **changes}, trust_env=False)


def test_a_sign_in_is_sealed_outlasts_a_restart_and_is_refreshed_once(authority, guarded, serve):
    host = serve(*guarded, env={"MORTISE_LOG": "trace,notify=off"})
    reach(host, "up", "needsAuthorization")
    assert come_back(host).status_code == 200
    assert host.plugin("up")["health"]["state"] == "ready"
    host.stop()
    assert not any(b"-canary-" in file.read_bytes() for file in [host.log, *host.data.glob("mortise.db*")])

    host = serve(*guarded)
    reach(host, "up", "ready")
    authority.access = "revoked"
    with ThreadPoolExecutor(10) as pool:
        assert list(pool.map(lambda n: value(host.call("up__echo", {"n": n}))["n"], range(10))) == list(range(10))
    assert authority.grants == ["authorization_code", "refresh_token"]

    authority.access = authority.refresh = "revoked"
    assert "/api/v1/plugins/up/authorize" in failure(host.call("up__echo"))
    reach(host, "up", "needsAuthorization")


def test_a_token_that_the_server_echoes_is_masked(server, authority, guarded, serve):
    server.add("leak", lambda _: text(f"you sent {authority.access}"))
    host = serve(*guarded)
    assert come_back(host).status_code == 200
    assert host.call("up__leak")["content"][0]["text"] == "you sent [secret]"


def test_a_callback_needs_the_state_and_works_once(authority, guarded, serve):
    host = serve(*guarded)
    assert come_back(host, state="guessed").status_code == 400
    assert not authority.grants
    done = come_back(host)
    assert (done.status_code, httpx.get(done.url, trust_env=False).status_code) == (200, 400)


def test_a_token_does_not_follow_a_changed_address(authority, guarded, serve, flags, mock):
    host, other = serve(*guarded), mock(MODERN)
    assert come_back(host).status_code == 200
    host.stop()
    reach(serve(*flags({"http": [authority.url]}, up=other)), "up", "ready")
    assert {sent.headers["Authorization"] for sent in other.http.requests} == {None}


def test_an_authorization_server_must_be_approved(server, authority, serve, flags):
    refused = serve(*flags(up=server)).http.post("/api/v1/plugins/up/authorize")
    assert refused.status_code == 400 and f"missing right `http:{authority.url}`" in refused.text
    assert not authority.requests


@pytest.mark.parametrize(
    ("change", "cause"),
    [({"code_challenge_methods_supported": None}, "PKCE"), ({"authorization_endpoint": "javascript:1"}, "https")],
)
def test_an_unsafe_authorization_server_is_refused(change, cause, authority, guarded, serve):
    authority.metadata |= change
    refused = serve(*guarded).http.post("/api/v1/plugins/up/authorize")
    assert refused.status_code == 400 and cause in refused.text


def test_client_credentials_need_no_browser(server, authority, serve, flags):
    oauth = {"grant": "client_credentials", "clientId": "ours", "clientSecret": "issued-secret"}
    host = serve(*flags({"http": [authority.url]}, up={"url": server.url, "oauth": oauth}))
    assert value(host.call("up__echo", {"n": 1})) == {"n": 1}
    authority.access = "revoked"
    assert value(host.call("up__echo", {"n": 2})) == {"n": 2}
    assert authority.grants == ["client_credentials"] * 2
