"""One person's requests to a host."""

from typing import Any

import httpx
from harness.host import Host


class Person:
    """Also stands for their browser, which keeps the cookies that the host sets."""

    def __init__(self, host: Host, token: str) -> None:
        self.token = token
        headers = {"Authorization": f"Bearer {token}"}
        self.http = httpx.Client(base_url=f"{host.url}/api/v1", headers=headers, timeout=120, trust_env=False)

    def on(self, replica: Host) -> "Person":
        return Person(replica, self.token)

    def call(self, tool: str, **arguments: Any) -> Any:
        return self.http.post(f"tools/{tool}/call", json=arguments).raise_for_status().json()

    def set_key(self, plugin: str, key: str) -> httpx.Response:
        return self.http.put(f"plugins/{plugin}/credential", json={"apiKey": key})

    def states(self) -> dict[str, str]:
        return {item["plugin"]: item["state"] for item in self.http.get("credentials").json()["items"]}

    def begin(self, plugin: str) -> str:
        """The address of the service's sign-in page."""
        reply = self.http.post(f"plugins/{plugin}/credential/authorize")
        assert reply.is_success, reply.text
        return str(reply.json()["url"])

    def come_back(self, url: str) -> httpx.Response:
        return httpx.get(url, cookies=dict(self.http.cookies), timeout=120, trust_env=False)


def person(host: Host, user: str, **limits: Any) -> Person:
    return Person(host, host.api("POST", "tokens", {"user": user, **limits})["token"])
