"""Screenshots, files, prompts and replies: bytes kept once, by their SHA-256.

Each has a row in Postgres, which says whether its bytes are there too or in a bucket.
"""

import asyncio
import hashlib
import io
import time
from collections import OrderedDict
from collections.abc import AsyncIterator, Sequence
from functools import cached_property
from typing import IO

import structlog

from deskhand.events.values import Blob
from deskhand.runtime.errors import Unavailable
from deskhand.runtime.settings import load_settings
from deskhand.store import objects
from deskhand.store.bucket import Bucket, NoSuchObject
from deskhand.store.database import Connection, Database, brief_transaction

GRACE_S = 3600.0
SMALL_BYTES = 32 * 1024  # Up to here, which is most prompts and replies, a blob stays in Postgres.
NO_BUCKET = "Some blobs are kept in a bucket, and DESKHAND_BLOB_URL is not set here. Set it as elsewhere."
_CHUNK_BYTES = 1024 * 1024
_RANGE_BYTES = 4 * _CHUNK_BYTES
_RETRY_S = 0.5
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
_LEAVE_BUCKET = "UPDATE blobs SET object = NULL WHERE sha256 = %(sha256)s AND object IS NOT NULL"
_RENEW = """
    UPDATE blobs SET put_at = now() WHERE sha256 = %(sha256)s
    AND (object IS NOT NULL OR EXISTS (SELECT FROM blob_chunks WHERE sha256 = %(sha256)s)) RETURNING sha256
"""
_GET_CHUNK = """
    SELECT (SELECT bytes FROM blob_chunks WHERE sha256 = %(sha256)s AND number = %(number)s),
        (SELECT object FROM blobs WHERE sha256 = %(sha256)s)
"""
_ONE_IN_BUCKET = (
    "SELECT sha256, size FROM blobs WHERE sha256 = ANY(%(hashes)s) AND object IS NOT NULL LIMIT 1"
)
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

log = structlog.get_logger()


class MissingBlob(Exception):
    pass


class Blobs:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._cache: OrderedDict[str, tuple[bytes, float]] = OrderedDict()
        self._cached_bytes, self.cache_bytes = 0, _CACHE_BYTES

    @cached_property
    def bucket(self) -> Bucket | None:
        settings = self._database.settings or load_settings()
        return Bucket(settings) if settings.blob_url else None

    async def check(self) -> None:
        """At a service's start: a bucket that is set up wrongly stops it, and one that is down does not."""
        try:
            if self.bucket:
                await self.bucket.check()
                await objects.require_ours(self._database, self.bucket)
        except Unavailable as outage:
            log.warning("blob_store_unavailable", error=str(outage))

    async def put(self, data: bytes) -> Blob:
        return (await self.put_all(data))[0]

    async def put_all(self, *contents: bytes) -> list[Blob]:
        """The small ones share a commit, which is most of what storing them costs."""
        blobs, small = [blob_of(data) for data in contents], dict[str, bytes]()
        # In one order everywhere, so that two puts cannot each hold a row that the other wants.
        for blob, data in sorted(zip(blobs, contents, strict=True), key=lambda each: each[0].sha256):
            if blob.size <= (SMALL_BYTES if self.bucket else _CHUNK_BYTES):
                small[blob.sha256] = data
            else:
                await self._put_one(blob, io.BytesIO(data))
        if small:
            await self._database.query(_PUT_SMALL, {"hashes": [*small], "contents": [*small.values()]})
        for blob, data in zip(blobs, contents, strict=True):
            self._remember(blob.sha256, data)
        return blobs

    async def put_file(self, file: IO[bytes]) -> Blob:
        file.seek(0)
        digest = await asyncio.to_thread(hashlib.file_digest, file, "sha256")  # type: ignore[arg-type]
        blob = Blob(digest.hexdigest(), file.tell())
        await self._put_one(blob, file)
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
        number = 0
        while number < _chunk_count(blob):
            for chunk in await self._chunks_from(blob, number):
                number += 1
                yield chunk

    async def require_readable(self, blobs: Sequence[Blob]) -> None:
        """Raises `Unavailable` now if reading them would, for an answer that cannot fail halfway."""
        for row in await self._database.query(_ONE_IN_BUCKET, {"hashes": [blob.sha256 for blob in blobs]}):
            await self._chunks_from(Blob(*row), 0)

    async def find(self, task_id: str, sha256: str) -> Blob | None:
        """For a hash from outside: only the task's own reference lets it be read."""
        rows = await self._database.query(_FIND, {"id": task_id, "sha256": sha256})
        return Blob(sha256, rows[0][0]) if rows else None

    async def collect(self, grace_s: float = GRACE_S) -> int:
        """Delete some of those that nothing refers to and that nobody has put lately."""
        deleted = await self._database.query(_COLLECT, {"grace_s": grace_s})
        try:
            if self.bucket:
                await objects.delete_strays(self._database, self.bucket, grace_s)
        except (Unavailable, TimeoutError) as outage:  # They stay on the books for the next time.
            log.warning("blob_store_unavailable", error=str(outage))
        return len(deleted)

    async def put_in_postgres(self, blob: Blob, file: IO[bytes]) -> None:
        async def in_one_transaction(connection: Connection) -> None:
            file.seek(0)
            async with brief_transaction(connection):
                await connection.execute(_PUT, {"sha256": blob.sha256, "size": blob.size})
                for number in range(_chunk_count(blob)):
                    chunk = {"sha256": blob.sha256, "number": number, "bytes": file.read(_CHUNK_BYTES)}
                    await connection.execute(_PUT_CHUNK, chunk)
                await connection.execute(_LEAVE_BUCKET, {"sha256": blob.sha256})

        await self._database.run(in_one_transaction)

    async def _put_one(self, blob: Blob, file: IO[bytes]) -> None:
        if self.bucket and blob.size > SMALL_BYTES:
            try:
                if not await self._database.query(_RENEW, {"sha256": blob.sha256}):
                    await objects.upload(self._database, self.bucket, blob, file)
                return
            except Unavailable as outage:
                if not self._database.patient:
                    raise
                # A worker holds a paid reply or an action's result, and may be stopped while it waits.
                log.warning("blob_kept_in_postgres", error=str(outage))
        await self.put_in_postgres(blob, file)

    async def _chunks_from(self, blob: Blob, number: int) -> list[bytes]:
        """One chunk or a few. Its place is looked up each time, since a blob may move while it is read."""
        start, lacking, warned = number * _CHUNK_BYTES, None, False
        while True:
            [(chunk, name)] = await self._database.query(
                _GET_CHUNK, {"sha256": blob.sha256, "number": number}
            )
            if chunk is not None:
                return [chunk]
            if name in (None, lacking):
                raise MissingBlob(f"The blob {blob.sha256} is no longer stored.")
            if self.bucket is None:
                raise Unavailable(NO_BUCKET)
            try:
                data = await self.bucket.get(name, start, min(start + _RANGE_BYTES, blob.size))
                return [data[at : at + _CHUNK_BYTES] for at in range(0, len(data), _CHUNK_BYTES)]
            except NoSuchObject:
                lacking = name
            except Unavailable as outage:
                if not self._database.patient:
                    raise
                if not warned:
                    warned = True
                    log.warning("blob_store_unavailable", error=str(outage))
                await asyncio.sleep(_RETRY_S)

    def _remember(self, key: str, data: bytes) -> None:
        now = time.monotonic()
        self._cached_bytes += len(data) - len(self._cache.pop(key, (b"", now))[0])
        self._cache[key] = data, now
        while self._cache:
            oldest, used_at = next(iter(self._cache.values()))
            if self._cached_bytes <= self.cache_bytes and used_at > now - _CACHE_S:
                break
            self._cache.popitem(last=False)
            self._cached_bytes -= len(oldest)


def blob_of(data: bytes) -> Blob:
    return Blob(hashlib.sha256(data).hexdigest(), len(data))


def _chunk_count(blob: Blob) -> int:
    return max(1, -(-blob.size // _CHUNK_BYTES))
