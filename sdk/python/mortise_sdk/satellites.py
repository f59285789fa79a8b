"""Read-only data sets that other plugins, or the application, publish. List them in `permissions.satellites`."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from wit_world.imports import satellites as host

from ._errors import checked


@dataclass
class Row:
    user: str
    id: str
    data: Any


def granted() -> list[str]:
    """The satellites that this call may read."""
    return host.granted()


def read(name: str) -> Iterator[Row]:
    """The calling user's rows, or everyone's if an administrator has granted that, fetched a page at a time."""
    after = None
    while page := checked(host.scan, name, after):
        yield from (Row(row.user, row.id, json.loads(row.data)) for row in page)
        after = (page[-1].user, page[-1].id)
