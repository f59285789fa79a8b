"""Writes plugins for a test, and reads their results."""

import json
import shutil
from pathlib import Path
from typing import Any

from .host import REPO

EXAMPLES = REPO / "examples"
PROBE = REPO / "tests/fixtures/probe"


def write_plugin(folder: Path, plugin_id: str, like: Path | None = None, **manifest: Any) -> Path:
    """A static plugin, or a copy of the Wasm plugin `like`. The keywords replace keys of its manifest."""
    folder.mkdir(parents=True, exist_ok=True)
    base = {"version": "1.0.0"}
    if like:
        shutil.copy(like / "plugin.wasm", folder)
        base = json.loads((like / "manifest.json").read_text())
    (folder / "manifest.json").write_text(json.dumps({**base, "id": plugin_id, **manifest}, indent=2))
    return folder


def value(result: Any) -> Any:
    """The structured content of a result that must be a success."""
    assert not result["isError"], result["content"]
    return result["structuredContent"]


def failure(result: Any) -> str:
    """The text of a result that must be an error."""
    assert result["isError"], result
    return str(result["content"][0]["text"])
