"""What only the Python SDK has."""

import pytest
from harness.plugins import failure, value

KINDS = {
    "day": "2027-01-02",
    "price": "1.10",
    "blob": "AP8=",
    "tags": ["a"],
    "pair": [1, "b"],
    "scores": {"7": 1},
    "figures": [{"kind": "square", "side": 2}, {"kind": "circle"}],
}


@pytest.fixture
def sampler(samplers):
    return samplers("python")


def test_annotations_become_values_and_back(sampler):
    shown, returned = value(sampler.call("kinds", **KINDS, colour="blue"))
    assert shown == (
        r"[datetime.date(2027, 1, 2), Decimal('1.10'), b'\x00\xff', {'a'}, (1, 'b'), {7: 1.0}, "
        "[Square(kind='square', side=2.0), {'kind': 'circle'}], 3, <Colour.BLUE: 'blue'>]"
    )
    assert returned == [*KINDS.values(), 3, "blue"]


@pytest.mark.parametrize("wrong", [{"day": "Monday"}, {"price": "much"}, {"blob": "*"}, {"scores": {"x": 1}}], ids=str)
def test_text_that_does_not_parse_names_its_argument(sampler, wrong):
    assert next(iter(wrong)) in failure(sampler.call("kinds", **KINDS | wrong))


def test_annotations_and_docstrings_fill_the_schema(sampler):
    kinds, grow = sampler.tools["kinds"], sampler.tools["grow"]
    fields = kinds["inputSchema"]["properties"]
    assert kinds["description"] == "Shows the values that it gets."
    assert fields["day"] == {"type": "string", "format": "date", "description": "When it is."}
    assert fields["size"] == {"type": "integer", "description": "How many.", "minimum": 1, "default": 3}
    assert fields["colour"] == {"type": "string", "enum": ["red", "blue"], "default": "red"}
    assert grow["description"] == "Puts a tree under a new root.\n\nNotes\n-----\nIts type is defined after it."
    assert grow["inputSchema"]["properties"]["tree"]["description"] == "The old root."


def test_a_type_can_hold_itself(sampler):
    tree = {"name": "a", "children": [{"name": "b", "children": []}]}
    assert value(sampler.call("grow", tree=tree)) == {"name": "Tree", "children": [tree]}
    assert "name" in failure(sampler.call("grow", tree={"name": "a", "children": [{"name": 1}]}))


@pytest.mark.parametrize(
    ("how", "told"),
    [
        ("key", "KeyError: 'b'"),
        ("exit", "SystemExit: leaving"),
        ("nan", "ValueError: Out of range float"),
        ("object", "TypeError: a value of the type object cannot be written as JSON"),
        ("surrogate", "UnicodeEncodeError"),
        ("recursion", "RecursionError"),
    ],
)
def test_any_exception_is_an_error_with_a_traceback_in_the_log(sampler, how, told):
    assert failure(sampler.call("slip", how=how)).startswith(told)
    logged = [line["message"] for line in sampler.host.items("plugins/sampler/logs")]
    assert any(message.startswith("Traceback") and told in message for message in logged)


def test_a_tool_can_be_async(sampler):
    assert value(sampler.call("gather")) == [1, 2]


def test_dependencies_and_late_imports_work(sampler):
    assert value(sampler.call("libraries", versions=["1.9", "1.10"])) == ["1.10", "1/2", 3904355907, 2027, "a"]
