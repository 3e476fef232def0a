"""How busy each bot and each workspace is."""

from datetime import UTC, datetime

import msgspec

from deskhand.events.team.quotas import Quotas, QuotaUse
from deskhand.events.team.views import Workload
from deskhand.store import spending
from deskhand.store.database import Database
from deskhand.store.records import Reach
from deskhand.store.users import LIVE

# A desktop that only shows a finished task's preview does not count: it gives way by itself.
_USE = """
    SELECT workspace, sum(tasks)::integer, sum(computers)::integer, sum(usd)::float8 FROM (
        SELECT workspace, 1, 0, 0 FROM tasks WHERE has_slot
        UNION ALL SELECT workspace, 0, 1, 0 FROM tasks WHERE computer IS NOT NULL AND NOT shows_preview
        UNION ALL SELECT workspace, 0, 1, 0 FROM computers WHERE person_until IS NOT NULL
        UNION ALL SELECT workspace, 0, 0, usd FROM spending WHERE day = %(day)s
    ) AS used (workspace, tasks, computers, usd) GROUP BY workspace
"""
_QUOTAS = """
    SELECT id, (state -> 'quotas')::text FROM records
    WHERE kind = 'workspace' AND NOT deleted AND jsonb_strip_nulls(state -> 'quotas') <> '{}'
"""
_QUEUED = f"""
    SELECT tasks.id, quotas, lacks_computer FROM tasks JOIN ({_QUOTAS}) AS limited (id, quotas)
        ON limited.id = tasks.workspace
    WHERE tasks.id = ANY (%(ids)s) AND queue_rank IS NOT NULL AND (not_before IS NULL OR not_before <= now())
"""
_OF_BOTS = f"""
    SELECT bot,
        count(*) FILTER (WHERE status = 'IN_PROGRESS' AND queue_rank IS NULL),
        count(*) FILTER (WHERE status = 'PENDING' OR queue_rank IS NOT NULL),
        count(*) FILTER (WHERE status NOT IN ('PENDING', 'IN_PROGRESS')),
        count(computer)
    FROM tasks WHERE NOT deleted AND {LIVE} AND (%(all)s OR workspace = ANY (%(reach)s::text[])) GROUP BY bot
"""


async def quota_use(database: Database) -> dict[str, QuotaUse]:
    """By workspace. One that uses nothing is left out."""
    rows = await database.query(_USE, {"day": spending.day_of(datetime.now(UTC))})
    return {workspace: QuotaUse(*used) for workspace, *used in rows}


async def quotas(database: Database) -> dict[str, Quotas]:
    """Of the workspaces that have any."""
    return {id_: msgspec.json.decode(text, type=Quotas) for id_, text in await database.query(_QUOTAS)}


async def queued_under_quotas(database: Database, task_ids: list[str]) -> dict[str, tuple[Quotas, bool]]:
    """For each that waits to start in a workspace with quotas: those, and whether it needs a computer."""
    rows = await database.query(_QUEUED, {"ids": task_ids})
    return {id_: (msgspec.json.decode(text, type=Quotas), lacks) for id_, text, lacks in rows}


async def of_bots(database: Database, reach: Reach) -> dict[str, Workload]:
    rows = await database.query(_OF_BOTS, {"all": reach is None, "reach": list(reach or ())})
    return {bot: Workload(*counts) for bot, *counts in rows}
