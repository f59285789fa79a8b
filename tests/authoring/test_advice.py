"""What `mortise check` says of a plugin that loads."""

import json

import pytest
from harness.plugins import EXAMPLES, PROBE, write_plugin

GOOD = "Finds orders by customer."
HTTP = {"kind": "http", "baseUrl": "https://a.example"}


@pytest.fixture
def advice(mortise, tmp_path):
    """Each problem's message, after the key on the line that it points at."""

    def of(status=0, **manifest):
        folder = write_plugin(tmp_path / "p", "p", **manifest)
        lines = (folder / "manifest.json").read_text().splitlines()
        problems = json.loads(mortise("check", folder, "--json", status=status).stdout)
        key = [lines[problem["line"] - 1].partition(":")[0].strip(' "') for problem in problems]
        return [f"{key}: {problem['message']}" for key, problem in zip(key, problems, strict=True)]

    return of


def http_tools(*tools):
    declared = [{"description": GOOD, "httpConfig": {"method": "GET", "path": "/"}, **tool} for tool in tools]
    return {"runtime": HTTP, "contributes": {"tools": declared}}


def taking(schema):
    tool = {"name": "t", "description": GOOD, "inputSchema": schema}
    return {"like": EXAMPLES / "echo", "contributes": {"tools": [tool]}}


@pytest.mark.parametrize("description", ["TODO", "Does stuff.", "A helper tool", "Gets the orders.", "Search", "查询"])
def test_a_vague_description(advice, description):
    assert advice(**http_tools({"name": "get_order", "description": description})) == [
        'description: the description of "get_order" is too vague to choose by'
    ]


@pytest.mark.parametrize("description", ["Cancels an order.", "按编号查询订单", "Ищет заказ", "ค้นหาคำสั่งซื้อ"])
def test_a_short_description_can_be_enough(advice, description):
    assert advice(**http_tools({"name": "get_order", "description": description})) == []


def test_absent_and_repeated_descriptions(advice):
    assert advice(**http_tools({"name": "a", "description": " "}, {"name": "b"}, {"name": "c"})) == [
        'description: "a" has no description',
        'description: "c" has the same description as "b"',
    ]


def test_a_vague_skill(advice):
    skill = {"point": "mortise.agent/skills", "data": {"id": "s", "description": "A useful skill."}}
    assert advice(contributes={"contributions": [skill]}) == [
        'description: the description of "s" is too vague to choose by'
    ]


def test_schemas_that_model_apis_refuse(advice):
    properties = {
        "ids[]": {"type": "array", "items": {"type": "string"}},
        "deep": {"type": "object", "properties": {"rows": {"type": ["array", "null"]}}},
        "lookalike": {"type": "object", "default": {"type": "array"}},
    }
    assert advice(**taking({"type": "object", "properties": properties, "oneOf": [{"required": ["deep"]}]})) == [
        """ids[]: Anthropic's API refuses the argument name "ids[]" of "t\"""",
        """rows: OpenAI's API refuses an array without "items", as "t" has""",
        'oneOf: model APIs refuse the oneOf at the root of "t", so models see a looser schema',
    ]


def test_names_that_are_too_long(advice):
    tool, argument = advice(**http_tools({"name": "n" * 60, "paramsSchema": [{"name": "a" * 65, "type": "String"}]}))
    assert tool.startswith("name: ") and "is too long" in tool
    assert argument.startswith("paramsSchema: Anthropic's API refuses the argument name")


@pytest.mark.parametrize(
    ("manifest", "unusable"),
    [
        ({}, ["storage", "http", "folders", "satellites", "tools"]),
        ({"runtime": HTTP}, ["storage", "folders", "satellites", "tools"]),
        ({"like": EXAMPLES / "notes"}, ["http", "folders", "satellites", "tools"]),
    ],
)
def test_rights_that_cannot_be_used(advice, manifest, unusable):
    asked = {
        "storage": True,
        "http": ["https://b.example"],
        "folders": [{"path": "."}],
        "satellites": ["agent"],
        "tools": ["*"],
    }
    found = [line.partition(", but")[0] for line in advice(permissions=asked, **manifest)]
    # Rust's standard library imports the file system on wasm32-wasip2, used or not.
    ignored = "folders" if "like" in manifest else None
    expected = [f'{key}: the plugin asks for "{key}"' for key in unusable if key != ignored]
    assert [line for line in found if not line.startswith(f"{ignored}:")] == expected


def test_a_writable_folder_needs_a_tool_that_writes(advice, tmp_path):
    (tmp_path / "p/out").mkdir(parents=True)
    manifest = {"like": PROBE, "permissions": {"folders": [{"path": "out", "write": True}]}}
    tool = {"name": "t", "description": GOOD}
    assert advice(**manifest, contributes={"tools": [{**tool, "effect": {"kind": "write"}}]}) == []
    assert advice(**manifest, contributes={"tools": [tool]}) == [
        "write: the plugin asks to write to a folder, but all of its tools are readonly"
    ]


@pytest.mark.parametrize(
    ("oauth", "problem"),
    [
        ({"client_id": "ours"}, 'client_id: oauth has the unknown key "client_id"'),
        ({"grant": "password"}, 'grant: oauth has an unknown "grant"'),
        ({"clientSecret": "s"}, 'clientSecret: oauth has a "clientSecret" but no "clientId"'),
    ],
)
def test_a_slip_in_oauth_is_an_error(advice, oauth, problem):
    assert advice(status=1, runtime={"kind": "mcp", "url": "https://a.example/mcp", "oauth": oauth}) == [problem]
