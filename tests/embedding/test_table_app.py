"""examples/table-app: Mortise as a library, inside another program's router."""

import subprocess
from pathlib import Path

import httpx
import pytest
from harness.host import BINARY
from harness.plugins import failure, value


@pytest.fixture(scope="module")
def users(tmp_path_factory):
    """A client for each of the application's accounts."""
    command = [Path(BINARY).with_name("example-table-app"), tmp_path_factory.mktemp("data"), "--listen=127.0.0.1:0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as app:
        url = app.stdout.readline().split()[4].partition("/tables")[0]
        keys = dict(app.stdout.readline().split() for _ in range(3))
        yield {
            name: httpx.Client(base_url=url, headers={"X-Key": key}, timeout=120, trust_env=False)
            for name, key in keys.items()
        }
        app.kill()


def call(user, tool, **arguments):
    return user.post(f"/mortise/api/v1/tools/{tool}/call", json=arguments).json()


def test_a_contributed_footer_reads_what_a_native_tool_wrote(users):
    sales = users["sales"]
    before = sales.get("/tables/sales-pipeline").json()
    assert before["footers"] == [{"title": "Totals", "value": {"amount": 1500}}]
    assert value(call(sales, "tables__add_row", table="sales-pipeline", cells={"deal": "扩容", "amount": 50}))
    after = sales.get("/tables/sales-pipeline").json()
    assert after["rows"] == [*before["rows"], {"deal": "扩容", "amount": 50}]
    assert after["footers"][0]["value"] == {"amount": 1550}


def test_a_plugin_reads_only_the_rows_of_its_caller(users):
    assert value(call(users["warehouse"], "example.table-totals__totals", table="inventory")) == {"count": 40}
    assert value(call(users["sales"], "example.table-totals__totals", table="inventory")) == {}


def test_a_native_tool_takes_the_whole_pipeline(users):
    assert "cells" in failure(call(users["sales"], "tables__add_row", table="inventory"))
    assert failure(call(users["sales"], "tables__add_row", table="x", cells={})) == "a row needs at least one cell"
    assert "readonly" in failure(call(users["warehouse"], "tables__add_row", table="inventory", cells={"count": 1}))
    listed = {tool["name"]: tool for tool in users["sales"].get("/mortise/api/v1/tools").json()["items"]}
    assert listed["tables__add_row"]["effect"] == {"kind": "write", "guarantee": "declared"}
    assert listed["tables__add_row"]["inputSchema"]["required"] == ["table", "cells"]


def test_the_application_says_who_its_users_are(users):
    assert users["sales"].get("/mortise/api/v1/me").json()["user"] == "sales"
    assert users["sales"].get("/mortise/api/v1/plugins").status_code == 403
    assert users["owner"].get("/mortise/api/v1/plugins/tables").json()["kind"] == "native"
    stranger = users["sales"].get("/mortise/api/v1/me", headers={"X-Key": "guess"})
    assert (stranger.status_code, stranger.json()["error"]["message"]) == (401, "no account has that key")


def test_one_table_has_its_own_persona(users):
    def prompt(table):
        scope = {"nodeType": "table", "nodeId": table}
        return users["sales"].get("/mortise/plugins/mortise.agent/api/preview", params=scope).json()["system"]

    assert "You coach the sales team" in prompt("sales-pipeline")
    assert "careful analyst" in prompt("inventory") and "You coach" not in prompt("inventory")


def test_links_lead_below_the_mount(users):
    url = users["sales"].post("/mortise/api/v1/plugins/mortise.formula-tips/page-token").json()["url"]
    assert url.startswith("/mortise/plugins/") and users["sales"].get(url).status_code == 200


def test_mcp_is_served_below_the_mount(users):
    listing = users["sales"].post("/mortise/mcp", json={"jsonrpc": "2.0", "id": 1, "method": "tools/list"})
    assert "tables__add_row" in [tool["name"] for tool in listing.json()["result"]["tools"]]
