"""What goes on the wire for each reply and fault."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace

from . import stream
from .content import Json
from .faults import (
    BrokenToolJson,
    CutStream,
    EndlessPings,
    Fault,
    HttpError,
    StalledStream,
    StreamError,
    TornStream,
)
from .rejection import STATUS_OF_ERROR, error_body, new_id
from .replies import Reply

Compose = Callable[[Reply], Json]


@dataclass(frozen=True)
class Response:
    chunks: list[bytes]
    status: int = 200
    content_type: str = "application/json"
    headers: Mapping[str, str] = field(default_factory=lambda: {"request-id": new_id("req")})
    torn: bool = False
    endless: bool = False  # The last chunk is repeated.


def render(outcome: Reply | Fault, compose: Compose, *, streamed: bool) -> Response:
    if not isinstance(outcome, Reply | Fault):
        raise TypeError(f"A script must return a Reply or a fault, not {outcome!r}.")
    if isinstance(outcome, HttpError):
        return error_response(outcome)
    if streamed:
        chunks = [stream.encode_event(event) for event in events_for(outcome, compose)]
        response = Response(chunks, content_type="text/event-stream")
    else:
        response = unstreamed(outcome, compose)
    return replace(
        response,
        torn=isinstance(outcome, TornStream),
        endless=isinstance(outcome, EndlessPings | StalledStream),
    )


def error_response(error: HttpError) -> Response:
    body = error_body(error.type, error.message, error.error_code)
    headers = {"request-id": body["request_id"], **(error.headers or {})}
    return Response([json.dumps(body).encode()], error.status, headers=headers)


def events_for(outcome: Reply | Fault, compose: Compose) -> list[Json]:
    match outcome:
        case Reply():
            return stream.whole_events(compose(outcome))
        case CutStream(reply) | TornStream(reply):
            return stream.events_cut_short(compose(reply))
        case StalledStream(reply):
            return [*stream.events_cut_short(compose(reply)), {"type": "ping"}]
        case BrokenToolJson(reply):
            return stream.events_with_broken_input(compose(reply))
        case EndlessPings():
            return stream.opening(compose(Reply()))
        case StreamError(type, message):
            return [*stream.opening(compose(Reply())), error_body(type, message)]
        case _:
            return []


def unstreamed(outcome: Reply | Fault, compose: Compose) -> Response:
    """Without a stream, a stream's fault shows as its nearest kin: an error status, or half a body."""
    match outcome:
        case Reply():
            return Response([json.dumps(compose(outcome)).encode()])
        case CutStream(reply) | TornStream(reply) | BrokenToolJson(reply):
            whole = json.dumps(compose(reply)).encode()
            return Response([whole[: len(whole) // 2]])
        case StreamError(type, message):
            return error_response(HttpError(STATUS_OF_ERROR.get(type, 500), type, message))
        case _:
            return Response([])
