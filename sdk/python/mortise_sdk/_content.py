from base64 import b64encode
from dataclasses import dataclass, field
from typing import Any, Literal, Self

from ._json import dumps


def contents(body: object) -> dict[str, str]:
    """The body of an MCP resource: text, bytes, or any other value as JSON."""
    if isinstance(body, bytes):
        return {"blob": b64encode(body).decode()}
    return {"text": body if isinstance(body, str) else dumps(body)}


@dataclass
class Content:
    """Text, images, audio and resources, for a tool or a prompt to return. Join them with `+`."""

    blocks: list[dict[str, Any]] = field(default_factory=list)
    """MCP content blocks."""
    data: Any = None
    """The `structuredContent` of a tool's result."""
    meta: dict[str, Any] = field(default_factory=dict)
    """The `_meta` of a tool's result."""

    @classmethod
    def text(cls, text: str) -> Self:
        return cls([{"type": "text", "text": text}])

    @classmethod
    def image(cls, file: bytes, mime_type: str) -> Self:
        return cls([{"type": "image", "data": b64encode(file).decode(), "mimeType": mime_type}])

    @classmethod
    def audio(cls, file: bytes, mime_type: str) -> Self:
        return cls([{"type": "audio", "data": b64encode(file).decode(), "mimeType": mime_type}])

    @classmethod
    def link(cls, uri: str, name: str) -> Self:
        """A link to a resource, which the client reads if it wants to."""
        return cls([{"type": "resource_link", "uri": uri, "name": name}])

    @classmethod
    def resource(cls, uri: str, mime_type: str, body: object) -> Self:
        """A resource with its body: text, bytes or a JSON value."""
        return cls([{"type": "resource", "resource": {"uri": uri, "mimeType": mime_type, **contents(body)}}])

    def __add__(self, more: "Content") -> "Content":
        return Content(self.blocks + more.blocks, self.data if more.data is None else more.data, self.meta | more.meta)


@dataclass
class Message:
    """One turn of a prompt."""

    role: Literal["user", "assistant"]
    content: str | Content
