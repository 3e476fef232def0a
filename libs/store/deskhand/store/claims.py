"""A short, renewed claim keeps two workers from paying for one model call. Safety never rests on it."""

from collections.abc import Collection

from msgspec import Struct

from deskhand.events.envelope import Recorded
from deskhand.events.values import Role
from deskhand.store import log
from deskhand.store.database import Database

CLAIM_S = 5.0

_TAKE = f"""
    SELECT deaths_so_far, {log.COLUMNS}
    FROM (
        SELECT deaths_so_far, (event).*
        FROM claim_and_read(%(id)s, %(role)s, %(holder)s, %(seconds)s, %(after)s)
    ) AS taken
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


class Taken(Struct, frozen=True):
    deaths: int  # Holders in a row that died on this same work.
    newer: list[Recorded]


async def take(database: Database, claim: Claim, after: int) -> Taken | None:
    """Also reads the task's events after version `after`. None if another worker holds the claim."""
    rows = await database.query(_TAKE, claim.params | {"after": after})
    return Taken(rows[0][0], [log.decode_row(row[1:]) for row in rows if row[1]]) if rows else None


async def renew(database: Database, task_ids: Collection[str], holder: str) -> None:
    await database.query(_RENEW, {"ids": list(task_ids), "holder": holder, "seconds": CLAIM_S})


async def give_up(database: Database, claim: Claim) -> None:
    await database.query(_GIVE_UP, claim.params)


async def forget_stale(database: Database) -> None:
    await database.query(_FORGET)
