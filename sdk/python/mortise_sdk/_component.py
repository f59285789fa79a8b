"""The component's exports. componentize-py imports this during the build, and finds the classes by their names."""

import json
import sys
from importlib import import_module
from typing import Any

from componentize_py_types import Err
from wit_world import exports
from wit_world.imports.wasi_http_types import IncomingRequest, ResponseOutparam

from . import _decorators, _logging, _snapshot, serve
from ._errors import Error, report
from ._function import Function, blocking
from ._json import dumps
from ._offers import Completion, Prompt, Resource
from ._tool import Tool

_tools: dict[str, Tool] = {}
_offers: dict[str, Resource | Prompt] = {}


def _load() -> None:
    # The author's folder stays as it is.
    sys.dont_write_bytecode = True
    plugin = import_module("plugin")
    if _decorators.handlers and not hasattr(exports, "IncomingHandler"):
        # `mortise build` looks for these words, and starts again.
        raise Error("the plugin needs the world with a handler")
    for function, name, export in _decorators.marked:
        try:
            item = export(Function(function, name))
            table: dict[str, Any] = _tools if isinstance(item, Tool) else _offers
            key = str(item.declaration.get("uri", item.function.name))
            if table.setdefault(key, item) is not item:
                raise TypeError(f"{key!r} is already taken")
            dumps(item.declaration)
        except (TypeError, NameError, ValueError) as problem:
            raise Error(f"{function.__module__}.{function.__name__}: {problem}") from None
    _decorators.handlers[:] = map(blocking, _decorators.handlers)
    _logging.install()
    _snapshot.prepare(plugin)


def _stale(what: str, name: str) -> Error:
    return Error(f"the component has no {what} {name!r}; run `mortise build` to update the manifest")


class Tools:
    def call(self, name: str, arguments: str) -> str:
        try:
            if name not in _tools:
                raise _stale("tool", name)
            return _tools[name].call(arguments)
        except BaseException as error:
            raise Err(report(error)) from None


class Offers:
    def answer(self, method: str, name: str, params: str) -> str:
        try:
            if name not in _offers:
                raise _stale("resource or prompt", name)
            offer, given = _offers[name], json.loads(params)
            if method != "completion/complete":
                return dumps(offer.answer(given["arguments"]))
            typed = Completion(given["argument"], given["value"], given["arguments"])
            return dumps({"values": list(offer.complete(typed))} if offer.complete else None)
        except BaseException as error:
            raise Err(report(error)) from None


class Declarations:
    def describe(self) -> str:
        return dumps(
            {
                "tools": [tool.declaration for tool in _tools.values() if not tool.contributed],
                "contributedTools": [tool.declaration for tool in _tools.values() if tool.contributed],
                "resources": [offer.declaration for offer in _offers.values() if isinstance(offer, Resource)],
                "prompts": [offer.declaration for offer in _offers.values() if isinstance(offer, Prompt)],
            }
        )


class IncomingHandler:
    def handle(self, request: IncomingRequest, response_out: ResponseOutparam) -> None:
        serve._dispatch(_decorators.handlers[0], request, response_out)


_load()
