"""Signing in to the console at npm's oidc-provider."""

import json

from identity.conftest import provider_flags, provider_host, reserved_port, start_provider  # noqa: F401
from identity.people import Person
from playwright.sync_api import expect


def test_the_console_signs_in_and_shows_a_refusal(provider_host, new_page):  # noqa: F811
    host = provider_host
    page = new_page(locale="zh-CN")
    page.goto(host.url)
    page.get_by_role("link", name="使用 Acme 登录").click()
    page.get_by_role("button", name="Cancel").click()
    expect(page.get_by_role("alert")).to_contain_text("access_denied")

    page = new_page()
    page.goto(host.url)
    page.get_by_role("link", name="Sign in with Acme").click()
    page.get_by_label("Account").fill("root")
    page.get_by_role("button", name="Continue").click()
    expect(page.get_by_role("button", name="Sign out")).to_be_visible()
    assert "code" not in page.url
    session = json.loads(page.evaluate("localStorage['mortise.session']"))
    assert session["user"] == "oidc:root"
    assert Person(host, session["token"]).http.get("plugins").is_success
    assert not [cookie for cookie in page.context.cookies() if "mortise" in cookie["name"]]
