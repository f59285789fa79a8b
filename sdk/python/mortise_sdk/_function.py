"""An author's function, with what its signature and docstring say."""

import inspect
from collections.abc import Callable
from typing import Any, get_type_hints

from . import _docstrings, _shapes


def blocking(function: Callable[..., Any]) -> Callable[..., Any]:
    """The function itself, or one that runs an `async def` to its end."""
    if not inspect.iscoroutinefunction(function):
        return function
    # Only plugins that need asyncio carry it.
    from ._event_loop import run

    return lambda *args, **kwargs: run(function(*args, **kwargs))


class Function:
    def __init__(self, function: Callable[..., Any], name: str | None) -> None:
        self.name = name or function.__name__
        self.description = _docstrings.read(function)[0]
        if not self.description:
            raise TypeError("it needs a docstring, which is the description that models and users choose by")
        self.parameters = _shapes.of_parameters(function)
        self.returns = get_type_hints(function, include_extras=True).get("return", Any)
        self.run = blocking(function)
