"""Parts of manifests, and what a host makes of them."""

from pathlib import Path
from typing import Any

from harness.host import Host


def opens(point: str, **declaration: Any) -> dict[str, Any]:
    return {"contributionPoints": [{"id": point, **declaration}]}


def gives(point: str, *data: Any) -> dict[str, Any]:
    return {"contributions": [{"point": point, "data": item} for item in data]}


def messages(plugin: Any) -> list[str]:
    return [problem["message"] for problem in plugin["problems"]]


def contributed(host: Host, point: str, state: str = "accepted") -> list[tuple[str, Any]]:
    return [(item["contributor"], item["data"]) for item in host.items(f"contributions?point={point}&state={state}")]


def tools(host: Host, plugin_id: str) -> dict[str, Any]:
    """By the name that the plugin gave them."""
    return {tool["name"].removeprefix(f"{plugin_id}__"): tool for tool in host.items(f"tools?plugin={plugin_id}")}


def listed(host: Host, plugin_id: str) -> Any:
    """The plugin, or an empty object while there is none."""
    return next((plugin for plugin in host.items("plugins") if plugin["id"] == plugin_id), {})


def switch(host: Host, plugin_id: str, enabled: bool) -> None:
    host.api("PATCH", f"plugins/{plugin_id}", {"enabled": enabled})


def padded(component: Path, padding: bytes) -> bytes:
    """A component that differs from the given one by a custom section."""
    section = b"\x03pad" + padding
    size = bytes((len(section) >> shift) & 0x7F | (0x80 if shift < 28 else 0) for shift in range(0, 35, 7))
    return component.read_bytes() + b"\0" + size + section
