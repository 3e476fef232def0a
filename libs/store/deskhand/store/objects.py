"""The books on a bucket's objects. Postgres knows of each from before it is sent until it is deleted.

Every upload has a name of its own, so deleting an old one can never hit the same bytes put again.
"""

import asyncio
import secrets
from contextlib import suppress
from typing import IO

from deskhand.events.values import Blob
from deskhand.runtime.errors import SetupError
from deskhand.store.bucket import Bucket, NoSuchObject
from deskhand.store.database import Connection, Database, brief_transaction

_DELETE_S = 5.0  # The sweeper waits for it.
_ANNOUNCE = "INSERT INTO stray_objects (object) VALUES (%(object)s) ON CONFLICT DO NOTHING"
_HOLD = "SELECT FROM stray_objects WHERE object = %(object)s AND NOT doomed FOR UPDATE"
_ADOPT = """
    INSERT INTO blobs (sha256, size, object) VALUES (%(sha256)s, %(size)s, %(object)s)
    ON CONFLICT (sha256) DO UPDATE SET put_at = now(), object = excluded.object
"""
_SETTLE = """
    WITH chunks AS (DELETE FROM blob_chunks WHERE sha256 = %(sha256)s)
    DELETE FROM stray_objects WHERE object = %(object)s
"""
_IS_ADOPTED = "SELECT FROM blobs WHERE sha256 = %(sha256)s AND object = %(object)s"
_DISOWN = """
    INSERT INTO stray_objects (object, doomed) VALUES (%(object)s, true)
    ON CONFLICT (object) DO UPDATE SET since = now(), doomed = true
"""
_DOOM = """
    UPDATE stray_objects SET doomed = true WHERE object IN (
        SELECT object FROM stray_objects WHERE since < now() - make_interval(secs => %(grace_s)s)
        LIMIT 500 FOR UPDATE SKIP LOCKED
    ) RETURNING object, now()
"""
# One that was disowned meanwhile may have arrived after it was deleted, and needs deleting again.
_FORGET = "DELETE FROM stray_objects WHERE object = ANY(%(objects)s) AND since < %(doomed_at)s"
_SOME = "SELECT object FROM blobs WHERE object IS NOT NULL ORDER BY sha256 LIMIT 3"


async def upload(database: Database, bucket: Bucket, blob: Blob, file: IO[bytes]) -> None:
    """Make an object the home of the blob's bytes."""
    while True:
        name = f"{blob.sha256}.{secrets.token_hex(8)}"
        await database.query(_ANNOUNCE, {"object": name})
        await bucket.put(name, file)
        if await _adopt(database, blob, name):
            return


async def _adopt(database: Database, blob: Blob, name: str) -> bool:
    params = {"sha256": blob.sha256, "size": blob.size, "object": name}

    async def in_one_transaction(connection: Connection) -> bool:
        async with brief_transaction(connection):
            if (await connection.execute(_HOLD, params)).rowcount:
                await connection.execute(_ADOPT, params)
                await connection.execute(_SETTLE, params)
                return True
            if (await connection.execute(_IS_ADOPTED, params)).rowcount:  # A commit whose answer was lost.
                return True
            await connection.execute(_DISOWN, params)
            return False

    return await database.run(in_one_transaction)


async def delete_strays(database: Database, bucket: Bucket, grace_s: float) -> None:
    while rows := await database.query(_DOOM, {"grace_s": grace_s}):
        names = [name for name, _ in rows]
        async with asyncio.timeout(_DELETE_S):
            await bucket.delete(names)
        await database.query(_FORGET, {"objects": names, "doomed_at": rows[0][1]})


async def require_ours(database: Database, bucket: Bucket) -> None:
    """With a mistyped prefix, older blobs would seem lost and new ones would go astray."""
    rows = await database.query(_SOME)
    for (name,) in rows:
        with suppress(NoSuchObject):
            await bucket.get(name, 0, 1)
            return
    if rows:
        raise SetupError(f"{bucket.url} does not hold this installation's blobs. Correct DESKHAND_BLOB_URL.")
