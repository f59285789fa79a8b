import json

import jsonschema
import pytest
from harness.plugins import EXAMPLES, PROBE, failure, value, write_plugin

from .manifests import messages, tools
from .probe import step


@pytest.fixture
def serve_tools(serve, plugins):
    def start(*declared, like=EXAMPLES / "echo"):
        write_plugin(plugins / "p", "p", like=like, contributes={"tools": declared})
        return serve("--plugins", plugins)

    return start


def nested(key, levels, leaf):
    for _ in range(levels):
        leaf = {key: leaf}
    return leaf


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({}, '"steps" is a required property'),
        ([], "not an object"),
        ({"steps": 7}, 'at /steps: 7 is not of type "array"'),
        ({"steps": [], "extra": 1}, "Additional properties are not allowed ('extra' was unexpected)"),
        ({"steps": [{"do": "sleep"}]}, 'at /steps/0: "ms" is a required property'),
        ({"steps": [{"do": "sleep", "ms": "5"}]}, 'at /steps/0/ms: "5" is not of type "integer"'),
    ],
)
def test_bad_arguments_say_what_to_correct(start_probe, arguments, cause):
    result = start_probe().host.api("POST", "tools/test.probe__peek/call", arguments)
    assert failure(result) == f"invalid arguments for test_probe__peek: {cause}"


def test_bad_arguments_never_reach_the_guest_nor_come_back_whole(start_probe):
    probe = start_probe()
    assert len(probe.peek_error(step("log", message="ran", times=1), step("sleep", ms="x" * 1_000_000))) < 300
    assert probe.log() == []


def test_results_are_validated_and_errors_are_not(serve_tools):
    schema = {"properties": {"results": {"items": {"type": "integer"}}}}
    host = serve_tools({"name": "peek", "outputSchema": schema}, like=PROBE)
    result = host.call("p__peek", {"steps": [step("return", value=7)]})
    assert value(result) == json.loads(result["content"][0]["text"]) == {"results": [7]}
    assert failure(host.call("p__peek", {"steps": [step("return", value="7")]})) == (
        'the result of p__peek breaks its outputSchema: at /results/0: "7" is not of type "integer"'
    )
    assert failure(host.call("p__peek", {"steps": [step("fail", message="ledger closed")]})) == "ledger closed"


def test_a_root_union_is_published_as_an_object_and_still_enforced(serve_tools):
    union = {"oneOf": [{"required": ["sku"]}, {"required": ["ean"]}]}
    declared = [{"name": "echo"}, {"name": "查询订单", "inputSchema": union}]
    host = serve_tools(*declared, {"name": "text", "inputSchema": {"type": "string"}}, like=PROBE)
    published = tools(host, "p")
    assert set(published) == {"echo", "查询订单"}
    assert published["查询订单"]["inputSchema"] == {"type": "object", "properties": {"sku": {}, "ean": {}}}
    assert 'the tool "text" is withheld: its inputSchema admits no object' in messages(host.plugin("p"))
    assert failure(host.call("p__查询订单")).endswith('"sku" is a required property, or "ean" is a required property')
    assert "more than one" in failure(host.call("p__查询订单", {"sku": 1, "ean": 2}))
    # Only the guest's own parser is left to object.
    assert "unknown field `sku`" in failure(host.call("p__查询订单", {"sku": 1}))


def test_a_wide_root_union_is_published_flat(serve_tools):
    operations = [{"const": number} for number in range(200)]
    host = serve_tools({"name": "echo", "inputSchema": {"oneOf": [{"properties": {"op": op}} for op in operations]}})
    assert tools(host, "p")["echo"]["inputSchema"]["properties"] == {"op": {"anyOf": operations}}


def test_references_into_a_root_union_still_resolve_when_published(serve_tools):
    branches = [{"properties": {"a": {"type": "string"}}}, {"properties": {"b": {"$ref": "#/anyOf/0/properties/a"}}}]
    host = serve_tools({"name": "echo", "inputSchema": {"anyOf": branches}})
    published = jsonschema.Draft202012Validator(tools(host, "p")["echo"]["inputSchema"])
    assert (published.is_valid({"b": "text"}), published.is_valid({"b": 1})) == (True, False)


def test_a_reference_is_never_fetched(serve_tools, mock):
    host = serve_tools({"name": "echo"}, {"name": "remote", "inputSchema": {"$ref": f"{mock.url}/schema.json"}})
    assert set(tools(host, "p")) == {"echo"}
    assert mock.requests == []


@pytest.mark.parametrize(
    "schema",
    [
        {"$schema": "http://json-schema.org/draft-07/schema#", "definitions": {"t": {"type": "string"}}},
        {"$id": "https://acme.example/s", "$defs": {"t": {"$anchor": "t", "type": "string"}}},
        {
            "$defs": {
                "t": {"$id": "https://acme.example/t", "$ref": "#/$defs/a%20b", "$defs": {"a b": {"type": "string"}}}
            }
        },
    ],
)
def test_each_kind_of_local_reference_is_followed(serve_tools, schema):
    target = "#/definitions/t" if "definitions" in schema else "#t" if "$id" in schema else "https://acme.example/t"
    host = serve_tools({"name": "echo", "inputSchema": {**schema, "properties": {"text": {"$ref": target}}}})
    assert value(host.call("p__echo", {"text": "hi"})) == {"text": "hi"}
    assert failure(host.call("p__echo", {"text": 1})).endswith('at /text: 1 is not of type "string"')


def test_a_recursive_union_explains_a_shallow_fault_and_survives_a_deep_one(serve_tools):
    branches = [{"type": "object", "properties": {"op": {"const": op}, "of": {"$ref": "#"}}} for op in ["not", "any"]]
    host = serve_tools({"name": "echo", "inputSchema": {"anyOf": branches}})
    assert 'at /of: 1 is not of type "object"' in failure(host.call("p__echo", {"op": "not", "of": 1}))
    assert "too large to say where" in failure(host.call("p__echo", nested("of", 100, 1)))


@pytest.mark.parametrize(
    ("links", "levels", "cause"), [(1, 120, "at /a/a/a"), (30, 8, "at /a/a/a"), (30, 120, "nested")]
)
def test_chains_of_references_cannot_overflow_the_hosts_stack(serve_tools, links, levels, cause):
    chain = {f"l{link}": {"allOf": [{"$ref": f"#/$defs/l{link + 1}"}]} for link in range(links)}
    chain[f"l{links}"] = {"type": "object", "properties": {"a": {"$ref": "#/$defs/l0"}}}
    host = serve_tools({"name": "echo", "inputSchema": {"$ref": "#/$defs/l0", "$defs": chain}})
    assert cause in failure(host.call("p__echo", nested("a", levels, 1)))


def test_arguments_with_a_million_faults_are_refused_without_listing_them(start_probe):
    probe = start_probe()
    assert probe.peek_error(*[0] * 20_000).startswith("invalid arguments for test_probe__peek: at /steps/0: 0 is not")
    assert probe.peek_error(*[0] * 1_000_000).endswith("is too large to say where")
