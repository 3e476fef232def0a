"""An event as the log holds it: with its place, time, author and cause."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any, get_args

import msgspec
from msgspec import Struct, structs

from deskhand.events.task_events import Event
from deskhand.events.values import Blob


class Recorded(Struct, frozen=True):
    stream_id: str
    version: int
    at: datetime
    event: Event
    actor: str
    cause: str  # The key of the owed work, or the request, that led to it.
    stream_kind: str = "task"
    workspace: str = "default"


class NewerEvent(Exception):
    """Written by a later release. It is left for a worker that knows it, never skipped."""


def type_of(event: Event | type[Event]) -> str:
    return str(event.__struct_config__.tag)


EVENT_TYPES: dict[str, type[Event]] = {type_of(kind): kind for kind in get_args(Event)}


def data_of(event: Event) -> dict[str, Any]:
    data: dict[str, Any] = msgspec.to_builtins(event)
    del data["type"]
    return data


def decode_event(type_: str, data: dict[str, Any], schema: int = 1) -> Event:
    kind = EVENT_TYPES.get(type_)
    if kind is None or schema > kind.schema:
        raise NewerEvent(f"The event {type_}, schema {schema}, is from a newer deskhand. Upgrade this one.")
    try:
        return msgspec.convert(data, kind)
    except msgspec.ValidationError as error:  # Such as a value that a later release has added to a choice.
        raise NewerEvent(f"The event {type_} is from a newer deskhand ({error}). Upgrade this one.") from None


def blobs_in(value: object) -> Iterator[Blob]:
    """Found by type, so that no new event can forget to declare one."""
    if isinstance(value, Blob):
        yield value
    elif isinstance(value, Struct | tuple):
        for part in value if isinstance(value, tuple) else structs.astuple(value):
            yield from blobs_in(part)
