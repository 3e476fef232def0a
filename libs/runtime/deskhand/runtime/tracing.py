"""A trace for each task. Unless a collector is set, every span here is nothing and the SDK is not loaded.

Attributes are ids, names from fixed sets, and numbers. No text of a person, a model or an error goes in.
"""

import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext
from datetime import datetime
from typing import TYPE_CHECKING

from deskhand.runtime.settings import read_dotenv

if TYPE_CHECKING:
    from deskhand.runtime.otel import Spans

Attributes = Mapping[str, str | int | float]
Note = Callable[[Attributes], None]  # Adds to a span. An `error.type` marks it as failed.

_NOTHING: AbstractContextManager[Note] = nullcontext(lambda _: None)
_spans: "Spans | None" = None


@contextmanager
def exporting(role: str) -> Iterator[None]:
    global _spans
    for name, value in read_dotenv().items():
        if name.startswith("OTEL_") and value and not os.environ.get(name):
            os.environ[name] = value  # The SDK looks nowhere else.
    if _is_wanted():
        from deskhand.runtime.otel import Spans

        _spans = Spans(role)
    for each in ("", "TRACES_"):  # They may hold a key, which no program that we start may inherit.
        os.environ.pop(f"OTEL_EXPORTER_OTLP_{each}HEADERS", None)
    try:
        yield
    finally:
        if _spans:
            _spans.close()
        _spans = None


def _is_wanted() -> bool:
    has_collector = any(os.environ.get(f"OTEL_EXPORTER_OTLP_{each}ENDPOINT") for each in ("", "TRACES_"))
    return has_collector and os.environ.get("OTEL_TRACES_EXPORTER") != "none"


def in_task(task_id: str, name: str, attributes: Attributes) -> AbstractContextManager[Note]:
    """A span directly below the task's own."""
    return _spans.in_task(task_id, name, attributes) if _spans else _NOTHING


def outgoing(name: str, attributes: Attributes) -> AbstractContextManager[Note]:
    """A call to another program, below the span that is open. With none open, it is not traced."""
    return _spans.outgoing(name, attributes) if _spans else _NOTHING


def incoming(
    headers: Mapping[str, str] | None, name: str, attributes: Attributes
) -> AbstractContextManager[Note]:
    """Below the span of the process that sent `headers`."""
    return _spans.incoming(headers, name, attributes) if _spans and headers else _NOTHING


def headers() -> dict[str, str] | None:
    return _spans.headers() if _spans else None


def past(
    task_id: str, name: str, start: datetime, end: datetime, attributes: Attributes, *, is_root: bool = False
) -> None:
    """A span that no process saw whole, since the task was nobody's for part of it."""
    if _spans:
        _spans.past(task_id, name, start, end, attributes, is_root=is_root)
