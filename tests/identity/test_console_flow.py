"""What the console's sign-in refuses. A mock provider can answer as no real one would."""

from urllib.parse import parse_qsl, urlencode, urlsplit

import httpx
import pytest
from http_plugins.declare import json_reply


@pytest.fixture
def attempt(serve, issuer):
    """Goes through a sign-in with changes to the provider's answer and to the ID token."""
    host = serve(*issuer.flags, "--oidc-client-id", "console")

    def go(answer=None, same_browser=True, **claims):
        with httpx.Client(base_url=host.url, trust_env=False, timeout=120) as browser:
            asked = dict(parse_qsl(urlsplit(browser.get("/auth/oidc").headers["location"]).query))
            token = issuer.token(**{"aud": "console", "nonce": asked["nonce"], **claims})
            issuer.routes["/token"] = json_reply({"id_token": token})
            if not same_browser:
                browser.cookies.clear()
            query = urlencode({"code": "c", "state": asked["state"], **(answer or {})})
            return browser.post("/auth/session", json={"provider": query})

    return go


def test_an_answer_must_be_this_browsers_own(attempt, issuer):
    assert attempt(same_browser=False).status_code == 401
    assert attempt({"state": "another"}).status_code == 401
    assert "another provider" in attempt({"iss": f"{issuer.url}/other"}).text
    assert not [sent for sent in issuer.requests if sent.path == "/token"]
    assert attempt().json()["user"] == "oidc:member"


def test_an_id_token_must_be_for_this_sign_in(attempt):
    faults = [{"nonce": "old"}, {"nonce": None}, {"aud": "other"}, {"aud": ["console", "other"]}, {"azp": "other"}]
    assert [attempt(**claims).status_code for claims in [*faults, {"exp": 1000}]] == [401] * 6
    assert attempt(aud=["console", "other"], azp="console").is_success


def test_under_https_the_cookie_is_the_hosts_alone(serve, issuer):
    host = serve(*issuer.flags, "--oidc-client-id", "console", "--public-url", "https://mortise.acme.example")
    name, *attributes = host.http.get("/auth/oidc").headers["set-cookie"].split("; ")
    assert name.startswith("__Host-") and {"Secure", "HttpOnly", "SameSite=Lax"} <= set(attributes)
