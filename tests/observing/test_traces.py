import json
import os
from urllib.parse import quote

import pytest
from agent.client import Agent
from agent.providers import Anthropic, Call, Say
from clients.messages import ERAS, MODERN, tool_call
from harness.host import eventually, run
from harness.mock_server import Reply
from harness.plugins import failure, write_plugin
from http_plugins.declare import PLUGIN, http_plugin, row, tool
from interfaces.wire import post
from upstreams.client import reach
from upstreams.server import McpServer

from .collector import PARENT_ID, TRACE_ID, TRACEPARENT, attributes, traceparent
from .records import audit

KEY = "canary+91/x"
TOOL = f"{PLUGIN}__t"
ERROR = 2


@pytest.fixture
def flags(plugins, service):
    """Those for an HTTP plugin with a secret."""
    declared = tool("GET /", row("text", place="Query"))
    return "--plugins", http_plugin(plugins / PLUGIN, service.url, declared, query={"token": KEY}), "--grant", PLUGIN


def test_a_turn_is_one_trace_through_the_model_a_tool_and_its_service(serve, flags, service, collector):
    model = Anthropic()
    with model.server:
        model.script(Say(calls=[Call("test_http__t")]))
        host = serve(*flags, env=collector.env)
        agent = Agent(host).configure(model)
        host.http.headers.update({"traceparent": TRACEPARENT, "tracestate": "vendor=1"})
        assert agent.turn().done
    turn, call = collector.span("POST /plugins/mortise.agent/*"), collector.span(f"execute_tool {TOOL}")
    eventually(lambda: len(collector.spans()) == 5)
    assert {span.trace_id.hex() for span in collector.spans()} == {TRACE_ID}
    assert (turn.parent_span_id.hex(), call.parent_span_id) == (PARENT_ID, turn.span_id)

    asked = [span for span in collector.children(turn) if span.name == "POST"]
    assert {traceparent(span) for span in asked} == {sent.headers["traceparent"] for sent in model.server.requests}
    assert [attributes(span)["server.port"] for span in asked] == [model.server.port] * 2
    [fetched], [sent] = collector.children(call), service.requests
    assert (sent.headers["traceparent"], sent.headers["tracestate"]) == (traceparent(fetched), "vendor=1")
    assert attributes(fetched)["http.response.status_code"] == 200
    assert attributes(call).items() >= {"enduser.id": "admin", "mortise.outcome": "ok"}.items()
    assert attributes(collector.resources()[0].resource)["service.name"] == "mortise"
    assert [record["traceId"] for record in audit(host, kind="call")] == [TRACE_ID] * 2


@pytest.mark.parametrize("revision", ERAS)
def test_context_in_meta_comes_in_and_goes_on_to_an_upstream(serve, plugins, collector, revision):
    upstream = McpServer(revision)
    folder = write_plugin(plugins / "up", "up", runtime={"kind": "mcp", "url": upstream.url})
    host = serve("--plugins", folder, "--grant=up", env=collector.env)
    reach(host, "up", "ready")
    other = {"traceparent": f"00-{'1' * 32}-{'2' * 16}-01"}
    post(host, revision, tool_call(revision, "up__echo", {}, traceparent=TRACEPARENT), headers=other)
    upstream.close()
    call, relayed = collector.span("execute_tool up__echo"), collector.span("tools/call up")
    assert (call.trace_id.hex(), call.parent_span_id.hex(), relayed.parent_span_id) == (
        TRACE_ID,
        PARENT_ID,
        call.span_id,
    )
    assert upstream.received("tools/call")[0]["params"]["_meta"]["traceparent"] == traceparent(relayed)


def test_a_bad_context_starts_a_new_trace_and_an_unsampled_one_is_only_passed_on(serve, flags, service, collector):
    host = serve(*flags, env=collector.env)
    for context in (TRACEPARENT[:-1] + "0", "nonsense"):
        post(host, MODERN, tool_call(MODERN, TOOL, {}, traceparent=context))
    assert collector.span(f"execute_tool {TOOL}").parent_span_id == b""
    passed = service.requests[0].headers["traceparent"]
    assert TRACE_ID in passed and passed.endswith("-00")


def test_no_secret_reaches_traces_audit_rows_or_logs(serve, flags, service, collector):
    host = serve(*flags, "--audit=arguments", "--log-format=json", env={**collector.env, "MORTISE_LOG": "trace"})
    for route in (lambda _: None, lambda request: Reply(f"{request.target} has the wrong key {KEY}", 401)):
        service.routes["/"] = route
        failure(host.call(TOOL, {"text": f"private {KEY}"}))
    host.api("PUT", "plugins/mortise.agent/settings", {"provider": "anthropic", "apiKey": KEY})
    eventually(lambda: len(collector.spans()) == 4)
    assert [span.status.code for span in collector.spans()] == [ERROR] * 4
    records = audit(host)
    assert "wrong key [secret]" in records[1]["error"] and records[1]["arguments"] == '{"text":"private [secret]"}'

    exported = b"".join(request.body for request in collector.server.requests)
    kept = [exported, json.dumps(records).encode(), host.log.read_bytes()]
    kept += [file.read_bytes() for file in host.data.glob("mortise.db*")]
    assert not [text for text in kept for spelling in (KEY, quote(KEY, safe="")) if spelling.encode() in text]
    assert b"private" not in exported


def test_a_command_exports_before_it_exits(flags, collector, tmp_path):
    env = {"OTEL_BSP_SCHEDULE_DELAY": "3600000", "OTEL_SERVICE_NAME": "mine", "OTEL_EXPORTER_OTLP_HEADERS": "key=1"}
    assert run("call", TOOL, *flags, data=tmp_path / "data", env={**os.environ, **collector.env, **env}).returncode == 0
    assert attributes(collector.resources()[0].resource)["service.name"] == "mine"
    assert (collector.server.requests[0].headers["key"], len(collector.spans())) == ("1", 2)


@pytest.mark.parametrize(
    ("env", "warning"),
    [
        ({"OTEL_EXPORTER_OTLP_ENDPOINT": ""}, ""),
        ({"OTEL_SDK_DISABLED": "TRUE"}, ""),
        ({"OTEL_TRACES_EXPORTER": "none"}, ""),
        ({"OTEL_EXPORTER_OTLP_PROTOCOL": "grpc"}, 'traces are off: the OTLP protocol is "grpc"'),
    ],
)
def test_off_means_nothing_is_sent(flags, service, collector, tmp_path, env, warning):
    done = run("call", TOOL, *flags, data=tmp_path / "data", env={**os.environ, **collector.env, **env})
    assert done.returncode == 0 and warning in done.stderr
    assert not collector.server.requests and "traceparent" not in service.requests[0].headers


def test_a_refusing_collector_is_logged_and_harms_no_call(serve, flags, collector):
    collector.server.routes["/v1/traces"] = Reply(status=400)
    host = serve(*flags, env=collector.env)
    assert not host.call(TOOL)["isError"]
    eventually(lambda: "cannot export traces" in host.log.read_text())
