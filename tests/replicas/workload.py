"""What the tests put into a database, and how they find it again."""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any

from harness.host import Host, eventually

AGENT_SETTINGS = "plugins/mortise.agent/settings"


def add_keyed_plugin(host: Host, plugin: str, url: str, key: str, prefix: str = "") -> None:
    """An HTTP plugin that sends `key` as a secret header."""
    tool = {"name": "key", "description": "Sends the key.", "httpConfig": {"method": "GET", "path": "/key"}}
    runtime = {"kind": "http", "baseUrl": url, "headers": {"X-Key": key}}
    manifest = {"id": plugin, "version": "1.0.0", "runtime": runtime, "contributes": {"tools": [tool]}}
    reply = host.http.post(f"{prefix}/api/v1/imports/manifest", json=manifest)
    assert reply.status_code == 201, reply.text


def key_sent(host: Host, plugin: str, prefix: str = "") -> str:
    """The secret that reaches the service, which spells it backwards lest the host mask it."""
    reply = host.http.post(f"{prefix}/api/v1/tools/{plugin}__key/call", json={})
    assert reply.is_success and not reply.json()["isError"], reply.text
    return str(reply.json()["content"][0]["text"][::-1])


@contextmanager
def repeating(*tasks: Callable[[int], Any]) -> Iterator[list[list[Any]]]:
    """Runs each task over and over with the number of its turn, from before the block until after it."""
    outcomes: list[list[Any]] = [[] for _ in tasks]
    stop = threading.Event()

    def repeat(task: Callable[[int], Any], own: list[Any]) -> None:
        while not stop.is_set():
            own.append(task(len(own)))

    with ThreadPoolExecutor(len(tasks)) as pool:
        running = [pool.submit(repeat, *pair) for pair in zip(tasks, outcomes, strict=True)]

        def take_turns() -> None:
            goals = [len(own) + 2 for own in outcomes]
            states = list(zip(running, outcomes, goals, strict=True))
            eventually(lambda: all(task.done() or len(own) >= goal for task, own, goal in states), 120)

        try:
            take_turns()
            yield outcomes
            take_turns()
        finally:
            stop.set()
    for task in running:
        task.result()
