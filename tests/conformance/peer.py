"""A hand-driven MCP client over HTTP, in either era."""

from contextlib import contextmanager

from clients.messages import MODERN, headers_for, initialize, request
from harness.host import REPO
from interfaces.wire import events

FIXTURE = REPO / "tests/fixtures/conformance"
OWN = "/mcp/plugins/test.conformance"
CAPABLE = {"elicitation": {}, "sampling": {}, "roots": {}}


def accept(**content):
    return {"action": "accept", "content": content}


def text(result):
    assert not result["isError"], result
    return result["content"][0]["text"]


class Peer:
    def __init__(self, host, revision, path=OWN, capabilities=CAPABLE, token=None):
        self.host, self.revision, self.path, self.capabilities = host, revision, path, capabilities
        self.headers = {"Authorization": f"Bearer {token}"} if token else {}
        if revision != MODERN:
            opening = initialize(revision)
            opening["params"]["capabilities"] = capabilities
            self.headers["Mcp-Session-Id"] = self.post(opening).headers["Mcp-Session-Id"]

    def _headers(self, message):
        headers = {**headers_for(self.revision, message), **self.headers}
        if self.revision == MODERN and message["method"] == "resources/read":
            headers["Mcp-Name"] = message["params"]["uri"]
        return headers

    def post(self, message):
        return self.host.http.post(self.path, json=message, headers=self._headers(message))

    @contextmanager
    def stream(self, method, **params):
        """The messages that a request gets, as they arrive. The reply is the last."""
        if self.revision == MODERN:
            params["_meta"] = {
                "io.modelcontextprotocol/clientCapabilities": self.capabilities,
                **params.get("_meta", {}),
            }
        message = request(self.revision, method, **params)
        with self.host.http.stream("POST", self.path, json=message, headers=self._headers(message)) as response:
            if response.headers["content-type"] == "application/json":
                response.read()
                yield iter([response.json()])
            else:
                yield events(response)

    def messages(self, method, **params):
        with self.stream(method, **params) as messages:
            return list(messages)

    def result(self, method, **params):
        reply = self.messages(method, **params)[-1]
        assert "result" in reply, reply
        return reply["result"]

    def error(self, method, **params):
        reply = self.messages(method, **params)[-1]
        assert "error" in reply, reply
        return reply["error"]

    def call(self, name, arguments=None, **params):
        return self.result("tools/call", name=name, arguments=arguments or {}, **params)

    def read(self, uri):
        (content,) = self.result("resources/read", uri=uri)["contents"]
        return content

    @contextmanager
    def news(self, *uris):
        """Notices of changes to the lists and to these resources."""
        if self.revision == MODERN:
            lists = {f"{name}ListChanged": True for name in ("tools", "prompts", "resources")}
            with self.stream("subscriptions/listen", notifications={**lists, "resourceSubscriptions": uris}) as stream:
                assert next(stream)["method"] == "notifications/subscriptions/acknowledged"
                yield stream
        else:
            for uri in uris:
                self.result("resources/subscribe", uri=uri)
            with self.host.http.stream("GET", self.path, headers=self._headers({})) as response:
                yield events(response)
