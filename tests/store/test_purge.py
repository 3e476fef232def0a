"""Purging and screenshot retention, on the log alone."""

import asyncio
import json
from datetime import UTC, datetime

import psycopg
import pytest
from click.testing import CliRunner

from deskhand.cli.purge import purge as purge_command
from deskhand.events import commands as c
from deskhand.events import task_events as e
from deskhand.events.team.bots import BOTS, BotCreated, BotDeleted, Setup
from deskhand.events.values import File, Result, Role, Status, Usage
from deskhand.scheduler.retention import drop_screenshots
from deskhand.store import log, purging, records, retention
from deskhand.store.database import open_database
from deskhand.store.rebuild import rebuild
from deskhand.worker.tasks import Tasks
from tests.rules.story import reply
from tests.store.stories import begun, owing_a_plan, stored

TABLES = ("tasks", "task_texts", "blob_refs", "spending", "records")


async def rows(tasks, *tables):
    return [await tasks.database.query(f"SELECT t::text FROM {table} AS t ORDER BY 1") for table in tables]


async def purge_all(url):
    async with open_database(url, patient=False) as owner:
        return [each for each in await purging.purgeable(owner) if await purging.purge(owner, *each)]


async def test_a_purge_leaves_no_words_and_changes_no_spending(tasks, database):
    gone, kept = begun(title="Telltale").at_work("answer"), begun().at_work("answer")
    for usd in (0.1, 0.2, 1e-08):
        gone.do(reply(gone.task, Role.PLANNER, usage=Usage(3, 2, 1, usd), text="Telltale"))
        gone.later(50_000)
    gone.do(c.Delete())
    winding_up = begun().at_work()
    winding_up.do(c.Delete())
    for story in (gone, kept, winding_up):
        await stored(tasks, story)
    bot = [BotCreated("Telltale", "default", Setup(prompt="Telltale")), BotDeleted()]
    await records.change(tasks.database, BOTS, "b", lambda _: bot, "owner", "test")
    spent = await rows(tasks, "spending")

    with pytest.raises(psycopg.errors.InsufficientPrivilege):
        await purge_all(database.url)
    assert await purge_all(database.owner_url) == [("bot", "b"), ("task", gone.task.id)]

    after = await rows(tasks, *TABLES)
    assert "telltale" not in json.dumps([after, await rows(tasks, "events")]).lower()
    assert await rows(tasks, "spending") == spent
    assert await log.read(tasks.database, kept.task.id) == kept.log
    await rebuild(tasks.database)
    assert await rows(tasks, *TABLES) == after
    assert await purge_all(database.owner_url) == []
    with psycopg.connect(database.owner_url) as owner, pytest.raises(psycopg.Error, match="append-only"):
        owner.execute("DELETE FROM events")


async def test_nothing_brings_a_purged_task_back(tasks, rival, database):
    nothing = await tasks.load("t")
    states = [(await tasks.apply(nothing, c.Create(e.TaskCreated("Do it.")), "create"))[0]]
    states.append((await tasks.apply(states[-1], c.Pause(), "pause"))[0])
    states.append((await rival.apply(states[-1], c.Delete(), "delete"))[0])
    await purge_all(database.owner_url)
    late = c.RecordAbort(e.ModelCallAborted(Role.PLANNER, "model"))
    attempts = [(nothing, c.Create(states[0].brief)), (nothing, c.Dismiss(states[0].brief))]
    attempts += [(states[0], c.Say("Go on.")), (states[1], c.Resume()), (states[2], late)]

    for stale, command in attempts:
        task, events = await Tasks(tasks.database, tasks.bus, "stale").apply(stale, command, "again")
        assert (task.deleted, task.brief.description, events) == (True, "", [])

    assert (await tasks.load("t")).deleted
    assert [each.event for each in await log.read(tasks.database, "t")] == [e.TaskPurged()]


async def test_the_command_erases_only_when_it_is_told_to(tasks, database, tmp_path):
    story = owing_a_plan()
    story.do(c.Delete())
    task_id = await stored(tasks, story)
    env = {"DESKHAND_DATABASE_URL": database.url, "DESKHAND_DATA_DIR": str(tmp_path)}

    def run(*arguments, **more):
        return CliRunner().invoke(purge_command, arguments, env=env | more)

    assert (
        f"task {task_id}\nWould erase 1 deleted task." in (await asyncio.to_thread(run, "--dry-run")).output
    )
    assert "Give --yes" in str((await asyncio.to_thread(run)).exception)
    assert "DESKHAND_DATABASE_OWNER_URL" in str((await asyncio.to_thread(run, "--yes")).exception)
    assert await log.read(tasks.database, task_id) == story.log
    erased = await asyncio.to_thread(run, "--yes", DESKHAND_DATABASE_OWNER_URL=database.owner_url)
    assert "Erased 1 deleted task." in erased.output


async def test_only_the_screenshots_of_tasks_that_ended_long_ago_are_dropped(tasks):
    shot, attached, delivered = await tasks.blobs.put_all(b"shot", b"attached", b"delivered")

    async def pictured(year, ends=True):
        story = begun(files=(File("in.png", attached),)).at_work()
        story.now = story.now.replace(year=year)
        for picture in (shot, attached, delivered):
            story.click()
            story.do(c.RecordResults(story.task.pending.reply, (Result("ok", "", image=picture),)))
        if ends:
            story.do(c.Cancel())
            story.computer(e.ComputerFenced(story.task.lease.epoch))
            story.computer(e.OutputsCollected((File("out.png", delivered),)))
            story.computer(e.ComputerReleased())
        return await stored(tasks, story)

    old, recent, running = await pictured(2020), await pictured(2022), await pictured(2020, ends=False)
    for _ in range(2):
        await drop_screenshots(tasks, datetime(2021, 1, 1, tzinfo=UTC))

    history = await log.read(tasks.database, old)
    assert [each.event for each in history[-2:]] == [
        e.ComputerReleased(),
        e.ScreenshotsDropped((shot.sha256,)),
    ]
    assert (await tasks.load(old)).status is Status.CANCELLED
    found = [await tasks.blobs.find(old, blob.sha256) for blob in (shot, attached, delivered)]
    assert found == [None, attached, delivered]
    assert [await tasks.blobs.find(each, shot.sha256) for each in (recent, running)] == [shot, shot]
    assert await retention.dropped_from(tasks.database, old) == {shot.sha256}
    before = await rows(tasks, *TABLES)
    await rebuild(tasks.database)
    assert await rows(tasks, *TABLES) == before
