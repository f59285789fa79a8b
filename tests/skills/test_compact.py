"""/mcp/compact."""

import re

import httpx
import pytest
from clients.messages import ERAS, INVALID_PARAMS, tool_call
from harness.plugins import EXAMPLES, failure, value
from interfaces.wire import list_tools, names, post, result

from .client import answer, ask, compact, text
from .packages import skill_md, write

PATH = "/mcp/compact"


@pytest.mark.parametrize("revision", ERAS)
def test_four_tools_stand_for_all(host, revision):
    assert names(list_tools(host, revision, PATH)["tools"]) == ["search", "load_skill", "read_skill_doc", "call_tool"]
    call = tool_call(revision, "call_tool", {"name": "example.echo__echo", "arguments": {"text": "你好"}})
    assert value(result(post(host, revision, call, PATH))) == {"text": "你好"}


def test_other_tools_are_reached_only_through_call_tool(host):
    reply = ask(host, "tools/call", PATH, name="example_echo__echo", arguments={"text": "a"})
    assert reply["error"]["code"] == INVALID_PARAMS


def test_a_client_goes_from_a_search_to_a_doc(host):
    found = value(compact(host, "search", query="设计表格"))["skills"][0]
    assert set(found) == {"name", "description"}
    page = text(compact(host, "load_skill", skill=found["name"]))
    assert "Designing tables" in page and "- links: " in page and "Put the link" not in page
    assert "Put the link" in text(compact(host, "read_skill_doc", skill=found["name"], doc="links"))


def test_tools_are_found_with_their_schemas_and_called(host):
    tool = value(compact(host, "search", query="add a note", limit=1))["tools"][0]
    assert (tool["name"], tool["effect"]) == ("example_notes__add_note", "write")
    assert "text" in tool["inputSchema"]["properties"]
    value(compact(host, "call_tool", name=tool["name"], arguments={"text": "through compact"}))
    assert "through compact" in text(compact(host, "call_tool", name="example_notes__list_notes"))
    assert '"name":"acme_parrot__echo"' in text(compact(host, "load_skill", skill="parrot"))


def test_a_call_is_denied_as_it_would_be_without_the_detour(serve):
    host = serve("--plugins", EXAMPLES / "notes")
    call = {"name": "example_notes__add_note", "arguments": {"text": "not granted"}}
    denial = failure(compact(host, "call_tool", **call))
    assert "storage" in denial and denial == failure(answer(host, "tools/call", **call))


def test_it_needs_a_token(serve):
    call = tool_call(ERAS[1], "search", {})
    assert httpx.post(f"{serve().url}{PATH}", json=call, trust_env=False).status_code == 401


def test_a_search_without_a_query_lists(host):
    found = value(compact(host, "search", limit=3))
    assert (len(found["skills"]), len(found["tools"])) == (3, 3)


def test_a_long_doc_is_read_in_pieces(serve, tmp_path):
    whole = "".join(f"第{n}行\n" for n in range(20_000))
    host = serve("--plugins", write(tmp_path / "big", {"SKILL.md": skill_md("big"), "all.md": whole}))
    pieces, offset = [], 0
    while offset is not None:
        page = text(compact(host, "read_skill_doc", skill="big", doc="all.md", offset=offset))
        cut = re.search(r"\n\n\[Cut here\. Go on with offset (\d+), of \d+\.\]$", page)
        pieces.append(page[: cut.start()] if cut else page)
        offset = int(cut[1]) if cut else None
    assert len(pieces) > 2 and "".join(pieces) == whole


@pytest.mark.parametrize(
    ("tool", "arguments", "advice"),
    [
        ("search", {"limit": 0}, "limit"),
        ("load_skill", {}, "skill"),
        ("load_skill", {"skill": "pdf forms"}, "Similar ones: skill.pdf/pdf"),
        ("read_skill_doc", {"skill": "pdf", "doc": "absent.md"}, "load_skill lists"),
        ("read_skill_doc", {"skill": "pdf", "doc": ".env"}, "no doc"),
        ("read_skill_doc", {"skill": "pdf", "doc": "../colon/SKILL.md"}, "no doc"),
        ("read_skill_doc", {"skill": "pdf", "doc": "assets/deep/logo.png"}, "not text"),
        ("read_skill_doc", {"skill": "parrot", "doc": "long", "offset": 31}, "past the end"),
        ("call_tool", {"name": "example_echo__ecko"}, "did you mean"),
        ("call_tool", {"name": "example_echo__echo", "arguments": {"text": 1}}, "invalid arguments"),
    ],
)
def test_a_mistake_gets_advice(host, tool, arguments, advice):
    assert advice in failure(compact(host, tool, **arguments))


@pytest.mark.parametrize(
    "limit", [{"scope": ["example.echo"]}, {"scope": ["example.echo__echo"]}, {"plugin": "example.echo"}], ids=str
)
def test_a_limited_token_finds_and_reads_no_skill(host, limit):
    skill = value(compact(host, "search", query="设计表格"))["skills"][0]["name"]
    headers = {"Authorization": f"Bearer {host.api('POST', 'tokens', {'user': 'narrow', **limit})['token']}"}

    def limited(tool, **arguments):
        return result(post(host, ERAS[0], tool_call(ERAS[0], tool, arguments), PATH, headers))

    for query in "", "设计表格 echo":
        found = value(limited("search", query=query))
        assert (found["skills"], names(found["tools"])) == ([], ["example_echo__echo"])
    for refused in limited("load_skill", skill=skill), limited("read_skill_doc", skill=skill, doc="links"):
        assert "no skill" in failure(refused)
