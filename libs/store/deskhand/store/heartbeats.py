"""Which processes and machines are alive."""

import asyncio
import os
import socket
from contextlib import suppress

import msgspec
import psycopg
from msgspec import Struct

from deskhand.events.desk import HEARTBEAT_S, Heartbeat
from deskhand.events.views import ServiceView
from deskhand.store.database import CONNECTING, OUTAGES, Database
from deskhand.store.fleet import HOLD_LINGERS

_BEAT = """
    INSERT INTO heartbeats VALUES (
        %(id)s, %(role)s, %(host)s, %(pid)s, now(),
        CASE WHEN %(beat)s::jsonb IS NULL THEN pg_backend_pid() END, %(beat)s::jsonb
    )
    ON CONFLICT (id) DO UPDATE SET
        host = excluded.host, pid = excluded.pid, seen_at = now(), backend_pid = excluded.backend_pid,
        beat = excluded.beat
"""
_ALIVE = """
    seen_at > now() - CASE WHEN backend_pid IS NULL THEN interval '4 s' ELSE interval '10 s' END
    AND (backend_pid IS NULL OR backend_pid IN (SELECT pid FROM pg_stat_get_activity(NULL)))
"""
_SERVICES = f"SELECT role, host, pid FROM heartbeats WHERE {_ALIVE} ORDER BY role, host, pid"
_MACHINES = f"""
    SELECT id, beat::text, coalesce(drained, false) OR beat @> '{{"draining": true}}',
        (SELECT count(*) FROM tasks WHERE machine = heartbeats.id AND NOT on_screen)
        + (SELECT count(*) FROM computers
           WHERE machine = heartbeats.id AND kind = 'persistent' AND person_until IS NOT NULL
               AND NOT {HOLD_LINGERS})
    FROM heartbeats LEFT JOIN machines USING (id) WHERE role = 'desktopd' AND {_ALIVE} ORDER BY id
"""
_FORGET = "DELETE FROM heartbeats WHERE seen_at < now() - interval '1 hour'"


class Machine(Struct):
    id: str
    beat: Heartbeat
    drained: bool
    in_use: int  # Sandboxes.

    @property
    def room(self) -> int:
        return 0 if self.drained else max(self.beat.capacity - self.in_use, 0)


def process_name(role: str) -> str:
    return f"{role}@{socket.gethostname()}:{os.getpid()}"


async def keep_beating(database: Database, role: str) -> None:
    """Announce this process for as long as it lives, on a session that dies with it."""
    params = {"id": process_name(role), "role": role, "host": socket.gethostname(), "pid": os.getpid()}
    while True:
        with suppress(*OUTAGES):
            async with await psycopg.AsyncConnection.connect(database.url, **CONNECTING) as session:
                while True:
                    await session.execute(_BEAT, params | {"beat": None})
                    await asyncio.sleep(3 * HEARTBEAT_S)
        await asyncio.sleep(0.5)


async def record_machine(database: Database, machine: str, beat: Heartbeat) -> None:
    who = {"id": machine, "role": "desktopd", "host": beat.host, "pid": beat.pid}
    await database.query(_BEAT, who | {"beat": msgspec.json.encode(beat).decode()})


async def live_services(database: Database) -> list[ServiceView]:
    return [ServiceView(*row) for row in await database.query(_SERVICES)]


async def live_machines(database: Database) -> list[Machine]:
    rows = await database.query(_MACHINES)
    return [Machine(name, msgspec.json.decode(beat, type=Heartbeat), *rest) for name, beat, *rest in rows]


async def forget_stale(database: Database) -> None:
    await database.query(_FORGET)
