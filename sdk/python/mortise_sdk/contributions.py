"""What other plugins have contributed to this plugin's points. A point is a full id, or the name after the slash."""

import json
from dataclasses import dataclass
from typing import Any

from wit_world.imports import contributions as host

from ._errors import checked

_ALL = 2**32 - 1


@dataclass
class Contribution:
    point: str
    index: int
    """Its place among the point's contributions. It holds for this call, and as long as the memo."""
    contributor: str
    data: Any
    """It has passed the point's schema."""
    approved: bool
    """False if it matches the point's `approvalIf` and no operator has approved it."""

    def files(self) -> list[str]:
        """The paths that it names at the point's `filesAt`, and those in the folders named there."""
        return checked(host.files, self.point, self.index)

    def file(self, path: str) -> bytes:
        return checked(host.file, self.point, self.index, path)


def read(point: str, start: int = 0, count: int = _ALL) -> list[Contribution]:
    """The current contributions to a point, ordered by contributor."""
    found = enumerate(checked(host.read, point, start, count), start)
    return [Contribution(point, index, raw.contributor, json.loads(raw.data), raw.approved) for index, raw in found]
