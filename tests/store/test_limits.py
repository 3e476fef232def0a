"""What holds a model call back, across workers: the daily cap, rate limits and the cap on calls at once."""

import asyncio
import sys
from datetime import UTC, datetime, timedelta
from itertools import pairwise

import psycopg
import pytest
from msgspec.structs import replace

from deskhand.events import commands as c
from deskhand.events import task_events as e
from deskhand.events.values import Role, Usage
from deskhand.llm.calling import call
from deskhand.llm.faults import ModelError
from deskhand.llm.models import model_of
from deskhand.runtime.settings import Settings
from deskhand.store import log, spending
from deskhand.store.places import place
from tests.rules.story import Story, planned, reply
from tests.store.stories import owing_a_plan, stored, until_rows

PLACES = "SELECT FROM places"
HOLDER = """
import asyncio, sys
from deskhand.store.database import open_database
from deskhand.store.places import place
async def hold():
    async with open_database(sys.argv[1], patient=True) as database, place(database, "model", 1):
        await asyncio.Future()
asyncio.run(hold())
"""


async def answer():
    pass


async def calling(tasks, send=answer, task=None, daily_usd=50.0, **model):
    task, settings = task or owing_a_plan().task, Settings(daily_usd=daily_usd)
    chosen = replace(model_of(task, Role.PLANNER, settings), **model)
    return await call(tasks, task, Role.PLANNER, settings, chosen, send)


async def meet_a_limit(tasks, retry_after_s, **model):
    """Returns how long the call that met it is told to wait."""

    async def send():
        raise ModelError("transient", "Slow down.", retry_after_s, rate_limited=True)

    with pytest.raises(ModelError) as raised:
        await calling(tasks, send, **model)
    return raised.value.retry_after_s


async def test_spending_counts_every_paid_call_by_utc_day_and_outlasts_its_task(tasks):
    story = Story()
    story.now = datetime(2030, 1, 1, 23, 59, 59, tzinfo=UTC)
    story.at_work("answer")
    story.later(1)
    story.do(c.RecordAbort(e.ModelCallAborted(Role.EXECUTOR, "small", Usage(5, 0, 1, 0.1, 3, 2))))
    failure = e.ModelCallFailed(
        Role.EXECUTOR, story.task.version, "small", "transient", "", Usage(7, 1, 0, 0.2)
    )
    story.do(c.RecordFailure(failure))
    story.do(c.Delete())
    story.do(reply(story.task, Role.EXECUTOR))  # It comes late.
    await stored(tasks, story)

    today, yesterday = await spending.recent(tasks.database, story.now.date(), 7)

    assert [(each.role, each.model, each.usage) for each in today.spending] == [
        ("executor", "small", Usage(12, 1, 1, 0.3, 3, 2)),
        ("executor", "model", Usage(10, 1, 1, 0.01)),
    ]
    assert today.usage + yesterday.usage == story.task.usage
    assert await spending.recent(tasks.database, story.now.date(), 1) == [today]


async def test_one_tasks_append_does_not_wait_for_anothers_spending(tasks, database):
    first, second = Story("first").at_work("answer"), Story("second").at_work("answer")
    await stored(tasks, first)

    with psycopg.connect(database.url) as slow:
        assert slow.execute("SELECT 1 FROM spending FOR UPDATE").fetchall()
        await asyncio.wait_for(log.append(tasks.database, second.log, second.task), 30)


async def test_the_daily_cap_counts_today_alone(tasks):
    for days_ago in (0, 1):
        story = owing_a_plan()
        story.now = datetime.now(UTC) - timedelta(days=days_ago)
        story.do(planned(story.task))
        await stored(tasks, story)

    assert await calling(tasks, daily_usd=0.011) is None
    assert isinstance(await calling(tasks, daily_usd=0.01), c.Obstruct)


async def test_a_rate_limit_holds_that_model_at_that_server_and_calls_come_back_one_by_one(tasks, rival):
    lifts_at = datetime.now(UTC) + timedelta(seconds=600)
    assert await meet_a_limit(tasks, 600) == 600

    returns = [(await calling(worker, pytest.fail)).deferral.until for worker in (rival, tasks, rival)]

    assert all(later - earlier > timedelta(0) for earlier, later in pairwise([lifts_at, *returns]))
    assert await tasks.database.query("SELECT last_return - until FROM rate_limits") == [
        (timedelta(seconds=0.75),)
    ]
    assert await calling(rival, served_as="another") is None
    assert await calling(rival, base_url="http://127.0.0.1:1") is None
    await tasks.database.query("UPDATE rate_limits SET until = now()")
    assert await calling(rival) is None


@pytest.mark.parametrize("advice_s", [None, -3.0, float("nan")])
async def test_a_rate_limit_without_usable_advice_holds_calls_for_a_backoff(tasks, advice_s):
    assert await meet_a_limit(tasks, advice_s) == 0.5


async def test_a_wait_too_long_to_retry_through_holds_no_other_task_in_silence(tasks):
    assert await meet_a_limit(tasks, 9000) == 9000

    assert await calling(tasks) is None


async def test_no_more_calls_run_at_once_than_the_cap_however_they_race(tasks, rival):
    inside, most, full = 0, 0, asyncio.Event()

    async def send():
        nonlocal inside, most
        inside += 1
        most = max(most, inside)
        await full.wait()
        await tasks.database.query("SELECT")
        inside -= 1

    calls = asyncio.gather(*(calling((tasks, rival)[n % 2], send, calls_at_once=2) for n in range(12)))
    await until_rows(tasks, PLACES, 12)
    async with asyncio.timeout(60):
        while inside < 2:  # noqa: ASYNC110
            await asyncio.sleep(0.01)
    full.set()

    assert await calls == [None] * 12
    assert most == 2
    assert await tasks.database.query(PLACES) == []


async def test_the_line_moves_in_order_when_its_holder_is_killed(tasks, database):
    served = []

    async def take_a_turn(number):
        async with place(tasks.database, "model", 1):
            served.append(number)

    holder = await asyncio.create_subprocess_exec(sys.executable, "-c", HOLDER, database.url)
    async with asyncio.timeout(90), asyncio.TaskGroup() as line:
        try:
            await until_rows(tasks, PLACES, 1)
            for number in range(3):
                line.create_task(take_a_turn(number))
                await until_rows(tasks, PLACES, number + 2)
            assert served == []
        finally:
            holder.kill()
            await holder.wait()

    assert served == [0, 1, 2]


@pytest.mark.parametrize("stop", [c.Pause(), c.Cancel()], ids=["pause", "cancel"])
async def test_a_call_in_line_is_stopped_and_counts_as_none(tasks, rival, stop):
    story, done = owing_a_plan(), asyncio.Event()
    await stored(tasks, story)
    holding = asyncio.create_task(calling(rival, done.wait, calls_at_once=1))
    await until_rows(tasks, PLACES, 1)
    waiting = asyncio.create_task(calling(tasks, pytest.fail, story.task, calls_at_once=1))
    await until_rows(tasks, PLACES, 2)

    await rival.apply(story.task, stop, "test")

    assert (await waiting).abort.usage == Usage()
    assert len(await tasks.database.query(PLACES)) == 1
    done.set()
    await holding
