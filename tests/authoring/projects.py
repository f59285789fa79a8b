"""An author's folder, and the shell around it."""

import json
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from harness.host import BINARY, REPO

FROZEN = Path(__file__).parent / "frozen"
# With the repository's target folder, the SDK's dependencies are compiled already.
ENVIRONMENT = {
    "CARGO_TARGET_DIR": str(REPO / "target"),
    **os.environ,
    "PATH": f"{Path(BINARY).parent}{os.pathsep}{os.environ['PATH']}",
}


def edit_json(path: Path, change: Callable[[Any], object]) -> None:
    content = json.loads(path.read_text())
    change(content)
    path.write_text(json.dumps(content, indent=2))


def replace(path: Path, old: str, new: str) -> None:
    text = path.read_text()
    assert old in text
    path.write_text(text.replace(old, new))
