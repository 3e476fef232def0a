"""What the scheduler needs to know across tasks: the queue, the leases and the work that nobody holds."""

from datetime import datetime

from deskhand.events.values import Role
from deskhand.store.database import Database

_QUEUED = """
    SELECT id, lacks_computer, queue_rank FROM tasks
    WHERE queue_rank IS NOT NULL AND lacks_computer = {lacks}
        AND (not_before IS NULL OR not_before <= %(now)s)
    ORDER BY queue_rank LIMIT %({limit})s
"""
_QUEUE = f"""
    ({_QUEUED.format(lacks="false", limit="slots")})
    UNION ALL ({_QUEUED.format(lacks="true", limit="computers")})
    ORDER BY queue_rank
"""
_NEXT_DUE = "SELECT min(not_before) FROM tasks WHERE queue_rank IS NOT NULL AND not_before > %(now)s"
_UNHELD = """
    SELECT stream_id, role, key FROM owed_work
    WHERE due_at <= %(due_by)s AND NOT EXISTS (
        SELECT FROM claims
        WHERE (claims.stream_id, claims.role) = (owed_work.stream_id, owed_work.role) AND expires_at > now()
    )
"""
_ON_SILENT_MACHINES = """
    SELECT id, computer, machine FROM tasks
    WHERE machine IS NOT NULL AND NOT EXISTS (
        SELECT FROM heartbeats
        WHERE heartbeats.id = tasks.machine AND seen_at > now() - make_interval(secs => %(silent_s)s)
    )
"""


async def slots_in_use(database: Database) -> int:
    [(count,)] = await database.query("SELECT count(*) FROM tasks WHERE has_slot")
    return int(count)


async def queue(database: Database, now: datetime, slots: int, computers: int) -> list[tuple[str, bool]]:
    """In order, the first tasks that need only a slot and the first that also lack a computer."""
    rows = await database.query(_QUEUE, {"now": now, "slots": slots, "computers": computers})
    return [(task_id, lacks_computer) for task_id, lacks_computer, _ in rows]


async def next_due(database: Database, now: datetime) -> datetime | None:
    due: datetime | None = (await database.query(_NEXT_DUE, {"now": now}))[0][0]
    return due


async def unheld_work(database: Database, due_by: datetime) -> list[tuple[str, Role, str]]:
    rows = await database.query(_UNHELD, {"due_by": due_by})
    return [(task_id, Role(role), key) for task_id, role, key in rows]


async def epochs_on(database: Database, machine: str) -> dict[str, int]:
    rows = await database.query("SELECT computer, epoch FROM tasks WHERE machine = %(id)s", {"id": machine})
    return {row[0]: row[1] for row in rows}


async def leases_on_silent_machines(database: Database, silent_s: float) -> list[tuple[str, str, str]]:
    """Each as task, computer and machine."""
    rows = await database.query(_ON_SILENT_MACHINES, {"silent_s": silent_s})
    return [(task_id, computer, machine) for task_id, computer, machine in rows]
