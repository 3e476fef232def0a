"""Counts for metrics. Each reads only what is live, so none grows with the log."""

from deskhand.events.values import Status
from deskhand.store.database import Database

_WORK = """
    SELECT role, count(*), count(*) FILTER (WHERE holder IS NULL),
        coalesce(extract(epoch FROM now() - min(due_at) FILTER (WHERE holder IS NULL)), 0)::float8
    FROM owed_work LEFT JOIN (SELECT * FROM claims WHERE expires_at > now()) AS held USING (stream_id, role)
    WHERE due_at <= now() GROUP BY role
"""
LIVE_STATUSES = [status for status in Status if not status.ended]
# Spelled out, so that the plan is made knowing how rare these are, and uses the index.
_TASKS = f"""
    SELECT status, count(*) FROM tasks
    WHERE NOT deleted AND status IN ({", ".join(f"'{status}'" for status in LIVE_STATUSES)}) GROUP BY status
"""
_LEASES = """
    SELECT coalesce(kind, 'throwaway'), count(*) FROM tasks LEFT JOIN computers ON computers.id = computer
    WHERE computer IS NOT NULL GROUP BY 1
"""


async def due_work(database: Database) -> dict[str, tuple[int, int, float]]:
    """By role: all of it, what nobody holds, and the seconds for which the oldest of that has been due."""
    return {role: (due, unheld, age_s) for role, due, unheld, age_s in await database.query(_WORK)}


async def live_tasks(database: Database) -> dict[str, int]:
    return {str(status): count for status, count in await database.query(_TASKS)}


async def leases(database: Database) -> dict[str, int]:
    return {str(kind): count for kind, count in await database.query(_LEASES)}
