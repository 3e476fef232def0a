"""One-time codes and browsers' sessions, by their digests."""

from collections.abc import Sequence

from deskhand.store.database import Database

_ADD = """
    WITH expired AS (DELETE FROM sign_ins WHERE expires_at < now())
    INSERT INTO sign_ins VALUES (%(digest)s, now() + make_interval(secs => %(lifetime_s)s))
    ON CONFLICT DO NOTHING
"""
_CURRENT = "FROM sign_ins WHERE digest = ANY (%(digests)s) AND expires_at > now()"


async def add(database: Database, digest: str, lifetime_s: float) -> None:
    await database.query(_ADD, {"digest": digest, "lifetime_s": lifetime_s})


async def has_any(database: Database, digests: Sequence[str]) -> bool:
    return bool(await database.query(f"SELECT 1 {_CURRENT}", {"digests": list(digests)}))


async def take(database: Database, digests: Sequence[str]) -> bool:
    """Of all who try for one digest, at most one is told True."""
    return bool(await database.query(f"DELETE {_CURRENT} RETURNING 1", {"digests": list(digests)}))
