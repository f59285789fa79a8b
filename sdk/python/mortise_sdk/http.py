"""Requests to the origins in `permissions.http`. A readonly tool can send only GET and HEAD."""

from collections.abc import Iterator, Mapping
from functools import cached_property, partial
from json import loads
from typing import Any, Self
from urllib.parse import quote, urlencode, urlsplit

from componentize_py_types import Err, Ok
from wit_world.imports import outgoing_handler
from wit_world.imports import wasi_http_types as wasi

from ._errors import Error
from ._json import dumps
from ._wasi_http import explain, read_body, read_headers, write_body, write_headers

_LEFT_AS_WRITTEN = "!$%&'()*+,/:;=?@[]"
_QUOTED_BYTES = 1000


class Response:
    """A response whose body is read as it arrives, or all at once."""

    def __init__(self, response: wasi.IncomingResponse) -> None:
        with response:
            self.status = response.status()
            self.headers = read_headers(response.headers())
            self._chunks = read_body(response.consume())

    @property
    def ok(self) -> bool:
        return 200 <= self.status < 300

    def raise_for_status(self) -> Self:
        """Fails, with the start of the body, unless the status is 2xx."""
        if not self.ok:
            raise Error(f"HTTP {self.status}: {self.content[:_QUOTED_BYTES].decode(errors='replace')}")
        return self

    def iter_bytes(self) -> Iterator[bytes]:
        """The pieces of the body as they arrive."""
        return self._chunks

    @cached_property
    def content(self) -> bytes:
        return b"".join(self.iter_bytes())

    @property
    def text(self) -> str:
        """The whole body, which must be UTF-8."""
        return self.content.decode()

    def json(self) -> Any:
        return loads(self.content)


def request(
    method: str,
    url: str,
    *,
    params: Mapping[str, Any] | None = None,
    headers: Mapping[str, str] | None = None,
    content: str | bytes = b"",
    json: object = None,
) -> Response:
    """Sends a request and waits for the response's headers. An error status raises nothing.

    Args:
        params: Added to the query, escaped. A list repeats its key, and None is left out.
        content: The body.
        json: A value to send as the body, with its content type.
    """
    headers = {name.lower(): value for name, value in (headers or {}).items()}
    if json is not None:
        content, headers = dumps(json), {"content-type": "application/json", **headers}
    outgoing = _address(wasi.OutgoingRequest(write_headers(headers)), method, url, params or {})
    body = outgoing.body()
    try:
        pending = outgoing_handler.handle(outgoing, None)
    except Err as refusal:
        raise explain(refusal.value) from None
    write_body(body, [content.encode() if isinstance(content, str) else content])
    with pending:
        with pending.subscribe() as ready:
            ready.block()
        taken = pending.get()
    assert isinstance(taken, Ok), "it is ready, and taken once"
    if isinstance(taken.value, Err):
        raise explain(taken.value.value)
    return Response(taken.value.value)


def _address(outgoing: wasi.OutgoingRequest, method: str, url: str, params: Mapping[str, Any]) -> wasi.OutgoingRequest:
    parts = urlsplit(url)
    if not parts.scheme or not parts.netloc:
        raise Error("the URL must be absolute, such as https://api.acme.example/path")
    added = urlencode({name: value for name, value in params.items() if value is not None}, doseq=True, quote_via=quote)
    query = "&".join(filter(None, [parts.query, added]))
    try:
        outgoing.set_method(wasi.Method_Other(method.upper()))
        outgoing.set_scheme(wasi.Scheme_Other(parts.scheme))
        outgoing.set_authority(parts.netloc)
        outgoing.set_path_with_query(quote((parts.path or "/") + (f"?{query}" if query else ""), _LEFT_AS_WRITTEN))
    except Err:
        raise Error("the method or the URL is malformed") from None
    return outgoing


get = partial(request, "GET")
head = partial(request, "HEAD")
post = partial(request, "POST")
put = partial(request, "PUT")
patch = partial(request, "PATCH")
delete = partial(request, "DELETE")
