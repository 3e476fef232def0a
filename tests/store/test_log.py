"""The rules that Postgres keeps."""

import asyncio

import psycopg
import pytest
from msgspec.structs import replace

from deskhand.events import NewerEvent
from deskhand.events import commands as c
from deskhand.events import task_events as e
from deskhand.events.evolve import fold
from deskhand.events.task import Task
from deskhand.events.team.workspaces import WORKSPACES, WorkspaceCreated
from deskhand.events.values import Blob, File
from deskhand.runtime.errors import SetupError
from deskhand.store import listing, log, records
from deskhand.store.blobs import MissingBlob
from deskhand.store.migrations import migrate
from deskhand.store.rebuild import rebuild
from tests.rules.chance import Chance
from tests.rules.story import Story
from tests.stack.harness import PROJECTIONS


async def create(tasks, task_id="t", **brief):
    return (await tasks.apply(Task(task_id), c.Create(e.TaskCreated("Do it.", **brief)), "test"))[0]


@pytest.mark.parametrize("role", ["url", "owner_url"])
@pytest.mark.parametrize(
    "statement", ["UPDATE events SET actor = 'x'", "DELETE FROM events", "TRUNCATE events"]
)
async def test_the_database_refuses_to_rewrite_the_log(tasks, database, role, statement):
    await create(tasks)

    with (
        psycopg.connect(getattr(database, role)) as connection,
        pytest.raises(psycopg.errors.InsufficientPrivilege),
    ):
        connection.execute(statement)


async def test_an_append_at_the_wrong_version_writes_nothing(tasks):
    story = Story()
    await log.append(tasks.database, story.log, story.task)
    story.at_work()

    with pytest.raises(log.VersionConflict):
        await log.append(tasks.database, story.log, story.task)
    with pytest.raises(psycopg.errors.CheckViolation):
        await log.append(tasks.database, story.log[2:3], Story().task)

    assert await log.read(tasks.database, "t") == story.log[:1]
    assert (await listing.find_task(tasks.database, "t")).version == 1


async def test_writers_who_race_all_decide_again_and_none_is_dropped(tasks, rival):
    stale = await create(tasks)

    await asyncio.gather(*((tasks, rival)[n % 2].apply(stale, c.Say(str(n)), f"say-{n}") for n in range(20)))

    assert sorted((await tasks.load("t")).messages, key=int) == [str(n) for n in range(20)]
    assert (await listing.find_task(tasks.database, "t")).version == 21


async def test_a_process_reads_only_events_newer_than_the_state_it_holds(tasks, rival, database):
    task = await create(tasks)
    await rival.apply(task, c.Say("New."), "test")
    with psycopg.connect(database.owner_url) as owner:
        owner.execute(
            "ALTER TABLE events DISABLE TRIGGER USER; UPDATE events SET type = 'future' WHERE version = 1"
        )

    assert (await tasks.load("t")).messages == ("New.",)
    with pytest.raises(NewerEvent):
        await log.read(tasks.database, "t")


async def test_a_rebuild_gives_the_same_rows_at_any_point_of_any_history(tasks):
    await tasks.database.query("INSERT INTO blobs VALUES (repeat('0', 64), 1)")
    for seed in range(40):
        task, history = Task(f"t{seed}"), Chance(seed).live().log
        for recorded in history[: 1 + seed * 7 % (len(history) + 10)]:
            added = [replace(recorded, stream_id=task.id)]
            task = fold(task, added)
            await log.append(tasks.database, added, task)
    created = [WorkspaceCreated("Finance")]
    await records.change(tasks.database, WORKSPACES, "w", lambda _: created, "owner", "test")

    async def rows():
        return [
            await tasks.database.query(f"SELECT * FROM {table} t ORDER BY t::text") for table in PROJECTIONS
        ]

    before = await rows()
    assert [table for table, held in zip(PROJECTIONS, before, strict=True) if not held] == ["batch_rows"]
    assert await rebuild(tasks.database) == 40
    assert await rows() == before


async def test_an_event_cannot_refer_to_a_blob_that_is_not_there(tasks):
    with pytest.raises(psycopg.errors.ForeignKeyViolation):
        await create(tasks, files=(File("a", Blob("f" * 64, 1)),))

    assert await log.read(tasks.database, "t") == []


async def test_only_a_blob_that_nothing_refers_to_or_has_put_lately_is_collected(tasks, rival):
    shared, orphan, renewed = [await tasks.blobs.put(data) for data in (b"shared", b"orphan", b"renewed")]
    first = await create(tasks, "first", files=(File("a", shared),))
    await create(tasks, "second", files=(File("a", shared),))
    await tasks.apply(first, c.Delete(), "test")
    await tasks.database.query("UPDATE blobs SET put_at = now() - interval '2 hours'")
    await tasks.blobs.put(b"renewed")

    assert await tasks.blobs.collect() == 1

    assert [await rival.blobs.get(blob) for blob in (shared, renewed)] == [b"shared", b"renewed"]
    with pytest.raises(MissingBlob):
        await rival.blobs.get(orphan)


async def test_migrating_is_safe_to_repeat_and_to_race_but_needs_the_owner(database):
    with pytest.raises(SetupError, match="DESKHAND_DATABASE_OWNER_URL"):
        await migrate(database.url, database.url)

    await asyncio.gather(*(migrate(database.owner_url, database.url) for _ in range(3)))

    await migrate(database.url, database.url)
