"""Whole sign-ins at npm's oidc-provider: to this host, and to a plugin's service."""

import json
import subprocess
import sys
from pathlib import Path

import httpx
import jwt
from harness.mock_server import Reply
from harness.plugins import value, write_plugin
from http_plugins.declare import json_reply, tool

from .browser import sign_in
from .conftest import SECRET
from .people import Person, person

HERE = Path(__file__).parent


def test_the_official_clients_sign_in(provider_host):
    host = provider_host
    for client, path, name in [
        (["node", HERE / "sign_in.ts"], "/mcp", "test_probe__save"),
        ([sys.executable, HERE / "sign_in.py"], "/mcp/plugins/test.probe", "save"),
    ]:
        command = [*client, host.url + path, "member", name, sys.executable, HERE / "browser.py"]
        done = subprocess.run(command, capture_output=True, text=True, timeout=200, check=False)
        assert done.returncode == 0, done.stderr
        assert value(json.loads(done.stdout))["results"][0]["user"] == "oidc:member"


def test_any_replica_finishes_a_sign_in_and_other_rules_end_its_session(provider_host, provider_flags, serve):
    host, flags = provider_host, provider_flags
    with httpx.Client(trust_env=False, timeout=120) as own:
        answer = {"provider": sign_in(f"{host.url}/auth/oidc", "member", own).partition("?")[2]}
        cookies, replica = dict(own.cookies), serve(*flags, env=SECRET)
        session = own.post(f"{replica.url}/auth/session", json=answer).json()
    assert Person(host, session["token"]).http.get("me").json()["role"] == "user"
    again = httpx.post(f"{host.url}/auth/session", json=answer, cookies=cookies, trust_env=False)
    assert (again.status_code, "invalid_grant" in again.text) == (401, True)
    for other in (serve(), serve(*flags, "--oidc-default-role", "none")):
        assert Person(other, session["token"]).http.get("me").status_code == 401


def test_a_person_connects_to_a_service_that_the_provider_guards(serve, start_provider, service, tmp_path):
    issuer, spent = start_provider(f"{service.url}/unused"), set()

    def whoami(request):
        token = request.headers["Authorization"].removeprefix("Bearer ")
        claims = jwt.decode(token, options={"verify_signature": False})
        reply = Reply(status=401) if token in spent else json_reply({"user": claims["sub"]})
        spent.add(token)
        return reply

    described = {"resource": service.url, "authorization_servers": [issuer], "scopes_supported": ["groups"]}
    service.routes = {
        "/": Reply(status=401),
        "/me": whoami,
        "/.well-known/oauth-protected-resource": json_reply(described),
    }
    manifest = {"runtime": {"kind": "http", "baseUrl": service.url}, "contributes": {"tools": [tool("GET /me")]}}
    folder = write_plugin(
        tmp_path / "crm", "crm", credential={"kind": "oauth"}, permissions={"http": [issuer]}, **manifest
    )
    member = person(serve("--plugins", folder, "--grant", "crm"), "member")
    done = member.come_back(sign_in(member.begin("crm"), "member"))
    assert done.is_success, done.text
    assert [value(member.call("crm__t")) for _ in range(3)] == [{"user": "member"}] * 3
    assert len(spent) == 3
