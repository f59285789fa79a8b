import json
import shutil

import pytest
from harness.host import eventually
from harness.plugins import EXAMPLES, PROBE, failure, value, write_plugin

from .manifests import contributed, gives, listed, messages, opens, switch, tools
from .probe import Probe, step

PROBE_TOOLS = json.loads((PROBE / "manifest.json").read_text())["contributes"]["tools"]
POINT = "owner/items"


def write_owner(folder, **manifest):
    contributes = {"tools": PROBE_TOOLS, **opens(POINT, schema={"properties": {"n": {"type": "integer"}}})}
    return write_plugin(folder, "owner", like=PROBE, contributes=contributes, **manifest)


def read_by_owner(host):
    [items] = Probe(host, "owner").peek(step("contributions", point="items"))
    return [(item["contributor"], item["data"]) for item in items]


@pytest.mark.parametrize(
    ("point", "message"),
    [
        ("other/items", "the point other/items has another plugin's prefix"),
        ("owner.sub/items", "the point owner.sub/items has another plugin's prefix"),
        ("items", '"items" is not a valid point id'),
        ("owner/a/b", '"owner/a/b" is not a valid point id'),
    ],
)
def test_a_point_lies_under_its_owners_id(serve, plugins, point, message):
    write_plugin(plugins / "owner", "owner", contributes={"contributionPoints": [{"id": point}, {"id": POINT}]})
    host = serve("--plugins", plugins)
    assert messages(host.plugin("owner")) == [message]
    opened = {item["id"] for item in host.items("points")}
    assert POINT in opened
    assert point not in opened


@pytest.mark.parametrize("state", ["accepted", "dormant"])
@pytest.mark.parametrize("character", ["x", "订", "\n"])
def test_data_is_limited_to_65536_bytes_of_compact_utf8(serve, plugins, state, character):
    def data(size):
        room, width = size - len('{"a":[1,""]}'), len(json.dumps(character, ensure_ascii=False).encode()) - 2
        return {"a": [1, character * (room // width) + "x" * (room % width)]}

    if state == "accepted":
        write_plugin(plugins / "owner", "owner", contributes=opens(POINT))
    write_plugin(plugins / "pack", "pack", contributes=gives(POINT, data(65_536), data(65_537)))
    host = serve("--plugins", plugins)
    assert contributed(host, POINT, state) == [("pack", data(65_536))]
    assert messages(host.plugin("pack")) == [f"the contribution to {POINT} is 65537 bytes; the limit is 65536"]


def test_data_that_breaks_the_schema_is_the_contributors_problem(serve, plugins):
    write_owner(plugins / "owner")
    pack = write_plugin(plugins / "pack", "pack", contributes=gives(POINT, {"n": 1}, {"n": "two"}))
    host = serve("--plugins", plugins)
    [problem] = host.plugin("pack")["problems"]
    assert problem["message"] == f'pack contributes data that {POINT} refuses: at /n: "two" is not of type "integer"'
    assert problem["file"] == str(pack / "manifest.json")
    assert '"two"' in (pack / "manifest.json").read_text().splitlines()[problem["line"] - 1]
    assert not [problem for problem in host.plugin("owner")["problems"] if problem["severity"] == "error"]
    assert read_by_owner(host) == [("pack", {"n": 1})]
    assert contributed(host, POINT, "refused") == [("pack", {"n": "two"})]


@pytest.mark.parametrize("order", [(0, 1, 2), (2, 1, 0), (1, 0, 2)])
def test_load_order_never_matters(serve, tmp_path, order):
    folders = [
        write_owner(tmp_path / str(order[0])),
        write_plugin(tmp_path / str(order[1]), "a", contributes=gives(POINT, {"n": 2}, {"n": 1})),
        write_plugin(tmp_path / str(order[2]), "z", contributes=gives(POINT, {"n": 0})),
    ]
    host = serve(*(f"--plugins={folder}" for folder in sorted(folders)))
    assert read_by_owner(host) == contributed(host, POINT) == [("a", {"n": 2}), ("a", {"n": 1}), ("z", {"n": 0})]


def test_a_contribution_lies_dormant_while_its_point_is_absent(serve, plugins):
    write_plugin(plugins / "pack", "pack", contributes=gives(POINT, {"n": 1}))
    host = serve("--plugins", plugins)
    assert (messages(host.plugin("pack")), contributed(host, POINT)) == ([], [])
    write_owner(plugins / "owner")
    assert eventually(lambda: contributed(host, POINT)) == read_by_owner(host) == [("pack", {"n": 1})]
    switch(host, "owner", enabled=False)
    assert (contributed(host, POINT), contributed(host, POINT, "dormant")) == ([], [("pack", {"n": 1})])


def test_only_the_owner_reads_a_point(start_probe, plugins):
    write_owner(plugins / "owner")
    probe = start_probe()
    assert f"missing right `contributions:{POINT}`" in probe.peek_error(step("contributions", point=POINT))
    assert probe.peek_error(step("contributions", point="items")) == "test.probe has no point test.probe/items"


def test_disabling_or_removing_a_contributor_withdraws_everything_at_once(serve, plugins):
    write_owner(plugins / "owner")
    write_plugin(plugins / "skills", "skills", contributes=opens("skills/all", toolsAt="/tools"))
    contributions = [
        {"point": POINT, "data": {"n": 1}},
        {"point": "skills/all", "data": {"tools": [{"name": "echo"}]}},
    ]
    write_plugin(plugins / "pack", "pack", like=EXAMPLES / "echo", contributes={"contributions": contributions})
    host = serve("--plugins", plugins)

    def traces():
        return [len(read_by_owner(host)), len(contributed(host, "skills/all")), len(tools(host, "pack"))]

    assert traces() == [1, 1, 1]
    switch(host, "pack", enabled=False)
    assert traces() == [0, 0, 0]
    switch(host, "pack", enabled=True)
    assert traces() == [1, 1, 1]
    shutil.rmtree(plugins / "pack")
    eventually(lambda: not listed(host, "pack"))
    assert traces() == [0, 0, 0]


def test_tools_in_a_contribution_run_readonly_in_the_contributors_component(serve, plugins):
    write_plugin(plugins / "owner", "owner", contributes=opens(POINT, toolsAt="/skill/tools"))
    data = {"skill": {"tools": [{"name": "save", "effect": {"kind": "write"}}]}}
    write_plugin(plugins / "pack", "pack", like=PROBE, contributes=gives(POINT, data))
    write_plugin(plugins / "static", "static", contributes=gives(POINT, data))
    host = serve("--plugins", plugins, "--grant", "pack")

    save = tools(host, "pack")["save"]
    assert (save["point"], save["effect"]) == (POINT, {"kind": "readonly", "guarantee": "enforced"})
    pack = Probe(host, "pack")
    assert pack.save(step("context"))[0]["plugin"] == "pack"
    assert "missing right `storage.write`" in pack.save_error(step("set", key="k", value=1))
    refusal = f"the contribution to {POINT} declares tools, but only a Wasm plugin can run them"
    assert messages(host.plugin("static")) == [refusal]
    switch(host, "owner", enabled=False)
    assert tools(host, "pack") == {}


def test_a_provider_receives_contributions_to_the_provided_id_once_approved(serve, plugins):
    write_owner(plugins / "owner", provides=["legacy"])
    write_plugin(plugins / "pack", "pack", contributes=gives("legacy/items", {"n": 1}))
    host = serve("--plugins", plugins)
    assert read_by_owner(host) == []
    host.api("PUT", "plugins/owner/grant", {"rights": ["provides:legacy"]})
    assert read_by_owner(host) == contributed(host, "legacy/items") == [("pack", {"n": 1})]


def test_an_id_has_one_holder_or_provider_and_bundled_ids_are_reserved(serve, plugins):
    bundled = next(plugin["id"] for plugin in serve().items("plugins") if plugin["bundled"])
    holder = write_plugin(plugins / "holder", "holder")
    rival = write_plugin(plugins / "rival", "rival", provides=["holder", bundled])
    write_plugin(plugins / "copy", bundled)
    host = serve("--plugins", plugins, "--grant", "rival")
    reserved = f"the id {bundled} is reserved by the bundled plugin {bundled}"
    assert set(messages(host.plugin("rival"))) == {reserved, f"the id holder is claimed by both {rival} and {holder}"}
    assert host.plugin("holder")["id"] == "holder"
    assert host.plugin(bundled)["bundled"]
    [copy] = [plugin for plugin in host.items("plugins") if plugin["location"] == str(plugins / "copy")]
    assert (copy["status"], messages(copy)) == ("failed", [reserved])


def test_the_unit_converter_learns_units_from_another_plugin(serve):
    host = serve("--plugins", EXAMPLES)

    def convert(source, target):
        return host.call("example.units__convert", {"value": 2, "from": source, "to": target})

    miles = {"value": pytest.approx(3.218688), "defined_by": ["example.imperial-units", "example.units"]}
    assert value(convert("mi", "km")) == miles
    assert failure(convert("lb", "m")) == "lb measures mass, but m measures length"
    switch(host, "example.imperial-units", enabled=False)
    assert failure(convert("mi", "km")) == 'there is no unit "mi"; the units are m, km, kg'
    assert value(convert("km", "m"))["value"] == 2000
