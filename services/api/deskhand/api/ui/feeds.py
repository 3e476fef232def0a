"""What the page's sockets say about tasks. The bus only wakes a feed: the facts come from the database."""

import asyncio
import time
from collections.abc import AsyncGenerator
from contextlib import suppress

from litestar.exceptions import NotFoundException

from deskhand.api.holds import with_holds
from deskhand.api.lookup import no_such_task, well_formed
from deskhand.bus import stream, words
from deskhand.bus.batches import hearing
from deskhand.events.team.batches import BATCHES
from deskhand.events.team.rights import Caller
from deskhand.events.values import Status
from deskhand.events.views import view_event
from deskhand.store import batches, listing, log, records
from deskhand.worker.tasks import Tasks

Message = dict[str, object]

_RECHECK_S = 2.0  # For a message that the bus has lost.
_BATCH_EVENTS, _RECHECKED_TASKS = 2000, 500
_GATHER_S = 0.05  # A busy fleet changes its tasks more often than a list can show.


async def one_task(tasks: Tasks, caller: Caller, task_id: str, after: int) -> AsyncGenerator[Message]:
    with suppress(NotFoundException):
        async with (
            stream.watching(tasks.bus, well_formed(task_id)) as changed,
            words.hearing(tasks.bus, task_id) as heard,
        ):
            is_first, recheck_at = True, 0.0
            while True:
                if changed.is_set() or time.monotonic() >= recheck_at:
                    changed.clear()
                    recheck_at = time.monotonic() + _RECHECK_S
                    task = await listing.find_task(tasks.database, task_id)
                    if task is None or not caller.may("viewer", task.workspace):
                        raise no_such_task(task_id)
                    [task] = await with_holds(tasks.database, [task])
                    while is_first or after < task.version:
                        count = max(min(task.version - after, _BATCH_EVENTS), 0)
                        found = await log.read(tasks.database, task_id, after, count)
                        is_first, after = False, after + len(found)
                        yield {"type": "events", "items": [*map(view_event, found)], "task": task}
                if news := heard.take():
                    yield {"type": "words"} | news
                await _until_any(recheck_at, changed, heard.has_news)
    yield {"type": "gone"}


async def all_tasks(tasks: Tasks, caller: Caller) -> AsyncGenerator[Message]:
    """And all batches, which stand for the tasks of their rows."""
    fed = set[str]()

    def note_batch(batch_id: str) -> None:
        fed.add(batch_id)
        changed.set()

    async with stream.watching_all(tasks.bus) as (changed, stirred), hearing(tasks.bus, note_batch):
        checked = await listing.current_versions(tasks.database, _RECHECKED_TASKS)
        sent: dict[str, int] = {}
        unseen: set[str] = set()
        yield {"type": "ready"}
        while True:
            recheck_at = time.monotonic() + _RECHECK_S
            while await _until_any(recheck_at, changed):
                changed.clear()
                ids = [*stirred]
                stirred.clear()
                for id_, task in (await listing.find_tasks(tasks.database, ids)).items():
                    if task is None or not caller.may("viewer", task.workspace):
                        if id_ not in unseen and await _may_have_seen(tasks, caller, id_):
                            yield {"type": "deleted", "id": id_}
                        unseen.add(id_)
                    elif task.play and task.play.batch:
                        if task.status is not Status.IN_PROGRESS:  # It may have come to wait for a person.
                            fed.add(task.play.batch)
                    elif sent.get(id_) != task.version:
                        unseen.discard(id_)
                        sent[id_] = task.version
                        yield {"type": "task", "task": task}
                for _ in range(len(fed)):
                    if message := await _batch_message(tasks, caller, fed.pop()):
                        yield message
                await asyncio.sleep(_GATHER_S)
            current = await listing.current_versions(tasks.database, _RECHECKED_TASKS)
            stirred |= {id_ for id_, _ in checked.items() ^ current.items()}
            checked, sent = current, {id_: version for id_, version in sent.items() if id_ in current}
            unseen &= current.keys() | stirred
            if stirred:
                changed.set()


async def _batch_message(tasks: Tasks, caller: Caller, batch_id: str) -> Message | None:
    batch = await records.get(tasks.database, BATCHES, batch_id)
    if not batch.version or not caller.may("viewer", batch.workspace):
        return None
    if batch.deleted:
        return {"type": "batch_deleted", "id": batch.id}
    return {"type": "batch", "batch": (await batches.views(tasks.database, [batch]))[0]}


async def _may_have_seen(tasks: Tasks, caller: Caller, task_id: str) -> bool:
    """To a list, a task that is moved out of reach is as good as deleted."""
    reach = caller.reach()
    return reach is None or await listing.was_ever_in(tasks.database, task_id, reach)


async def _until_any(deadline: float, *events: asyncio.Event) -> bool:
    """False once the deadline has passed."""
    waits = [asyncio.create_task(event.wait()) for event in events]
    try:
        await asyncio.wait(waits, timeout=deadline - time.monotonic(), return_when=asyncio.FIRST_COMPLETED)
    finally:
        for wait in waits:
            wait.cancel()
    return time.monotonic() < deadline
