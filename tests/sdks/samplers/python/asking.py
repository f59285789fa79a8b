"""Tools that speak to the MCP client."""

import logging
from dataclasses import dataclass
from typing import Any

from mortise_sdk import announce, client, context, storage, tool


@tool
def steps() -> Any:
    """Reports its progress."""
    context.progress(1, 2, "half")
    client.log("careful", logging.WARNING)
    return [client.meta()["a/b"], "roots" in client.capabilities()]


@dataclass
class Who:
    name: str
    age: int | None = None


@tool(write=True)
def interview() -> Any:
    """Asks three questions at once."""
    ticket = client.once("ticket", lambda: storage.update("tickets", lambda old: old + 1, default=0))
    who, poem, roots = client.together(
        lambda: client.elicit("who", "Who?", Who),
        lambda: client.sample("poem", "A poem", 9),
        lambda: client.roots("roots"),
    )
    return [ticket, who.name, poem, roots[0].uri]


@tool(write=True)
def hide() -> None:
    """Announces changes."""
    announce.resource_updated("sampler://dot")
    announce.set_listed("prompts", "rehearse", False)
