"""Write a Mortise plugin in Python: put `@tool` on typed functions in `plugin.py`, and run `mortise build`."""

from . import (
    announce,
    client,
    context,
    contributions,
    http,
    memo,
    satellites,
    serve,
    settings,
    storage,
    throttle,
    tools,
)
from ._content import Content, Message
from ._decorators import handler, prompt, resource, tool
from ._errors import Denied, Error, LimitReached
from ._offers import Completion

__all__ = [
    "Completion",
    "Content",
    "Denied",
    "Error",
    "LimitReached",
    "Message",
    "announce",
    "client",
    "context",
    "contributions",
    "handler",
    "http",
    "memo",
    "prompt",
    "resource",
    "satellites",
    "serve",
    "settings",
    "storage",
    "throttle",
    "tool",
    "tools",
]
