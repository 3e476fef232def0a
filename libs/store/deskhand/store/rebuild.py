"""Throws the projections away and makes them again from the log."""

from deskhand.events.envelope import NewerEvent
from deskhand.events.evolve import fold
from deskhand.events.task import Task
from deskhand.events.team.streams import STREAMS
from deskhand.store import fleet, ledger, log, projections, records
from deskhand.store.database import Connection, Database

# Readers keep seeing the old rows. Appends and blob collection wait until the new ones are whole.
_CLEAR = b"""
    LOCK TABLE tasks, task_texts, owed_work, blob_refs, blobs, computers, machines, spending, records,
        batch_rows IN EXCLUSIVE MODE;
    DELETE FROM tasks; DELETE FROM task_texts; DELETE FROM owed_work; DELETE FROM blob_refs;
    DELETE FROM computers; DELETE FROM machines; DELETE FROM spending; DELETE FROM records;
    DELETE FROM batch_rows;
"""
_STREAMS = "SELECT stream_id FROM events WHERE stream_kind = 'task' AND (version = 1 OR type = 'task_purged')"
_OTHER_KINDS = "SELECT DISTINCT stream_kind FROM events WHERE stream_kind <> 'task'"
_KINDS = {"computer", "machine", *(stream.kind for stream in STREAMS)}


async def rebuild(database: Database) -> int:
    """Returns the number of tasks. Safe while services run."""

    async def in_one_transaction(connection: Connection) -> int:
        session = database.pinned_to(connection)
        async with connection.transaction():
            await connection.execute(_CLEAR, prepare=False)
            if unknown := {kind for (kind,) in await session.query(_OTHER_KINDS)} - _KINDS:
                raise NewerEvent(f"The log holds a {min(unknown)} of a newer deskhand. Upgrade this one.")
            streams = await session.query(_STREAMS)
            for (task_id,) in streams:
                history = await log.read(session, task_id)
                params = projections.params(fold(Task(task_id), history), history)
                await session.query(f"WITH {projections.WRITES} SELECT", params)
            await fleet.project_all(session)
            await records.project_all(session)
            await ledger.project_all(session)
        return len(streams)

    return await database.run(in_one_transaction)
