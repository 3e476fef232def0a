"""Which processes and machines are alive."""

import asyncio
import os
import socket
from contextlib import suppress

import psycopg
from msgspec import Struct

from deskhand.events.desk import HEARTBEAT_S, Heartbeat
from deskhand.events.views import ServiceView
from deskhand.store.database import Database

_BEAT = """
    INSERT INTO heartbeats VALUES (
        %(id)s, %(role)s, %(host)s, %(pid)s, now(),
        CASE WHEN %(own_session)s THEN pg_backend_pid() END, %(capacity)s, %(problem)s
    )
    ON CONFLICT (id) DO UPDATE SET
        host = excluded.host, pid = excluded.pid, seen_at = now(), backend_pid = excluded.backend_pid,
        capacity = excluded.capacity, problem = excluded.problem
"""
_ALIVE = """
    seen_at > now() - CASE WHEN backend_pid IS NULL THEN interval '4 s' ELSE interval '10 s' END
    AND (backend_pid IS NULL OR backend_pid IN (SELECT pid FROM pg_stat_get_activity(NULL)))
"""
_SERVICES = f"SELECT role, host, pid FROM heartbeats WHERE {_ALIVE} ORDER BY role, host, pid"
_MACHINES = f"""
    SELECT id, capacity, capacity - (SELECT count(*) FROM tasks WHERE machine = heartbeats.id), problem
    FROM heartbeats WHERE role = 'desktopd' AND {_ALIVE} ORDER BY id
"""
_FORGET = "DELETE FROM heartbeats WHERE seen_at < now() - interval '1 hour'"


class Machine(Struct, frozen=True):
    id: str
    capacity: int
    room: int
    problem: str | None


def process_name(role: str) -> str:
    return f"{role}@{socket.gethostname()}:{os.getpid()}"


async def keep_beating(database: Database, role: str) -> None:
    """Announce this process for as long as it lives, on a session that dies with it."""
    params = {"id": process_name(role), "role": role, "host": socket.gethostname(), "pid": os.getpid()}
    while True:
        with suppress(psycopg.OperationalError):
            async with await psycopg.AsyncConnection.connect(database.url, autocommit=True) as session:
                while True:
                    await session.execute(
                        _BEAT, params | {"own_session": True, "capacity": 0, "problem": None}
                    )
                    await asyncio.sleep(3 * HEARTBEAT_S)
        await asyncio.sleep(0.5)


async def record_machine(database: Database, machine: str, beat: Heartbeat) -> None:
    who = {"id": machine, "role": "desktopd", "host": beat.host, "pid": beat.pid, "own_session": False}
    await database.query(_BEAT, who | {"capacity": beat.capacity, "problem": beat.problem})


async def live_services(database: Database) -> list[ServiceView]:
    return [ServiceView(*row) for row in await database.query(_SERVICES)]


async def live_machines(database: Database) -> list[Machine]:
    return [Machine(*row) for row in await database.query(_MACHINES)]


async def forget_stale(database: Database) -> None:
    await database.query(_FORGET)
