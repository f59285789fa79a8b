"""What a process holds, as Linux reports it, and how much more still counts as level."""

import os
import re
from pathlib import Path

ALLOWED_GROWTH = {"kilobytes": 12_000, "threads": 8, "descriptors": 8, "mappings": 100}


def usage(pid: int) -> dict[str, int]:
    process = Path(f"/proc/{pid}")
    status = dict(re.findall(r"(\w+):\s+(\d+)", (process / "status").read_text()))
    return {
        "kilobytes": int(status["RssAnon"]),
        "threads": int(status["Threads"]),
        "descriptors": len(os.listdir(process / "fd")),
        "mappings": len((process / "maps").read_text().splitlines()),
    }
