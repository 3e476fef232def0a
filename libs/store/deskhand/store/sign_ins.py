"""One-time codes and browsers' sessions, by their digests. Each has its holder's roles as they are now."""

from collections.abc import Sequence

import msgspec

from deskhand.events.team.rights import THE_OWNER, Caller
from deskhand.events.team.tokens import Token
from deskhand.store.database import Database

_ADD = """
    WITH outdated AS (
        DELETE FROM sign_ins WHERE digest <> %(digest)s
            AND (expires_at < now() OR (%(is_invitation)s AND is_invitation AND holder = %(holder)s))
    )
    INSERT INTO sign_ins
    VALUES (%(digest)s, now() + make_interval(secs => %(lifetime_s)s), %(holder)s, %(is_invitation)s)
    ON CONFLICT DO NOTHING
"""
_CURRENT = "FROM sign_ins WHERE digest = ANY (%(digests)s) AND expires_at > now()"
_HOLDER = """
    WITH found AS ({})
    SELECT state::text FROM found LEFT JOIN records ON (kind, id) = ('token', holder)
    WHERE holder IS NULL OR NOT (state -> 'revoked')::boolean
    ORDER BY expires_at DESC LIMIT 1
"""


async def add(
    database: Database, digest: str, lifetime_s: float, holder: str | None, *, is_invitation: bool = False
) -> None:
    """`holder` is a token's id, or None for the owner. An invitation ends that holder's earlier ones."""
    row = {"digest": digest, "lifetime_s": lifetime_s, "holder": holder, "is_invitation": is_invitation}
    await database.query(_ADD, row)


async def holder_of(database: Database, digests: Sequence[str]) -> Caller | None:
    """Of the newest, if several are current."""
    return await _holder(database, f"SELECT holder, expires_at {_CURRENT}", digests)


async def take(database: Database, digests: Sequence[str]) -> Caller | None:
    """Of all who try for one digest, at most one is told its holder."""
    return await _holder(database, f"DELETE {_CURRENT} RETURNING holder, expires_at", digests)


async def _holder(database: Database, found: str, digests: Sequence[str]) -> Caller | None:
    for (state,) in await database.query(_HOLDER.format(found), {"digests": list(digests)}):
        return msgspec.json.decode(state, type=Token).caller if state else THE_OWNER
    return None
