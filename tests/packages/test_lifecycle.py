import json
import os
import pty
import subprocess

import pytest
from harness.host import BINARY
from harness.plugins import EXAMPLES, failure, value, write_plugin

from .archives import manifest, sealed
from .commands import NOTES, upload

MORE = {"storage": True, "http": ["https://sync.example"]}
SETTINGS = {"schema": {"type": "object", "properties": {"colour": {"type": "string"}}}}


@pytest.mark.parametrize("name", ["echo", "echo.zip", "-x y.tar.gz", "a.git", "例.json"])
def test_an_unsigned_local_package_with_no_rights_just_installs(cli, tmp_path, name):
    cli.package("acme.p").rename(tmp_path / name)
    done = cli.run("install", f"./{name}")
    assert (done.returncode, done.stdout) == (0, "Installed acme.p 1.0.0\n")
    assert "It asks for no rights" in done.stderr


def test_a_folder_installs_as_a_copy_and_updates_from_where_it_is(cli, tmp_path):
    folder = write_plugin(tmp_path / "echo", "acme.echo", EXAMPLES / "echo", version="1.0.0")
    cli.ok("install", "echo")
    assert cli.ok("update", "acme.echo")["outcome"] == "unchanged"
    write_plugin(folder, "acme.echo", EXAMPLES / "echo", version="1.1.0")
    assert cli.installed() == {"acme.echo": "1.0.0"}
    assert cli.ok("update", "acme.echo")["replaces"] == "1.0.0"
    assert "older version 1.0.0" in cli.refused("update", "acme.echo", cli.package("acme.echo"))
    assert "holds acme.other" in cli.refused("update", "acme.echo", cli.package("acme.other"))
    (folder / "plugin.wasm").unlink()
    assert value(cli.ok("call", "acme.echo__echo", '{"text": "hi"}')) == {"text": "hi"}


def test_without_a_terminal_the_refusal_names_the_rights_and_the_flag(cli):
    message = cli.refused("install", cli.notes(permissions=MORE), "--grant", "acme.other", status=1)
    for part in ("  storage\n", "  http:https://sync.example\n", f"--grant {NOTES}"):
        assert part in message
    assert cli.installed() == {}
    assert not list(cli.data.glob("packages/*"))


@pytest.mark.parametrize(("answer", "installed"), [(b"y\n", {"acme.p": "1.0.0"}), (b"\n", {})])
def test_a_terminal_is_asked(cli, answer, installed):
    command = [BINARY, "install", cli.package("acme.p", permissions=MORE), "--data", cli.data]
    user, terminal = pty.openpty()
    os.write(user, answer)
    done = subprocess.run(command, stdin=terminal, stderr=terminal, stdout=subprocess.DEVNULL, timeout=120, check=False)
    shown = os.read(user, 4096).decode()
    os.close(user)
    os.close(terminal)
    assert "http:https://sync.example" in shown
    assert (done.returncode, cli.installed()) == (0 if installed else 1, installed)


@pytest.mark.parametrize("through", ["data folder", "server"])
def test_a_plugin_keeps_its_data_and_settings_through_its_life(cli, serve, tmp_path, through):
    host = serve(data=tmp_path / "remote" if through == "server" else None)
    cli.ok(
        "install", cli.notes(settings=SETTINGS), "--grant", NOTES, *(url := ["--url", host.url] * (through == "server"))
    )

    def state():
        # A change of its own makes the host take in those of other processes.
        host.api("PATCH", "plugins/mortise.agent", {"enabled": True})
        plugin = host.plugin(NOTES)
        return plugin["version"], plugin["status"], plugin["rights"]["granted"]

    def assert_kept():
        assert "milk" in json.dumps(value(host.call(f"{NOTES}__list_notes")))
        assert host.api("GET", f"plugins/{NOTES}/settings") == {"colour": "red"}

    assert state() == ("1.0.0", "active", ["storage"])
    value(host.call(f"{NOTES}__add_note", {"text": "milk"}))
    host.api("PUT", f"plugins/{NOTES}/settings", {"colour": "red"})
    assert "no earlier version" in cli.refused("rollback", NOTES, *url)
    cli.ok("update", NOTES, cli.notes("1.1.0", settings=SETTINGS), *url)

    greedy = cli.notes("2.0.0", settings=SETTINGS, permissions=MORE)
    message = cli.refused("update", NOTES, greedy, *url, status=1)
    assert "http:https://sync.example (new)" in message
    assert "2.0.0 waits for approval while 1.1.0 keeps serving" in message
    assert "2.0.0 waits for approval" in cli.run("list", *url).stdout
    assert state() == ("1.1.0", "active", ["storage"])
    assert_kept()

    cli.ok("grant", NOTES, *url)
    assert state() == ("2.0.0", "active", ["storage", "http:https://sync.example"])
    assert_kept()
    cli.ok("disable", NOTES, *url)
    cli.ok("rollback", NOTES, *url)
    assert state() == ("1.1.0", "disabled", ["storage"])
    cli.ok("enable", NOTES, *url)
    assert state()[1] == "active"
    assert_kept()

    cli.ok("remove", NOTES, *url)
    assert NOTES not in cli.run("list", *url).stdout
    assert f"--grant {NOTES}" in cli.refused("install", greedy, *url, status=1)
    cli.ok("install", greedy, "--grant", NOTES, *url)
    assert state()[0] == "2.0.0"
    assert_kept()
    assert len(list(host.data.glob("packages/*"))) == 1


def test_an_update_does_not_bring_back_a_withdrawn_right(cli, serve):
    host = serve()
    upload(host, cli.notes(), approve=True)
    host.api("PUT", f"plugins/{NOTES}/grant", {"rights": []})
    assert upload(host, cli.notes("1.1.0"), approve=True).json()["outcome"] == "installed"
    assert "missing right `storage`" in failure(host.call(f"{NOTES}__list_notes"))
    cli.ok("grant", NOTES, "storage", "--url", host.url)
    value(host.call(f"{NOTES}__list_notes"))


def test_data_that_a_folder_left_needs_approval(cli, tmp_path):
    folder = write_plugin(tmp_path / "notes", NOTES, EXAMPLES / "notes")
    cli.ok("call", f"{NOTES}__add_note", '{"text": "milk"}', "--plugins", folder, "--grant", NOTES)
    assert "an earlier plugin left" in cli.refused("install", cli.package(NOTES), status=1)
    cli.ok("install", folder, "--grant", NOTES)
    assert "milk" in cli.stored_notes()


def test_an_update_that_could_not_run_is_refused_and_one_that_stops_another_says_so(serve):
    host = serve()
    upload(host, sealed(manifest("acme.base")))
    upload(host, sealed(manifest("acme.top", dependencies={"acme.base": "^1"})))
    assert upload(host, sealed(manifest("acme.top", "2.0.0", dependencies={"acme.base": "^2"}))).status_code == 400
    review = upload(host, sealed(manifest("acme.base", "2.0.0")), dryRun=True).json()
    assert review["warnings"] == ["acme.top stops running with it"]
    assert (host.plugin("acme.top")["version"], host.plugin("acme.top")["status"]) == ("1.0.0", "active")


def test_the_api_reviews_before_it_stores_and_approves_only_what_was_seen(serve):
    host, first = serve(), sealed(manifest(permissions={"storage": True}))
    review = upload(host, first, dryRun=True).json()
    assert (review["outcome"], review["needsApproval"], review["publisher"]) == ("reviewed", True, None)
    assert review["rights"] == [{"plugin": "acme.made", "right": "storage", "new": True}]
    assert upload(host, first).status_code == 409
    assert host.items("packages") == []
    assert upload(host, first, approve=True).json()["outcome"] == "installed"

    seen = upload(host, sealed(manifest(version="2.0.0", permissions=MORE))).json()
    upload(host, sealed(manifest(version="2.0.0", permissions={"tools": ["*"]})))
    assert host.http.post("/api/v1/packages/acme.made/approve", json={"digest": seen["digest"]}).status_code == 409
    assert [asked["right"] for asked in host.api("GET", "packages/acme.made/waiting")["rights"]] == ["tools:*"]
    host.api("DELETE", "packages/acme.made/waiting")
    installation = host.api("GET", "packages/acme.made")
    assert (installation["current"]["version"], installation["waiting"]) == ("1.0.0", None)
    host.api("DELETE", "plugins/acme.made")
    assert host.api("GET", "packages/acme.made")["current"] is None


def test_only_the_operators_packages_see_the_hosts_environment(serve):
    host = serve(env={"API_KEY": "secret"})
    host.api("POST", "organisations", {"name": "blue"})
    servers = {"mcpServers": {"a": {"command": "true", "env": {"KEY": "${API_KEY}"}}}}
    package = sealed((".claude-plugin/plugin.json", b'{"name": "kit"}'), (".mcp.json", json.dumps(servers).encode()))
    assert upload(host, package, dryRun=True).status_code == 200
    assert "has no value here" in host.http.post("/orgs/blue/api/v1/packages?dryRun=true", content=package).text


def test_organisations_share_neither_packages_nor_trust(cli, serve):
    host, signed = serve(), cli.package("acme.p", key=cli.key("k"))
    host.api("POST", "organisations", {"name": "blue"})
    blue = ["--url", host.url, "--organisation", "blue"]
    assert "not trusted" in cli.refused("install", signed, *blue, status=1)
    cli.ok("install", cli.package("acme.p", "5.0.0"), *blue)
    cli.ok("install", signed)
    assert cli.installed() == {"acme.p": "1.0.0"}
    assert "5.0.0" in cli.run("list", "--organisation", "blue").stdout
    program = cli.package("acme.program", runtime={"kind": "mcp", "command": "true"})
    assert "allowance" in cli.refused("install", program, "--grant", "acme.program", *blue)


def test_commands_on_a_data_folder_are_audited(cli, serve):
    review = cli.ok("install", cli.package("acme.p", key=cli.key("k"), permissions=MORE), "--grant", "acme.p")
    cli.ok("remove", "acme.p", "--purge")
    reasons = [record["reason"] for record in serve().items("audit?plugin=acme.p")]
    package = f"1.0.0, SHA-256 {review['digest']}, signed with {review['publisher']['key']}"
    assert f"installed {package}; approved [storage, http:https://sync.example]" in reasons
    assert "deleted its data" in reasons
