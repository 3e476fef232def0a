"""The streams of bots, workspaces, schedules and the like, and the one table that holds their states.

What uses what is a fact across streams. Whoever comes to use something holds `USING` from the look
to the append, and whoever takes something away holds `REMOVING`. Either goes before any other lock.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from typing import Any, TypeVar

import msgspec
import psycopg

from deskhand.events.commands import Forbidden
from deskhand.events.envelope import NewerEvent, blobs_in
from deskhand.events.team.records import EVERY, Record, Stream
from deskhand.events.team.streams import STREAMS
from deskhand.runtime.text import clean
from deskhand.store import newer, vault
from deskhand.store.database import Database, Row, Shared

R = TypeVar("R", bound=Record)
E = TypeVar("E")
Reach = Sequence[str] | None  # Workspaces. None is all of them.

REMOVING, USING = "setup", Shared("setup")

_PROJECT = """
    INSERT INTO records VALUES (
        %(kind)s, %(id)s, %(workspace)s, %(name)s, %(folded_name)s, %(unique_as)s, %(deleted)s,
        %(uses)s::text[], %(due_at)s, %(state)s::jsonb
    )
    ON CONFLICT (kind, id) DO UPDATE SET
        workspace = excluded.workspace, name = excluded.name, folded_name = excluded.folded_name,
        unique_as = excluded.unique_as, deleted = excluded.deleted, uses = excluded.uses,
        due_at = excluded.due_at, state = excluded.state
"""
# A record keeps every blob that its events hold, until it is deleted.
_WRITES = f"""
    projected AS ({_PROJECT}),
    referenced AS (
        INSERT INTO blob_refs SELECT %(id)s, unnest(%(blobs)s::text[]) WHERE NOT %(deleted)s
        ON CONFLICT DO NOTHING
    ),
    dropped AS (DELETE FROM blob_refs WHERE %(deleted)s AND stream_id = %(id)s)
"""
_APPEND = f"""
    WITH {_WRITES}
    INSERT INTO events
    SELECT %(kind)s, %(id)s, %(expected)s + number, event ->> 'type', 1, %(at)s, %(workspace)s,
        %(actor)s, %(cause)s, event - 'type'
    FROM jsonb_array_elements(%(events)s::jsonb) WITH ORDINALITY AS batch (event, number)
"""
_HAS_CAUSE = """
    SELECT FROM events
    WHERE stream_kind <> 'task' AND (stream_kind, stream_id, cause) = (%(kind)s, %(id)s, %(cause)s) LIMIT 1
"""
_HISTORIES = """
    SELECT stream_id, version, schema_version, at, actor, (data || jsonb_build_object('type', type))::text
    FROM events WHERE stream_kind = %(kind)s {} ORDER BY stream_id, version
"""


async def get(database: Database, stream: Stream[R, Any], record_id: str) -> R:
    """Also one that is deleted. An unknown one has version 0."""
    found = await select(database, stream, "id = %(id)s", id=record_id)
    return found[0] if found else stream.empty(record_id)


async def find(database: Database, stream: Stream[R, Any], name_or_id: str, reach: Reach = None) -> list[R]:
    """The one with that id, or else all with that name, in any letter case."""
    wanted = clean(name_or_id).strip()
    if stream.built_in and wanted.casefold() == stream.built_in.id:
        found = [await get(database, stream, stream.built_in.id)]
    else:
        condition = "NOT deleted AND (id = %(id)s OR folded_name = %(name)s)"
        found = await select(database, stream, condition, id=wanted, name=wanted.casefold())
    found = [each for each in found if _is_within(each, reach)]
    return [each for each in found if each.id == wanted] or found


async def all_of(database: Database, stream: Stream[R, Any], reach: Reach = None) -> list[R]:
    """By name. What belongs to every workspace is within every reach."""
    condition = "NOT deleted" if reach is None else "NOT deleted AND workspace = ANY (%(reach)s)"
    found = await select(database, stream, condition, reach=[*(reach or ()), EVERY])
    built_in = stream.built_in
    if built_in and _is_within(built_in, reach) and all(each.id != built_in.id for each in found):
        found.insert(0, built_in)
    return found


async def due(database: Database, stream: Stream[R, Any], now: datetime) -> list[R]:
    """Less those that only a newer release can change."""
    found = []
    for record_id, state in await _states(database, stream, "NOT deleted AND due_at <= %(now)s", now=now):
        try:
            found.append(newer.decoded_whole(state, stream.state))
        except NewerEvent:
            newer.note_left(record_id)
    return found


async def select(database: Database, stream: Stream[R, Any], condition: str, **params: object) -> list[R]:
    rows = await _states(database, stream, condition, **params)
    return [newer.decoded(state, stream.state) for _, state in rows]


async def change(
    database: Database,
    stream: Stream[R, E],
    record_id: str,
    decide: Callable[[R], Sequence[E]],
    actor: str,
    cause: str,
) -> R:
    """Decides again after a lost race. A cause is one change: a second with the same does nothing."""
    stream_key = {"kind": stream.kind, "id": record_id, "cause": cause}
    while True:
        stored = await _states(database, stream, "id = %(id)s", id=record_id)
        record = newer.decoded_whole(stored[0][1], stream.state) if stored else stream.empty(record_id)
        if record.version and await database.query(_HAS_CAUSE, stream_key):
            return await get(database, stream, record_id)
        if not (events := clean(list(decide(record)))):
            return record
        at = max(datetime.now(UTC), record.updated_at)
        events = await vault.hidden(database, _after(stream, record, events, at, actor).workspace, events)
        after = _after(stream, record, events, at, actor)
        envelope = {"expected": record.version, "at": at, "actor": actor, "cause": cause}
        row = _row(stream, after, {blob.sha256 for blob in blobs_in(tuple(events))})
        try:
            await database.query(_APPEND, row | envelope | {"events": _json(events)})
        except psycopg.errors.UniqueViolation as error:
            if error.diag.constraint_name == "records_are_unique":
                raise Forbidden(
                    f"There is already a {stream.kind} named {after.name}. Choose another name."
                ) from None
        else:
            return after


async def project_all(database: Database) -> None:
    for stream in STREAMS:
        await project(database, stream)


async def project(database: Database, stream: Stream[Any, Any], only: str | None = None) -> None:
    states: dict[str, Record] = {}
    blobs: defaultdict[str, set[str]] = defaultdict(set)
    sql = _HISTORIES.format("AND stream_id = %(id)s" if only else "")
    for record_id, version, schema, at, actor, data in await database.query(
        sql, {"kind": stream.kind, "id": only}
    ):
        if schema > 1:
            raise NewerEvent(f"The {stream.kind} {record_id} is from a newer deskhand. Upgrade this one.")
        record, event = states.get(record_id) or stream.empty(record_id), newer.decoded(data, stream.events)
        record = stream.after(record, event, at.astimezone(UTC), actor)
        blobs[record_id].update(blob.sha256 for blob in blobs_in(event))
        states[record_id] = msgspec.structs.replace(record, version=version)  # A purged one starts late.
    for record in states.values():
        await database.query(f"WITH {_WRITES} SELECT", _row(stream, record, blobs[record.id]))


async def _states(
    database: Database, stream: Stream[Any, Any], condition: str, **params: object
) -> list[Row]:
    sql = (
        f"SELECT id, state::text FROM records WHERE kind = %(kind)s AND {condition} ORDER BY folded_name, id"
    )
    return await database.query(sql, params | {"kind": stream.kind})


def _after(stream: Stream[R, E], record: R, events: Sequence[E], at: datetime, actor: str) -> R:
    for event in events:
        record = stream.after(record, event, at, actor)
    return record


def _is_within(record: Record, reach: Reach) -> bool:
    return reach is None or record.workspace == EVERY or record.workspace in reach


def _row(stream: Stream[Any, Any], record: Record, blobs: set[str]) -> dict[str, object]:
    return {
        "kind": stream.kind,
        "id": record.id,
        "workspace": record.workspace,
        "name": record.name,
        "folded_name": record.name.casefold(),
        "unique_as": record.unique_as,
        "deleted": record.deleted,
        "uses": list(record.uses),
        "due_at": record.due_at,
        "state": _json(record),
        "blobs": sorted(blobs),
    }


def _json(value: object) -> str:
    return msgspec.json.encode(value).decode()
