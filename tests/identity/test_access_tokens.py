"""Mortise as a resource server, with tokens that the tests sign."""

import itertools
import time
from concurrent.futures import ThreadPoolExecutor

import httpx
import jwt
import pytest
from clients.messages import MODERN, headers_for, request
from harness.host import eventually, run
from harness.mock_server import Reply
from harness.plugins import failure
from http_plugins.declare import PLUGIN, http_plugin, tool

from .issuer import METADATA, Issuer
from .people import Person

WELL_KNOWN = "/.well-known/oauth-protected-resource"
ROLES = ["--oidc-role", "owners=administrator", "--oidc-role", "cn=staff=user"]


def me(host, token):
    return Person(host, token).http.get("me")


def refusal(host, token):
    reply = me(host, token)
    return reply.status_code, reply.json()["error"]["message"]


def list_tools(host, path, token=None):
    message = request(MODERN, "tools/list")
    headers = headers_for(MODERN, message) | ({"Authorization": f"Bearer {token}"} if token else {})
    return httpx.post(host.url + path, json=message, headers=headers, trust_env=False)


def test_each_endpoint_says_where_to_sign_in(serve, issuer):
    public = "https://mortise.acme.example"
    host = serve(*issuer.flags, "--public-url", public, "--oidc-scope", "tools email")
    for path in ["/mcp", "/mcp/compact", "/mcp/plugins/mortise.agent", "/orgs/default/mcp"]:
        challenge = f'Bearer resource_metadata="{public}{WELL_KNOWN}{path}", scope="tools email"'
        assert list_tools(host, path).headers["WWW-Authenticate"] == challenge
        assert list_tools(host, path, "junk").headers["WWW-Authenticate"] == f'{challenge}, error="invalid_token"'
        metadata = httpx.get(host.url + WELL_KNOWN + path, headers={"Host": "mortise.acme.example"}, trust_env=False)
        assert metadata.json() == {
            "resource": public + path,
            "resource_name": "Mortise",
            "authorization_servers": [issuer.url],
            "bearer_methods_supported": ["header"],
            "scopes_supported": ["tools", "email"],
        }
    assert f'"{public}{WELL_KNOWN}"' in me(host, "junk").headers["WWW-Authenticate"]
    assert host.http.get(WELL_KNOWN).json()["resource"] == public
    assert host.api("GET", "me")["user"] == "admin"


def test_without_a_provider_nothing_is_advertised(serve, issuer):
    host = serve()
    assert host.http.get(f"{WELL_KNOWN}/mcp").status_code == 404
    assert host.http.get("/auth/provider").json() is None
    assert list_tools(host, "/mcp", issuer.token()).headers["WWW-Authenticate"] == "Bearer"


def test_only_a_current_access_token_of_the_issuer_for_this_host_passes(serve, issuer):
    for algorithm in ("EdDSA", "PS256"):
        issuer.add_key(algorithm, algorithm)
    host, now = serve(*issuer.flags), int(time.time())
    accepted = [issuer.token(key) for key in issuer.keys]
    accepted += [issuer.token(aud=["other", host.url]), issuer.token(header={"typ": "at+jwt"})]
    accepted += [issuer.token(typ="Bearer", nonce="n"), jwt.encode(issuer.claims(), issuer.keys["first"][1], "ES256")]
    assert [me(host, token).json().get("user") for token in accepted] == ["oidc:member"] * len(accepted)

    with Issuer() as stranger:
        forged = stranger.token(iss=issuer.url)
    head, _, signature = issuer.token().split(".")
    for token, cause in [
        (issuer.token(exp=now - 120), "expired"),
        (issuer.token(exp=None), '"exp"'),
        (issuer.token(nbf=now + 3600), "not valid yet"),
        (issuer.token(iss=f"{issuer.url}/"), "another issuer"),
        (issuer.token(aud=None), '"aud"'),
        (issuer.token(aud="console"), "another resource"),
        (issuer.token(aud=f"{host.url}0"), "another resource"),
        (issuer.token(nonce="n"), "an ID token is not one"),
        (issuer.token(at_hash="h"), "an ID token is not one"),
        (issuer.token(token_use="id"), "an ID token is not one"),
        (issuer.token(header={"typ": "logout+jwt"}), "not a bearer access token"),
        (issuer.token(cnf={"jkt": "k"}), "not a bearer access token"),
        (issuer.token(padding="x" * 16384), "longer than"),
        (jwt.encode(issuer.claims(), None, "none"), "signed with RSA"),
        (jwt.encode(issuer.claims(), "s" * 32, "HS256", {"kid": "first"}), "signed with RSA"),
        (forged, "no key"),
        (f"{head}.{issuer.token(sub='root').split('.')[1]}.{signature}", "no key"),
    ]:
        status, message = refusal(host, token)
        assert (status, cause in message) == (401, True), (cause, message)


def test_a_token_for_one_endpoint_opens_nothing_above_or_beside_it(serve, issuer):
    host = serve(*issuer.flags, *ROLES)
    wide, narrow = (issuer.token(aud=host.url + path, groups="owners") for path in ("/mcp", "/mcp/compact"))
    statuses = [
        list_tools(host, path, token).status_code for token in (wide, narrow) for path in ("/mcp", "/mcp/compact")
    ]
    assert statuses == [200, 200, 401, 200]
    assert me(host, wide).status_code == 401


def test_a_remembered_token_still_expires(serve, issuer):
    host = serve(*issuer.flags)

    def about_to_expire():
        token = issuer.token(exp=int(time.time()) - 29)
        return me(host, token).is_success and token

    token = eventually(about_to_expire)
    eventually(lambda: me(host, token).status_code == 401)


def test_claims_give_a_name_of_the_providers_and_the_least_role(serve, issuer):
    host = serve(*issuer.flags, *ROLES, "--oidc-role-claim", "realm.roles")
    for claims, user, role in [
        ({"sub": "admin"}, "oidc:admin", "readonly"),
        ({"sub": "a/b", "groups": ["owners"], "role": "administrator"}, "oidc:a%2Fb", "readonly"),
        ({"sub": "a%2Fb", "realm": {"roles": "cn=staff"}}, "oidc:a%252Fb", "user"),
        ({"realm.roles": ["cn=staff", 7, "owners"]}, "oidc:member", "administrator"),
    ]:
        seen = me(host, issuer.token(**claims)).json()
        assert (seen["user"], seen["role"], seen["organisation"]) == (user, role, "default")
    assert Person(host, issuer.token(sub="admin")).http.get("plugins").status_code == 403
    assert [refusal(host, issuer.token(sub=sub))[0] for sub in (None, "", "x" * 200)] == [403] * 3


def test_an_organisation_a_role_and_a_verified_address_can_be_demanded(serve, issuer):
    claims = ["--oidc-organisation-claim", "org", "--oidc-user-claim", "email", "--oidc-default-role", "none"]
    host = serve(*issuer.flags, *ROLES, *claims)
    host.api("POST", "organisations", {"name": "north"})
    good = {"org": "north", "email": "lead@acme.example", "email_verified": True, "groups": ["owners"]}
    lead = Person(host, issuer.token(**good))
    seen = lead.http.get("me").json()
    assert (seen["user"], seen["organisation"], seen["operator"]) == ("oidc:lead@acme.example", "north", False)
    assert lead.http.get(f"{host.url}/orgs/default/api/v1/plugins").status_code == 403
    for change, cause in [
        ({"org": None}, '"org"'),
        ({"org": ["north", "default"]}, '"org"'),
        ({"org": "south"}, "south"),
        ({"email_verified": False}, "not verified"),
        ({"groups": ["guests"]}, "oidc:lead@acme.example has no role"),
        ({"groups": []}, 'no value of the claim "groups"'),
        ({"groups": None}, 'no claim "groups"'),
    ]:
        status, message = refusal(host, issuer.token(**good | change))
        assert (status, cause in message) == (403, True), message


def test_new_keys_are_fetched_at_a_bounded_rate_and_old_ones_are_forgotten(serve, issuer):
    started, host, old = time.monotonic(), serve(*issuer.flags), issuer.token()
    assert me(host, old).is_success
    unknown = [issuer.token(header={"kid": str(number)}) for number in range(60)]
    with ThreadPoolExecutor(6) as pool:
        assert set(pool.map(lambda token: me(host, token).status_code, unknown)) == {401}
    issuer.keys.clear()
    issuer.add_key("second")
    eventually(lambda: me(host, issuer.token("second")).is_success)
    assert me(host, old).status_code == 401
    assert issuer.fetches() <= 1 + (time.monotonic() - started) / 5


def test_a_provider_that_is_down_stops_only_what_needs_it(serve, issuer):
    working = issuer.routes[METADATA]
    issuer.routes[METADATA] = Reply(status=502)
    host = serve(*issuer.flags)
    assert host.api("GET", "me")["user"] == "admin"
    assert refusal(host, issuer.token()) == (
        503,
        f"the identity provider is not available: {issuer.url}{METADATA} answered HTTP 502",
    )
    issuer.routes[METADATA] = working
    eventually(lambda: me(host, issuer.token()).is_success)
    issuer.routes[METADATA] = Reply(status=502)
    assert me(host, issuer.token(sub="another")).is_success


def test_metadata_of_another_issuer_is_not_used(serve, issuer):
    issuer.metadata["issuer"] += "/tenant"
    assert "calls itself" in refusal(serve(*issuer.flags), issuer.token())[1]
    assert issuer.fetches() == 0


def test_the_role_holds_and_the_token_goes_no_further(serve, issuer, service, tmp_path):
    folder = http_plugin(tmp_path / "plugin", service.url, tool("GET /", name="read"), tool("POST /", name="write"))
    reader = Person(serve(*issuer.flags, "--plugins", folder, "--grant", PLUGIN), issuer.token())
    assert not reader.call(f"{PLUGIN}__read")["isError"]
    assert "readonly" in failure(reader.call(f"{PLUGIN}__write"))
    assert [(sent.method, reader.token in str(sent.headers)) for sent in service.requests] == [("GET", False)]


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--oidc-default-role", "administrator"], "cannot be administrator"),
        (["--oidc-client-id", "mortise-api"], "ID tokens would pass"),
        (["--oidc-role", "owners"], "VALUE=ROLE"),
        (["--oidc-role", "owners=administrator,staff=user"], "repeat"),
        (["--oidc-role", "owners=root"], "not a role"),
        (["--public-url", "http://mortise.acme.example"], "must be https"),
    ],
)
def test_unsafe_settings_are_refused_at_start(flags, cause, issuer, tmp_path):
    done = run("serve", "--listen", "127.0.0.1:0", *issuer.flags, *flags, data=tmp_path / "data")
    assert done.returncode != 0 and cause in done.stderr, done.stderr


def test_an_account_at_the_provider_admits_nobody_by_default(serve, issuer, tmp_path):
    flags = issuer.flags[: issuer.flags.index("--oidc-default-role")]
    assert "say who may sign in" in run("serve", "--listen", "127.0.0.1:0", *flags, data=tmp_path / "data").stderr
    host = serve(*flags, *ROLES)
    assert [me(host, issuer.token(groups=groups)).status_code for groups in (["owners"], [])] == [200, 403]


def test_a_stream_is_broken_off_when_its_access_token_expires(serve, issuer):
    host = serve(*issuer.flags)
    assert me(host, issuer.token()).is_success
    # Clocks may differ by 30 s, so this one has five seconds left.
    headers = {"Authorization": f"Bearer {issuer.token(exp=int(time.time()) - 25)}"}
    with host.http.stream("GET", "/mcp", headers=headers) as stream:
        assert stream.status_code == 200
        with pytest.raises(httpx.RemoteProtocolError):
            list(itertools.islice(stream.iter_lines(), 8))
