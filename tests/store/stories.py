"""Putting a story into a real log, and running the real loops on it."""

import asyncio
import uuid
from contextlib import asynccontextmanager

from deskhand.bus import stream
from deskhand.events import commands as c
from deskhand.store import log
from tests.rules.story import Story


def begun(**brief):
    """A story whose clock is in the past, so that live workers can carry it on."""
    story = Story(str(uuid.uuid4()), **brief)
    story.now = story.now.replace(year=2020)
    return story


def owing_a_plan(**brief):
    story = begun(**brief)
    story.do(c.Admit())
    return story


async def stored(tasks, story):
    """Put in the log with no message, as if the process had died between commit and publish."""
    await tasks.database.query("INSERT INTO blobs VALUES (repeat('0', 64), 1) ON CONFLICT DO NOTHING")
    await log.append(tasks.database, story.log, story.task)
    await tasks.database.query("UPDATE owed_work SET due_at = now() - interval '1 minute'")
    return story.task.id


@asynccontextmanager
async def running(*loops):
    async with asyncio.TaskGroup() as group:
        started = [group.create_task(loop.run()) for loop in loops]
        yield
        for each in started:
            each.cancel()


async def until(tasks, task_id, holds):
    async with asyncio.timeout(60), stream.watching(tasks.bus, task_id) as changed:
        while not holds(task := await tasks.load(task_id)):
            await changed.wait()
            changed.clear()
    return task


async def until_rows(tasks, sql, count):
    async with asyncio.timeout(60):
        while len(await tasks.database.query(sql)) != count:  # noqa: ASYNC110
            await asyncio.sleep(0.02)
