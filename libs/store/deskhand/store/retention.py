"""Which tasks have screenshots to drop, and which screenshots are gone."""

from datetime import datetime

from deskhand.store.database import Database

_DUE = "SELECT id FROM tasks WHERE pictured_since < %(before)s ORDER BY pictured_since LIMIT %(limit)s"
# A follow-up may have taken the very same picture again.
_DROPPED = """
    SELECT jsonb_array_elements_text(data -> 'hashes') FROM events
    WHERE stream_kind = 'task' AND stream_id = %(id)s AND type = 'screenshots_dropped'
    EXCEPT SELECT sha256 FROM blob_refs WHERE stream_id = %(id)s
"""


async def ended_before(database: Database, before: datetime, limit: int) -> list[str]:
    return [task_id for (task_id,) in await database.query(_DUE, {"before": before, "limit": limit})]


async def dropped_from(database: Database, task_id: str) -> set[str]:
    return {sha256 for (sha256,) in await database.query(_DROPPED, {"id": task_id})}
