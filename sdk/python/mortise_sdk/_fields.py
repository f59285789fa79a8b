"""The named values of a function, a dataclass or a TypedDict."""

import dataclasses
import inspect
from collections.abc import Callable
from typing import Annotated, Any, NamedTuple, NotRequired, Required, get_args, get_origin, get_type_hints

from . import _docstrings


class Field(NamedTuple):
    name: str
    annotation: Any
    required: bool
    default: Any
    """None also where there is no fixed default."""
    description: str | None


def of_function(function: Callable[..., Any]) -> list[Field]:
    hints, described = get_type_hints(function, include_extras=True), _docstrings.read(function)[1]
    fields = []
    for name, parameter in inspect.signature(function).parameters.items():
        if name not in hints or parameter.kind not in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY):
            raise TypeError(f"the parameter `{parameter}` must be a name with a type, such as `{name}: str`")
        required = parameter.default is parameter.empty
        fields.append(Field(name, hints[name], required, None if required else parameter.default, described.get(name)))
    return fields


def of_dataclass(cls: Any) -> list[Field]:
    hints, described = get_type_hints(cls, include_extras=True), _docstrings.read(cls)[1]
    fields = []
    for field in dataclasses.fields(cls):
        if field.init:
            default = None if field.default is dataclasses.MISSING else field.default
            required = field.default is field.default_factory is dataclasses.MISSING
            fields.append(Field(field.name, hints[field.name], required, default, described.get(field.name)))
    return fields


def of_typed_dict(cls: Any) -> list[Field]:
    described, fields = _docstrings.read(cls)[1], []
    for name, hint in get_type_hints(cls, include_extras=True).items():
        # Under `from __future__ import annotations`, the class itself does not see these two marks.
        mark = get_origin(get_args(hint)[0] if get_origin(hint) is Annotated else hint)
        required = mark is Required or (mark is not NotRequired and name in cls.__required_keys__)
        fields.append(Field(name, hint, required, None, described.get(name)))
    return fields
