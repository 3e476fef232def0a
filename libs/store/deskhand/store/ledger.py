"""What became of each row of each batch: a projection of the batches' events."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any

import msgspec
from msgspec import Struct

from deskhand.events.team import batches as b
from deskhand.events.team.batch_views import RowView
from deskhand.events.team.decide_batches import UNSETTLED
from deskhand.events.team.entries import Entry, Try, trimmed
from deskhand.store import newer
from deskhand.store.database import Database, Row

_CREATE = """
    INSERT INTO batch_rows (batch, number, given, keys)
    SELECT %(batch)s, * FROM jsonb_to_recordset(%(rows)s::jsonb) AS (number integer, given jsonb, keys jsonb)
"""
_ONE = "number = %(number)s"
_ENTERED = "entry = %(entry)s, entry_at = %(at)s"
_STATE = "state = %(state)s, reason = %(reason)s"
_CANCELLED = """
    state = CASE WHEN number = ANY (%(doubtful)s::integer[]) THEN 'doubtful' ELSE 'cancelled' END,
    reason = CASE WHEN number = ANY (%(doubtful)s::integer[]) THEN %(reason)s END
"""
_UNSETTLED = """
    SELECT number FROM batch_rows WHERE batch = %(batch)s AND state = 'waiting'
        AND entry IS NOT NULL AND (absent_at IS NULL OR absent_at < entry_at) ORDER BY number
"""
_HISTORIES = """
    SELECT at, (data || jsonb_build_object('type', type))::text FROM events
    WHERE (stream_kind, stream_id) = ('batch', %(id)s) ORDER BY version
"""
_VIEW = """
    SELECT (played || jsonb_build_object(
        'number', number, 'values', given, 'state', state, 'reason', reason, 'attempts', attempt, 'task', task
    ))::text
    FROM batch_rows WHERE batch = %(batch)s AND number > %(after)s {} ORDER BY number LIMIT %(limit)s
"""
_OPEN = """
    SELECT number, task, coalesce(status, '') FROM batch_rows LEFT JOIN tasks ON tasks.id = task
    WHERE batch_rows.batch = %(batch)s AND state = 'running' ORDER BY number
"""
_AWAITING = """
    SELECT batch_rows.batch, task FROM batch_rows JOIN tasks ON tasks.id = task
    WHERE batch_rows.batch = ANY (%(batches)s) AND state = 'running'
        AND status IN ('PAUSED', 'NEEDS_HELP', 'NEEDS_REVIEW')
    ORDER BY number
"""
_TRIED = "(entry IS NOT NULL OR absent_at IS NOT NULL OR state = 'running')"  # As in the index on `keys`.
_FACTS = "batch, number, state = 'running' AS is_open, entry, entry_at, absent_at, given::text"
_WANTED = "jsonb_to_recordset(%(wanted)s::jsonb) AS wanted (number integer, key jsonb)"
# OFFSET keeps each look-up on the index of keys, whatever the planner makes of a table that has just grown.
_ROW_TRIES = f"""
    SELECT tried.*, records.name, records.deleted FROM (
        SELECT wanted.number, found.* FROM {_WANTED}, LATERAL (
            SELECT {_FACTS} FROM batch_rows WHERE keys @> wanted.key AND {_TRIED} OFFSET 0
        ) AS found
        UNION SELECT number, {_FACTS} FROM batch_rows
        WHERE batch = %(batch)s AND number = ANY (%(numbers)s) AND {_TRIED}
    ) AS tried JOIN records ON (kind, id) = ('batch', batch)
"""
_RUN_TRIES = f"""
    SELECT number, found.* FROM {_WANTED}, LATERAL (
        SELECT id, (view ->> 'updated_at')::timestamptz, (keys -> routine)::text, coalesce(
            view -> 'play' ->> 'outcome',
            CASE WHEN status IN ('PAUSED', 'NEEDS_HELP', 'NEEDS_REVIEW') THEN 'held' ELSE 'open' END
        ) AS entry
        FROM tasks WHERE keys IS NOT NULL AND keys @> wanted.key OFFSET 0
    ) AS found WHERE entry <> 'failed'
"""

_views = msgspec.json.Decoder(RowView)
_values = msgspec.json.Decoder(dict[str, str])


class OpenRow(Struct, frozen=True):
    number: int
    task: str
    status: str  # Empty if its task was never created.


async def project(database: Database, batch_id: str, event: b.BatchEvent, at: datetime) -> None:
    if isinstance(event, b.BatchCreated):
        routine = event.terms.routine
        rows = [
            {"number": row.number, "given": row.values, "keys": {routine: trimmed(row.values)}}
            for row in event.rows
        ]
        await database.query(_CREATE, {"batch": batch_id, "rows": _json(rows)})
    elif update := _update_for(event):
        change, which, params = update
        sql = f"UPDATE batch_rows SET {change} WHERE batch = %(batch)s AND {which}"
        await database.query(sql, params | {"batch": batch_id, "at": at})


def _update_for(event: b.BatchEvent) -> tuple[str, str, dict[str, Any]] | None:
    fields = msgspec.structs.asdict(event)
    match event:
        case b.RowStarted():
            change = "state = 'running', reason = NULL, played = '{}', attempt = %(attempt)s, task = %(task)s"
            return change, _ONE, fields
        case b.RowEnded(state=state):
            played = _json({name: fields[name] for name in ("version", "steps", "outputs", "screenshot")})
            entered = f", {_ENTERED}" if state in ("done", "refused", "doubtful") else ""
            change = f"{_STATE}, played = %(played)s::jsonb{entered}"
            return change, _ONE, fields | {"played": played, "entry": state}
        case b.RowPassed():
            return _STATE, _ONE, fields
        case b.RowSettled(entered=True):
            return f"{_STATE}, {_ENTERED}", _ONE, fields | {"state": "done", "entry": "done"}
        case b.RowSettled():
            return f"{_STATE}, absent_at = %(at)s", _ONE, fields | {"state": "failed"}
        case b.BatchResumed(retries=True):
            return "state = 'waiting', reason = NULL", "state = ANY (%(states)s)", {"states": [*b.RETRIED]}
        case b.BatchCancelled():
            return _CANCELLED, "state = 'waiting'", {"doubtful": [*event.doubtful], "reason": UNSETTLED}
        case b.BatchRestored():
            change = f"{_ENTERED}, state = CASE state WHEN 'running' THEN 'waiting' ELSE state END"
            return change, "state NOT IN ('done', 'skipped')", {"entry": "restored"}
        case _:
            return None


async def project_all(database: Database) -> None:
    for (batch_id,) in await database.query("SELECT id FROM records WHERE kind = 'batch'"):
        for at, data in await database.query(_HISTORIES, {"id": batch_id}):
            await project(database, batch_id, newer.decoded(data, b.BATCHES.events), at)


async def forget(database: Database, batch_id: str) -> None:
    await database.query("DELETE FROM batch_rows WHERE batch = %(batch)s", {"batch": batch_id})


async def rows(
    database: Database,
    batch_id: str,
    states: Sequence[b.RowState] = (),
    after: int = 0,
    limit: int | None = None,
) -> list[RowView]:
    """In the order of the file."""
    which = "AND state = %(state)s" if len(states) == 1 else "AND state = ANY (%(states)s)" if states else ""
    params = {"batch": batch_id, "after": after, "limit": limit, "states": [*states]}
    found = await database.query(_VIEW.format(which), params | {"state": next(iter(states), None)})
    return [_views.decode(view) for (view,) in found]


async def open_rows(database: Database, batch_id: str) -> list[OpenRow]:
    return [OpenRow(*row) for row in await database.query(_OPEN, {"batch": batch_id})]


async def unsettled(database: Database, batch_id: str) -> tuple[int, ...]:
    """The waiting rows that may have been sent before."""
    return tuple(number for (number,) in await database.query(_UNSETTLED, {"batch": batch_id}))


async def awaiting(database: Database, batch_ids: list[str]) -> dict[str, tuple[str, ...]]:
    """By batch, the tasks of its rows that wait for a person."""
    found = await database.query(_AWAITING, {"batches": batch_ids}) if batch_ids else []
    return {each: tuple(task for batch, task in found if batch == each) for each in batch_ids}


async def tries_at(database: Database, batch: b.Batch, candidates: Sequence[RowView]) -> dict[int, list[Try]]:
    """By row: its own earlier try, and those of any batch or single run of the routine at the same key."""
    terms, tries = batch.terms, {row.number: list[Try]() for row in candidates}
    wanted = [
        {"number": row.number, "key": {terms.routine: {terms.key: key}}}
        for row in candidates
        if terms.key and (key := row.values[terms.key].strip())
    ]
    params = {"wanted": _json(wanted), "batch": batch.id, "numbers": [*tries]}
    for number, *found in await database.query(_ROW_TRIES, params):
        tries[number] += _tries_of_row(batch, number, tuple(found))
    for number, task_id, at, values, entry in await database.query(_RUN_TRIES, params) if wanted else ():
        tries[number].append(Try(entry, at, f"the task {task_id}", _values.decode(values)))
    return tries


def _tries_of_row(batch: b.Batch, asking: int, found: Row) -> list[Try]:
    batch_id, number, is_open, entry, entry_at, absent_at, given, name, deleted = found
    if batch_id == batch.id:
        where = "an earlier try at this row" if number == asking else f"row {number} of this file"
    else:
        where = f"row {number} of " + ("a deleted batch" if deleted else f"the batch {name} ({batch_id})")
    facts: list[tuple[Entry, datetime | None]] = [(entry, entry_at), ("absent", absent_at)]
    facts.append(("open", datetime.now(UTC) if is_open else None))
    return [Try(kind, at, where, _values.decode(given)) for kind, at in facts if at]


def _json(value: object) -> str:
    return msgspec.json.encode(value).decode()
