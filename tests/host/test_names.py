import re

import pytest
from harness.host import eventually
from harness.plugins import EXAMPLES, PROBE, failure, value, write_plugin

from .manifests import messages, tools


def write_tools(folder, plugin_id, *names):
    declared = [name if isinstance(name, dict) else {"name": name} for name in names]
    return write_plugin(folder, plugin_id, like=PROBE, contributes={"tools": declared})


def wire_names(host, plugin_id):
    return {name: tool["wireName"] for name, tool in tools(host, plugin_id).items()}


def name_received(host, wire_name):
    """The probe has none of these tools, and says which it was asked for."""
    return re.search(r'has no tool "(.*)"', failure(host.call(wire_name))).group(1)


@pytest.mark.parametrize(("flags", "budget"), [([], 64 - len("mcp__mortise__")), (["--limit=name-length=32"], 32)])
def test_long_names_are_shortened_to_the_budget_and_stay_distinct(serve, plugins, flags, budget):
    plugin_id = "northwind.warehouse-inventory"
    names = ["list_overdue_purchase_orders_by_region", "list_overdue_purchase_orders_by_vendor"]
    write_tools(plugins / "p", plugin_id, *names, {"name": "list_overdue_purchase_orders", "alias": "o"})
    host = serve("--plugins", plugins, *flags)
    wires = wire_names(host, plugin_id)
    assert wires["list_overdue_purchase_orders"] == "northwind_warehouse-inventory__o"
    assert max(map(len, wires.values())) <= budget
    assert {name_received(host, wire): wire for wire in wires.values()} == wires
    warning = 'the name of "{}" is too long for the name-length limit, so models see "{}"'
    assert messages(host.plugin(plugin_id)) == [warning.format(name, wires[name]) for name in names]
    assert wire_names(serve("--plugins", plugins, *flags), plugin_id) == wires


def test_refused_characters_survive_as_the_title_and_reach_the_plugin(serve, plugins):
    write_tools(plugins / "p", "acme.sheets", "rows/get", "Sum Range", "查询订单")
    host = serve("--plugins", plugins)
    wires = {tool["title"]: tool["wireName"] for tool in tools(host, "acme.sheets").values()}
    assert all(re.fullmatch(r"[A-Za-z0-9_-]+", wire) for wire in wires.values())
    assert value(host.call(wires["查询订单"])) == value(host.call("acme.sheets__查询订单")) == {"called": "查询订单"}
    assert [name_received(host, wires[name]) for name in ["rows/get", "Sum Range"]] == ["rows/get", "Sum Range"]


def test_collisions_resolve_the_same_way_in_either_order(serve, plugins):
    outcomes = []
    for order in [1, -1]:
        folders = [
            write_tools(plugins / "illegal", "a_b", "get_row"),
            write_tools(plugins / "legal", "a.b", *["get.row", "get_row", "y__z"][::order]),
            write_tools(plugins / "one", "twin", "t"),
            write_tools(plugins / "two", "twin", "t"),
        ]
        host = serve(*(f"--plugins={folder}" for folder in folders[::order]))
        wires = wire_names(host, "a.b")
        assert {name_received(host, wire): wire for wire in wires.values()} == wires
        assert (len(wires), wires["get_row"], wires["y__z"]) == (3, "a_b__get_row", "a_b__y__z")
        problems = {plugin["location"]: messages(plugin) for plugin in host.items("plugins")}
        assert problems[str(folders[0])] == ['"a_b" is not a valid plugin id']
        assert problems[str(folders[2])] == [f"the id twin is claimed by both {folders[2]} and {folders[3]}"]
        assert tools(host, "twin") == {}
        outcomes.append(wires)
    assert outcomes[0] == outcomes[1]


def test_a_newcomer_does_not_take_a_running_plugins_id(serve, plugins):
    running = write_plugin(plugins / "z", "twin", like=EXAMPLES / "echo")
    host = serve("--plugins", plugins)
    write_plugin(plugins / "a", "twin")
    eventually(lambda: [p for p in host.items("plugins") if (p["id"], p["status"]) == ("twin", "failed")])
    assert host.plugin("twin")["location"] == str(running)
    assert value(host.call("twin__echo", {"text": "mine"})) == {"text": "mine"}
