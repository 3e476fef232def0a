"""Moves blobs between Postgres and the bucket. Each is one commit, so a move can stop and go on at will."""

import asyncio
import hashlib
import tempfile
from collections.abc import AsyncIterator
from typing import Literal

from deskhand.events.values import Blob
from deskhand.runtime.errors import SetupError
from deskhand.store import objects
from deskhand.store.blobs import SMALL_BYTES, Blobs, MissingBlob
from deskhand.store.database import Database

Place = Literal["postgres", "s3"]

_AT_ONCE = 6
_HAS_CHUNKS = "EXISTS (SELECT FROM blob_chunks WHERE blob_chunks.sha256 = blobs.sha256)"
_NEXT = "SELECT sha256, size FROM blobs WHERE sha256 > %(after)s AND {} ORDER BY sha256 LIMIT %(limit)s"
_BOUND_FOR = {
    "postgres": _NEXT.format("object IS NOT NULL"),
    "s3": _NEXT.format(f"size > {SMALL_BYTES} AND {_HAS_CHUNKS}"),
}
_FORGET = "UPDATE blobs SET object = NULL WHERE sha256 = %(sha256)s"
_COUNT = """
    SELECT CASE WHEN object IS NULL THEN 'postgres' ELSE 's3' END, count(*), sum(size)::bigint
    FROM blobs GROUP BY 1
"""


async def count(database: Database) -> dict[Place, tuple[int, int]]:
    """How many blobs each place holds, and how many bytes."""
    found = {place: (number, size) for place, number, size in await database.query(_COUNT)}
    return {"postgres": found.get("postgres", (0, 0)), "s3": found.get("s3", (0, 0))}


async def move(
    database: Database, to: Place, *, forget_missing: bool = False
) -> AsyncIterator[tuple[Blob, bool]]:
    """Yields each blob, and whether it moved. One whose bytes are missing or damaged stays."""
    blobs, after = Blobs(database), ""
    if (bucket := blobs.bucket) is None:
        raise SetupError("Set DESKHAND_BLOB_URL to the bucket that blobs are to move to, or from.")
    await bucket.check()
    if to == "s3":
        await objects.require_ours(database, bucket)

    async def move_one(blob: Blob) -> tuple[Blob, bool]:
        with tempfile.SpooledTemporaryFile(2**20) as spool:
            digest = hashlib.sha256()
            try:
                async for chunk in blobs.stream(blob):
                    digest.update(chunk)
                    spool.write(chunk)
            except MissingBlob:
                if forget_missing:
                    await database.query(_FORGET, {"sha256": blob.sha256})
            if digest.hexdigest() != blob.sha256:
                return blob, False
            if to == "s3":
                await objects.upload(database, bucket, blob, spool)
            else:
                await blobs.put_in_postgres(blob, spool)
        return blob, True

    while rows := await database.query(_BOUND_FOR[to], {"after": after, "limit": _AT_ONCE}):
        for outcome in await asyncio.gather(*(move_one(Blob(*row)) for row in rows)):
            yield outcome
        after = rows[-1][0]
