"""What the installation has spent, by day, role and model. Deleting a task takes nothing back."""

import zlib
from collections.abc import Iterable, Sequence
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal

import msgspec
from msgspec.structs import replace

from deskhand.events.envelope import Recorded
from deskhand.events.task_events import ModelCallAborted, ModelCallFailed, ModelReplied, Spent, TaskPurged
from deskhand.events.usage_views import DayView, SpendingView
from deskhand.events.values import Role, Usage
from deskhand.store.database import Database

_SHARDS = 64

# A WITH clause of the statement that writes the projections.
WRITE = """
    spent AS (
        INSERT INTO spending
        SELECT day, shard, role, model, sum(input_tokens), sum(output_tokens), sum(model_calls), sum(usd),
            sum(cache_read_tokens), sum(cache_write_tokens), workspace
        FROM jsonb_populate_recordset(NULL::spending, %(spent)s::jsonb) GROUP BY 1, 2, 3, 4, workspace
        ON CONFLICT (day, workspace, shard, role, model) DO UPDATE SET
            input_tokens = spending.input_tokens + excluded.input_tokens,
            output_tokens = spending.output_tokens + excluded.output_tokens,
            model_calls = spending.model_calls + excluded.model_calls,
            usd = spending.usd + excluded.usd,
            cache_read_tokens = spending.cache_read_tokens + excluded.cache_read_tokens,
            cache_write_tokens = spending.cache_write_tokens + excluded.cache_write_tokens
    )
"""
USD_OF_DAY = "SELECT coalesce(sum(usd), 0)::float8 FROM spending WHERE day = %(day)s"
_RECENT = """
    SELECT day, role, model, sum(input_tokens)::bigint, sum(output_tokens)::bigint, sum(model_calls)::bigint,
        sum(usd)::float8, sum(cache_read_tokens)::bigint, sum(cache_write_tokens)::bigint
    FROM spending WHERE day BETWEEN %(first)s AND %(last)s
        AND (%(all)s OR workspace = ANY (%(reach)s::text[]))
    GROUP BY day, role, model ORDER BY day DESC, sum(usd) DESC, role, model
"""


def rows(added: Iterable[Recorded]) -> list[dict[str, object]]:
    """For `WRITE`: one for each of these events that used tokens."""
    return [
        msgspec.structs.asdict(spent.usage)
        | {
            "usd": spent.usd,
            "day": spent.day,
            "shard": zlib.crc32(recorded.stream_id.encode()) % _SHARDS,
            "workspace": spent.workspace,
            "role": spent.role,
            "model": spent.model,
        }
        for recorded in added
        for spent in _spent_in(recorded)
    ]


def totals(history: Iterable[Recorded]) -> tuple[Spent, ...]:
    """As few as give the same rows."""
    sums: dict[tuple[date, str, Role, str], tuple[Usage, Decimal]] = {}
    for spent in (spent for recorded in history for spent in _spent_in(recorded)):
        usage, usd = sums.get(
            key := (spent.day, spent.workspace, spent.role, spent.model), (Usage(), Decimal())
        )
        sums[key] = usage + spent.usage, usd + Decimal(spent.usd)
    return tuple(Spent(*key, replace(usage, usd=0.0), str(usd)) for key, (usage, usd) in sums.items())


def _spent_in(recorded: Recorded) -> tuple[Spent, ...]:
    event = recorded.event
    if isinstance(event, ModelReplied | ModelCallFailed | ModelCallAborted) and event.usage != Usage():
        model, usage = event.request.model if isinstance(event, ModelReplied) else event.model, event.usage
        return (Spent(day_of(recorded.at), recorded.workspace, event.role, model, usage, str(usage.usd)),)
    return event.spent if isinstance(event, TaskPurged) else ()


def day_of(moment: datetime) -> date:
    return moment.astimezone(UTC).date()


def end_of(day: date) -> datetime:
    return datetime.combine(day + timedelta(days=1), time(), UTC)


async def recent(
    database: Database, today: date, days: int, reach: Sequence[str] | None = None
) -> list[DayView]:
    """Newest first. Of the days without a call, only `today` is there."""
    by_day: dict[date, list[SpendingView]] = {today: []}
    span = {"first": today - timedelta(days=days - 1), "last": today}
    within = {"all": reach is None, "reach": list(reach or ())}
    for day, role, model, *usage in await database.query(_RECENT, span | within):
        by_day.setdefault(day, []).append(SpendingView(role, model, Usage(*usage)))
    return [
        DayView(day, sum((each.usage for each in parts), Usage()), parts) for day, parts in by_day.items()
    ]
