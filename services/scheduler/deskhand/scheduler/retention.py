"""Drops the screenshots of tasks that ended long ago. Any number of schedulers may do so at once."""

import asyncio
from datetime import UTC, datetime, timedelta

import structlog

from deskhand.events.commands import DropScreenshots
from deskhand.events.envelope import NewerEvent
from deskhand.events.evolve import fold
from deskhand.events.keeping import pictured_since, screenshots_in
from deskhand.events.task import Task
from deskhand.store import log as task_log
from deskhand.store import newer, retention
from deskhand.worker.tasks import Tasks

_LOOK_S, _AT_ONCE = 60.0, 500

log = structlog.get_logger()


async def keep_dropping(tasks: Tasks, days: float) -> None:
    while True:
        try:
            await drop_screenshots(tasks, datetime.now(UTC) - timedelta(days=days))
        except Exception:
            log.exception("retention_failed")
        await asyncio.sleep(_LOOK_S)


async def drop_screenshots(tasks: Tasks, ended_before: datetime) -> None:
    for task_id in await retention.ended_before(tasks.database, ended_before, _AT_ONCE):
        try:
            history = await task_log.read(tasks.database, task_id)
            task = fold(Task(task_id), history)
            if (since := pictured_since(task)) and since < ended_before:
                await tasks.apply(task, DropScreenshots(task.version, screenshots_in(history)), "retention")
        except NewerEvent:
            newer.note_left(task_id)
