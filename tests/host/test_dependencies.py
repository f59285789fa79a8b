import pytest
from harness.plugins import EXAMPLES, value, write_plugin

from .manifests import messages, switch


@pytest.mark.parametrize(
    ("manifest", "status", "problems"),
    [
        ({"engines": {"mortise": ">=0.1"}, "dependencies": {"base": "^1.2"}}, "active", []),
        ({"engines": {"mortise": "^99"}}, "failed", ["the plugin needs Mortise ^99, but this is "]),
        ({"dependencies": {"ghost": "*"}}, "blocked", ["the dependency ghost is missing"]),
        ({"dependencies": {"base": "^2"}}, "blocked", ["the dependency base is version 1.4.0, outside ^2"]),
        ({"dependencies": {"broken": "*"}}, "blocked", ["the dependency broken did not load"]),
        ({"dependencies": {"app": "*"}}, "blocked", ["the dependencies form a cycle: app → app"]),
    ],
)
def test_engines_and_dependencies(serve, plugins, manifest, status, problems):
    write_plugin(plugins / "base", "base", version="1.4.0")
    write_plugin(plugins / "broken", "broken", version="one")
    write_plugin(plugins / "app", "app", **manifest)
    host = serve("--plugins", plugins)
    app = host.plugin("app")
    assert app["status"] == status
    assert all(found.startswith(wanted) for found, wanted in zip(messages(app), problems, strict=True)), app
    assert host.plugin("base")["status"] == "active"


def test_a_cycle_blocks_its_members_and_their_dependants_only(serve, plugins):
    for plugin_id, needed in {"a": "b", "b": "c", "c": "a", "behind": "a"}.items():
        write_plugin(plugins / plugin_id, plugin_id, dependencies={needed: "*"})
    host = serve("--plugins", plugins, "--plugins", EXAMPLES / "echo")
    assert messages(host.plugin("b")) == ["the dependencies form a cycle: b → c → a → b"]
    assert messages(host.plugin("behind")) == ["the dependency a is not running"]
    assert {host.plugin(plugin_id)["status"] for plugin_id in ["a", "b", "c", "behind"]} == {"blocked"}
    assert value(host.call("example.echo__echo", {"text": "hi"})) == {"text": "hi"}


def test_dependants_stop_and_start_with_their_dependency_across_a_restart(serve, plugins):
    write_plugin(plugins / "base", "base")
    write_plugin(plugins / "middle", "middle", dependencies={"base": "*"})
    write_plugin(plugins / "top", "top", like=EXAMPLES / "echo", dependencies={"middle": "*"})
    host = serve("--plugins", plugins)
    switch(host, "base", enabled=False)
    host.process.kill()

    host = serve("--plugins", plugins)
    assert messages(host.plugin("middle")) == ["the dependency base is disabled"]
    refused = host.http.post("/api/v1/tools/top__echo/call", json={"text": "hi"})
    assert refused.status_code == 404
    assert "the dependency middle is not running" in refused.text
    switch(host, "base", enabled=True)
    assert value(host.call("top__echo", {"text": "hi"})) == {"text": "hi"}


def test_a_provider_meets_a_dependency_once_approved(serve, plugins):
    write_plugin(plugins / "new", "new", provides=["old"])
    write_plugin(plugins / "app", "app", dependencies={"old": "^7"})
    host = serve("--plugins", plugins)
    [problem] = host.plugin("app")["problems"]
    assert problem["help"].startswith("new can provide it once")
    host.api("PUT", "plugins/new/grant", {"rights": ["provides:old"]})
    assert host.plugin("app")["status"] == "active"
