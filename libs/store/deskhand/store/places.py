"""A cap on calls at once, across processes: first come, first served. A dead holder's place lapses."""

import asyncio
import secrets
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from deskhand.runtime.stopping import stop
from deskhand.store.claims import CLAIM_S
from deskhand.store.database import Database

_POLL_S = 0.05
_RENEW_S = CLAIM_S / 4

# Under the lock, tickets commit in the order that they are drawn, so nobody overlooks one that is ahead.
_ENTER = """
    INSERT INTO places (id, endpoint, expires_at)
    SELECT %(id)s, %(endpoint)s, now() + make_interval(secs => %(seconds)s)
    FROM pg_advisory_xact_lock(hashtext(%(endpoint)s))
    ON CONFLICT (id) DO UPDATE SET expires_at = excluded.expires_at
"""
_COUNT_AHEAD = """
    UPDATE places AS own SET expires_at = now() + make_interval(secs => %(seconds)s)
    WHERE id = %(id)s AND expires_at > now()
    RETURNING (
        SELECT count(*) FROM places
        WHERE endpoint = own.endpoint AND ticket < own.ticket AND expires_at > now()
    )
"""
_LEAVE = "DELETE FROM places WHERE id = %(id)s"
_FORGET = "DELETE FROM places WHERE expires_at < now() - interval '1 minute'"


@asynccontextmanager
async def place(database: Database, endpoint: str, at_once: int) -> AsyncIterator[None]:
    params = {"id": secrets.token_hex(12), "endpoint": endpoint, "seconds": CLAIM_S}
    renewing = None
    try:
        await _wait_in_line(database, params, at_once)
        renewing = asyncio.create_task(_keep(database, params))
        yield
    finally:
        if renewing:
            await stop(renewing)
        with suppress(TimeoutError):  # An outage must not delay a pause. The place lapses anyway.
            await asyncio.wait_for(database.query(_LEAVE, params), _RENEW_S)


async def forget_stale(database: Database) -> None:
    await database.query(_FORGET)


async def _wait_in_line(database: Database, params: dict[str, object], at_once: int) -> None:
    while True:
        await database.query(_ENTER, params)
        while ahead := await database.query(_COUNT_AHEAD, params):
            if ahead[0][0] < at_once:
                return
            await asyncio.sleep(_POLL_S)
        await database.query(_LEAVE, params)  # It lapsed and others may have passed, so it goes to the back.


async def _keep(database: Database, params: dict[str, object]) -> None:
    while True:
        await asyncio.sleep(_RENEW_S)
        await database.query(_ENTER, params)
