"""A rate limiter of the plugin's own, in the host's memory. A readonly call cannot use it."""

from wit_world.imports import throttle as host

from ._errors import checked


def admit(key: str, limit: int, window: float) -> float | None:
    """Counts one use of `key`, of which `limit` are allowed in each `window` of seconds.

    If none is left, it counts nothing and returns the seconds until there is.
    """
    wait_ms = checked(host.admit, key, limit, round(window * 1000))
    return None if wait_ms is None else wait_ms / 1000
