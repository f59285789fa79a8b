"""News for the MCP clients of this host. It needs the write effect."""

from typing import Literal

from wit_world.imports import announce as host

from ._errors import checked


def resource_updated(uri: str) -> None:
    """Tells those who subscribed to one of the plugin's resources to read it again."""
    checked(host.resource_updated, uri)


def set_listed(listing: Literal["tools", "prompts", "resources"], name: str, listed: bool) -> None:
    """Takes something of the plugin's out of MCP's lists until the host restarts, or puts it back."""
    checked(host.set_listed, host.Listing[listing.upper()], name, listed)
