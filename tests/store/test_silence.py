"""One end of a connection to Postgres falls silent, and closes nothing."""

import asyncio
import io
import threading
from urllib.parse import urlsplit

import pytest

from deskhand.runtime.errors import Unavailable
from deskhand.store.blobs import Blobs, blob_of
from deskhand.store.database import open_database
from tests.support.namespaces import namespace, needs_namespaces

REPORT = b"The same result file."


class FreezingFile(io.BytesIO):
    """Its reader's whole loop stands still, in the middle of a transaction."""

    def __init__(self):
        super().__init__(REPORT)
        self.frozen, self.thawed = threading.Event(), threading.Event()

    def read(self, size):
        self.frozen.set()
        assert self.thawed.wait(120)
        return super().read(size)


async def test_a_worker_frozen_while_it_stores_a_file_does_not_hold_up_the_one_that_takes_over(tasks):
    async def store():
        async with open_database(tasks.database.url, patient=True) as own:
            await Blobs(own).put_in_postgres(blob_of(REPORT), file)

    file = FreezingFile()
    first = asyncio.create_task(asyncio.to_thread(asyncio.run, store()))
    assert await asyncio.to_thread(file.frozen.wait, 60)

    try:
        blob = await asyncio.wait_for(tasks.blobs.put_file(io.BytesIO(REPORT)), 45)
    finally:
        file.thawed.set()

    await first
    assert await tasks.blobs.get(blob) == REPORT


async def relay_to(url, host):
    async def pump(reader, writer):
        try:
            while data := await reader.read(65536):
                writer.write(data)
        finally:
            writer.close()

    async def connect(reader, writer):
        answers, requests = await asyncio.open_connection(url.hostname, url.port)
        await asyncio.gather(pump(reader, requests), pump(answers, writer), return_exceptions=True)

    return await asyncio.start_server(connect, host)


@needs_namespaces
@pytest.mark.thorough
async def test_a_query_gives_up_on_a_host_that_has_vanished(tasks):
    async def ask(url):
        async with open_database(url, patient=False) as database:
            await database.query("SELECT pg_sleep(170)")

    url, sleeping = (
        urlsplit(tasks.database.url),
        "SELECT 1 FROM pg_stat_activity WHERE wait_event = 'PgSleep'",
    )
    with namespace() as far:
        relay = await relay_to(url, far.gateway)
        address = f"{far.gateway}:{relay.sockets[0].getsockname()[1]}"
        relayed = url.geturl().replace(f"{url.hostname}:{url.port}", address)
        asking = asyncio.create_task(asyncio.to_thread(far.call, lambda: asyncio.run(ask(relayed))))
        while not await tasks.database.query(f"{sleeping} AND datname = current_database()"):  # noqa: ASYNC110
            await asyncio.sleep(0.05)

        with far.partitioned(), pytest.raises(Unavailable):
            await asyncio.wait_for(asking, 60)
        relay.close()
