"""What a later release has written is left for a process of that release."""

from functools import lru_cache
from typing import TypeVar

import msgspec
import structlog

from deskhand.events.envelope import NewerEvent

T = TypeVar("T")

log = structlog.get_logger()


@lru_cache(maxsize=10_000)
def note_left(stream_id: str) -> None:
    """Logs once, however often the work comes round."""
    log.warning("left_for_newer_release", stream_id=stream_id)


def decoded(text: str, kind: type[T]) -> T:
    try:
        return msgspec.json.decode(text, type=kind)
    except msgspec.ValidationError as error:
        raise NewerEvent(f"A newer deskhand has written this ({error}). Upgrade this one.") from None


def decoded_whole(text: str, kind: type[T]) -> T:
    """For whoever will write it back, which would lose any field that is not known here."""
    value = decoded(text, kind)
    if field := _lost_field(msgspec.json.decode(text), msgspec.to_builtins(value)):
        raise NewerEvent(f"A newer deskhand has given this the field `{field}`. Upgrade this one.")
    return value


def _lost_field(stored: object, known: object) -> str | None:
    if isinstance(stored, dict) and isinstance(known, dict):
        lost = (_lost_field(part, known[name]) if name in known else name for name, part in stored.items())
    elif isinstance(stored, list) and isinstance(known, list | tuple):
        lost = (_lost_field(*pair) for pair in zip(stored, known, strict=False))
    else:
        return None
    return next(filter(None, lost), None)
