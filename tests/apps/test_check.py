"""What `mortise check` says about a view."""

import json

import pytest
from harness.host import run
from harness.plugins import EXAMPLES, write_plugin

from .views import MIME_TYPE

CDN = {"_meta": {"ui": {"csp": {"resourceDomains": ["https://*.cdn.example"]}}}}


def check(tmp_path, html="", ui=None, **view):
    meta = {"ui": {"resourceUri": "ui://main", **(ui or {})}}
    tool = {"name": "show", "description": "Shows a page.", "httpConfig": {"method": "GET", "path": "/"}, "_meta": meta}
    resource = {"uri": "ui://main", "name": "Main", "mimeType": MIME_TYPE, "file": "view.html", **view}
    runtime, contributes = {"kind": "http", "baseUrl": "https://a.example"}, {"tools": [tool], "resources": [resource]}
    folder = write_plugin(tmp_path / "a", "a", runtime=runtime, contributes=contributes)
    (folder / "view.html").write_text(html, encoding="utf-8-sig")
    done = run("check", folder, "--json", data=tmp_path / "data")
    problems = json.loads(done.stdout)
    assert done.returncode == bool(problems), problems
    lines = (folder / "manifest.json").read_text().splitlines()
    return [(lines[problem["line"] - 1], problem["message"]) for problem in problems]


@pytest.mark.parametrize(
    ("fault", "key", "message"),
    [
        ({"mimeType": "text/html"}, "mimeType", 'has the MIME type "text/html"'),
        ({"uri": "ui://other"}, "resourceUri", "there is no such resource"),
        ({"file": "absent.html"}, "file", "cannot use"),
        ({"ui": {"resourceUri": "https://a.example"}}, "resourceUri", "not a ui:// URI"),
        ({"ui": {"visibility": "app"}}, "visibility", "expected a sequence"),
        ({"_meta": {"ui": {"csp": {"connectDomains": ["*"]}}}}, '"*"', "unusable entry"),
        ({"html": "<p>\r\n<SCRIPT defer SRC=https://b.example/a.js></SCRIPT>"}, "file", "line 2 of view.html loads"),
        ({"html": "<script src='app.js'></script>"}, "file", '"app.js"'),
        ({"html": '<link href="//b.example/a.css" rel="stylesheet">'}, "file", "a.css"),
        ({"html": '<script type="module">\nimport { a } from "https://b.example/a";</script>'}, "file", "b.example/a"),
        ({"html": '<script src="https://notcdn.example/a.js"></script>', **CDN}, "file", "notcdn"),
    ],
)
def test_a_fault_is_reported_at_its_line(tmp_path, fault, key, message):
    [(line, said)] = check(tmp_path, **fault)
    assert key in line and message in said


def test_declared_and_merely_mentioned_scripts_pass(tmp_path):
    html = """<script src="https://eu.cdn.example/a.js"></script><!-- <script src="old.js"></script> -->
        <script>const sample = '<script src="x.js">';</script><link rel="icon" href="icon.png">"""
    assert check(tmp_path, html, **CDN) == []


@pytest.mark.parametrize("example", ["room-dashboard", "file-editor"])
def test_the_examples_pass(tmp_path, example):
    assert json.loads(run("check", EXAMPLES / example, "--json", data=tmp_path).stdout) == []
