"""Signing in, and how the console is served."""

import re

import httpx
from harness.host import TOKEN
from playwright.sync_api import expect


def printed_link(host):
    return next(found.group() for line in host.process.stdout if (found := re.search(r"http://\S+#code=\S+", line)))


def status_with(host, token):
    return host.http.get("/api/v1/plugins", headers={"Authorization": f"Bearer {token}"}).status_code


def test_the_printed_link_signs_in_once(serve, new_page):
    host = serve()
    link = printed_link(host)
    assert TOKEN not in link
    page, requested = new_page(), []
    page.on("request", lambda request: requested.append(request.url))
    page.goto(link)
    expect(page.get_by_role("button", name="Sign out")).to_be_visible()
    assert "code=" not in page.url
    page.reload()
    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_role("heading", name="Sign in to Mortise")).to_be_visible()
    assert all(url.startswith(f"{host.url}/") for url in requested)

    page.goto(link)
    expect(page.get_by_role("alert")).to_contain_text("has been used")


def test_a_pasted_token_is_traded_for_a_session(serve, new_page):
    page = new_page()
    page.goto(serve().url)
    page.get_by_label("Token", exact=True).fill("wrong")
    page.keyboard.press("Enter")
    expect(page.get_by_text("This token is not valid.")).to_be_visible()
    page.get_by_label("Token", exact=True).fill(f" {TOKEN} ")
    page.keyboard.press("Enter")
    expect(page.get_by_role("button", name="Sign out")).to_be_visible()
    assert TOKEN not in page.evaluate("JSON.stringify(localStorage)")
    assert page.context.cookies() == []


def test_a_session_outlives_a_restart_but_not_the_administrators_token(serve):
    host = serve()
    session = host.http.post("/auth/session", json={"token": TOKEN}).json()["token"]
    assert status_with(host, session[:-4]) == 401
    assert host.http.post("/auth/session", json={"token": session}).status_code == 401, "it must not renew itself"
    host.stop()
    host = serve()
    assert status_with(host, session) == 200
    host.stop()
    assert status_with(serve(env={"MORTISE_ADMIN_TOKEN": "another"}), session) == 401


def test_signing_in_gives_a_user_no_more_rights(serve):
    host = serve()
    assert host.http.post("/auth/session", json={"code": "guess"}).status_code == 401
    token = host.api("POST", "tokens", {"user": "mei"})["token"]
    session = host.http.post("/auth/session", json={"token": token}).json()
    assert (session["user"], session["administrator"]) == ("mei", False)
    assert status_with(host, session["token"]) == 403


def test_the_page_needs_no_token_and_has_a_strict_policy(serve):
    host = serve()
    first, second = (httpx.get(host.url, trust_env=False).headers["content-security-policy"] for _ in range(2))
    assert first != second, "each reply has its own nonce"
    assert "unsafe" not in first
    assert {"default-src 'none'", "script-src 'self'", "frame-ancestors 'none'"} <= set(first.split("; "))
    assert host.http.get("/assets/absent.js").status_code == 404
