"""The current call."""

from wit_world.imports import context as host
from wit_world.imports import progress as host_progress

from . import client


def plugin_id() -> str:
    """The id that this component is loaded under."""
    return host.plugin_id()


def user() -> str:
    """The caller, as verified by the host."""
    return host.user()


def is_administrator() -> bool:
    return host.administrator()


def calling_plugin() -> str | None:
    """The plugin that the caller's token is limited to, if it is."""
    return host.calling_plugin()


def is_readonly() -> bool:
    """Whether the host will refuse every write."""
    return host.readonly()


def remaining() -> float:
    """The seconds left before the host ends the call."""
    return host.remaining_ms() / 1000


def opened_file() -> str | None:
    """The path of the file that the calling app was opened on. The host lends the call that one file."""
    path: str | None = client.meta().get("openai/resource", {}).get("path")
    return path


def progress(done: float, total: float | None = None, message: str | None = None) -> None:
    """Tells a caller who asked for progress how far the work is. A report is dropped unless `done` has grown."""
    host_progress.report(float(done), None if total is None else float(total), message)
