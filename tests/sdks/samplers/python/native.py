"""What only Python has."""

from __future__ import annotations

import asyncio
import sys
from dataclasses import dataclass, field
from datetime import date, datetime
from decimal import Decimal
from enum import Enum
from typing import Annotated, Any, Literal, NotRequired, TypedDict

from mortise_sdk import tool
from packaging.version import Version


class Colour(Enum):
    RED = "red"
    BLUE = "blue"


class Circle(TypedDict):
    kind: Literal["circle"]
    radius: NotRequired[float]


@dataclass
class Square:
    kind: Literal["square"]
    side: float


@tool
def kinds(
    day: date,
    price: Decimal,
    blob: bytes,
    tags: set[str],
    pair: tuple[int, str],
    scores: dict[int, float],
    figures: list[Circle | Square],
    size: Annotated[int, "How many.", {"minimum": 1}] = 3,
    colour: Colour = Colour.RED,
) -> Any:
    """Shows the values that it gets.

    :param day: When it is.
    :returns: Their text, and themselves.
    """
    values = [day, price, blob, tags, pair, scores, figures, size, colour]
    return [repr(values), values]


@tool
def grow(tree: Tree) -> Tree:
    """Puts a tree under a new root.

    Parameters
    ----------
    tree : Tree
        The old root.

    Notes
    -----
    Its type is defined after it.
    """
    return Tree(type(tree.children[0]).__name__, [tree])


@dataclass
class Tree:
    name: str
    children: list[Tree] = field(default_factory=list)


@tool
def slip(how: Literal["key", "exit", "nan", "object", "surrogate", "recursion"]) -> Any:
    """Makes a mistake."""
    match how:
        case "key":
            return {"a": 1}["b"]
        case "exit":
            sys.exit("leaving")
        case "recursion":
            return slip(how)
    return {"nan": float("nan"), "object": object(), "surrogate": "\ud800"}[how]


@tool
async def gather() -> list[int]:
    """Waits for two tasks."""
    return list(await asyncio.gather(asyncio.sleep(0.01, 1), asyncio.sleep(0, 2)))


@tool
def libraries(versions: list[str]) -> Any:
    """Uses a dependency, and modules that are imported late."""
    import zlib
    from fractions import Fraction

    year = datetime.strptime("2 Jan 2027", "%d %b %Y").year
    return [
        max(versions, key=Version),
        str(Fraction(2, 4)),
        zlib.crc32(b"a"),
        year,
        b"\xef\xbb\xbfa".decode("utf-8-sig"),
    ]
