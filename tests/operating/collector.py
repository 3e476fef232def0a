"""A small OTLP/HTTP receiver."""

import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest


@dataclass
class Span:
    service: str
    name: str
    trace: str
    id: str
    parent: str
    attributes: dict
    failed: bool


class Collector(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.spans, self.bodies, self.keys = [], [], set()
        self.answering = threading.Event()  # While it is clear, every export hangs.
        self.answering.set()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, daemon=True).start()
        return self

    def __exit__(self, *_):
        self.answering.set()
        self.shutdown()
        self.server_close()

    def handle_error(self, *_):
        pass  # A service has stopped in the middle of an export.


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["content-length"]))
        self.server.answering.wait()
        if self.path == "/v1/traces":
            self.server.keys.add(self.headers["x-key"])
            self.server.bodies.append(body)
            self.server.spans += list(_spans_in(ExportTraceServiceRequest.FromString(body)))
        self.send_response(200)
        self.send_header("content-length", "0")
        self.end_headers()

    def log_message(self, *_):
        pass


def _spans_in(request):
    for sender in request.resource_spans:
        service = _plain(sender.resource.attributes)["service.name"]
        for span in (span for scope in sender.scope_spans for span in scope.spans):
            ids = span.trace_id.hex(), span.span_id.hex(), span.parent_span_id.hex()
            yield Span(service, span.name, *ids, _plain(span.attributes), span.status.code == 2)


def _plain(attributes):
    return {each.key: getattr(each.value, each.value.WhichOneof("value")) for each in attributes}
