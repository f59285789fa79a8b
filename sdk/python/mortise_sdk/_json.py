"""Python values as JSON text."""

import dataclasses
import json
from base64 import b64encode
from collections.abc import Collection, Iterator, Mapping
from datetime import date, time
from decimal import Decimal
from enum import Enum
from uuid import UUID


def _plain(value: object) -> object:
    if dataclasses.is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    match value:
        case Enum():
            return value.value
        case date() | time():
            return value.isoformat()
        case UUID() | Decimal():
            return str(value)
        case bytes() | bytearray():
            return b64encode(value).decode()
        case Mapping():
            return dict(value)
        case Collection() | Iterator():
            return list(value)
    raise TypeError(f"a value of the type {type(value).__name__} cannot be written as JSON")


_ENCODER = json.JSONEncoder(ensure_ascii=False, allow_nan=False, separators=(",", ":"), default=_plain)


def dumps(value: object) -> str:
    text = _ENCODER.encode(value)
    # Half of a surrogate pair would trap on its way out of the component; this raises instead.
    return text if text.isascii() else text.encode().decode()
