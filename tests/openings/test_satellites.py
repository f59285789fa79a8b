"""Read-only data sets that one plugin publishes and another reads."""

import json

import pytest
from harness.host import eventually
from harness.plugins import write_plugin

from .gateway import GATEWAY, error, grant, in_handler, in_tool, issue, ok, set_enabled, step

ORDERS = {"name": "orders", "prefix": "order/"}
ENTRIES = {"order/ada/1": '"tea"', "order/ada/a/b": '"jam"', "order/adam/1": '"fig"', "private/ada/1": '"key"'}
ADAS = [["ada", "1", "tea"], ["ada", "a/b", "jam"]]


@pytest.fixture
def host(gateway, start):
    contributes = json.loads((GATEWAY / "manifest.json").read_text())["contributes"]
    gateway("shop", permissions={"storage": True}, contributes={**contributes, "satellites": [ORDERS]})
    gateway("reader", permissions={"satellites": ["orders"]})
    gateway("stranger")
    host = start()
    store(host, ENTRIES)
    return host


def store(host, entries):
    ok(*in_handler(host, "shop", step("Store", entries=entries)))


def read(host, user="ada", how="Rows", plugin="reader", **fields):
    [outcome] = in_tool(host, f"{plugin}__look", step(how, name="orders", **fields), token=issue(host, user))
    return outcome


def problems(host, plugin):
    return [problem["message"] for problem in host.plugin(plugin)["problems"]]


def test_a_reader_sees_only_the_calling_users_rows(host):
    assert ok(read(host)) == ADAS
    assert ok(read(host, "adam")) == [["adam", "1", "fig"]]
    assert ok(read(host, "ad")) == []
    assert in_handler(host, "reader", step("Rows", name="orders")) == [{"ok": []}], "nor does an administrator see more"


def test_a_cursor_does_not_lead_to_another_users_rows(host):
    assert ok(read(host, how="Page", after=["ada", "1"])) == ADAS[1:]
    assert ok(read(host, how="Page", after=["adam", ""])) == []
    assert ok(read(host, "adam", how="Page", after=["", ""])) == [["adam", "1", "fig"]]


def test_a_reader_must_declare_the_satellite_and_be_approved(host):
    assert "does not ask for it in its manifest" in error(read(host, plugin="stranger"))
    assert in_tool(host, "reader__look", step("Satellites")) == [{"ok": ["orders"]}]
    grant(host, "reader")
    assert "`satellites:orders`: no administrator has approved it" in error(read(host))
    assert in_tool(host, "reader__look", step("Satellites")) == [{"ok": []}]


def test_an_administrator_can_grant_all_rows_to_a_declared_reader(host):
    grant(host, "reader", "satellites:orders", "satellites.all:orders")
    assert ok(read(host)) == [*ADAS, ["adam", "1", "fig"]]
    refused = host.http.put("/api/v1/plugins/stranger/grant", json={"rights": ["satellites.all:orders"]})
    assert refused.status_code == 409


def test_rows_come_in_pages(host):
    store(host, {f"order/bo/{number:04}": str(number) for number in range(1100)})
    assert len(ok(read(host, "bo", how="Page"))) == 1000
    assert [data for _, _, data in ok(read(host, "bo"))] == list(range(1100))


def test_entries_that_are_not_rows_are_passed_over_even_a_whole_page_of_them(host):
    # A page ends with the entry that takes it past 1 MiB.
    store(host, {"order/a-has-no-user": json.dumps("x" * (1 << 20)), "order/ada/2": "not JSON"})
    grant(host, "reader", "satellites:orders", "satellites.all:orders")
    assert ok(read(host)) == [*ADAS, ["adam", "1", "fig"]]


def test_a_disabled_publishers_rows_are_gone_until_it_returns(host):
    set_enabled(host, "shop", False)
    assert error(read(host)) == 'nobody publishes the satellite "orders"'
    set_enabled(host, "shop", True)
    assert ok(read(host)) == ADAS


def test_a_name_stays_with_its_publisher_and_rivals_that_start_together_both_lose(host, plugins, start):
    taken = ['the satellite "orders" is not published: the name is taken']
    write_plugin(plugins / "rival", "rival", contributes={"satellites": [ORDERS]})
    eventually(lambda: host.http.get("/plugins/rival/healthz").is_success)
    assert (problems(host, "shop"), problems(host, "rival"), ok(read(host))) == ([], taken, ADAS)

    restarted = start()
    assert (problems(restarted, "shop"), problems(restarted, "rival")) == (taken, taken)
    assert "nobody publishes" in error(read(restarted))
