"""The plugin's own durable key-value store, holding values as JSON.

It needs `"permissions": {"storage": true}`, and writing needs `@tool(write=True)`.
"""

import json
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

from wit_world.imports import storage as host

from ._errors import checked
from ._json import dumps

T = TypeVar("T")


def get(key: str, default: Any = None) -> Any:
    stored = get_bytes(key)
    return default if stored is None else json.loads(stored)


def set(key: str, value: object) -> None:
    """The value is on disk when this returns."""
    set_bytes(key, dumps(value).encode())


def delete(key: str) -> None:
    checked(host.delete, key)


def items(prefix: str = "", after: str | None = None) -> Iterator[tuple[str, Any]]:
    """The entries whose keys start with `prefix` and come after `after`, in key order, fetched a page at a time."""
    while page := checked(host.scan, prefix, after):
        yield from ((key, json.loads(value)) for key, value in page)
        after = page[-1][0]


def update(key: str, change: Callable[[Any], T], default: Any = None) -> T:
    """Replaces a value with what `change` makes of it. If another call gets in between, `change` runs again."""
    while True:
        old = get_bytes(key)
        # The default is copied too, since an earlier try may have changed it in place.
        new = change(json.loads(dumps(default) if old is None else old))
        if compare_and_swap(key, old, dumps(new).encode()):
            return new


def get_bytes(key: str) -> bytes | None:
    return checked(host.get, key)


def set_bytes(key: str, value: bytes) -> None:
    checked(host.set, key, value)


def compare_and_swap(key: str, expected: bytes | None, new: bytes | None) -> bool:
    """Writes `new` only if `key` still holds `expected`, and says whether it did. None stands for no entry."""
    return checked(host.compare_and_swap, key, expected, new)
