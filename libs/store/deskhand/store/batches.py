"""Changing a batch. Its ledger changes in the same transaction."""

import uuid
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager

from deskhand.events.team.batch_views import BatchView, view_batch
from deskhand.events.team.batches import BATCHES, Batch, BatchEvent
from deskhand.runtime.text import clean
from deskhand.store import ledger, newer, records, vault
from deskhand.store.database import Connection, Database, brief_transaction
from deskhand.store.records import Reach

_NEWEST = """
    SELECT state::text FROM records
    WHERE kind = 'batch' AND NOT deleted AND (%(all)s OR workspace = ANY (%(reach)s::text[]))
        AND (%(routine)s::text IS NULL OR state -> 'terms' ->> 'routine' = %(routine)s)
    ORDER BY (state ->> 'created_at')::timestamptz DESC, id OFFSET %(start)s LIMIT %(limit)s
"""
_ANY_DUE = "SELECT FROM records WHERE kind = 'batch' AND NOT deleted AND due_at <= now() LIMIT 1"


@asynccontextmanager
async def held(database: Database, batch_id: str, routine_id: str) -> AsyncIterator[tuple[Database, Batch]]:
    """All batches of a routine share one lock, so that no two of them start the same key."""
    async with database.locked(records.USING, f"batches of {routine_id}") as session:
        yield session, await records.get(session, BATCHES, batch_id)


async def append(database: Database, batch: Batch, actor: str, events: Sequence[BatchEvent]) -> Batch:
    """For whoever holds it."""
    if not events:
        return batch
    # Masked here too, or the ledger would hold what the log does not.
    stored = await vault.hidden(database, batch.workspace, clean(list(events))) if batch.version else events

    async def in_one_transaction(connection: Connection) -> Batch:
        async with brief_transaction(connection):
            cause = f"batch:{uuid.uuid4()}"
            after = await records.change(database, BATCHES, batch.id, lambda _: stored, actor, cause)
            for event in stored:
                await ledger.project(database, batch.id, event, after.updated_at)
        return after

    return await database.run(in_one_transaction)


async def any_due(database: Database) -> bool:
    return bool(await database.query(_ANY_DUE))


async def newest(
    database: Database, reach: Reach, routine: str | None, start: int, limit: int
) -> list[Batch]:
    within = {"all": reach is None, "reach": list(reach or ()), "routine": routine}
    rows = await database.query(_NEWEST, within | {"start": start, "limit": limit})
    return [newer.decoded(state, Batch) for (state,) in rows]


async def views(database: Database, found: Sequence[Batch]) -> list[BatchView]:
    awaiting = await ledger.awaiting(database, [batch.id for batch in found if batch.counts.running])
    return [view_batch(batch, awaiting.get(batch.id, ())) for batch in found]
