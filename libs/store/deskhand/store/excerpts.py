"""Some of a task's events, picked out by Postgres so that the rest need not be decoded."""

from collections.abc import Collection

from deskhand.events.envelope import Recorded
from deskhand.store.database import Database
from deskhand.store.log import COLUMNS, decode_row

_OF_TASK = "FROM events WHERE stream_kind = 'task' AND stream_id = %(id)s"


async def of_types(
    database: Database, task_id: str, types: Collection[str], after: int = 0, limit: int | None = None
) -> list[Recorded]:
    rows = await database.query(
        f"SELECT {COLUMNS} {_OF_TASK} AND version > %(after)s AND type = ANY (%(types)s) "
        "ORDER BY version LIMIT %(limit)s",
        {"id": task_id, "after": after, "types": list(types), "limit": limit},
    )
    return [decode_row(row) for row in rows]


async def at_versions(database: Database, task_id: str, versions: Collection[int]) -> list[Recorded]:
    rows = await database.query(
        f"SELECT {COLUMNS} {_OF_TASK} AND version = ANY (%(versions)s::integer[]) ORDER BY version",
        {"id": task_id, "versions": list(versions)},
    )
    return [decode_row(row) for row in rows]


async def has_cause(database: Database, task_id: str, cause: str) -> bool:
    sql = f"SELECT 1 {_OF_TASK} AND cause = %(cause)s LIMIT 1"
    return bool(await database.query(sql, {"id": task_id, "cause": cause}))
