"""The protocol's own sample servers, over stdio."""

from harness.host import REPO
from harness.plugins import failure, value

from .client import ASKABLE, accept, ask, exchange


def sample(name, *arguments):
    script = REPO / f"tests/node_modules/@modelcontextprotocol/server-{name}/dist/index.js"
    return {"command": "node", "args": [str(script), *arguments]}


def first_text(result):
    assert not result["isError"], result
    return result["content"][0]["text"]


def test_everything(connect):
    host = connect(all=sample("everything", "stdio"))
    assert not host.plugin("all")["problems"]
    assert first_text(host.call("all__echo", {"message": "hi"})) == "Echo: hi"
    assert "image" in [block["type"] for block in host.call("all__get-tiny-image")["content"]]
    assert "temperature" in value(host.call("all__get-structured-content", {"location": "Chicago"}))

    slow = {"name": "all__trigger-long-running-operation", "arguments": {"duration": 0.3, "steps": 3}}
    *notices, _ = exchange(host, "tools/call", **slow, _meta={"progressToken": "p"})
    assert [notice["params"]["progress"] for notice in notices] == [1, 2, 3]

    link = next(block for block in host.call("all__get-resource-links")["content"] if "uri" in block)
    assert ask(host, "resources/read", "/mcp/plugins/all", uri=link["uri"])["contents"][0]["uri"] == link["uri"]
    prompt = ask(host, "prompts/get", name="all__args-prompt", arguments={"city": "Oslo"})
    assert "Oslo" in prompt["messages"][0]["content"]["text"]
    of = {"type": "ref/prompt", "name": "all__completable-prompt"}
    completed = ask(host, "completion/complete", ref=of, argument={"name": "department", "value": "Eng"})
    assert completed["completion"]["values"] == ["Engineering"]

    call = {"name": "all__trigger-elicitation-request", "_meta": ASKABLE}
    answer = accept(ask(host, "tools/call", **call), name="Ada Lovelace")
    assert "Ada Lovelace" in str(ask(host, "tools/call", **call, **answer)["content"])

    call = {"name": "all__trigger-sampling-request", "arguments": {"prompt": "Hello"}, "_meta": ASKABLE}
    asked = ask(host, "tools/call", **call)
    sampled = {"role": "assistant", "model": "m", "content": {"type": "text", "text": "Good day"}}
    answer = {"requestState": asked["requestState"], "inputResponses": dict.fromkeys(asked["inputRequests"], sampled)}
    assert "Good day" in first_text(ask(host, "tools/call", **call, **answer))


def test_filesystem(connect, tmp_path):
    (shared := tmp_path / "shared").mkdir()
    (tmp_path / "private.txt").write_text("no")
    host = connect(files=sample("filesystem", str(shared)))
    assert not host.plugin("files")["problems"]
    first_text(host.call("files__write_file", {"path": str(shared / "笔记.txt"), "content": "一\r\n"}))
    assert (shared / "笔记.txt").read_bytes() == "一\r\n".encode()
    assert first_text(host.call("files__read_text_file", {"path": str(shared / "笔记.txt")})) == "一\r\n"
    assert "Access denied" in failure(host.call("files__read_text_file", {"path": str(tmp_path / "private.txt")}))
