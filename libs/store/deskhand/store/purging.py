"""Erases what has been deleted. Only the owner's role can.

Each stream keeps one event, at its highest version. So its id stays taken, an append from an older
state loses its race, and whoever holds such a state reads that it is gone.
"""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import UTC, datetime
from typing import Any

from deskhand.events.envelope import Recorded
from deskhand.events.evolve import evolve
from deskhand.events.task import Task
from deskhand.events.task_events import TaskPurged
from deskhand.events.team.batches import BATCHES
from deskhand.events.team.bots import BOTS
from deskhand.events.team.records import Stream
from deskhand.events.team.routines import ROUTINES
from deskhand.events.team.schedules import SCHEDULES
from deskhand.events.team.servers import SERVERS
from deskhand.events.values import OWNER
from deskhand.store import ledger, log, records, spending
from deskhand.store.database import Connection, Database, brief_transaction

# Their ids are never used again. A secret's is its name, and the log names tokens and workspaces for good.
_STREAMS: dict[str, Stream[Any, Any]] = {
    stream.kind: stream for stream in (BATCHES, BOTS, ROUTINES, SCHEDULES, SERVERS)
}

_TASKS = """
    SELECT 'task', id FROM tasks WHERE deleted
        AND EXISTS (SELECT FROM events WHERE (stream_kind, stream_id, version) = ('task', id, 1))
        AND NOT EXISTS (SELECT FROM owed_work WHERE stream_id = id)
        AND NOT EXISTS (SELECT FROM claims WHERE stream_id = id AND expires_at > now())
"""
_RECORDS = """
    SELECT kind, id FROM records WHERE deleted AND kind = ANY (%(kinds)s)
        AND EXISTS (SELECT FROM events WHERE (stream_kind, stream_id, version) = (kind, id, 1))
        AND EXISTS (
            SELECT FROM events WHERE (stream_kind, stream_id, version, type)
                = (kind, id, (state ->> 'version')::integer, kind || '_deleted')
        )
"""
_ERASE = "DELETE FROM events WHERE (stream_kind, stream_id) = (%(kind)s, %(id)s) AND version < %(version)s"
_FORGET = "WITH texts AS (DELETE FROM task_texts WHERE id = %(id)s) DELETE FROM tasks WHERE id = %(id)s"


async def purgeable(database: Database) -> list[tuple[str, str]]:
    """Each as kind and id. A deleted task that is still being wound up is left for the next time."""
    rows = await database.query(f"{_TASKS} UNION ALL {_RECORDS} ORDER BY 1, 2", {"kinds": [*_STREAMS]})
    return [(kind, stream_id) for kind, stream_id in rows]


async def purge(database: Database, kind: str, stream_id: str) -> bool:
    """False if it is not purgeable any more. `database` is the owner's."""

    async def in_one_transaction(connection: Connection) -> bool:
        session = database.pinned_to(connection)
        async with _rewriting(connection):
            still = f"{_TASKS if kind == 'task' else _RECORDS} AND id = %(id)s"
            if not await session.query(still, {"id": stream_id, "kinds": [kind]}):
                return False
            await (
                _purge_task(session, stream_id) if kind == "task" else _purge_record(session, kind, stream_id)
            )
            return True

    return await database.run(in_one_transaction)


@asynccontextmanager
async def _rewriting(connection: Connection) -> AsyncIterator[None]:
    """Appends wait meanwhile, and no other session ever sees the trigger off."""
    async with brief_transaction(connection):
        await connection.execute("ALTER TABLE events DISABLE TRIGGER events_are_append_only")
        yield
        await connection.execute("ALTER TABLE events ENABLE TRIGGER events_are_append_only")


async def _purge_task(session: Database, task_id: str) -> None:
    history = await log.read(session, task_id)
    last, event = history[-1], TaskPurged(spending.totals(history))
    at = max(datetime.now(UTC), last.at)
    tombstone = Recorded(task_id, last.version + 1, at, event, OWNER, "purge", workspace=last.workspace)
    await session.query(_FORGET, {"id": task_id})
    await log.append(session, [tombstone], evolve(Task(task_id), tombstone), counted=True)
    await session.query(_ERASE, {"kind": "task", "id": task_id, "version": tombstone.version})


async def _purge_record(session: Database, kind: str, record_id: str) -> None:
    record = await records.get(session, _STREAMS[kind], record_id)
    await session.query(_ERASE, {"kind": kind, "id": record_id, "version": record.version})
    await records.project(session, _STREAMS[kind], record_id)
    await ledger.forget(session, record_id)
