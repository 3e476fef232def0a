"""Screenshots, files, prompts and replies: bytes kept once, by their SHA-256."""

import asyncio
import hashlib
import io
import time
from collections import OrderedDict
from collections.abc import AsyncIterator
from typing import IO

from deskhand.events.values import Blob
from deskhand.store.database import Connection, Database

GRACE_S = 3600.0
_CHUNK_BYTES = 1024 * 1024
_CACHE_BYTES = 64 * 1024 * 1024
_CACHE_S = 15.0  # A conversation reads its own on each turn. After a longer turn, reading again is no cost.

# A put renews the grace period, and its row lock makes a collector that is under way pass it over.
_PUT = """
    INSERT INTO blobs (sha256, size) VALUES (%(sha256)s, %(size)s)
    ON CONFLICT (sha256) DO UPDATE SET put_at = now()
"""
_PUT_CHUNK = "INSERT INTO blob_chunks VALUES (%(sha256)s, %(number)s, %(bytes)b) ON CONFLICT DO NOTHING"
_PUT_SMALL = """
    WITH given (sha256, bytes) AS (SELECT * FROM unnest(%(hashes)s::text[], %(contents)b::bytea[])),
    blob AS (
        INSERT INTO blobs (sha256, size) SELECT sha256, length(bytes) FROM given
        ON CONFLICT (sha256) DO UPDATE SET put_at = now()
    )
    INSERT INTO blob_chunks SELECT sha256, 0, bytes FROM given ON CONFLICT DO NOTHING
"""
_GET_CHUNK = "SELECT bytes FROM blob_chunks WHERE sha256 = %(sha256)s AND number = %(number)s"
_FIND = (
    "SELECT size FROM blobs JOIN blob_refs USING (sha256) WHERE stream_id = %(id)s AND sha256 = %(sha256)s"
)
# Looks at a bounded batch, and sends those that are still in use to the back of the line.
_COLLECT = """
    WITH oldest AS (
        SELECT sha256, EXISTS (SELECT FROM blob_refs WHERE blob_refs.sha256 = blobs.sha256) AS used
        FROM blobs WHERE put_at < now() - make_interval(secs => %(grace_s)s)
        ORDER BY put_at LIMIT 2000 FOR UPDATE SKIP LOCKED
    ),
    kept AS (UPDATE blobs SET put_at = now() WHERE sha256 IN (SELECT sha256 FROM oldest WHERE used))
    DELETE FROM blobs WHERE sha256 IN (SELECT sha256 FROM oldest WHERE NOT used) RETURNING sha256
"""


class MissingBlob(Exception):
    pass


class Blobs:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._cache: OrderedDict[str, tuple[bytes, float]] = OrderedDict()
        self._cached_bytes = 0

    async def put(self, data: bytes) -> Blob:
        return (await self.put_all(data))[0]

    async def put_all(self, *contents: bytes) -> list[Blob]:
        """The small ones share a commit, which is most of what storing them costs."""
        blobs, small = [blob_of(data) for data in contents], dict[str, bytes]()
        # In one order everywhere, so that two puts cannot each hold a row that the other wants.
        for blob, data in sorted(zip(blobs, contents, strict=True), key=lambda each: each[0].sha256):
            if blob.size <= _CHUNK_BYTES:
                small[blob.sha256] = data
            else:
                await self._put_chunks(blob, io.BytesIO(data))
        if small:
            await self._database.query(_PUT_SMALL, {"hashes": [*small], "contents": [*small.values()]})
        for blob, data in zip(blobs, contents, strict=True):
            self._remember(blob.sha256, data)
        return blobs

    async def put_file(self, file: IO[bytes]) -> Blob:
        file.seek(0)
        digest = await asyncio.to_thread(hashlib.file_digest, file, "sha256")  # type: ignore[arg-type]
        blob = Blob(digest.hexdigest(), file.tell())
        await self._put_chunks(blob, file)
        return blob

    async def get(self, blob: Blob) -> bytes:
        if cached := self._cache.get(blob.sha256):
            self._cache[blob.sha256] = cached[0], time.monotonic()
            self._cache.move_to_end(blob.sha256)
            return cached[0]
        data = b"".join([chunk async for chunk in self.stream(blob)])
        self._remember(blob.sha256, data)
        return data

    async def stream(self, blob: Blob) -> AsyncIterator[bytes]:
        for number in range(_chunk_count(blob)):
            rows = await self._database.query(_GET_CHUNK, {"sha256": blob.sha256, "number": number})
            if not rows:
                raise MissingBlob(f"The blob {blob.sha256} is no longer stored.")
            yield rows[0][0]

    async def find(self, task_id: str, sha256: str) -> Blob | None:
        """For a hash from outside: only the task's own reference lets it be read."""
        rows = await self._database.query(_FIND, {"id": task_id, "sha256": sha256})
        return Blob(sha256, rows[0][0]) if rows else None

    async def collect(self, grace_s: float = GRACE_S) -> int:
        """Delete some of those that nothing refers to and that nobody has put lately."""
        return len(await self._database.query(_COLLECT, {"grace_s": grace_s}))

    async def _put_chunks(self, blob: Blob, file: IO[bytes]) -> None:
        async def in_one_transaction(connection: Connection) -> None:
            file.seek(0)
            async with connection.transaction():
                await connection.execute(_PUT, {"sha256": blob.sha256, "size": blob.size})
                for number in range(_chunk_count(blob)):
                    chunk = {"sha256": blob.sha256, "number": number, "bytes": file.read(_CHUNK_BYTES)}
                    await connection.execute(_PUT_CHUNK, chunk)

        await self._database.run(in_one_transaction)

    def _remember(self, key: str, data: bytes) -> None:
        now = time.monotonic()
        self._cached_bytes += len(data) - len(self._cache.pop(key, (b"", now))[0])
        self._cache[key] = data, now
        while self._cache:
            oldest, used_at = next(iter(self._cache.values()))
            if self._cached_bytes <= _CACHE_BYTES and used_at > now - _CACHE_S:
                break
            self._cache.popitem(last=False)
            self._cached_bytes -= len(oldest)


def blob_of(data: bytes) -> Blob:
    return Blob(hashlib.sha256(data).hexdigest(), len(data))


def _chunk_count(blob: Blob) -> int:
    return max(1, -(-blob.size // _CHUNK_BYTES))
