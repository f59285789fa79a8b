"""What passes between a client and an upstream server."""

import itertools
import json
import time

from clients.messages import HANDSHAKE, LIST_CHANGED, MODERN, headers_for, notification, request, tool_call
from harness.host import eventually
from harness.plugins import failure, value
from interfaces.wire import events, names, notices

from .client import ASKABLE, accept, ask, exchange, log
from .server import CAPABILITIES, Failure, text, tool

FORM = {"message": "Where?", "requestedSchema": {"type": "object", "properties": {"city": {"type": "string"}}}}


def test_results_meta_and_unknown_keys_pass_both_ways(server, connect):
    block = {"type": "hologram", "depth": 3, "_meta": {"acme/b": None}}
    result = {"content": [block], "structuredContent": {"n": 2**63 + 1}, "_meta": {"acme/r": 1}, "acmeExtra": [1]}
    server.add("rich", lambda _: result, acmeKey={"a": 1}, _meta={"acme/t": True})
    host = connect(up=server)

    listed = ask(host, "tools/list", "/mcp/plugins/up")["tools"][1]
    assert (listed["acmeKey"], listed["_meta"]["acme/t"]) == ({"a": 1}, True)
    got = ask(host, "tools/call", name="up__rich", arguments={"q": "查询"}, _meta={"acme/trace": "t1"})
    assert {key: got[key] for key in result} == result
    sent = server.received("tools/call")[0]["params"]
    assert (sent["name"], sent["arguments"], sent["_meta"]["acme/trace"]) == ("rich", {"q": "查询"}, "t1")


def test_protocol_errors_keep_their_code_and_data(server, connect):
    server.add("refuse", lambda _: Failure(-31001, "over quota", {"retryIn": 5}))
    host = connect(up=server)
    error = exchange(host, "tools/call", name="up__refuse")[-1]["error"]
    assert error == {"code": -31001, "message": "over quota", "data": {"retryIn": 5}}
    assert failure(host.call("up__refuse")) == "over quota"


def test_output_validation_does_not_hide_the_real_result(server, connect):
    results = iter([text("ledger closed", isError=True), {"content": [], "structuredContent": {"total": 7}}])
    server.add("sum", lambda _: next(results), outputSchema={"type": "object", "required": ["total"]})
    host = connect(up=server)
    assert failure(host.call("up__sum")) == "ledger closed"
    second = host.call("up__sum")
    assert value(second) == json.loads(second["content"][0]["text"]) == {"total": 7}


def test_resources_prompts_and_completion(server, connect):
    server.methods |= {
        "resources/list": lambda _: {"resources": [{"uri": "note://a", "name": "a"}]},
        "resources/templates/list": lambda _: {"resourceTemplates": [{"uriTemplate": "note://{id}", "name": "n"}]},
        "resources/read": lambda params: {"contents": [{"uri": params["uri"], "text": f"of {params['uri']}"}]},
        "prompts/list": lambda _: {"prompts": [{"name": "greet", "arguments": [{"name": "who"}]}]},
        "prompts/get": lambda params: {"description": params["arguments"]["who"], "messages": []},
        "completion/complete": lambda params: {"completion": {"values": [params["ref"]["name"]]}},
    }
    host = connect(up=server)
    (template,) = ask(host, "resources/templates/list")["resourceTemplates"]
    uri = template["uriTemplate"].format(id="b")
    assert ask(host, "resources/read", uri=uri)["contents"] == [{"uri": uri, "text": "of note://b"}]
    assert ask(host, "resources/list", "/mcp/plugins/up")["resources"] == [{"uri": "note://a", "name": "a"}]
    assert ask(host, "prompts/get", name="up__greet", arguments={"who": "Ada"})["description"] == "Ada"
    of = {"ref": {"type": "ref/prompt", "name": "up__greet"}, "argument": {"name": "who", "value": ""}}
    assert ask(host, "completion/complete", **of)["completion"]["values"] == ["greet"]


def test_apps_are_announced_upstream(server, connect):
    connect(up=server)
    first = server.messages[0]["params"]
    capabilities = first.get("capabilities") or first["_meta"][CAPABILITIES]
    assert capabilities["extensions"]["io.modelcontextprotocol/ui"] == {"mimeTypes": ["text/html;profile=mcp-app"]}


def test_every_page_is_listed_and_a_bad_tool_is_withheld_alone(server, connect):
    pages = {None: {"tools": [tool("a"), {"description": "nameless"}], "nextCursor": "2"}, "2": {"tools": [tool("b")]}}
    server.methods["tools/list"] = lambda params: pages[params.get("cursor")]
    host = connect(up=server)
    assert names(host.items("tools?plugin=up")) == ["up__a", "up__b"]
    assert "withheld: it has no name" in log(host, "up")


def test_progress_and_logs_reach_the_caller_under_its_own_token(server, connect):
    def work(params):
        yield notification(
            "notifications/progress", progressToken=params["_meta"]["progressToken"], progress=1, total=2
        )
        yield notification("notifications/message", level="debug", data="too fine")
        yield notification("notifications/message", level="error", data={"disk": "full"})
        yield text("done")

    server.add("work", work)
    meta = {"progressToken": "mine", "io.modelcontextprotocol/logLevel": "info"}
    progress, logged, response = exchange(connect(up=server), "tools/call", name="up__work", _meta=meta)
    assert progress["params"] == {"progressToken": "mine", "progress": 1, "total": 2}
    assert logged["params"] == {"level": "error", "data": {"disk": "full"}}
    assert response["result"]["content"][0]["text"] == "done"


def test_a_caller_who_leaves_cancels_upstream(server, connect):
    def endless(params):
        for step in itertools.count():
            yield notification("notifications/progress", progressToken=params["_meta"]["progressToken"], progress=step)
            time.sleep(0.05)

    server.add("endless", endless)
    host, call = connect(up=server), tool_call(MODERN, "up__endless", {}, progressToken=1)
    with host.http.stream("POST", "/mcp", json=call, headers=headers_for(MODERN, call)) as response:
        next(events(response))
    eventually(next(sent for sent in server.http.requests if b"tools/call" in sent.body).abandoned.is_set)
    if server.revision == HANDSHAKE:
        (notice,) = eventually(lambda: server.received("notifications/cancelled"))
        assert notice["params"]["requestId"] == server.received("tools/call")[0]["id"]


def test_a_stateless_servers_question_and_state_pass_through(mock, connect):
    server = mock(MODERN)
    question = {"resultType": "input_required", "requestState": "step-1"}
    question["inputRequests"] = {"where": {"method": "elicitation/create", "params": FORM}}
    server.add("trip", lambda params: text("booked") if "inputResponses" in params else question)
    host = connect(up=server)
    asked = ask(host, "tools/call", name="up__trip", _meta=ASKABLE)
    assert asked["inputRequests"] == question["inputRequests"]
    assert ask(host, "tools/call", name="up__trip", **accept(asked, city="Oslo"))["content"][0]["text"] == "booked"
    first, second = (message["params"] for message in server.received("tools/call"))
    assert "elicitation" in first["_meta"][CAPABILITIES]
    assert (second["requestState"], second["inputResponses"]["where"]["content"]) == ("step-1", {"city": "Oslo"})


def test_an_older_servers_question_becomes_input_required(mock, connect):
    server, numbers = mock(HANDSHAKE), itertools.count()

    def trip(_):
        question = f"q{next(numbers)}"
        yield request(HANDSHAKE, "elicitation/create", question, **FORM)
        yield text("", structuredContent=eventually(lambda: server.answer_to(question)))

    server.add("trip", trip)
    host = connect(up=server)
    asked = ask(host, "tools/call", name="up__trip", _meta=ASKABLE)
    assert list(asked["inputRequests"].values()) == [{"method": "elicitation/create", "params": FORM}]
    retry = {"name": "up__trip", "_meta": ASKABLE, **accept(asked, city="Oslo")}
    assert value(ask(host, "tools/call", **retry))["result"] == {"action": "accept", "content": {"city": "Oslo"}}
    assert "has been used" in exchange(host, "tools/call", **retry)[-1]["error"]["message"]
    assert len(server.received("tools/call")) == 1
    assert "cannot answer" in value(host.call("up__trip"))["error"]["message"]


def test_list_changes_reach_clients_that_listen_and_those_that_do_not(server, connect):
    server.add("quote", lambda _: text("9"))
    host = connect(up=server)
    with notices(host, MODERN) as stream:
        server.add("refund", lambda _: text("refunded"))
        server.push(notification(LIST_CHANGED))
        assert next(stream)["method"] == LIST_CHANGED
        assert "up__refund" in names(ask(host, "tools/list")["tools"])
        host.api("PATCH", "plugins/up/tools/quote", {"enabled": False})
        assert "disabled" in exchange(host, "tools/call", name="up__quote")[-1]["error"]["message"]
        assert next(stream)["method"] == LIST_CHANGED

    def by_name(name):
        return ask(host, "tools/call", "/mcp/compact", name="call_tool", arguments={"name": name})

    assert by_name("up__refund")["content"][0]["text"] == "refunded"
    assert "disabled" in failure(by_name("up__quote"))
    assert [call["params"]["name"] for call in server.received("tools/call")] == ["refund"]


def test_a_subscription_is_passed_up_and_its_updates_down(server, connect):
    host = connect(up=server)
    listen = request(MODERN, "subscriptions/listen", notifications={"resourceSubscriptions": ["note://up/a"]})
    with host.http.stream("POST", "/mcp", json=listen, headers=headers_for(MODERN, listen)) as response:
        stream = events(response)
        next(stream)
        eventually(lambda: '"note://a"' in json.dumps(server.messages))
        server.push(notification("notifications/resources/updated", uri="note://a"))
        assert next(stream)["params"]["uri"] == "note://up/a"
    if server.revision == HANDSHAKE:
        eventually(lambda: server.received("resources/unsubscribe"))


def test_a_readonly_hint_counts_only_once_accepted(server, connect):
    server.add("peek", lambda _: text("seen"), annotations={"readOnlyHint": True})
    host = connect(up=server)

    def readonly():
        tools = ask(host, "tools/list", "/mcp/plugins/up")["tools"]
        return names(tool for tool in tools if tool["annotations"]["readOnlyHint"])

    assert readonly() == []
    host.api("PUT", "plugins/up/grant", {"rights": [*host.plugin("up")["rights"]["granted"], "readOnlyHint:*"]})
    assert readonly() == ["peek"]
