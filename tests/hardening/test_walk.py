"""Every route, with every kind of token."""

import json
import re

import pytest
from harness.databases import database_of, sql
from harness.host import REPO
from jsonschema import Draft202012Validator
from openings.gateway import bearer

from .routes import Needs, all_probes
from .tenant import SECRET


def walk(tenant, token, prefix=""):
    """Each probe, with the status and the text of its reply. No reply is a failure of the host's, or holds a secret."""
    http = tenant.host.http
    for probe in all_probes(tenant):
        request = http.build_request(probe.method, prefix + probe.path, content=probe.content, headers=probe.headers)
        del request.headers["Authorization"]
        request.headers.update(bearer(token) if token else {})
        reply = http.send(request, stream=True)
        is_endless = probe.method == "GET" and reply.headers.get("content-type") == "text/event-stream"
        text = "" if is_endless else reply.read().decode()
        reply.close()
        assert reply.status_code < 500 and SECRET not in text, (probe, text)
        yield probe, reply.status_code, text


def state(tenant):
    """The organisation's rows, its files, and the writes that its service has had. The audit log is left out."""
    data, name = tenant.host.data, tenant.name
    on_postgres = "SELECT tablename FROM pg_tables WHERE schemaname = current_schema()"
    tables = set(sql(data, on_postgres if database_of(data) else "SELECT name FROM sqlite_schema WHERE type = 'table'"))
    special = {"organisations": f"name = '{name}'", "data_keys": "1 = 1"}
    rows = {
        (table, row)
        for table in tables - {"audit", "formats"}
        for row in sql(data, f"SELECT * FROM {table} WHERE {special.get(table, f'organisation = {name!r}')}")
    }
    assert len({table for table, _ in rows}) >= 10
    return rows | {("names", *sql(data, "SELECT name FROM organisations ORDER BY name"))}


def outside(tenant, shared):
    """Every file but the database and the code cache, and every write that reached the service."""
    paths = [path for folder in (shared, tenant.host.data) for path in folder.rglob("*") if path.is_file()]
    files = {path: path.read_bytes() for path in paths if "cache" not in path.parts and "mortise.db" not in path.name}
    return files, [sent for sent in tenant.service.requests if sent.method != "GET" and sent.path.startswith("/rooms")]


def test_the_operator_succeeds_everywhere_with_the_described_replies(furnish, shared):
    """This is what shows that the other walks send requests that could work, and could see a canary."""
    tenant = furnish("default")
    before, (files, writes), sightings = state(tenant), outside(tenant, shared), 0
    components = tenant.host.api("GET", "openapi.json")["components"]
    for probe, status, text in walk(tenant, tenant.administrator):
        assert status < 300 and '"isError":true' not in text, (probe, text)
        sightings += tenant.canary in text
        if probe.operation and status != 204:
            schema = probe.operation["responses"][str(status)]["content"]["application/json"]["schema"]
            Draft202012Validator({**schema, "components": components}).validate(json.loads(text))
    assert sightings >= 25
    assert len({row[0] for row in before ^ state(tenant)}) >= 10
    assert all(old != new for old, new in zip((files, writes), outside(tenant, shared), strict=True))


def test_without_a_valid_token_only_the_public_routes_answer(furnish, shared):
    tenants = [furnish("default"), furnish("north")]
    for tenant, prefix in zip(tenants, ["", "/orgs/north"], strict=True):
        before = state(tenant), outside(tenant, shared)
        for token in (None, tenant.administrator[:-1]):
            for probe, status, text in walk(tenant, token, prefix):
                assert status == (200 if probe.needs is Needs.NOTHING else 401), (probe, text)
                assert not any(each.canary in text for each in tenants), probe
        assert (state(tenant), outside(tenant, shared)) == before


@pytest.mark.usefixtures("each_database")
def test_a_readonly_token_changes_nothing_but_its_chats(furnish, shared):
    tenant = furnish("default")
    for role in ("user", "administrator"):
        token = tenant.issue(role=role, readonly=True)["token"]
        rows, files = state(tenant), outside(tenant, shared)
        for probe, status, text in walk(tenant, token):
            may_look = role == "administrator" and probe.method == "GET"
            is_open = may_look or probe.needs in {Needs.NOTHING, Needs.TOKEN}
            # No approval waits for a reader, and the first of the two has deleted the conversation, as it may.
            is_gone = tenant.approval in probe.path or (role == "administrator" and tenant.conversation in probe.path)
            assert status in ({404} if is_gone else {200, 204} if is_open else {403}), (probe, text)
        changed = {(table, row.split("|")[1]) for table, row in rows ^ state(tenant)}
        assert changed == {("entries", "mortise.agent"), ("storage_usage", "mortise.agent")}
        assert outside(tenant, shared) == files


def test_only_an_administrator_manages(furnish):
    tenant = furnish("default")
    tokens = [tenant.issue(**fields)["token"] for fields in ({"plugin": "store"}, {"scope": ["store"]}, {})]
    for token in [tenant.api("POST", "plugins/store/page-token")["token"], *tokens]:
        for probe, status, text in walk(tenant, token):
            if probe.needs in {Needs.ADMINISTRATOR, Needs.OPERATOR}:
                assert status == 403, (probe, text)
            elif token == tokens[-1]:
                assert status < 300, (probe, text)


@pytest.mark.parametrize(
    ("owners", "strangers", "role"),
    [("default", "north", "administrator"), ("north", "south", "administrator"), ("north", "default", "user")],
)
def test_another_organisations_token_sees_and_changes_nothing(furnish, shared, owners, strangers, role):
    owner, stranger = furnish(owners), furnish(strangers)
    token, before = stranger.issue(role=role)["token"], state(owner)
    for probe, status, text in walk(owner, token, f"/orgs/{owners}"):
        assert status == 403 and owner.canary not in text, (probe, text)
    # Without the prefix, the same ids are the stranger's own, and the random ones are unknown.
    sightings = 0
    for probe, status, text in walk(owner, token):
        assert owner.canary not in text, (probe, text)
        sightings += stranger.canary in text
        if probe.needs is Needs.OPERATOR:
            assert status == 403, probe
        if any(unknown in probe.path for unknown in (owner.approval, owner.spare_token, owner.conversation)):
            assert status in {403, 404}, probe
    assert sightings >= 15
    assert state(owner) == before
    assert owner.api("GET", f"approvals/{owner.approval}")
    assert owners != "default" or (shared / "note.txt").read_text() == owner.canary


def test_the_routes_that_sign_in_want_a_proof(furnish):
    tenant = furnish("north")
    http, readonly = tenant.host.http, tenant.issue(role="readonly")["token"]
    before = state(tenant)
    for prefix in ("", "/orgs/north"):
        for proof in ({"code": "guess"}, {"token": readonly[:-1]}, {"provider": "code=guess&state=guess"}):
            assert http.post(f"{prefix}/auth/session", json=proof).status_code in {401, 404}
        session = http.post(f"{prefix}/auth/session", json={"token": readonly}).json()
        assert (session["token"], session["administrator"]) == (readonly, False)
        for path in ("auth/callback", "auth/oidc", "assets/guess.js", ".well-known/oauth-protected-resource"):
            assert 400 <= http.get(f"{prefix}/{path}?code=guess&state=guess").status_code < 500
        # It only hands the provider's answer on to the console, which brings it as a proof.
        assert http.get(f"{prefix}/auth/oidc/callback?code=guess").headers["location"] == "/#provider=code=guess"
    assert state(tenant) == before


def test_no_route_outside_the_document_has_been_added_unwalked():
    sources = "".join(path.read_text() for path in (REPO / "host/server/src").rglob("*.rs"))
    routes = re.findall(r"\.route\([^,]+, (?:get|post|put|patch|delete|any|on)\(", sources)
    assert len(routes) == 18, "add the new route to routes.py, and then count it here"
