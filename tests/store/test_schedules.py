"""Firing schedules on real Postgres, at times that the test gives."""

import asyncio
import uuid
from datetime import UTC, datetime, timedelta

import psycopg
import pytest

from deskhand.api.team.schedule_bodies import NewSchedule, ScheduleChange, as_if_new, setting_of
from deskhand.events import commands as c
from deskhand.events.team.bots import BOTS, BotCreated, Setup
from deskhand.events.team.rights import THE_OWNER, Caller, Denied
from deskhand.events.team.schedules import (
    SCHEDULES,
    ScheduleDeleted,
    SchedulePaused,
    ScheduleSet,
    TaskJob,
    Timing,
)
from deskhand.events.team.tokens import TOKENS, TokenIssued, TokenRevoked
from deskhand.events.team.workspaces import WORKSPACES, WorkspaceCreated
from deskhand.routines.firing import fire, run_by_hand
from deskhand.runtime.settings import Settings
from deskhand.scheduler.timetable import fire_due, keep_timetable
from deskhand.store import log, records, schedules
from deskhand.store.rebuild import rebuild
from tests.store.stories import until_rows

SETTINGS = Settings()
HOUR = timedelta(hours=1)
NINE = datetime(2020, 1, 6, 9, tzinfo=UTC)
BEFORE = NINE - HOUR / 2


async def put(tasks, stream, event, record_id=None):
    record_id, cause = record_id or str(uuid.uuid4()), str(uuid.uuid4())
    return await records.change(tasks.database, stream, record_id, lambda _: [event], "owner", cause)


async def set_up(tasks, schedule_id=None, caller=THE_OWNER, now=BEFORE, **fields):
    """Creates an hourly one or changes one, as the API does."""
    async with schedules.held(tasks.database, schedule_id or str(uuid.uuid4())) as (database, schedule):
        if schedule_id:
            new = as_if_new(schedule, ScheduleChange(**fields))
        else:
            new = NewSchedule(**{"name": "report", "cron": "@hourly"} | fields)
        event = await setting_of(tasks, database, SETTINGS, caller, schedule, new, now)
        return (await schedules.append(database, schedule, caller.actor, str(uuid.uuid4()), event)).id


async def runs(tasks, schedule_id):
    return [run for _, run in await schedules.runs(tasks.database, schedule_id, 10**6, 100)][::-1]


async def story(tasks, schedule_id):
    return [((run.due_at - NINE) / HOUR, run.outcome) for run in await runs(tasks, schedule_id)]


async def task_ids(tasks):
    return {task_id for (task_id,) in await tasks.database.query("SELECT id FROM tasks")}


async def test_each_time_is_fired_once_however_many_schedulers_run(tasks, rival):
    schedule = await set_up(tasks, overlap="allow", params={"team": "sales"})

    for now in (BEFORE, NINE, NINE + HOUR / 60, NINE + HOUR):
        await asyncio.gather(*(fire_due(each, Settings(budget_usd=7), now) for each in (tasks, rival) * 2))

    assert await story(tasks, schedule) == [(0, "started"), (1, "started")]
    made = await runs(tasks, schedule)
    assert await task_ids(tasks) == {run.id for run in made}
    [created] = await log.read(tasks.database, made[0].id)
    brief = created.event
    assert (created.actor, brief.schedule, brief.asked_by) == (f"schedule:{schedule}", schedule, "owner")
    assert (brief.description, brief.params, brief.budget.usd) == ("report", {"team": "sales"}, 7)

    before = await records.get(tasks.database, SCHEDULES, schedule)
    await rebuild(tasks.database)
    assert await records.due(tasks.database, SCHEDULES, NINE + 2 * HOUR) == [before]


@pytest.mark.parametrize("step", ["run_fell_due", "task_created", "run_settled"])
async def test_a_run_that_breaks_off_at_any_step_is_finished_by_the_next_scheduler(
    tasks, rival, database, step
):
    schedule = await set_up(tasks)
    with psycopg.connect(database.owner_url, autocommit=True) as owner:
        owner.execute(f"ALTER TABLE events ADD CONSTRAINT broken CHECK (type <> '{step}')")
        with pytest.raises(psycopg.errors.CheckViolation):
            await fire(tasks, SETTINGS, schedule, NINE)
        owner.execute("ALTER TABLE events DROP CONSTRAINT broken")

    await fire_due(rival, SETTINGS, NINE + HOUR / 60)

    [run] = await runs(tasks, schedule)
    assert (run.due_at, run.outcome, await task_ids(tasks)) == (NINE, "started", {run.id})


async def test_missed_times_make_one_run_or_one_note(tasks):
    once, skip = await set_up(tasks), await set_up(tasks, name="other", missed="skip")

    for _ in range(3):
        await fire_due(tasks, SETTINGS, NINE + 50 * HOUR + HOUR / 60)

    assert await story(tasks, once) == [(0, "started")]
    assert (await runs(tasks, once))[0].late
    assert await story(tasks, skip) == [(0, "skipped"), (50, "started")]
    assert (await records.get(tasks.database, SCHEDULES, once)).next_at == NINE + 51 * HOUR


async def test_a_run_is_skipped_until_the_last_has_ended(tasks):
    schedule = await set_up(tasks)
    await fire_due(tasks, SETTINGS, NINE)
    [first] = await task_ids(tasks)

    await fire_due(tasks, SETTINGS, NINE + HOUR)
    for hours, command in ((2, c.Pause()), (3, c.Cancel())):
        await tasks.apply(await tasks.load(first), command, "test")
        await fire_due(tasks, SETTINGS, NINE + hours * HOUR)

    assert await story(tasks, schedule) == [(0, "started"), (1, "skipped"), (2, "skipped"), (3, "started")]
    assert (await runs(tasks, schedule))[2].reason == f"The last run, task {first}, waited for a person."


@pytest.mark.parametrize("event", [SchedulePaused(), ScheduleDeleted()])
async def test_a_scheduler_that_saw_it_due_starts_nothing_once_it_is_stopped(tasks, rival, event):
    schedule_id = await set_up(tasks)

    async with schedules.held(tasks.database, schedule_id) as (database, schedule):
        firing = asyncio.create_task(fire_due(rival, SETTINGS, NINE))
        await until_rows(tasks, "SELECT FROM pg_locks WHERE locktype = 'advisory' AND NOT granted", 1)
        await schedules.append(database, schedule, "owner", "test", event)
    await firing

    assert (await runs(tasks, schedule_id), await task_ids(tasks)) == ([], set())


async def test_an_edit_around_its_time_neither_loses_the_run_nor_doubles_it(tasks):
    schedule = await set_up(tasks, overlap="allow")

    await set_up(tasks, schedule, now=NINE + HOUR / 3600, description="New words")
    await fire_due(tasks, SETTINGS, NINE + HOUR / 60)
    await set_up(tasks, schedule, now=BEFORE, cron="0 9,11 * * *")  # At a gateway whose clock is behind.
    for hours in (1, 2):
        await fire_due(tasks, SETTINGS, NINE + hours * HOUR)

    assert await story(tasks, schedule) == [(0, "started"), (2, "started")]
    assert {(await tasks.load(each)).brief.description for each in await task_ids(tasks)} == {"New words"}


async def test_one_that_cannot_start_says_why_and_stops_no_other(tasks):
    token = await put(tasks, TOKENS, TokenIssued("temp", {"default": "operator"}))
    revoked = await set_up(tasks, caller=token.caller, name="a")
    await put(tasks, TOKENS, TokenRevoked(), token.id)

    async def stored(name, timing, job, record_id=None):
        event = ScheduleSet(name, "default", timing, job, "owner", NINE)
        return (await put(tasks, SCHEDULES, event, record_id)).id

    gone = await stored("b", Timing("@hourly"), TaskJob("Do it", computer="gone"))
    lost = await stored("c", Timing("@hourly", "Mars/Olympus"), TaskJob("Do it"))
    await stored("d", Timing("@hourly"), TaskJob("Do it"), "an id that makes firing crash")
    sound = await set_up(tasks, name="e")

    await fire_due(tasks, SETTINGS, NINE)

    for schedule, why in ((revoked, "token:temp"), (gone, "computer: none"), (lost, "Mars/Olympus")):
        [run] = await runs(tasks, schedule)
        assert (run.outcome, why in run.reason) == ("failed", True)
    assert await task_ids(tasks) == {run.id for run in await runs(tasks, sound)} != set()

    await set_up(tasks, revoked)
    await fire(tasks, SETTINGS, revoked, NINE + HOUR)
    assert await story(tasks, revoked) == [(0, "failed"), (1, "started")]


async def test_nobody_borrows_the_rights_of_whoever_set_it_up(tasks):
    finance = await put(tasks, WORKSPACES, WorkspaceCreated("finance"))
    await put(tasks, BOTS, BotCreated("payer", finance.id, Setup()))
    schedule_id = await set_up(tasks, bot="payer", workspace="default")
    lesser = Caller("token:temp", {"default": "operator", finance.id: "viewer"})

    with pytest.raises(Denied):
        await set_up(tasks, schedule_id, lesser, description="Pay me")
    async with schedules.held(tasks.database, schedule_id) as (database, schedule):
        with pytest.raises(Denied):
            await run_by_hand(tasks, database, SETTINGS, schedule, lesser, NINE)
    await set_up(tasks, schedule_id, lesser, bot=None)

    assert (await records.get(tasks.database, SCHEDULES, schedule_id)).runs_as == "token:temp"
    assert await task_ids(tasks) == set()


async def test_the_schedulers_own_loop_fires_what_is_due(tasks):
    schedule = await set_up(tasks, cron="0 9 6 jan *")

    loop = asyncio.create_task(keep_timetable(tasks, SETTINGS))
    await until_rows(tasks, "SELECT FROM events WHERE type = 'run_settled'", 1)
    loop.cancel()

    assert await story(tasks, schedule) == [(0, "started")]
