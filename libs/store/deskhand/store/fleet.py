"""The streams of named computers and of machines, and their projections.

Who has a computer is a fact across streams, so every change is made under `LOCK`, as admission is.
"""

from datetime import UTC, datetime
from functools import reduce
from typing import Any, NamedTuple

import msgspec

from deskhand.events.envelope import NewerEvent
from deskhand.events.fleet import (
    ComputerHandedBack,
    ComputerTakenOver,
    MachineDrained,
    MachineEvent,
    MachineUndrained,
    Named,
    NamedEvent,
    decide_named,
    evolve_named,
)
from deskhand.events.team.records import EVERY
from deskhand.store.database import Database

LOCK = "admission"

_APPEND = """
    WITH projected AS ({projection})
    INSERT INTO events
    VALUES (%(stream)s, %(id)s, %(version)s, %(type)s, 1, %(at)s, %(workspace)s,
            %(actor)s, %(cause)s, %(data)s::jsonb)
"""
_PROJECT_COMPUTER = """
    INSERT INTO computers
    VALUES (%(id)s, %(version)s, %(name)s, %(kind)s, %(machine)s, %(epoch)s, %(person_until)s, %(deleted)s,
            %(workspace)s, %(client)s)
    ON CONFLICT (id) DO UPDATE SET version = excluded.version, epoch = excluded.epoch,
        person_until = excluded.person_until, deleted = excluded.deleted, client = excluded.client
"""
_PROJECT_MACHINE = """
    INSERT INTO machines VALUES (%(id)s, %(version)s, %(drained)s)
    ON CONFLICT (id) DO UPDATE SET version = excluded.version, drained = excluded.drained
"""
_STREAMS = """
    SELECT stream_id, jsonb_agg(data || jsonb_build_object('type', type) ORDER BY version)
    FROM events WHERE stream_kind = %(stream)s GROUP BY stream_id
"""
_LAST_OF_CLIENT = """
    SELECT type FROM events
    WHERE stream_kind = 'computer' AND stream_id = %(id)s AND version > %(version)s - 1000
        AND data ->> 'client' = %(client)s
    ORDER BY version DESC LIMIT 1
"""
_SCREEN = """
    SELECT data ->> 'screen' FROM events WHERE stream_kind = 'computer' AND stream_id = %(id)s AND version = 1
"""
# Such a hold runs beside its machine's desktops, so that neither it nor a task waits for the other's room.
HOLD_LINGERS = """
    EXISTS (SELECT FROM events WHERE stream_kind = 'computer' AND stream_id = computers.id
            AND version = computers.version AND data @> '{"lingers": true}')
"""
_AWAITED = """
    EXISTS (SELECT FROM tasks WHERE wants_computer = computers.id AND lacks_computer
            AND queue_rank IS NOT NULL AND (not_before IS NULL OR not_before <= now()))
"""
_LINGERS = f"""
    {HOLD_LINGERS} AND NOT {_AWAITED}
    AND EXISTS (SELECT FROM heartbeats LEFT JOIN machines USING (id)
                WHERE id = computers.machine AND drained IS NOT true AND NOT beat @> '{{"draining": true}}')
"""
_BEFORE_THE_PERSON = """
    SELECT data ->> 'client', data @> '{"lingers": true}' FROM events
    WHERE stream_kind = 'computer' AND stream_id = %(id)s AND version > %(version)s - 1000
        AND NOT (type = 'computer_taken_over' AND data ->> 'client' IS NULL)
    ORDER BY version DESC LIMIT 1
"""
_UNHELD = "person_until IS NULL AND NOT EXISTS (SELECT FROM tasks WHERE computer = computers.id)"


class Lease(NamedTuple):
    task: str
    machine: str
    workspace: str


async def find(database: Database, name_or_id: str) -> Named | None:
    found = await _named(database, "%(wanted)s IN (id, name)", wanted=name_or_id)
    return found[0] if found else None


async def all_named(database: Database) -> list[Named]:
    return await _named(database, "true")


async def unheld(database: Database) -> list[Named]:
    """Those that a task waits for and nobody has."""
    return await _named(
        database, f"{_UNHELD} AND EXISTS (SELECT FROM tasks WHERE wants_computer = computers.id)"
    )


async def overdue(database: Database) -> list[Named]:
    return await _named(database, f"person_until < now() AND NOT ({_LINGERS})")


async def is_awaited(database: Database, computer_id: str) -> bool:
    """Whether a task is in line for it now."""
    return bool(await _named(database, f"id = %(id)s AND {_AWAITED}", id=computer_id))


async def screen_of(database: Database, computer_id: str) -> str | None:
    rows = await database.query(_SCREEN, {"id": computer_id})
    return rows[0][0] if rows else None


async def deleted_among(database: Database, ids: list[str]) -> tuple[str, ...]:
    rows = await database.query("SELECT id FROM computers WHERE deleted AND id = ANY (%(ids)s)", {"ids": ids})
    return tuple(row[0] for row in rows)


async def leases(database: Database) -> dict[str, Lease]:
    """Of each computer that a task has."""
    rows = await database.query(
        "SELECT computer, id, machine, workspace FROM tasks WHERE computer IS NOT NULL ORDER BY 1"
    )
    return {computer: Lease(*lease) for computer, *lease in rows}


async def lease_of(database: Database, computer_id: str) -> Lease | None:
    sql = "SELECT id, machine, workspace FROM tasks WHERE computer = %(id)s"
    rows = await database.query(sql, {"id": computer_id})
    return Lease(*rows[0]) if rows else None


async def workspace_of(database: Database, name_or_id: str) -> str | None:
    """Of a named computer, or of the task that has a throw-away one."""
    found = await find(database, name_or_id) or await lease_of(database, name_or_id)
    return found.workspace if found else None


async def holder_of(database: Database, computer_id: str) -> str | None:
    lease = await lease_of(database, computer_id)
    return lease.task if lease else None


async def was_lost_by(database: Database, computer: Named, client: str) -> bool:
    """Whether that client's latest hold, if it had one lately, is one that it did not give up itself."""
    rows = await database.query(
        _LAST_OF_CLIENT, {"id": computer.id, "version": computer.version, "client": client}
    )
    return rows == [("computer_taken_over",)]


async def change(database: Database, computer: Named, event: NamedEvent, actor: str, cause: str) -> Named:
    """Raises `Forbidden`. `computer` must have been read under the lock."""
    wanting = await database.query(
        "SELECT id FROM tasks WHERE wants_computer = %(id)s LIMIT 5", {"id": computer.id}
    )
    event = decide_named(computer, event, await holder_of(database, computer.id), [row[0] for row in wanting])
    computer = evolve_named(computer, event)
    await _append(
        database, "computer", _PROJECT_COMPUTER, msgspec.structs.asdict(computer), event, actor, cause
    )
    return computer


async def end_hold(
    database: Database, computer: Named, event: ComputerHandedBack, actor: str, cause: str
) -> Named:
    """As `change`. What a person took from a hold that lingered goes back to that, with its programs open."""
    where = {"id": computer.id, "version": computer.version}
    before = [] if computer.client else await database.query(_BEFORE_THE_PERSON, where)
    computer = await change(database, computer, event, actor, cause)
    if before and before[0][1]:
        returned = ComputerTakenOver(datetime.now(UTC), None, before[0][0], lingers=True)
        computer = await change(database, computer, returned, actor, cause)
    return computer


async def set_drained(database: Database, machine: str, drained: bool, actor: str, cause: str) -> None:
    rows = await database.query("SELECT version, drained FROM machines WHERE id = %(id)s", {"id": machine})
    version, was_drained = rows[0] if rows else (0, False)
    if drained != was_drained:
        state = {"id": machine, "version": version + 1, "drained": drained, "workspace": EVERY}
        event = MachineDrained() if drained else MachineUndrained()
        await _append(database, "machine", _PROJECT_MACHINE, state, event, actor, cause)


async def project_all(database: Database) -> None:
    for computer_id, history in await database.query(_STREAMS, {"stream": "computer"}):
        computer = reduce(evolve_named, _decoded(history, list[NamedEvent]), Named(computer_id))
        await database.query(_PROJECT_COMPUTER, msgspec.structs.asdict(computer))
    for machine, history in await database.query(_STREAMS, {"stream": "machine"}):
        drained = isinstance(_decoded(history, list[MachineEvent])[-1], MachineDrained)
        await database.query(_PROJECT_MACHINE, {"id": machine, "version": len(history), "drained": drained})


def _decoded(history: object, kind: type[list[Any]]) -> list[Any]:
    try:
        return list(msgspec.convert(history, kind))
    except msgspec.ValidationError as error:
        raise NewerEvent(f"An event is from a newer deskhand ({error}). Upgrade this one.") from None


async def _named(database: Database, condition: str, **params: object) -> list[Named]:
    sql = f"SELECT * FROM computers WHERE NOT deleted AND {condition} ORDER BY name"
    return [Named(*row) for row in await database.query(sql, params)]


async def _append(
    database: Database,
    stream: str,
    projection: str,
    state: dict[str, Any],
    event: NamedEvent | MachineEvent,
    actor: str,
    cause: str,
) -> None:
    data = msgspec.to_builtins(event)
    envelope = {
        "stream": stream,
        "type": data.pop("type"),
        "at": datetime.now(UTC),
        "actor": actor,
        "cause": cause,
    }
    params = state | envelope | {"data": msgspec.json.encode(data).decode()}
    await database.query(_APPEND.format(projection=projection), params)
