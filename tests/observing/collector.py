"""An OTLP/HTTP collector on loopback."""

from typing import Any

from harness.host import eventually
from harness.mock_server import MockServer, Reply
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

TRACE_ID = "5e" * 16
PARENT_ID = "7a" * 8
TRACEPARENT = f"00-{TRACE_ID}-{PARENT_ID}-01"


def attributes(holder: Any) -> dict[str, Any]:
    return {pair.key: getattr(pair.value, pair.value.WhichOneof("value")) for pair in holder.attributes}


def traceparent(span: Any) -> str:
    return f"00-{span.trace_id.hex()}-{span.span_id.hex()}-01"


class Collector:
    def __init__(self) -> None:
        self.server = MockServer({"/v1/traces": Reply(headers={"Content-Type": "application/x-protobuf"})})
        self.env = {"OTEL_EXPORTER_OTLP_ENDPOINT": self.server.url, "OTEL_BSP_SCHEDULE_DELAY": "20"}

    def resources(self) -> list[Any]:
        exports = [ExportTraceServiceRequest.FromString(request.body) for request in self.server.requests]
        return [resource for export in exports for resource in export.resource_spans]

    def spans(self) -> list[Any]:
        return [span for resource in self.resources() for scope in resource.scope_spans for span in scope.spans]

    def span(self, name: str) -> Any:
        """The only one of this name, once it has arrived."""
        [span] = eventually(lambda: [span for span in self.spans() if span.name == name])
        return span

    def children(self, parent: Any) -> list[Any]:
        return [span for span in self.spans() if span.parent_span_id == parent.span_id]
