"""Headers and bodies of `wasi:http`, for requests in both directions."""

from collections.abc import Generator, Iterable, Mapping

from componentize_py_types import Err
from wit_world.imports import streams
from wit_world.imports import wasi_http_types as wasi

from ._errors import Denied, Error, LimitReached

_READ_BYTES = 1 << 16


class Headers(dict[str, str]):
    """Looks names up in any case. The values of a repeated header are joined with commas."""

    def __getitem__(self, name: str) -> str:
        return super().__getitem__(name.lower())

    def __contains__(self, name: object) -> bool:
        return super().__contains__(str(name).lower())

    def get(self, name: str, default: str | None = None) -> str | None:  # type: ignore[override]
        return super().get(name.lower(), default)


def read_headers(fields: wasi.Fields) -> Headers:
    values: dict[str, list[str]] = {}
    with fields:
        for name, value in fields.entries():
            values.setdefault(name.lower(), []).append(value.decode(errors="replace"))
    return Headers({name: ", ".join(parts) for name, parts in values.items()})


def write_headers(headers: Mapping[str, str]) -> wasi.Fields:
    fields = wasi.Fields()
    for name, value in headers.items():
        try:
            fields.append(name, value.encode())
        except Err as refusal:
            cause = "it is forbidden" if isinstance(refusal.value, wasi.HeaderError_Forbidden) else "it is malformed"
            raise Error(f"the header {name!r} cannot be sent: {cause}") from None
    return fields


def read_body(body: wasi.IncomingBody) -> Generator[bytes, None, None]:
    with body, body.stream() as stream:
        while True:
            try:
                chunk = stream.blocking_read(_READ_BYTES)
            except Err as end:
                if isinstance(end.value, streams.StreamError_Closed):
                    return
                raise _broken(end.value) from None
            if chunk:
                yield chunk


def write_body(body: wasi.OutgoingBody, chunks: Iterable[bytes]) -> None:
    """Sends each chunk at once, and then ends the body."""
    try:
        with body.write() as stream, stream.subscribe() as ready:
            for chunk in chunks:
                sent = 0
                while sent < len(chunk):
                    ready.block()
                    room = stream.check_write()
                    stream.write(chunk[sent : sent + room])
                    sent += room
                stream.blocking_flush()
        wasi.OutgoingBody.finish(body, None)
    except Err:
        # The other side has stopped reading. If that is a refusal, the response says why.
        pass


def explain(code: wasi.ErrorCode) -> Error:
    """WASI has one error code with text, which the host uses for everything that it wants to explain."""
    if not isinstance(code, wasi.ErrorCode_InternalError) or not code.value:
        return Error(f"the request failed: {code}")
    if code.value.startswith("denied:"):
        return Denied(code.value)
    return LimitReached(code.value) if "the limit http-" in code.value else Error(code.value)


def _broken(failure: streams.StreamError_LastOperationFailed) -> Error:
    code = wasi.http_error_code(failure.value)
    return explain(code) if code else Error(failure.value.to_debug_string())
