"""What looking after an installation does to a task: restoring it, dropping its screenshots, purging it."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import assert_never

from msgspec import Struct, structs
from msgspec.structs import replace

from deskhand.events import task_events as e
from deskhand.events.changes import outdate
from deskhand.events.envelope import Recorded
from deskhand.events.task import Task
from deskhand.events.values import Blob, Status

_PICTURE_FIELDS = ("image", "before", "images")  # Of a `Result`, a `Request` and a `Piece`.
_RESTORED = (
    "It was restored from a backup made at {}, and may have done more since. "
    "Check what it has done, then resume or cancel it."
)


def evolve_keeping(task: Task, event: e.KeepingEvent) -> Task:
    match event:
        case e.TaskRestored(backed_up_at):
            # A question or a review still waits for its answer. Calls that may have run since cannot.
            asks_for_calls = task.approval is not None and task.approval.subject == "actions"
            if task.status in (Status.NEEDS_HELP, Status.NEEDS_REVIEW) and not asks_for_calls:
                return outdate(task)
            task = replace(outdate(task), waiting_since=task.updated_at, waiting_at=task.version)
            reason = _RESTORED.format(backed_up_at.isoformat(timespec="seconds"))
            return replace(task, status=Status.PAUSED, reason=reason, approval=None)
        case e.ScreenshotsDropped():
            # The conversation cannot be sent again without them, so a follow-up starts from a summary.
            conversation = task.conversation and replace(task.conversation, overflowed=True)
            return replace(task, has_pictures=False, conversation=conversation)
        case e.TaskPurged():
            gone = Task(task.id, task.version, created_at=task.updated_at, updated_at=task.updated_at)
            return replace(gone, deleted=True, purged=True, status=Status.CANCELLED)
        case _:
            assert_never(event)


def shows_picture(event: e.Event) -> bool:
    match event:
        case e.ModelReplied(request=request):
            return bool(request.images)
        case e.ActionFinished(result=result) | e.CallAnswered(result=result) | e.VerifyRan(result):
            return bool(result.image or result.before)
        case e.MessageImported(passages=passages):
            return any(piece.image for passage in passages for piece in passage.pieces)
        case e.PersonActed(spots=spots):
            return any(spot.before for spot in spots)
        case _:
            return False


def pictured_since(task: Task) -> datetime | None:
    """When it ended, if it has screenshots and no more use for them."""
    is_idle = task.status.ended and task.lease is None and task.pending is None
    return task.waiting_since if is_idle and task.has_pictures and not task.deleted else None


def screenshots_in(history: Iterable[Recorded]) -> tuple[str, ...]:
    """The hashes of those that it still has, less any that is also a file or an output."""
    pictures, others = set[str](), set[str]()
    for recorded in history:
        if isinstance(recorded.event, e.ScreenshotsDropped):
            pictures.clear()
        for blob, is_picture in _blobs_by_use(recorded.event):
            (pictures if is_picture else others).add(blob.sha256)
    return tuple(sorted(pictures - others))


def _blobs_by_use(value: object, is_picture: bool = False) -> Iterator[tuple[Blob, bool]]:
    if isinstance(value, Blob):
        yield value, is_picture
    elif isinstance(value, tuple):
        for part in value:
            yield from _blobs_by_use(part, is_picture)
    elif isinstance(value, Struct):
        for name, part in structs.asdict(value).items():
            yield from _blobs_by_use(part, name in _PICTURE_FIELDS)
