"""Spans, by the OpenTelemetry SDK.

A trace's id and its root span's are cut from the hash of the task's id. So every process knows them, and no
crash or lost message can break a trace in two.
"""

import hashlib
import os
import threading
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext
from datetime import datetime
from functools import partial

from opentelemetry import trace
from opentelemetry.context import Context
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor
from opentelemetry.sdk.trace.id_generator import RandomIdGenerator
from opentelemetry.sdk.trace.sampling import Decision
from opentelemetry.trace import NonRecordingSpan, Span, SpanContext, SpanKind, StatusCode, TraceFlags
from opentelemetry.trace.propagation.tracecontext import TraceContextTextMapPropagator

from deskhand.runtime.errors import SetupError
from deskhand.runtime.tracing import Attributes, Note

_LAST_EXPORT_S = 2.0
_TASK = "deskhand.task.id"


class _Ids(RandomIdGenerator):
    fixed: tuple[int, int] | None = None

    def generate_trace_id(self) -> int:
        return self.fixed[0] if self.fixed else super().generate_trace_id()

    def generate_span_id(self) -> int:
        return self.fixed[1] if self.fixed else super().generate_span_id()


class Spans:
    def __init__(self, role: str) -> None:
        self._ids, self._carrier = _Ids(), TraceContextTextMapPropagator()
        name = os.environ.get("OTEL_SERVICE_NAME") or f"deskhand-{role}"
        try:
            resource = Resource.create({"service.name": name, "deskhand.role": role})
            # Not the global provider: libraries would add spans of their own, with whatever text they like.
            self._provider = TracerProvider(resource=resource, id_generator=self._ids, shutdown_on_exit=False)
            self._provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter()))
        except ValueError as error:
            raise SetupError(f"Cannot send traces: {error}. Correct the OTEL_ variables.") from None
        self._tracer = self._provider.get_tracer("deskhand")

    def close(self) -> None:
        """The exporter would go on trying a dead collector for longer than anyone waits."""
        closing = threading.Thread(target=self._provider.shutdown, daemon=True)
        closing.start()
        closing.join(_LAST_EXPORT_S)

    def in_task(self, task_id: str, name: str, attributes: Attributes) -> AbstractContextManager[Note]:
        return self._open(name, self._below_root(task_id), SpanKind.CONSUMER, {_TASK: task_id, **attributes})

    def outgoing(self, name: str, attributes: Attributes) -> AbstractContextManager[Note]:
        if not trace.get_current_span().is_recording():
            return nullcontext(lambda _: None)
        return self._open(name, None, SpanKind.CLIENT, attributes)

    def incoming(
        self, headers: Mapping[str, str], name: str, attributes: Attributes
    ) -> AbstractContextManager[Note]:
        return self._open(name, self._carrier.extract(headers), SpanKind.SERVER, attributes)

    def headers(self) -> dict[str, str] | None:
        headers: dict[str, str] = {}
        self._carrier.inject(headers)
        return headers or None

    def past(
        self,
        task_id: str,
        name: str,
        start: datetime,
        end: datetime,
        attributes: Attributes,
        *,
        is_root: bool,
    ) -> None:
        parent = Context() if is_root else self._below_root(task_id)
        self._ids.fixed = _ids_of(task_id) if is_root else None
        span = self._tracer.start_span(name, parent, start_time=int(start.timestamp() * 1e9))
        self._ids.fixed = None
        _note(span, {_TASK: task_id, **attributes})
        span.end(int(end.timestamp() * 1e9))

    def _below_root(self, task_id: str) -> Context:
        trace_id, span_id = _ids_of(task_id)
        decision = self._provider.sampler.should_sample(Context(), trace_id, "task").decision
        is_sampled = decision is Decision.RECORD_AND_SAMPLE
        flags = TraceFlags(TraceFlags.SAMPLED if is_sampled else TraceFlags.DEFAULT)
        root = SpanContext(trace_id, span_id, is_remote=True, trace_flags=flags)
        return trace.set_span_in_context(NonRecordingSpan(root), Context())

    @contextmanager
    def _open(
        self, name: str, parent: Context | None, kind: SpanKind, attributes: Attributes
    ) -> Iterator[Note]:
        with self._tracer.start_as_current_span(
            name, parent, kind, attributes, record_exception=False, set_status_on_exception=False
        ) as span:
            try:
                yield partial(_note, span)
            except Exception as error:
                _note(span, {"error.type": type(error).__name__})  # Its message may quote a secret.
                raise


def _note(span: Span, attributes: Attributes) -> None:
    span.set_attributes(attributes)
    if "error.type" in attributes:
        span.set_status(StatusCode.ERROR)


def _ids_of(task_id: str) -> tuple[int, int]:
    digest = hashlib.sha256(task_id.encode()).digest()
    return int.from_bytes(digest[:16]), int.from_bytes(digest[16:24])
