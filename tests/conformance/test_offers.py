"""Resources, prompts and completion: from manifests, from code, and side by side on one endpoint."""

import base64
import json

import pytest
from clients.messages import ERAS, HANDSHAKE, INVALID_PARAMS, MODERN
from harness.host import run
from harness.plugins import write_plugin

from .peer import FIXTURE, OWN, Peer

PANEL = "ui://panel/main"
CSP = {"ui": {"csp": {"connectDomains": ["https://lab.example"]}}, "vendor/key": 1}
TRANSLATE = {
    "name": "translate",
    "arguments": [{"name": "text", "required": True}, {"name": "to", "values": ["French", "Frisian", "中文"]}],
}


def static(folder, plugin_id, **contributes):
    return write_plugin(folder / plugin_id, plugin_id, contributes=contributes)


def complete(peer, reference, name, value, **params):
    return peer.result("completion/complete", ref=reference, argument={"name": name, "value": value}, **params)


@pytest.mark.parametrize("revision", ERAS)
def test_a_static_plugin_offers_text_files_and_prompts(serve, tmp_path, revision):
    resources = [
        {"uri": PANEL, "name": "panel", "file": "panel.html", "_meta": CSP},
        {"uri": "kit://logo", "name": "logo", "file": "logo.png"},
        {"uri": "kit://motto", "name": "motto", "text": "量两次"},
    ]
    folder = static(tmp_path, "acme.kit", resources=resources, prompts=[{**TRANSLATE, "file": "translate.md"}])
    (folder / "panel.html").write_bytes("<p>世界</p>\r\n".encode("utf-16"))
    (folder / "logo.png").write_bytes(b"\x89PNG\0\xff")
    (folder / "translate.md").write_bytes("Into {{to}}: {{ text }}".encode("utf-8-sig"))
    peer = Peer(serve("--plugins", folder), revision, "/mcp/plugins/acme.kit")

    assert peer.result("resources/list")["resources"] == [
        {"uri": "kit://logo", "name": "logo", "mimeType": "image/png"},
        {"uri": "kit://motto", "name": "motto"},
        {"uri": PANEL, "name": "panel", "mimeType": "text/html", "_meta": CSP},
    ]
    assert peer.read(PANEL) == {"uri": PANEL, "mimeType": "text/html", "text": "<p>世界</p>\r\n", "_meta": CSP}
    assert base64.b64decode(peer.read("kit://logo")["blob"]) == b"\x89PNG\0\xff"
    assert peer.read("kit://motto") == {"uri": "kit://motto", "mimeType": "text/plain", "text": "量两次"}
    absent = peer.error("resources/read", uri="kit://manifest.json")
    assert (absent["code"], absent["data"]) == (
        -32602 if revision == MODERN else -32002,
        {"uri": "kit://manifest.json"},
    )

    (message,) = peer.result("prompts/get", name="translate", arguments={"text": "{{to}}", "to": "中文"})["messages"]
    assert message == {"role": "user", "content": {"type": "text", "text": "Into 中文: {{to}}"}}
    assert 'needs the argument "text"' in peer.error("prompts/get", name="translate")["message"]
    completed = complete(peer, {"type": "ref/prompt", "name": "translate"}, "to", "fr")["completion"]
    assert completed == {"values": ["French", "Frisian"], "total": 2, "hasMore": False}


@pytest.mark.parametrize(
    ("resource", "problem"),
    [
        ({"uri": "kit://a"}, "has no content"),
        ({"uri": "kit://a", "text": "", "file": "manifest.json"}, 'has both "text" and "file"'),
        ({"uri": "kit://good", "text": ""}, "is declared twice"),
        ({"uri": "kit://{a*}", "text": ""}, "is not a usable template"),
        ({"uri": "no scheme", "text": ""}, 'A URI such as "notes://index"'),
        ({"uri": "kit://a", "file": "absent.md"}, 'cannot use "absent.md"'),
        ({"uri": "kit://a", "file": "../secret"}, "leaves the plugin's folder"),
        ({"uri": "kit://a", "file": "link"}, "leaves the plugin's folder"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_resource_is_reported_and_spoils_only_itself(serve, tmp_path, resource, problem):
    resources = [{"uri": "kit://good", "name": "good", "text": "fine"}, {"name": "bad", **resource}]
    folder = static(tmp_path, "acme.kit", resources=resources)
    (tmp_path / "secret").write_text("canary")
    (folder / "link").symlink_to(tmp_path / "secret")
    checked = run("check", folder, data=tmp_path / "data")
    assert (checked.returncode, problem in checked.stdout + checked.stderr) == (1, True), checked
    peer = Peer(serve("--plugins", folder), MODERN, "/mcp/plugins/acme.kit")
    assert peer.read("kit://good")["text"] == "fine"
    assert "canary" not in json.dumps(peer.error("resources/read", uri="kit://a"))


def test_code_gets_typed_arguments(either):
    peer = Peer(either, MODERN)
    (listed,) = (prompt for prompt in peer.result("prompts/list")["prompts"] if prompt["name"] == "rehearse")
    assert listed["arguments"] == [{"name": "tone", "required": True}, {"name": "times", "required": False}]

    def turns(**arguments):
        messages = peer.result("prompts/get", name="rehearse", arguments=arguments)["messages"]
        return [(message["role"], message["content"]["text"]) for message in messages]

    assert turns(tone="formal", times="3") == [("user", "Formal, 3 times"), ("assistant", "Ready.")]
    assert turns(tone="friendly", times="")[0] == ("user", "Friendly, 1 times")
    assert "expected `formal`" in peer.error("prompts/get", name="rehearse", arguments={"tone": "rude"})["message"]
    for uri in ("test://template/1000/data", "test://template/seven/data"):
        assert peer.error("resources/read", uri=uri)["data"] == {"uri": uri}


def test_completion_comes_from_enums_and_from_code(either):
    peer = Peer(either, MODERN)
    tones = complete(peer, {"type": "ref/prompt", "name": "rehearse"}, "tone", "fo")
    assert tones["completion"]["values"] == ["formal"]
    prompt = {"type": "ref/prompt", "name": "test_prompt_with_arguments"}
    words = complete(peer, prompt, "arg2", "par", context={"arguments": {"arg1": "park"}})
    assert words["completion"]["values"] == ["paris", "party"]
    ids = complete(peer, {"type": "ref/resource", "uri": "test://template/{id}/data"}, "id", "")["completion"]
    assert (len(ids["values"]), ids["total"], ids["hasMore"]) == (100, 999, True)


@pytest.mark.parametrize("uri", [PANEL, "urn:panel:main", "file:///panel", "https://docs.example/panel"])
def test_two_plugins_may_use_one_uri_and_one_prompt_name(serve, tmp_path, uri):
    for name in ("lab", "office"):
        offers = {"resources": [{"uri": uri, "name": name, "text": name}], "prompts": [{"name": "hi", "text": name}]}
        static(tmp_path / "plugins", f"acme.{name}", **offers)
    peer = Peer(serve("--plugins", tmp_path / "plugins"), MODERN, "/mcp")
    listed = {resource["name"]: resource["uri"] for resource in peer.result("resources/list")["resources"]}
    for name in ("lab", "office"):
        assert listed[name].split(":")[0] == uri.split(":")[0]
        assert peer.read(listed[name]) == {"uri": listed[name], "mimeType": "text/plain", "text": name}
        assert peer.result("prompts/get", name=f"acme_{name}__hi")["messages"][0]["content"]["text"] == name
    assert peer.error("resources/read", uri=uri)["data"] == {"uri": uri}
    assert peer.error("prompts/get", name="hi")["code"] == INVALID_PARAMS


@pytest.mark.parametrize(
    ("path", "tool", "own", "shown"),
    [
        (OWN, "link_to", PANEL, PANEL),
        ("/mcp", "test_twin__link_to", PANEL, "ui://test.twin/panel/main"),
        ("/mcp", "test_twin__link_to", "https://www.example/page", "https://www.example/page"),
    ],
)
def test_results_use_the_endpoints_uris_and_meta_reaches_the_plugin(either, path, tool, own, shown):
    result = Peer(either, MODERN, path).call(tool, {"uri": own}, _meta={"vendor/trace": [1], "progressToken": 1})
    assert result["content"] == [{"type": "resource_link", "uri": shown, "name": "target"}]
    assert result["_meta"] == {"ui": {"resourceUri": shown}}
    assert result["structuredContent"] == {"vendor/trace": [1]}


def test_a_tools_view_is_listed_under_the_endpoints_uri(serve, tmp_path):
    tools = [{"name": "link_to", "_meta": {"ui": {"resourceUri": PANEL}, "ui/resourceUri": PANEL, "vendor/key": PANEL}}]
    host = serve("--plugins", write_plugin(tmp_path / "p", "acme.lab", like=FIXTURE, contributes={"tools": tools}))
    listed = Peer(host, HANDSHAKE, "/mcp").result("tools/list")["tools"]
    (meta,) = (tool["_meta"] for tool in listed if tool["title"] == "link_to")
    shown = "ui://acme.lab/panel/main"
    assert (meta["ui"], meta["ui/resourceUri"], meta["vendor/key"]) == ({"resourceUri": shown}, shown, PANEL)


def test_a_limited_token_reaches_only_its_plugin(origin):
    token = origin.api("POST", "tokens", {"user": "ada", "plugin": "test.twin"})["token"]
    peer, foreign = (Peer(origin, MODERN, path, token=token) for path in ("/mcp", OWN))
    assert {resource["uri"].split("/")[2] for resource in peer.result("resources/list")["resources"]} == {"test.twin"}
    assert {prompt["name"].split("__")[0] for prompt in peer.result("prompts/list")["prompts"]} == {"test_twin"}
    assert peer.read("test://test.twin/static-text")["text"]
    assert peer.error("resources/read", uri="test://test.conformance/static-text")["code"] == INVALID_PARAMS
    assert peer.error("prompts/get", name="test_conformance__test_simple_prompt")["code"] == INVALID_PARAMS
    assert foreign.result("resources/list")["resources"] == []
    assert foreign.error("resources/read", uri="test://static-text")["code"] == INVALID_PARAMS


def test_a_long_list_comes_in_pages_and_ends_with_the_skills(serve, tmp_path):
    resources = [{"uri": f"kit://{n:04}", "name": str(n), "text": ""} for n in range(2100)]
    peer = Peer(serve("--plugins", static(tmp_path, "acme.kit", resources=resources)), MODERN, "/mcp")
    pages = [peer.result("resources/list")]
    while "nextCursor" in pages[-1]:
        pages.append(peer.result("resources/list", cursor=pages[-1]["nextCursor"]))
    uris = [resource["uri"] for page in pages for resource in page["resources"]]
    assert [page["cacheScope"] for page in pages] == ["private"] * 3
    assert uris[:2100] == [f"kit://acme.kit/{n:04}" for n in range(2100)]
    assert {uri.split(":")[0] for uri in uris[2100:]} == {"skill"}
