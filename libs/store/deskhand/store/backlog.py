"""What the scheduler needs to know across tasks: the queue, the leases and the work that nobody holds."""

import json
from collections.abc import Sequence
from datetime import datetime, timedelta

from msgspec import Struct

from deskhand.events.values import Role
from deskhand.store.database import Database

_KNOWN_ROLES = frozenset(Role)  # A newer scheduler offers the work of others.
_MEMORY_WAIT = timedelta(seconds=20)
_MAY_START = """
    queue_rank IS NOT NULL AND (not_before IS NULL OR not_before <= %(now)s)
    AND id <> ALL (%(passed)s::text[])
    AND (status <> 'PENDING' OR session IS NULL OR NOT EXISTS (
        SELECT FROM tasks AS earlier
        WHERE (earlier.workspace, earlier.session) = (tasks.workspace, tasks.session)
            AND earlier.remembering_since > %(remembered_by)s
    ))
"""
# Tasks in one lane can start on the same terms, so a lane that cannot start is passed in one step, however
# long it is. This skips through the index from each lane to the next, and takes the first task of each.
_IN_LANE = "queue_rank IS NOT NULL AND (wants_computer IS NULL OR NOT lacks_computer)"
_LANE = "workspace, lacks_computer, labels, not_before IS NOT NULL"
_NEXT = f"""
    WITH RECURSIVE lanes (place, lacks, needs, is_timed) AS (
        (SELECT {_LANE} FROM tasks WHERE {_IN_LANE} ORDER BY 1, 2, 3, 4 LIMIT 1)
        UNION ALL
        SELECT following.* FROM lanes, LATERAL (
            SELECT {_LANE} FROM tasks WHERE {_IN_LANE} AND ({_LANE}) > (place, lacks, needs, is_timed)
            ORDER BY 1, 2, 3, 4 LIMIT 1
        ) AS following
    )
    SELECT first.* FROM lanes, LATERAL (
        SELECT id, queue_rank FROM tasks
        WHERE {_IN_LANE} AND ({_LANE}) = (place, lacks, needs, is_timed) AND {_MAY_START}
            AND queue_rank <= CASE WHEN is_timed THEN %(now)s::timestamptz ELSE 'infinity' END
        ORDER BY queue_rank LIMIT 1
    ) AS first
    WHERE place <> ALL (%(closed)s::text[])
        AND (NOT lacks OR place <> ALL (%(no_computers)s::text[]) AND needs <@ ANY (%(offers)s::jsonb[]))
    UNION ALL
    SELECT first.* FROM computers, LATERAL (
        SELECT id, queue_rank FROM tasks
        WHERE wants_computer = computers.id AND lacks_computer AND {_MAY_START}
        ORDER BY queue_rank LIMIT 1
    ) AS first
    WHERE computers.id = ANY (%(named)s::text[]) AND computers.workspace <> ALL (%(no_computers)s::text[])
    ORDER BY 2 LIMIT 1
"""
_STIRS = """
    SELECT EXISTS (SELECT FROM tasks WHERE queue_rank IS NOT NULL) OR EXISTS (SELECT FROM owed_work)
        OR EXISTS (SELECT FROM tasks WHERE machine IS NOT NULL)
        OR EXISTS (SELECT FROM computers WHERE person_until IS NOT NULL)
        OR EXISTS (SELECT FROM records WHERE kind = 'batch' AND NOT deleted AND due_at <= now())
"""
_NEXT_DUE = "SELECT min(not_before) FROM tasks WHERE queue_rank IS NOT NULL AND not_before > %(now)s"
_ANY_DUE = """
    SELECT FROM tasks WHERE queue_rank IS NOT NULL AND (not_before IS NULL OR not_before <= %(now)s) LIMIT 1
"""
_SPARE = """
    SELECT shows_preview, spare_since, id, machine, batch FROM tasks
    WHERE spare_since IS NOT NULL ORDER BY 1, 2, 3
"""
_UNHELD = """
    SELECT stream_id, role, key FROM owed_work
    WHERE due_at <= %(due_by)s AND NOT EXISTS (
        SELECT FROM claims
        WHERE (claims.stream_id, claims.role) = (owed_work.stream_id, owed_work.role) AND expires_at > now()
    )
"""
_OWES = "SELECT FROM owed_work WHERE role = %(role)s AND due_at <= now() LIMIT 1"
_EPOCHS = """
    SELECT computer, epoch FROM tasks WHERE machine = %(id)s
    UNION ALL SELECT id, epoch FROM computers WHERE machine = %(id)s AND person_until IS NOT NULL
"""
_ON_SILENT_MACHINES = """
    SELECT id, computer, machine FROM tasks
    WHERE machine IS NOT NULL AND NOT EXISTS (
        SELECT FROM heartbeats
        WHERE heartbeats.id = tasks.machine AND seen_at > now() - make_interval(secs => %(silent_s)s)
    )
"""


class Spare(Struct, frozen=True, order=True):
    """A desktop that no task works on any more. The lesser of two is the one to take first."""

    shows_preview: bool  # If not, it is already being given up.
    since: datetime
    task_id: str
    machine: str
    batch: str | None = None  # Whose next row could go on with it.


async def slots_in_use(database: Database) -> int:
    [(count,)] = await database.query("SELECT count(*) FROM tasks WHERE has_slot")
    return int(count)


async def next_in_line(
    database: Database,
    now: datetime,
    named: list[str],
    offers: list[tuple[str, ...]],
    passed: list[str],
    closed: Sequence[str],
    no_computers: Sequence[str],
) -> str | None:
    """The first task that can start, given these named computers and machines with these labels.

    `closed` and `no_computers` are workspaces at a quota. A task also waits a moment for its session's
    carry-over, if that is on its way.
    """
    params = {"now": now, "named": named, "offers": [json.dumps(each) for each in offers], "passed": passed}
    params |= {"closed": [*closed], "no_computers": [*no_computers], "remembered_by": now - _MEMORY_WAIT}
    rows = await database.query(_NEXT, params)
    return str(rows[0][0]) if rows else None


async def next_due(database: Database, now: datetime) -> datetime | None:
    due: datetime | None = (await database.query(_NEXT_DUE, {"now": now}))[0][0]
    return due


async def is_idle(database: Database) -> bool:
    """Nothing is queued, owed or lent, and no batch is at work."""
    return not (await database.query(_STIRS))[0][0]


async def any_due(database: Database, now: datetime) -> bool:
    return bool(await database.query(_ANY_DUE, {"now": now}))


async def spare_desktops(database: Database) -> list[Spare]:
    return [Spare(*row) for row in await database.query(_SPARE)]


async def unheld_work(database: Database, due_by: datetime) -> list[tuple[str, Role, str]]:
    rows = await database.query(_UNHELD, {"due_by": due_by})
    return [(task_id, Role(role), key) for task_id, role, key in rows if role in _KNOWN_ROLES]


async def owes_now(database: Database, role: Role) -> bool:
    return bool(await database.query(_OWES, {"role": role.value}))


async def epochs_on(database: Database, machine: str) -> dict[str, int]:
    rows = await database.query(_EPOCHS, {"id": machine})
    return {row[0]: row[1] for row in rows}


async def leases_on_silent_machines(database: Database, silent_s: float) -> list[tuple[str, str, str]]:
    """Each as task, computer and machine."""
    rows = await database.query(_ON_SILENT_MACHINES, {"silent_s": silent_s})
    return [(task_id, computer, machine) for task_id, computer, machine in rows]
