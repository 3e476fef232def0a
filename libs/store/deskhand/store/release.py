"""Which schema this release knows. Postgres lets only a session that knows all of its own write."""

from functools import cache
from importlib.resources import files
from typing import Any

from psycopg import AsyncConnection

OUTDATED = "DH001"  # The SQLSTATE of that refusal.


@cache
def scripts() -> dict[str, bytes]:
    folder = files("deskhand.store") / "schema"
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.name.endswith(".sql")}


async def introduce(session: AsyncConnection[Any]) -> None:
    await session.execute("SELECT set_config('deskhand.migrations', %s, false)", [str(len(scripts()))])
