"""Reading and appending a task's events."""

from collections.abc import Sequence
from datetime import UTC

import msgspec
import psycopg

from deskhand.events.envelope import Recorded, data_of, decode_event, type_of
from deskhand.events.task import Task
from deskhand.store import projections
from deskhand.store.database import Database, Row

COLUMNS = "stream_id, version, at, type, schema_version, data::text, actor, cause, workspace"
_READ = f"""
    SELECT {COLUMNS} FROM events
    WHERE stream_kind = 'task' AND stream_id = %(id)s AND version > %(after)s
    ORDER BY version LIMIT %(limit)s
"""

# One statement, so one transaction and one round trip. Postgres runs the main INSERT first, and
# the loser of a race fails there, on the key, before it has touched a projection.
_APPEND = f"""
    WITH {projections.WRITES},
    unclaimed AS (DELETE FROM claims WHERE stream_id = %(id)s AND holder = %(holder)s)
    INSERT INTO events
        (stream_kind, stream_id, version, type, schema_version, at, workspace, actor, cause, data)
    SELECT 'task', %(id)s, version, type, schema, at, workspace, actor, cause, data
    FROM jsonb_to_recordset(%(events)s::jsonb) AS batch (
        version integer, type text, schema integer, at timestamptz,
        workspace text, actor text, cause text, data jsonb
    )
"""


class VersionConflict(Exception):
    """The stream has moved on. Reload it and decide again."""


async def read(database: Database, task_id: str, after: int = 0, limit: int | None = None) -> list[Recorded]:
    rows = await database.query(_READ, {"id": task_id, "after": after, "limit": limit})
    return [decode_row(row) for row in rows]


async def append(
    database: Database,
    events: Sequence[Recorded],
    after: Task,
    give_up_claim_of: str | None = None,
    *,
    counted: bool = False,
) -> None:
    """Append all of `events` at the versions they name and project `after`, or do none of it.

    `counted` says that what they spent is in the day's sums already.
    """
    params = projections.params(after, events) | {
        "events": msgspec.json.encode([_columns(recorded) for recorded in events]).decode(),
        "holder": give_up_claim_of,
    }
    if counted:
        params["spent"] = "[]"
    try:
        await database.query(_APPEND, params)
    except psycopg.errors.UniqueViolation:
        raise VersionConflict(after.id, events[0].version - 1) from None


def _columns(recorded: Recorded) -> dict[str, object]:
    return {
        "version": recorded.version,
        "type": type_of(recorded.event),
        "schema": recorded.event.schema,
        "at": recorded.at,
        "workspace": recorded.workspace,
        "actor": recorded.actor,
        "cause": recorded.cause,
        "data": data_of(recorded.event),
    }


def decode_row(row: Row) -> Recorded:
    stream_id, version, at, type_, schema, data, actor, cause, workspace = row
    event = decode_event(type_, msgspec.json.decode(data), schema)
    return Recorded(stream_id, version, at.astimezone(UTC), event, actor, cause, workspace=workspace)
