"""Marks functions for export. They are read once the whole plugin is imported, so types may be defined later."""

from collections.abc import Awaitable, Callable
from typing import Any, TypeVar, overload

from ._function import Function
from ._offers import Complete, Prompt, Resource
from ._tool import Tool
from .serve import Request, Response

F = TypeVar("F", bound=Callable[..., Any])
Handler = Callable[[Request], Response | Awaitable[Response]]
H = TypeVar("H", bound=Handler)
Export = Callable[[Function], Tool | Resource | Prompt]

marked: list[tuple[Callable[..., Any], str | None, Export]] = []
handlers: list[Handler] = []


def _marker(name: str | None, export: Export) -> Callable[[F], F]:
    def mark(function: F) -> F:
        marked.append((function, name, export))
        return function

    return mark


@overload
def tool(function: F, /) -> F: ...
@overload
def tool(*, write: bool = False, name: str | None = None, contributed: bool = False) -> Callable[[F], F]: ...
def tool(function: Any = None, /, *, write: bool = False, name: str | None = None, contributed: bool = False) -> Any:
    """Makes a function a tool. Its docstring is the description, and each parameter is an argument.

    Args:
        write: Whether it may change things. The host refuses the writes of any other tool.
        name: A name other than the function's.
        contributed: Whether it stands at a point's `toolsAt`, inside a contribution.
    """
    mark = _marker(name, lambda read: Tool(read, write, contributed))
    return mark if function is None else mark(function)


def resource(
    uri: str, *, name: str | None = None, mime_type: str | None = None, complete: Complete | None = None
) -> Callable[[F], F]:
    """Makes a function a resource. It returns text, bytes, a JSON value, or None if there is no such thing.

    Args:
        uri: A URI, or a template whose variables are the function's parameters.
        name: A name other than the function's.
        mime_type: A type other than the one that follows from the return annotation.
        complete: Suggests values for a variable.
    """
    if not isinstance(uri, str):
        raise TypeError('a resource needs a URI: @resource("scheme://…")')
    return _marker(name, lambda read: Resource(read, uri, mime_type, complete))


@overload
def prompt(function: F, /) -> F: ...
@overload
def prompt(*, name: str | None = None, complete: Complete | None = None) -> Callable[[F], F]: ...
def prompt(function: Any = None, /, *, name: str | None = None, complete: Complete | None = None) -> Any:
    """Makes a function a prompt. It returns text, `Content`, a `Message`, or a list of them.

    Args:
        name: A name other than the function's.
        complete: Suggests values for an argument.
    """
    mark = _marker(name, lambda read: Prompt(read, complete))
    return mark if function is None else mark(function)


def handler(function: H) -> H:
    """Makes a function the plugin's HTTP handler, which gets the requests under `/plugins/<id>/`."""
    if handlers:
        raise TypeError("a plugin has one @handler; choose the route in it, by request.method and request.path")
    handlers.append(function)
    return function
