"""Loads what compiling needs of a task."""

from contextlib import suppress

from deskhand.events.envelope import Recorded
from deskhand.events.task import Task
from deskhand.events.values import Blob
from deskhand.routines.compiling import frames_needed
from deskhand.store import log
from deskhand.store.blobs import MissingBlob
from deskhand.worker.tasks import Tasks


async def history_with_frames(tasks: Tasks, task: Task) -> tuple[list[Recorded], dict[Blob, bytes]]:
    history, frames = await log.read(tasks.database, task.id, limit=task.version), dict[Blob, bytes]()
    for blob in frames_needed(history):
        with suppress(MissingBlob):  # Compiling says which step needed it.
            frames[blob] = await tasks.blobs.get(blob)
    return history, frames
