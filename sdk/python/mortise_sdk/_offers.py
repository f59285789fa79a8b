"""Resources and prompts."""

import json
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from types import NoneType, UnionType
from typing import Any, Union, get_args, get_origin

from ._content import Content, Message, contents
from ._errors import Error
from ._function import Function
from ._shapes import Schema


@dataclass
class Completion:
    """An argument that a user is typing."""

    argument: str
    """The name of the prompt's argument, or of the URI's variable."""
    value: str
    """What they have typed so far."""
    arguments: dict[str, str]
    """The other arguments that they have filled in."""


Complete = Callable[[Completion], Iterable[str]]


def _branches(schema: Schema) -> list[Schema]:
    return list(schema.get("anyOf", [schema]))


def _load(function: Function, arguments: dict[str, Any]) -> Any:
    """Arguments arrive as text, whatever their types."""
    for name, schema in function.parameters.schema["properties"].items():
        if name in arguments and not any("string" in branch.get("type", "string") for branch in _branches(schema)):
            with suppress(ValueError):
                arguments[name] = json.loads(arguments[name])
    return function.parameters.load(arguments)


def _mime_type(returns: Any) -> str:
    kinds = set(get_args(returns) if get_origin(returns) in (Union, UnionType) else [returns]) - {NoneType}
    if kinds == {bytes}:
        return "application/octet-stream"
    return "text/plain" if kinds <= {str, Any} else "application/json"


class Resource:
    def __init__(self, function: Function, uri: str, mime_type: str | None, complete: Complete | None) -> None:
        variables = {name for names in re.findall(r"\{[+?]?(.*?)\}", uri) for name in names.split(",")}
        if variables != set(function.parameters.schema["properties"]):
            raise TypeError("a resource's parameters must be exactly the variables of its URI")
        self.function, self.complete = function, complete
        self.declaration = {
            "uri": uri,
            "name": function.name,
            "description": function.description,
            "mimeType": mime_type or _mime_type(function.returns),
        }

    def answer(self, arguments: dict[str, str]) -> object:
        try:
            loaded = _load(self.function, arguments)
        except ValueError:
            # A URI whose variables do not fit their types names nothing.
            return None
        body = self.function.run(**loaded)
        return None if body is None else {"contents": [contents(body)]}


class Prompt:
    def __init__(self, function: Function, complete: Complete | None) -> None:
        self.function, self.complete = function, complete
        schema, arguments = function.parameters.schema, []
        for name, field in schema["properties"].items():
            values = [
                value for branch in _branches(field) for value in branch.get("enum", []) if isinstance(value, str)
            ]
            described = {"description": field["description"]} if "description" in field else {}
            argument = {"name": name, **described, "required": name in schema.get("required", [])}
            arguments.append(argument | ({"values": values} if values else {}))
        self.declaration = {"name": function.name, "description": function.description, "arguments": arguments}

    def answer(self, arguments: dict[str, str]) -> object:
        try:
            loaded = _load(self.function, arguments)
        except ValueError as problem:
            raise Error(f"invalid arguments: {problem}") from None
        returned, messages = self.function.run(**loaded), []
        for turn in [returned] if isinstance(returned, str | Content | Message) else returned:
            role, content = (turn.role, turn.content) if isinstance(turn, Message) else ("user", turn)
            blocks = (Content.text(content) if isinstance(content, str) else content).blocks
            messages += [{"role": role, "content": block} for block in blocks]
        return {"messages": messages}
