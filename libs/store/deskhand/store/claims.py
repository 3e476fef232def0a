"""A short, renewed claim keeps two workers from paying for one model call. Safety never rests on it."""

from collections.abc import Collection

from msgspec import Struct

from deskhand.events.values import Role
from deskhand.store.database import Database

CLAIM_S = 5.0

_TAKE = """
    INSERT INTO claims (stream_id, role, holder, expires_at, version)
    SELECT id, %(role)s, %(holder)s, now() + make_interval(secs => %(seconds)s), version
    FROM tasks WHERE id = %(id)s
    ON CONFLICT (stream_id, role) DO UPDATE SET
        holder = excluded.holder, expires_at = excluded.expires_at, version = excluded.version,
        deaths = CASE WHEN claims.version = excluded.version AND claims.holder <> excluded.holder
                      THEN claims.deaths + 1 ELSE 0 END
    WHERE claims.expires_at < now() OR claims.holder = excluded.holder
    RETURNING deaths
"""
_RENEW = """
    UPDATE claims SET expires_at = now() + make_interval(secs => %(seconds)s)
    WHERE holder = %(holder)s AND stream_id = ANY (%(ids)s)
"""
_GIVE_UP = "DELETE FROM claims WHERE stream_id = %(id)s AND holder = %(holder)s"
_FORGET = "DELETE FROM claims WHERE expires_at < now() - interval '1 hour'"


class Claim(Struct, frozen=True):
    id: str
    role: Role
    holder: str

    @property
    def params(self) -> dict[str, object]:
        return {"id": self.id, "role": self.role.value, "holder": self.holder, "seconds": CLAIM_S}


async def take(database: Database, claim: Claim) -> int | None:
    """None if another worker holds it. Otherwise, how many in a row have died on this same work."""
    rows = await database.query(_TAKE, claim.params)
    return int(rows[0][0]) if rows else None


async def renew(database: Database, task_ids: Collection[str], holder: str) -> None:
    await database.query(_RENEW, {"ids": list(task_ids), "holder": holder, "seconds": CLAIM_S})


async def give_up(database: Database, claim: Claim) -> None:
    await database.query(_GIVE_UP, claim.params)


async def forget_stale(database: Database) -> None:
    await database.query(_FORGET)
