import traceback
from collections.abc import Callable
from typing import ParamSpec, TypeVar

from componentize_py_types import Err
from wit_world.imports import log, mortise_plugin_types

P = ParamSpec("P")
T = TypeVar("T")


class Error(Exception):
    """A message for the model. Say what was wrong and what would be right."""


class Denied(Error):
    """The call lacks a right, which the message names."""


class LimitReached(Error):
    """A limit was reached, which the message names."""


class Unanswered(BaseException):
    """Ends a round of the call so that the host can ask the client. `except Exception` lets it pass."""


_KINDS = {mortise_plugin_types.Error_Denied: Denied, mortise_plugin_types.Error_Limit: LimitReached}


def checked(host_function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    """Calls the host, and raises its refusal as an `Error`."""
    try:
        return host_function(*args, **kwargs)
    except Err as refusal:
        raise _KINDS.get(type(refusal.value), Error)(refusal.value.value) from None


def report(error: BaseException) -> str:
    """Returns what the caller is told. An exception that the author did not mean for them is logged too."""
    if isinstance(error, Error | Unanswered):
        return _well_formed(str(error))
    log.write(log.Level.ERROR, _well_formed("".join(traceback.format_exception(error, limit=-12)).rstrip()))
    return _well_formed(f"{type(error).__name__}: {error}".removesuffix(": "))


def _well_formed(text: str) -> str:
    """Half of a surrogate pair cannot leave the component."""
    return text.encode(errors="replace").decode()
