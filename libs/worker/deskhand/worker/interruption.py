"""Stops slow work the moment that a person stops its task."""

import asyncio
from collections.abc import Awaitable
from contextlib import suppress
from typing import TypeVar

from deskhand.bus import stream
from deskhand.events.task import Task
from deskhand.runtime.errors import Unavailable
from deskhand.runtime.stopping import stop
from deskhand.worker.tasks import Tasks

T = TypeVar("T")

_UNWATCHED_S = 0.1  # Quick work costs no subscription and no query.


class Interrupted(Exception):
    pass


async def unless_interrupted(tasks: Tasks, task: Task, work: Awaitable[T]) -> T:
    working = asyncio.ensure_future(work)
    watching = asyncio.create_task(_interruption(tasks, task))
    try:
        await asyncio.wait([working, watching], return_when=asyncio.FIRST_COMPLETED)
        if working.done():
            return working.result()
        watching.result()
        raise Interrupted
    finally:
        await stop(working, watching)


async def _interruption(tasks: Tasks, task: Task) -> None:
    await asyncio.sleep(_UNWATCHED_S)
    async with stream.watching(tasks.bus, task.id) as changed:
        current = task
        while True:
            changed.clear()
            with suppress(Unavailable):
                current = await tasks.load(task.id)
            if current.interrupted_at > task.version:
                return
            with tasks.versions.watching(task.id, current.version, changed):
                await changed.wait()
