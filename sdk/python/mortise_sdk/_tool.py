import json
from types import UnionType
from typing import Any, Union, get_args, get_origin

from wit_world.imports import client

from . import _shapes
from ._content import Content
from ._errors import Error
from ._function import Function
from ._json import dumps


class Tool:
    def __init__(self, function: Function, write: bool, contributed: bool) -> None:
        if write and contributed:
            raise TypeError("a contributed tool is always readonly")
        self.function, self.contributed = function, contributed
        self.declaration: dict[str, Any] = {
            "name": function.name,
            "description": function.description,
            "inputSchema": function.parameters.schema,
        }
        returns = function.returns
        may_be_content = Content in (get_args(returns) if get_origin(returns) in (Union, UnionType) else [returns])
        if not may_be_content and (schema := _shapes.of(returns).schema):
            self.declaration["outputSchema"] = schema
        self.declaration["effect"] = {"kind": "write" if write else "readonly"}

    def call(self, arguments: str) -> str:
        try:
            loaded = self.function.parameters.load(json.loads(arguments))
        except ValueError as problem:
            raise Error(f"invalid arguments: {problem}") from None
        result = self.function.run(**loaded)
        if isinstance(result, Content):
            client.returns_result()
            structured = {} if result.data is None else {"structuredContent": result.data}
            result = {"content": result.blocks, **structured, "_meta": result.meta}
        return dumps(result)
