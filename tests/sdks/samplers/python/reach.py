"""Tools that reach into the host."""

from pathlib import Path
from typing import Any

from mortise_sdk import Denied, context, contributions, http, memo, satellites, settings, storage, throttle, tool, tools


@tool(write=True)
def put(key: str, value: Any) -> None:
    """Stores a value."""
    storage.set(key, value)


@tool(write=True)
def take(key: str) -> list[Any]:
    """Removes a value and returns it."""
    value = storage.get(key)
    storage.delete(key)
    return [value]


@tool
def entries(prefix: str) -> list[tuple[str, Any]]:
    """Lists values."""
    return list(storage.items(prefix))


@tool(write=True)
def increment(key: str) -> int:
    """Counts."""
    return storage.update(key, lambda old: int(old) + 1, default=0)


@tool
def sneak() -> str:
    """Writes without the write effect."""
    try:
        storage.set("sneaked", 1)
    except Denied as denial:
        return str(denial)
    return "written"


@tool(write=True)
def send(url: str, text: str) -> Any:
    """Posts text."""
    response = http.post(url, params={"q": "a&表"}, headers={"x-key": settings.read().get("key", "")}, content=text)
    return [response.status, response.headers.get("X-Note"), response.text]


@tool(write=True)
def save(path: str, text: str) -> None:
    """Writes a file."""
    Path(path).write_text(text)


@tool
def load(folder: str) -> list[tuple[str, str]]:
    """Reads every file in a folder."""
    return sorted((file.name, file.read_text()) for file in Path(folder).iterdir())


@tool(write=True)
def erase(path: str) -> None:
    """Deletes a file."""
    Path(path).unlink()


@tool
def gifts() -> Any:
    """Reads contributions."""
    found = contributions.read("gifts")
    return [[gift.contributor, gift.data, gift.approved, gift.file(gift.files()[0]).decode()] for gift in found]


@tool
def configured() -> Any:
    """Reads the settings."""
    return settings.read()


@tool
def rows() -> Any:
    """Reads the first satellite."""
    return [[row.user, row.id, row.data] for row in satellites.read(satellites.granted()[0])]


@tool
def relay(name: str, text: str) -> Any:
    """Calls another tool."""
    outcome, described = tools.call(name, {"text": text}), tools.describe(name)
    listed = any(each.name == name for each in tools.available())
    return [listed, described and described.wire_name, outcome.is_error, outcome.structured_content, outcome.text]


@tool
def whoami() -> Any:
    """Describes the call."""
    rights = [context.is_administrator(), context.is_readonly()]
    return [context.plugin_id(), context.user(), context.calling_plugin(), rights, context.remaining()]


@tool(write=True)
def remember(text: str) -> Any:
    """Swaps a memo, and says how long the throttle has it wait."""
    old = memo.get("note")
    memo.set("note", text.encode())
    return [old and old.decode(), throttle.admit("note", 1, 3600)]
