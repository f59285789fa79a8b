"""Writes packages from the manual's description of the format, including ones that `mortise pack` never would."""

import hashlib
import io
import json
import warnings
import zipfile
from collections.abc import Iterable
from typing import Any

Entry = tuple[str | zipfile.ZipInfo, bytes]


def manifest(plugin_id: str = "acme.made", /, version: str = "1.0.0", **keys: Any) -> Entry:
    return "manifest.json", json.dumps({"id": plugin_id, "version": version, **keys}).encode()


def zipped(entries: Iterable[Entry]) -> bytes:
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive, warnings.catch_warnings(action="ignore"):
        for name, content in entries:
            archive.writestr(name, content)
    return file.getvalue()


def seal(archive: bytes, name: str = "made") -> bytes:
    content = archive[:-2]
    comment = f"mortise-package 1 {name} {len(content)} {hashlib.sha256(content).hexdigest()}\n".encode()
    return content + len(comment).to_bytes(2, "little") + comment


def sealed(*entries: Entry) -> bytes:
    return seal(zipped(entries))
