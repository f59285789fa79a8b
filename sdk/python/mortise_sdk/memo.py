"""Memory for what a plugin derives from contributions and tools, shared by all of its callers.

The host forgets it whenever plugins, grants or settings change, and when it is full.
"""

from wit_world.imports import memo as host

from ._errors import checked


def get(key: str) -> bytes | None:
    return host.get(key)


def set(key: str, value: bytes) -> None:
    """A readonly call cannot."""
    checked(host.set, key, value)
