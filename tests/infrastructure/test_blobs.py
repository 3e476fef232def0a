"""Blobs in a real S3 server."""

import asyncio
import hashlib
import random
import secrets
import tempfile
import tracemalloc
from contextlib import AsyncExitStack

import msgspec
import pytest
from msgspec.structs import replace

from deskhand.cli.backups import checking, frames, restoring, saving
from deskhand.cli.blobs import check_blobs
from deskhand.events.values import File
from deskhand.runtime.errors import SetupError, Unavailable
from deskhand.runtime.settings import Settings
from deskhand.store import blob_moves, log
from deskhand.store.blobs import SMALL_BYTES, Blobs, MissingBlob
from deskhand.store.database import open_database
from deskhand.store.migrations import migrate
from deskhand.store.snapshot import open_snapshot
from tests.infrastructure.link import Link
from tests.local.site import Site
from tests.store.stories import begun
from tests.support.servers import fresh_database

SHOT, OTHER, FILM = (random.Random(n).randbytes(size) for n, size in enumerate((10**5, 10**5, 9 * 2**20 + 5)))


class Installation:
    def __init__(self, database, seaweed, link, exits):
        self.link, self.prefix, self._seaweed, self._exits = link, secrets.token_hex(4), seaweed, exits
        self.variables = seaweed.variables(self.prefix, link.port) | {"DESKHAND_DATABASE_URL": database.url}

    def settings(self, **changes):
        return msgspec.convert(self.variables | changes, Settings)

    async def database(self, patient=False, **changes):
        settings = self.settings(**changes)
        opening = open_database(settings.database_url, patient=patient, settings=settings)
        return await self._exits.enter_async_context(opening)

    async def process(self, **options):
        return Blobs(await self.database(**options))

    @property
    def hashes(self):
        return sorted(name.partition(".")[0] for name in self._seaweed.objects(self.prefix))


@pytest.fixture
async def here(database, seaweed, monkeypatch):
    await migrate(database.owner_url, database.url)
    with Link(seaweed.port) as link:
        monkeypatch.setenv("AWS_METADATA_ENDPOINT", f"http://127.0.0.1:{link.port}")
        async with AsyncExitStack() as exits:
            yield Installation(database, seaweed, link, exits)


async def read(blobs, blob):
    return b"".join([chunk async for chunk in blobs.stream(blob)])


async def test_large_blobs_go_to_the_bucket_once_and_small_ones_stay(here):
    blobs, contents = await here.process(), [b"", bytes(SMALL_BYTES), SHOT, FILM]

    stored = await blobs.put_all(*contents)
    await blobs.put(SHOT)

    assert [await read(blobs, blob) for blob in stored] == contents
    assert here.hashes == sorted(blob.sha256 for blob in stored[2:])
    assert await (await here.database()).query("SELECT count(*) FROM blob_chunks") == [(2,)]
    with pytest.raises(Unavailable, match="DESKHAND_BLOB_URL is not set here"):
        await read(await here.process(DESKHAND_BLOB_URL=None), stored[2])


@pytest.mark.thorough
async def test_a_large_file_passes_both_ways_in_bounded_memory(here):
    blobs, digest = await here.process(), hashlib.sha256()
    with tempfile.TemporaryFile() as file:
        file.truncate(64 * 2**20)
        tracemalloc.start()
        blob = await blobs.put_file(file)
        async for chunk in blobs.stream(blob):
            digest.update(chunk)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()

    assert digest.hexdigest() == blob.sha256
    assert peak < blob.size * 0.75


async def test_a_delete_that_is_under_way_spares_the_same_bytes_put_again(here):
    blobs, collector = await here.process(), await here.process()
    blob, _ = await blobs.put_all(SHOT, OTHER)
    here.link.hold(b"?delete")

    collecting = asyncio.create_task(collector.collect(grace_s=0))
    assert await asyncio.to_thread(here.link.held.wait, 60)
    await blobs.put(SHOT)
    here.link.release()

    assert await collecting == 2
    assert (here.hashes, await read(collector, blob)) == ([blob.sha256], SHOT)


async def test_an_upload_that_outlasts_the_grace_is_made_again_and_leaves_no_orphan(here):
    blobs, collector = await here.process(), await here.process()
    here.link.hold(b"PUT /")

    putting = asyncio.create_task(blobs.put(SHOT))
    assert await asyncio.to_thread(here.link.held.wait, 60)
    await collector.collect(grace_s=0)
    here.link.release()

    assert await read(collector, await putting) == SHOT
    await collector.collect(grace_s=0)
    assert here.hashes == []


async def test_the_object_of_a_process_that_died_before_its_commit_is_collected(here):
    blobs = await here.process()
    here.link.hold(b"PUT /")
    putting = asyncio.create_task(blobs.put(SHOT))
    assert await asyncio.to_thread(here.link.held.wait, 60)
    async with (await here.database()).locked() as session:
        await session.query("BEGIN")
        await session.query("LOCK TABLE blobs")
        here.link.release()
        while not here.hashes:  # noqa: ASYNC110
            await asyncio.sleep(0.02)
        putting.cancel()
        await asyncio.wait([putting])
        await session.query("ROLLBACK")

    await blobs.collect()
    assert len(here.hashes) == 1
    assert (await blobs.collect(grace_s=0), here.hashes) == (0, [])


async def test_in_an_outage_a_worker_keeps_what_it_has_and_waits_to_read_but_the_api_does_not(here):
    worker, api = await here.process(patient=True), await here.process()
    shot = await api.put(SHOT)
    here.link.is_cut = True

    await worker.check()
    assert await read(api, await worker.put(OTHER)) == OTHER
    for attempt in (api.put(FILM), read(api, shot), api.require_readable([shot])):
        with pytest.raises(Unavailable, match="does not answer"):
            await attempt
    reading, refused = asyncio.create_task(read(worker, shot)), here.link.refused
    while here.link.refused < refused + 3 and not reading.done():  # noqa: ASYNC110
        await asyncio.sleep(0.02)
    here.link.is_cut = False
    assert await reading == SHOT

    here.link.is_cut = True
    assert await worker.collect(grace_s=0) == 2
    here.link.is_cut = False
    await worker.collect(grace_s=0)
    assert here.hashes == []


async def test_blobs_move_either_way_while_they_are_read_and_a_move_can_be_stopped(here, tmp_path):
    contents = [FILM, *(SHOT + bytes(n) for n in range(8))]
    stored = await (await here.process(DESKHAND_BLOB_URL=None)).put_all(*contents, b"small")
    database, blobs, site = await here.database(), await here.process(), Site(tmp_path, **here.variables)
    film = blobs.stream(stored[0])
    begun = await anext(film)

    await anext(blob_moves.move(database, "s3"))
    assert len(here.hashes) == 6
    assert site.run("blobs", "move", "s3").stdout.startswith("Moved to s3: 3 blobs")
    assert await blob_moves.count(database) == {"postgres": (1, 5), "s3": (9, sum(map(len, contents)))}
    begun += await anext(film)
    assert all([moved async for _, moved in blob_moves.move(database, "postgres")])

    assert begun + b"".join([chunk async for chunk in film]) == FILM
    plain = await here.process(DESKHAND_BLOB_URL=None)
    assert [await read(plain, blob) for blob in stored] == [*contents, b"small"]
    await database.query("UPDATE stray_objects SET since = since - interval '2 hours'")
    assert (await blobs.collect(), here.hashes) == (0, [])


async def test_an_object_that_is_lost_is_said_to_be_and_can_be_given_up(here, seaweed):
    blobs, database = await here.process(), await here.database()
    blob = await blobs.put(SHOT)
    seaweed.client(here.prefix).delete([*seaweed.objects(here.prefix)])

    with pytest.raises(MissingBlob):
        await read(blobs, blob)
    for forget in (False, True):
        outcomes = blob_moves.move(database, "postgres", forget_missing=forget)
        assert [each async for each in outcomes] == [(blob, False)]

    await blobs.check()
    assert await read(blobs, await blobs.put(SHOT)) == SHOT


async def test_no_backup_is_made_of_a_mistyped_prefix(here):
    await (await here.process()).put(SHOT)
    mistyped = here.settings(DESKHAND_BLOB_URL=f"{here.variables['DESKHAND_BLOB_URL']}x")

    with pytest.raises(SetupError, match="does not hold this installation's blobs"):
        async with open_snapshot(mistyped):
            pass


async def test_a_store_with_tls_is_trusted_by_its_own_authority_alone(
    here, seaweed, authority, other_authority
):
    def process(trusted):
        url = f"https://localhost:{seaweed.tls_port}"
        return here.process(AWS_ENDPOINT_URL=url, AWS_CA_BUNDLE=trusted.file)

    blobs = await process(authority)

    assert await read(blobs, await blobs.put(SHOT)) == SHOT
    with pytest.raises(SetupError, match="AWS_CA_BUNDLE"):
        await (await process(other_authority)).check()


async def test_what_is_set_up_wrongly_is_named_at_start_and_by_the_doctor(here):
    await (await here.process()).put(SHOT)
    assert "takes and gives" in await asyncio.to_thread(check_blobs, here.settings())

    for changes, cause in [
        ({"AWS_SECRET_ACCESS_KEY": "mistyped"}, "refuses the credentials"),
        ({"AWS_ACCESS_KEY_ID": "mistyped"}, "refuses the credentials"),
        ({"AWS_ACCESS_KEY_ID": None}, "Set both"),
        ({"AWS_ACCESS_KEY_ID": None, "AWS_SECRET_ACCESS_KEY": None}, "needs credentials"),
        ({"AWS_ENDPOINT_URL": "127.0.0.1:1"}, "AWS_ENDPOINT_URL is not valid"),
        ({"DESKHAND_BLOB_URL": "s3://absent"}, "no such bucket|bucket exists"),
        ({"DESKHAND_BLOB_URL": "s3://others"}, "access is denied"),
        ({"DESKHAND_BLOB_URL": "s3://kept/mistyped"}, "does not hold this installation's blobs"),
    ]:
        with pytest.raises(SetupError, match=cause) as refusal:
            await (await here.process(**changes)).check()
        assert here.variables["AWS_SECRET_ACCESS_KEY"] not in str(refusal.value)
        with pytest.raises(SetupError, match=cause):
            await asyncio.to_thread(check_blobs, here.settings(**changes))
    with pytest.raises(SetupError, match="DESKHAND_BLOB_URL is not set here"):
        await asyncio.to_thread(check_blobs, here.settings(DESKHAND_BLOB_URL=None))


@pytest.mark.thorough
def test_up_refuses_wrong_credentials_and_a_local_stack_counts_its_blobs(seaweed, tmp_path):
    with Site(tmp_path, **seaweed.variables("local")) as site:
        refused = site.run("up", AWS_SECRET_ACCESS_KEY="mistyped")
        shown = site.run("blobs", "show")

    assert (refused.returncode, "refuses the credentials" in refused.stderr) == (2, True), refused.stderr
    assert shown.stdout == "postgres  0 blobs, 0.0 MB\ns3        0 blobs, 0.0 MB\n", shown.stderr


async def test_a_backup_takes_blobs_from_one_bucket_and_restores_them_to_another(
    here, seaweed, database_server, tmp_path
):
    database = await here.database()
    story = begun(files=(File("film", film := await Blobs(database).put(FILM)),))
    await log.append(database, story.log, story.task)
    with frames.writing(file := tmp_path / "backup") as writer:
        await saving.save(writer, replace(here.settings(), data_dir=tmp_path), with_keys=False)

    with fresh_database(database_server) as new, file.open("rb") as opened:
        there = Installation(new, seaweed, here.link, None)
        settings = replace(there.settings(), data_dir=tmp_path / "new", database_owner_url=new.owner_url)
        await restoring.restore_all(reader := frames.Reader(opened, ""), settings, checking.check(reader))

        async with open_database(new.url, patient=False, settings=settings) as restored:
            assert await Blobs(restored).get(film) == FILM
    assert there.hashes == [film.sha256]
