"""What only the JavaScript SDK has."""

import pytest
from harness.plugins import failure, value


@pytest.fixture
def sampler(samplers):
    return samplers("js")


def shape(properties, required):
    return {"type": "object", "properties": properties, "required": required}


def test_a_destructured_parameter_takes_all_the_arguments(sampler):
    number, text = {"type": "number"}, {"type": "string"}
    circle = shape({"kind": {**text, "enum": ["circle"]}}, ["kind"])
    square = shape({"kind": {**text, "enum": ["square"]}, "side": number}, ["kind", "side"])
    assert sampler.tools["kinds"]["inputSchema"]["properties"] == {
        "size": {**number, "description": "How many.", "default": 3, "minimum": 1},
        "colour": {**text, "enum": ["red", "blue"]},
        "flag": {"type": ["boolean", "null"]},
        "pair": {"type": "array", "prefixItems": [number, text], "minItems": 2, "maxItems": 2},
        "scores": {"type": "object", "additionalProperties": number},
        "figure": {"anyOf": [circle, square]},
    }
    result = sampler.call("kinds", colour="red", flag=None, pair=[1, "a"], scores={}, figure={"kind": "circle"})
    assert value(result) == {"size": 3, "colour": "red", "when": "1970-01-01T00:00:00.000Z"}


def test_a_type_can_hold_itself(sampler):
    tree = {"name": "a", "children": [{"name": "b", "children": [{"name": "c"}]}]}
    assert value(sampler.call("grow", tree=tree)) == {"name": "Tree", "children": [tree]}
    assert "name" in failure(sampler.call("grow", tree={"name": "a", "children": [{"name": 1}]}))


def test_plain_javascript_is_typed_by_its_comments_or_not_at_all(sampler):
    word = {"type": "string", "description": "What to repeat."}
    expected = shape({"word": word, "times": {"type": "number"}}, ["word"]) | {"additionalProperties": False}
    assert sampler.tools["repeat"]["inputSchema"] == expected
    assert value(sampler.call("repeat", word="ha")) == "haha"
    assert value(sampler.call("loose", anything={"a": 1})) == [{"a": 1}, 1]


def test_an_internal_export_is_no_tool(sampler):
    assert "helper" not in sampler.tools


@pytest.mark.parametrize(
    ("how", "told"),
    [
        ("type", "TypeError: "),
        ("text", "just text"),
        ("bigint", "TypeError: BigInt"),
        ("timer", "RangeError: too late"),
    ],
)
def test_anything_thrown_is_an_error(sampler, how, told):
    assert failure(sampler.call("slip", how=how)).startswith(told)


def test_a_timer_left_behind_does_not_hold_the_call(sampler):
    assert value(sampler.call("impatient")) == "done"


def test_dependencies_and_modules_of_node_work(sampler):
    assert sampler.tools["libraries"]["inputSchema"]["properties"]["contact"]["required"] == ["email"]
    assert value(sampler.call("libraries", contact={"email": "a@acme.example"})) == [True, "b.txt", "61", "ca978112"]
