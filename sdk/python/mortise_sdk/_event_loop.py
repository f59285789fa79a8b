"""asyncio without sockets or threads, which the sandbox does not have."""

import asyncio
import time
from collections.abc import Coroutine
from typing import Any


class _Sleeper:
    def select(self, timeout: float | None) -> list[Any]:
        if timeout is None:
            raise RuntimeError("every task is waiting for something that cannot happen")
        time.sleep(timeout)
        return []


class _Loop(asyncio.BaseEventLoop):
    _selector = _Sleeper()

    def _process_events(self, events: list[Any]) -> None:
        """There is no I/O to wait for: calls to the host block."""

    def _write_to_self(self) -> None:
        """There is no other thread to wake."""


def run(coroutine: Coroutine[Any, Any, Any]) -> Any:
    return _Loop().run_until_complete(coroutine)
