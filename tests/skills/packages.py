"""Writes skills in each format that Mortise reads."""

import json
from pathlib import Path
from typing import Any

from harness.plugins import write_plugin

POINT = "mortise.agent/skills"
SCHEMA = "https://agent-plugins.org/schemas/1.0.0/plugin.schema.json"
PICTURE = b"\x89PNG\r\n\x1a\n\x00\xff"


def write(folder: Path, files: dict[str, Any]) -> Path:
    """Each file is given as bytes, as text, or as a value to be written as JSON."""
    for path, content in files.items():
        text = content if isinstance(content, str | bytes) else json.dumps(content, indent=2)
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(text.encode() if isinstance(text, str) else text)
    return folder


def skill_md(name: str, description: str = "Does a thing.", body: str = "Do it.\n", more: str = "") -> str:
    return f"---\nname: {name}\ndescription: {description}\n{more}---\n\n{body}"


def write_pack(folder: Path, plugin_id: str, *skills: dict[str, Any], **manifest: Any) -> Path:
    contributions = [{"point": POINT, "data": {"description": "Does a thing.", **skill}} for skill in skills]
    return write_plugin(folder, plugin_id, contributes={"contributions": contributions}, **manifest)


def write_assortment(folder: Path) -> Path:
    """Skills that a strict client accepts only if the server serves them with care."""
    pdf = {
        "SKILL.md": skill_md("pdf", "Fills PDF forms.", more="license: MIT\nmetadata:\n  version: '1.2'\n"),
        "scripts/fill.py": "raise SystemExit('never run')\n",
        "references/表单 #1.md": "表单\r\n",
        "assets/deep/logo.png": PICTURE,
        ".env": "KEY=hidden",
    }
    write(folder / "pdf", pdf)
    loose = {
        "colon": skill_md("colon", "Use for: invoices", more="argument-hint: [file] [line]\n"),
        "number": skill_md("2048"),
        "titled": skill_md("Plugin Structure", more="version: 0.1.0\nupdated: 2026-01-02\nmetadata:\n  n: 1.0\n"),
        "typed": skill_md("typed", more="on: yes\nday: 2026-01-02\nmode: 0755\nbig: 1_000\nnone:\nmetadata: {n: 1}\n"),
        "nested": skill_md("nested", more="compatibility: [linux]\nmetadata:\n  needs: {bins: [git]}\n  empty:\n"),
        "blank": skill_md("blank", more="compatibility:\nmetadata: some words\nhooks:\n  - run: [a, {b: []}]\n"),
        "escapes": skill_md("Escapes", r'"One\n  two: \"#\"\t\x7f\u2028\n---\n😀"', more='tail: " a\\n\\n"\n'),
        "windows": "\ufeff" + skill_md("windows").replace("\n", "\r\n"),
        "crlf": skill_md("crlf", "|\n  One\n  two").replace("\n", "\r\n"),
        "wide": skill_md("wide").encode("utf-16"),
        "chinese": skill_md("合同审查", "审查合同的付款条款"),
        "long": skill_md("long", "Many words. " * 200),
    }
    return write(folder, {f"{name}/SKILL.md": text for name, text in loose.items()})
