"""An older process beside a newer release: it is kept out, or leaves alone what it does not know."""

import asyncio
import json
from datetime import UTC, datetime

import psycopg
import pytest
from structlog.testing import capture_logs

from deskhand.events import NewerEvent
from deskhand.events import commands as c
from deskhand.events.owed import Duty
from deskhand.events.team.schedules import SCHEDULES, SchedulePaused, ScheduleSet, TaskJob, Timing
from deskhand.events.values import Role
from deskhand.runtime.errors import SetupError, Unavailable
from deskhand.scheduler.admission import Admission
from deskhand.scheduler.leases import Machines
from deskhand.scheduler.sweeper import Sweeper
from deskhand.store import claims, log, records
from deskhand.store.migrations import migrate, migrate_or_wait
from deskhand.store.rebuild import rebuild
from deskhand.worker.loop import Worker
from tests.local.processes import eventually
from tests.local.site import Site
from tests.store.stories import begun, owing_a_plan, running, stored, until
from tests.store.test_worker import plan

UPGRADE = "INSERT INTO migrations (script) VALUES ('9999_later.sql')"
PAST = datetime(2020, 1, 1, tzinfo=UTC)


def as_owner(database, statement, *params):
    with psycopg.connect(database.owner_url, autocommit=True) as owner:
        owner.execute("SET deskhand.migrations = 999")
        cursor = owner.execute(statement, params or None)
        return cursor.fetchall() if cursor.description else None


def append_newer(database, kind, stream_id, type_, schema=1, data=None):
    as_owner(
        database,
        "INSERT INTO events SELECT stream_kind, stream_id, max(version) + 1, %s, %s, now(), "
        "'default', '', '', %s FROM events WHERE (stream_kind, stream_id) = (%s, %s) GROUP BY 1, 2",
        *(type_, schema, json.dumps(data or {}), kind, stream_id),
    )


async def test_after_a_newer_migration_this_release_can_neither_write_nor_start(tasks, database):
    task = await tasks.load(await stored(tasks, owing_a_plan()))
    as_owner(database, UPGRADE)

    for write in (
        tasks.apply(task, c.Pause(), "test"),
        claims.take(tasks.database, claims.Claim(task.id, Role.PLANNER, "old"), 0),
        rebuild(tasks.database),
    ):
        with pytest.raises(Unavailable, match="A newer deskhand has upgraded"):
            await write
    with pytest.raises(SetupError, match=r"newer deskhand.*9999_later"):
        await migrate(database.owner_url, database.url)
    assert len(await log.read(tasks.database, task.id)) == task.version


async def test_a_release_that_does_not_say_what_it_knows_cannot_write(tasks, database):
    with (
        psycopg.connect(database.url) as older,
        pytest.raises(psycopg.DatabaseError, match="Upgrade this one"),
    ):
        older.execute("INSERT INTO events VALUES ('task', 't', 1, '', 1, now(), '', '', '', '{}')")


async def test_a_service_without_the_owners_role_waits_for_the_migration(database):
    with capture_logs() as lines:
        waiting = asyncio.create_task(migrate_or_wait(None, database.url))
        await asyncio.to_thread(eventually, lambda: lines)
        assert (lines[0]["event"], waiting.done()) == ("waiting_for_migration", False)

        await migrate(database.owner_url, database.url)
        await asyncio.wait_for(waiting, 60)


def test_a_running_service_stops_once_it_is_outdated(tmp_path, database, nats_url, capfd):
    urls = {"DESKHAND_DATABASE_URL": database.url, "DESKHAND_NATS_URL": nats_url}
    with Site(tmp_path, **urls) as site:
        assert "0001_log" in site.run("migrate", DESKHAND_DATABASE_OWNER_URL=database.owner_url).stdout
        scheduler = site.serve("scheduler")
        eventually(lambda: as_owner(database, "SELECT 1 FROM heartbeats"))

        as_owner(database, UPGRADE)

        assert scheduler.wait(60) == 2
        assert "Error: A newer deskhand has upgraded the database" in capfd.readouterr().err


async def test_tasks_with_newer_events_stay_owed_and_hold_up_nothing(tasks, rival, database):
    newer = [await stored(tasks, story) for story in (begun(), owing_a_plan(), owing_a_plan())]
    append_newer(database, "task", newer[0], "future_happened")
    append_newer(database, "task", newer[1], "task_paused", schema=2)
    append_newer(database, "task", newer[2], "plan_made", data={"intent": "future", "steps": []})
    before = as_owner(database, "SELECT * FROM events ORDER BY 2, 3")
    admission, heard = Admission(rival, 8), []
    sweeper = Sweeper(rival, admission, Machines(rival, lambda: None))
    worker = Worker(Role.PLANNER, tasks, {Duty.PLAN: plan}, on_message=lambda: heard.append(1))

    with capture_logs() as lines:
        async with running(worker, admission, sweeper):
            behind = begun()
            behind.task = await until(rival, await stored(tasks, behind), lambda task: task.plan)
            await asyncio.to_thread(eventually, lambda: len(heard) >= 5)  # Each has come round again.

    assert (
        as_owner(database, "SELECT * FROM events WHERE stream_id = ANY (%s) ORDER BY 2, 3", newer) == before
    )
    owed = as_owner(database, "SELECT stream_id FROM owed_work WHERE role = 'planner'")
    assert {task_id for (task_id,) in owed} == set(newer[1:])
    left = [line["stream_id"] for line in lines if line["event"] == "left_for_newer_release"]
    offered = [line["task_id"] for line in lines if line["event"] == "work_offered_again"]
    assert sorted(left) == sorted(newer)
    assert len(offered) == len(set(offered))
    assert [line for line in lines if line["log_level"] == "error"] == []
    with pytest.raises(NewerEvent):
        await rebuild(tasks.database)


async def test_a_record_with_newer_fields_is_read_but_neither_changed_nor_fired(tasks, database):
    for name in ("known", "more", "other"):
        made = [ScheduleSet(name, "default", Timing("* * * * *"), TaskJob("Do."), "owner", PAST)]
        await records.change(tasks.database, SCHEDULES, name, lambda _, made=made: made, "owner", "test")
    newer = "UPDATE records SET state = jsonb_set(state, %s::text[], '\"future\"') WHERE id = %s"
    as_owner(database, newer, ["job", "colour"], "more")
    as_owner(database, newer, ["job", "type"], "other")
    append_newer(database, "schedule", "other", "schedule_recoloured")
    before = as_owner(database, "SELECT * FROM records ORDER BY id")

    with capture_logs() as lines:
        for _ in range(3):
            assert [each.id for each in await records.due(tasks.database, SCHEDULES, PAST)] == ["known"]
    assert (await records.get(tasks.database, SCHEDULES, "more")).name == "more"
    with pytest.raises(NewerEvent, match="colour"):
        await records.change(
            tasks.database, SCHEDULES, "more", lambda _: [SchedulePaused()], "owner", "pause"
        )
    with pytest.raises(NewerEvent):
        await rebuild(tasks.database)

    assert [line["stream_id"] for line in lines] == ["more", "other"]
    assert as_owner(database, "SELECT * FROM records ORDER BY id") == before
