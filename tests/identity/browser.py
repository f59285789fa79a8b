"""Plays a person at the sign-in page of provider.ts. As a program, it takes a URL and an account."""

import sys

import httpx


def sign_in(url: str, account: str, browser: httpx.Client | None = None) -> str:
    """Returns the address that the provider sends the browser back to, without going there."""
    browser = browser or httpx.Client(trust_env=False, timeout=120)
    form = browser.get(url, follow_redirects=True).raise_for_status()
    resume = browser.post(form.url, data={"account": account}).headers["location"]
    return browser.get(form.url.join(resume)).headers["location"]


if __name__ == "__main__":
    print(sign_in(*sys.argv[1:3]))
