"""The MCP client behind the call: its user, its model and its log.

A question with no answer yet ends the call. The host asks the client, and then **runs the function again from its
start**, with every answer so far. So ask before you change anything, or change it in `once`. A `key` tells one
question from the call's others.
"""

import json
import logging
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from wit_world.imports import client as host

from . import _shapes
from ._errors import Error, Unanswered, checked
from ._json import dumps
from ._logging import level_of

T = TypeVar("T")


class Declined(Error):
    """The user said no to a form."""


class Cancelled(Error):
    """The user closed a form without choosing."""


@dataclass
class Root:
    """A folder that the client works in. Naming it gives the plugin no access to it."""

    uri: str
    name: str | None = None


def capabilities() -> dict[str, Any]:
    """The client's MCP capabilities. A caller who does not speak MCP has none."""
    return dict(json.loads(host.capabilities()))


def meta() -> dict[str, Any]:
    """The request's `_meta`, without the protocol's own keys. The caller chooses it freely."""
    return dict(json.loads(host.meta()))


def ask(key: str, method: str, params: object) -> Any:
    """Sends `elicitation/create`, `sampling/createMessage` or `roots/list` as you write it, and returns the result."""
    answer = checked(host.ask, key, method, dumps(params))
    if answer is None:
        raise Unanswered(f"{key!r} has no answer yet")
    return json.loads(answer)


def elicit(key: str, message: str, form: type[T]) -> T:
    """Shows the user the fields of a dataclass or TypedDict: text, numbers, booleans, choices and lists of choices."""
    schema, load = _shapes.of(form)
    fields = {name: _form_field(field) for name, field in schema["properties"].items()}
    requested = {"type": "object", "properties": fields, "required": schema.get("required", [])}
    answer = ask(key, "elicitation/create", {"message": message, "requestedSchema": requested})
    if answer["action"] != "accept":
        raise Declined("the user declined") if answer["action"] == "decline" else Cancelled("the user cancelled")
    try:
        filled: T = load(answer.get("content") or {})
    except ValueError as problem:
        raise Error(f"the answer to {key!r} is invalid: {problem}") from None
    return filled


def _form_field(schema: _shapes.Schema) -> _shapes.Schema:
    """Forms know no null."""
    field = dict(schema)
    field |= next((branch for branch in field.pop("anyOf", []) if branch.get("type") != "null"), {})
    if isinstance(field.get("type"), list):
        field["type"] = next(kind for kind in field["type"] if kind != "null")
    return field


def sample(key: str, prompt: str, max_tokens: int) -> str:
    """Has the client's model continue from one user message, and returns its text."""
    message = {"role": "user", "content": {"type": "text", "text": prompt}}
    content = ask(key, "sampling/createMessage", {"messages": [message], "maxTokens": max_tokens})["content"]
    return "".join(block.get("text", "") for block in (content if isinstance(content, list) else [content]))


def roots(key: str) -> list[Root]:
    return [Root(root["uri"], root.get("name")) for root in ask(key, "roots/list", {})["roots"]]


def together(*questions: Callable[[], Any]) -> list[Any]:
    """Asks several questions in one round, and returns their answers."""
    answers, waiting = [], None
    for question in questions:
        try:
            answers.append(question())
        except Unanswered as unanswered:
            waiting = unanswered
    if waiting:
        raise waiting
    return answers


def once(key: str, work: Callable[[], object]) -> Any:
    """Runs `work` in the first round that gets here. Every round gets its value, as read back from JSON."""
    kept = host.kept(key)
    if kept is None:
        kept = dumps(work())
        checked(host.keep, key, kept)
    return json.loads(kept)


def log(message: str, level: int = logging.INFO) -> None:
    """Writes to the plugin's log, and to a client that has asked for messages of this level."""
    host.tell(level_of(level), message)
