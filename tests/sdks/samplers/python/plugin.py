"""The Python twin of tests/fixtures/sampler."""

import logging
import random
import secrets
import sys
import time
import uuid
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal, NotRequired, TypedDict

import asking  # noqa: F401
import native  # noqa: F401
import reach  # noqa: F401
from mortise_sdk import Completion, Content, Error, Message, context, handler, prompt, resource, tool, tools
from mortise_sdk.serve import Request, Response

Room = Literal["single", "double"]
calls: list[None] = []
print("printing is harmless during the build too")


@dataclass
class Guest:
    """Who stays.

    Attributes:
        name: As in the passport.
    """

    name: str
    age: int | None = None


class Booking(TypedDict):
    room: Room
    names: list[str]
    nights: int
    note: NotRequired[str]


@tool
def book(room: Room, guests: list[Guest], nights: int = 1) -> Booking:
    """Books a room.

    Args:
        room: The kind
            of room.
    """
    return {"room": room, "names": [guest.name for guest in guests], "nights": nights}


@tool(name="values/echo")
def echo(value: Any) -> Any:
    """Returns any value."""
    return value


@tool(contributed=True)
def double(number: int) -> int:
    """Doubles a number."""
    return 2 * number


@tool
def fail(message: str) -> None:
    """Fails."""
    raise Error(message)


@tool
def chatter() -> str:
    """Logs."""
    print("a warning", file=sys.stderr)
    logging.error("a complaint")
    print("an aside 表", end="")
    return "done"


@tool
def fresh() -> Any:
    """Shows what a fresh instance knows."""
    calls.append(None)
    now, before = time.time(), time.monotonic()
    time.sleep(0.02)
    drawn = [random.random(), secrets.token_hex(), uuid.uuid4()]
    return {"calls": len(calls), "random": drawn, "now": now, "slept": time.monotonic() - before}


@tool
def picture() -> Content:
    """Draws."""
    return Content.text("A dot:") + Content.image(b"\x00\xff", "image/png") + Content(data=1, meta={"a/b": 2})


def numbers(typed: Completion) -> list[str]:
    return [f"{typed.value}0"]


@resource("sampler://items/{number}", complete=numbers)
def item(number: int) -> dict[str, int] | None:
    """An item."""
    return {"next": number + 1} if number < 10 else None


@resource("sampler://dot")
def dot() -> bytes:
    """Two bytes."""
    return b"\x00\xff"


@prompt
def rehearse(room: Room, nights: int = 1) -> list[str | Message]:
    """Rehearses a booking."""
    return [f"{room} until day {nights + 1}", Message("assistant", "Ready.")]


def approve() -> Iterator[object]:
    name, arguments = f"{context.plugin_id()}__put", {"key": "approved", "value": 1}
    yield (approval := tools.request_approval(name, arguments))
    yield tools.call(name, arguments, approval).is_error


def cut() -> Iterator[object]:
    yield 1
    raise Error("cut short")


@handler
def route(request: Request) -> Response:
    match request.path:
        case "/echo":
            seen = [request.method, request.parameter("q"), request.headers["X-Note"], request.json(), context.user()]
            return Response.json(seen, 201)
        case "/approve":
            return Response.events(approve())
        case "/cut":
            return Response.events(cut())
    raise Error("there is no such route")
