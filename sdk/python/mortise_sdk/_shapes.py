"""From an annotation to its JSON Schema, and to a function that turns such JSON into that type."""

import dataclasses
import typing
from base64 import b64decode
from collections import abc
from collections.abc import Callable, Sequence
from datetime import date, datetime, time
from decimal import Decimal
from enum import Enum
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, NamedTuple, NewType, TypeVar, Union, get_args, get_origin
from uuid import UUID

from . import _docstrings, _fields
from ._fields import Field

Schema = dict[str, Any]


class Shape(NamedTuple):
    schema: Schema
    load: Callable[[Any], Any]
    """Raises ValueError on a value that does not fit."""


_JSON_TYPES: dict[Any, str] = {str: "string", int: "integer", float: "number", bool: "boolean", NoneType: "null"}
_WRITTEN_AS_TEXT: dict[Any, tuple[Schema, Callable[[str], Any]]] = {
    datetime: ({"format": "date-time"}, datetime.fromisoformat),
    date: ({"format": "date"}, date.fromisoformat),
    time: ({"format": "time"}, time.fromisoformat),
    UUID: ({"format": "uuid"}, UUID),
    Decimal: ({}, Decimal),
    bytes: ({"contentEncoding": "base64"}, lambda text: b64decode(text, validate=True)),
}
_COLLECTIONS: dict[Any, Callable[[Any], Any]] = {
    **dict.fromkeys([list, abc.Sequence, abc.Collection, abc.Iterable], list),
    **{set: set, abc.Set: set, frozenset: frozenset, tuple: tuple},
}
_MARKS = [typing.Required, typing.NotRequired, getattr(typing, "ReadOnly", typing.Required)]


def of(annotation: Any) -> Shape:
    reader = _Reader()
    return reader.whole(reader.shape(annotation))


def of_parameters(function: Callable[..., Any]) -> Shape:
    """Loads the keyword arguments of a function."""
    reader = _Reader()
    shape = reader.record(_fields.of_function(function), dict)
    return reader.whole(Shape({**shape.schema, "additionalProperties": False}, shape.load))


def _expect(value: Any, kind: type) -> Any:
    if type(value) is kind:
        return value
    if (kind is float and type(value) is int) or (kind is int and type(value) is float and value.is_integer()):
        return kind(value)
    raise ValueError(f"expected {kind.__name__}, not {type(value).__name__}")


def _parsed(text: Any, parse: Callable[[str], Any]) -> Any:
    try:
        return parse(_expect(text, str))
    except ArithmeticError:
        raise ValueError(f"{text!r} is not a number") from None


def _choice(choices: Sequence[Any]) -> Shape:
    values = [choice.value if isinstance(choice, Enum) else choice for choice in choices]
    kinds = {_JSON_TYPES.get(type(value)) for value in values}
    schema = {"type": kinds.pop()} if len(kinds) == 1 and None not in kinds else {}

    def load(value: Any) -> Any:
        if value not in values:
            raise ValueError(f"expected one of {values}")
        return choices[values.index(value)]

    return Shape({**schema, "enum": values}, load)


def _union(branches: list[Shape]) -> Shape:
    def load(value: Any) -> Any:
        problems = []
        for branch in branches:
            try:
                return branch.load(value)
            except ValueError as problem:
                problems.append(str(problem))
        raise ValueError(", or ".join(problems))

    schemas = [branch.schema for branch in branches]
    if all(list(schema) == ["type"] and isinstance(schema["type"], str) for schema in schemas):
        return Shape({"type": list(dict.fromkeys(schema["type"] for schema in schemas))}, load)
    return Shape({"anyOf": schemas}, load)


def _collection(item: Shape, make: Callable[[Any], Any]) -> Shape:
    schema = {"type": "array", "items": item.schema} | ({"uniqueItems": True} if make in (set, frozenset) else {})
    return Shape(schema, lambda value: make(map(item.load, _expect(value, list))))


def _tuple(items: list[Shape]) -> Shape:
    schemas, size = [item.schema for item in items], len(items)
    return Shape(
        {"type": "array", "prefixItems": schemas, "minItems": size, "maxItems": size},
        lambda value: tuple(item.load(part) for item, part in zip(items, _expect(value, list), strict=True)),
    )


def _mapping(key: Shape, item: Shape) -> Shape:
    def load_key(text: str) -> Any:
        return key.load(int(text) if key.schema.get("type") == "integer" else text)

    return Shape(
        {"type": "object", "additionalProperties": item.schema or True},
        lambda value: {load_key(name): item.load(part) for name, part in _expect(value, dict).items()},
    )


class _Reader:
    """Schemas are written in place, as models read them best. Only a type that holds itself goes to `$defs`."""

    def __init__(self) -> None:
        self.open: set[Any] = set()
        self.recursive: dict[str, Shape | None] = {}
        self.names: dict[Any, str] = {}

    def whole(self, shape: Shape) -> Shape:
        definitions = {name: found.schema for name, found in self.recursive.items() if found}
        return Shape(shape.schema | {"$defs": definitions}, shape.load) if definitions else shape

    def shape(self, annotation: Any) -> Shape:
        annotation = NoneType if annotation is None else annotation
        origin, arguments = get_origin(annotation) or annotation, get_args(annotation)
        if origin in (Any, object) or isinstance(origin, TypeVar):
            return Shape({}, lambda value: value)
        if origin in _JSON_TYPES:
            return Shape({"type": _JSON_TYPES[origin]}, lambda value: _expect(value, origin))
        if origin in _WRITTEN_AS_TEXT:
            keywords, parse = _WRITTEN_AS_TEXT[origin]
            return Shape({"type": "string", **keywords}, lambda value: _parsed(value, parse))
        if origin is Annotated:
            return self.annotated(self.shape(arguments[0]), arguments[1:])
        if origin in _MARKS:
            return self.shape(arguments[0])
        if isinstance(origin, NewType):
            return self.shape(origin.__supertype__)
        if origin is Literal:
            return _choice(arguments)
        if origin in (Union, UnionType):
            return _union([self.shape(branch) for branch in arguments])
        if origin is tuple and arguments and arguments[-1] is not ...:
            return _tuple([self.shape(item) for item in arguments])
        if origin in _COLLECTIONS:
            return _collection(self.shape(arguments[0] if arguments else Any), _COLLECTIONS[origin])
        if origin in (dict, abc.Mapping):
            return _mapping(*map(self.shape, arguments or (str, Any)))
        if isinstance(origin, type) and issubclass(origin, Enum):
            return _choice(list(origin))
        return self.named(origin)

    @staticmethod
    def annotated(shape: Shape, notes: Sequence[Any]) -> Shape:
        schema = dict(shape.schema)
        for note in notes:
            if isinstance(note, str | dict):
                schema |= {"description": note} if isinstance(note, str) else note
        return Shape(schema, shape.load)

    def named(self, kind: Any) -> Shape:
        name = self.names.setdefault(kind, f"Type{len(self.names) + 1}")
        if kind in self.open:
            self.recursive.setdefault(name, None)
            return Shape(
                {"$ref": f"#/$defs/{name}"}, lambda value: typing.cast(Shape, self.recursive[name]).load(value)
            )
        self.open.add(kind)
        shape = self.definition(kind)
        self.open.remove(kind)
        if name in self.recursive:
            self.recursive[name] = shape
        return shape

    def definition(self, kind: Any) -> Shape:
        # What a `type` statement makes.
        if hasattr(kind, "__value__"):
            return self.shape(kind.__value__)
        if dataclasses.is_dataclass(kind) and isinstance(kind, type):
            shape = self.record(_fields.of_dataclass(kind), kind)
        elif hasattr(kind, "__required_keys__"):
            shape = self.record(_fields.of_typed_dict(kind), dict)
        else:
            name = getattr(kind, "__name__", kind)
            raise TypeError(f"the type {name} has no JSON form; use a dataclass, a TypedDict or plain values")
        description = _docstrings.read(kind)[0]
        return self.annotated(shape, [description] if description else [])

    def record(self, fields: list[Field], make: Callable[..., Any]) -> Shape:
        properties, loaders = {}, {}
        for field in fields:
            schema, loaders[field.name] = self.shape(field.annotation)
            notes = {"description": field.description, "default": field.default}
            properties[field.name] = schema | {key: note for key, note in notes.items() if note is not None}
        required = [field.name for field in fields if field.required]

        def load(value: Any) -> Any:
            loaded = {}
            for name, part in _expect(value, dict).items():
                if name in loaders:
                    try:
                        loaded[name] = loaders[name](part)
                    except ValueError as problem:
                        raise ValueError(f"{name}: {problem}") from None
            for name in required:
                if name not in loaded:
                    raise ValueError(f"{name} is missing")
            return make(**loaded)

        return Shape({"type": "object", "properties": properties} | ({"required": required} if required else {}), load)
