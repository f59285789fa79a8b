"""Organisations share a host and nothing else."""

import sqlite3
import sys
from contextlib import closing

import pytest
from harness.host import eventually
from harness.plugins import failure
from packages.archives import manifest, sealed

from .gateway import bearer

AGENT = "plugins/mortise.agent"


@pytest.fixture
def host(gateway, start):
    gateway("own")
    return start()


class Member:
    """An administrator of a new organisation."""

    def __init__(self, host, name):
        host.api("POST", "organisations", {"name": name})
        issued = host.http.post(f"/orgs/{name}/api/v1/tokens", json={"user": "lead", "role": "administrator"})
        self.host, self.token = host, issued.json()["token"]

    def __call__(self, line, body=None):
        method, path = line.split()
        path = path if path.startswith("/") else f"/api/v1/{path}"
        return self.host.http.request(method, path, json=body, headers=bearer(self.token))

    def ids(self, path):
        return {item["id"] for item in self(f"GET {path}").json()["items"]}

    def add_service(self, url):
        tools = [{"name": "get", "description": "Gets it.", "httpConfig": {"method": "GET", "path": "/"}}]
        runtime = {"kind": "http", "baseUrl": url}
        manifest = {"id": "service", "version": "1.0.0", "runtime": runtime, "contributes": {"tools": tools}}
        assert self("POST imports/manifest", manifest).status_code == 201


def test_plugins_switches_settings_and_tokens_stay_in_their_organisation(host, service):
    north, south = Member(host, "north"), Member(host, "south")
    north.add_service(service.url)
    north("PATCH plugins/mortise.formula-tips", {"enabled": False})
    north(f"PUT {AGENT}/settings", {"provider": "anthropic", "model": "m", "apiKey": "north-canary"}).raise_for_status()

    assert north.ids("plugins") == {"mortise.agent", "mortise.formula-tips", "service"}
    assert south.ids("plugins") == {"mortise.agent", "mortise.formula-tips"}
    assert south("GET plugins/mortise.formula-tips").json()["enabled"]
    assert south(f"GET {AGENT}/settings").json() == host.api("GET", f"{AGENT}/settings") == {}
    assert south("POST tools/service__get/call").status_code == south("POST tools/own__look/call").status_code == 404
    assert not north.ids("tokens") & south.ids("tokens") and host.items("tokens") == []
    assert south(f"DELETE tokens/{north.ids('tokens').pop()}").status_code == 404


def test_a_token_opens_no_other_organisation(host):
    north, _ = Member(host, "north"), Member(host, "south")
    page = north("POST plugins/mortise.formula-tips/page-token").json()
    assert page["url"].startswith("/orgs/north/plugins/") and host.http.get(page["url"]).status_code == 200
    assert north("GET /orgs/north/api/v1/me").json()["organisation"] == "north"
    for other in "south", "default":
        assert north(f"GET /orgs/{other}/api/v1/tools").status_code == 403
        for token in north.token, page["token"]:
            relabelled = token.replace("_north.", f"_{other}.")
            assert relabelled != token and host.http.get("/api/v1/tools", headers=bearer(relabelled)).status_code == 401
    assert north("GET organisations").status_code == north("POST organisations", {"name": "east"}).status_code == 403
    assert north("PATCH organisations/north", {"allowance": []}).status_code == 403


def test_a_private_address_needs_the_operators_allowance(host, service):
    north = Member(host, "north")
    north.add_service(service.url)
    settings = {"provider": "openai-compatible", "baseUrl": service.url, "model": "m"}
    north(f"PUT {AGENT}/settings", settings).raise_for_status()
    assert "not in this organisation's allowance" in failure(north("POST tools/service__get/call").json())
    assert "not in this organisation's allowance" in north(f"POST /{AGENT}/api/chat/turn", {"message": "Hello"}).text
    assert service.requests == []

    host.api("PATCH", "organisations/north", {"allowance": [f"privateHttp:{service.url}"]})
    assert not north("POST tools/service__get/call").json()["isError"]
    host.api("PATCH", "organisations/north", {"allowance": []})
    assert north("POST tools/service__get/call").json()["isError"] and len(service.requests) == 1


def test_granted_rights_can_be_sent_back_with_an_address_from_the_settings(host):
    north = Member(host, "north")
    settings = {"schema": {"properties": {"url": {"type": "string"}}}, "addresses": ["url"]}
    package = sealed(manifest(id="acme.client", settings=settings))
    host.http.post("/api/v1/packages", content=package, headers=bearer(north.token)).raise_for_status()
    north("PUT plugins/acme.client/settings", {"url": "https://rooms.example"}).raise_for_status()
    granted = north("GET plugins/acme.client").json()["rights"]["granted"]
    assert granted == ["http:https://rooms.example"]
    north("PUT plugins/acme.client/grant", {"rights": granted}).raise_for_status()
    assert north("PUT plugins/acme.client/grant", {"rights": ["http:https://other.example"]}).status_code == 409


def test_a_command_needs_the_operators_allowance(host, tmp_path):
    north, started = Member(host, "north"), tmp_path / "started"
    runtime = {"kind": "mcp", "command": sys.executable, "args": ["-c", f"open({str(started)!r}, 'w')"]}
    rights = north("POST imports/manifest", {"id": "program", "version": "1.0.0", "runtime": runtime}).json()["rights"]
    refused = north("PUT plugins/program/grant", {"rights": rights["asked"]})
    assert refused.status_code == 403 and "allowance" in refused.text and not started.exists()
    host.api("PATCH", "organisations/north", {"allowance": rights["asked"]})
    north("PUT plugins/program/grant", {"rights": rights["asked"]}).raise_for_status()
    eventually(started.exists)


def test_another_process_learns_of_an_organisation_and_its_revocations(host, start):
    other, north = start(), Member(host, "north")

    def status():
        return other.http.get("/api/v1/me", headers=bearer(north.token)).status_code

    eventually(lambda: status() == 200)
    north(f"DELETE tokens/{north.ids('tokens').pop()}").raise_for_status()
    eventually(lambda: status() == 401)


def test_the_audit_log_says_what_an_organisation_was_allowed(host):
    Member(host, "north")
    host.api("PATCH", "organisations/north", {"allowance": ["command:true"]})
    records = host.api("GET", "audit?q=north")["items"]
    assert [record["reason"] for record in records] == ["allowed [command:true]", "created north"]
    assert host.http.get("/api/v1/audit?usr=lead").status_code == 400


def test_a_deleted_organisation_leaves_only_its_name(host, service):
    north, south = Member(host, "north"), Member(host, "south")
    for member in north, south:
        member.add_service(service.url)
    host.api("DELETE", "organisations/north")
    assert (north("GET me").status_code, south("GET plugins/service").status_code) == (401, 200)
    assert host.http.post("/api/v1/organisations", json={"name": "north"}).status_code == 409
    assert host.http.delete("/api/v1/organisations/default").status_code == 400
    with closing(sqlite3.connect(host.data / "mortise.db")) as database:
        rows = [row for row in database.iterdump() if "VALUES('north'" in row]
    assert rows == ["""INSERT INTO "organisations" VALUES('north',-1);"""]


@pytest.mark.parametrize(("name", "status"), [("default", 409), ("", 400), ("North", 400), ("a.b", 400), ("..", 400)])
def test_a_name_that_is_taken_or_illegal_is_refused(host, name, status):
    assert host.http.post("/api/v1/organisations", json={"name": name}).status_code == status
    assert host.items("organisations") == [{"name": "default"}]
