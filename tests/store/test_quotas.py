"""What admission holds back for a workspace or a session, and the records behind that."""

import asyncio
import random
from datetime import UTC, datetime, timedelta

import pytest
from msgspec.structs import replace

from deskhand.events import commands as c
from deskhand.events import task_events as e
from deskhand.events.desk import Heartbeat
from deskhand.events.owed import queue_rank
from deskhand.events.task import Task
from deskhand.events.team.quotas import Quotas
from deskhand.events.team.workspaces import WORKSPACES, WorkspaceChanged, WorkspaceCreated
from deskhand.events.values import Priority
from deskhand.scheduler.admission import Admission
from deskhand.store import backlog, heartbeats, records
from deskhand.store.rebuild import rebuild
from tests.rules.story import planned
from tests.store.stories import begun, owing_a_plan, stored


async def change(tasks, name, event, cause="test"):
    return await records.change(tasks.database, WORKSPACES, name, lambda _: [event], "owner", cause)


async def admitted(tasks, rival, ids, now=None):
    """With two schedulers at it."""
    await heartbeats.record_machine(tasks.database, "machine", Heartbeat("host", 1, 8, ()))
    await asyncio.gather(
        *(Admission(each, 8).admit_once(now or datetime.now(UTC)) for each in (tasks, rival))
    )
    return [(await tasks.load(each)).has_slot for each in ids]


def needing_a_computer(**brief):
    story = owing_a_plan(**brief)
    story.do(planned(story.task))
    return story


async def test_a_workspace_at_its_quota_of_tasks_holds_up_only_its_own(tasks, rival):
    await change(tasks, "small", WorkspaceCreated("small", quotas=Quotas(tasks=2)))
    ids = [await stored(tasks, begun(workspace=name)) for name in ["small"] * 4 + ["default"]]

    *small, other = await admitted(tasks, rival, ids)

    assert (sum(small), other) == (2, True)


async def test_a_quota_of_computers_lets_tasks_that_need_none_start(tasks, rival):
    await change(tasks, "small", WorkspaceCreated("small", quotas=Quotas(computers=1)))
    stories = [
        needing_a_computer(workspace="small"),
        needing_a_computer(workspace="small"),
        begun(workspace="small"),
    ]

    *on_computers, other = await admitted(tasks, rival, [await stored(tasks, each) for each in stories])

    assert (sum(on_computers), other) == (1, True)


async def test_a_workspace_that_has_spent_its_day_starts_nothing_until_its_quota_rises(tasks, rival):
    await change(tasks, "thrifty", WorkspaceCreated("thrifty", quotas=Quotas(daily_usd=0.03)))
    spender = begun(workspace="thrifty")
    spender.now = datetime.now(UTC)
    spender.at_work("answer").attempt("success")
    await stored(tasks, spender)
    ids = [await stored(tasks, begun(workspace="thrifty"))]

    assert await admitted(tasks, rival, ids) == [False]
    await change(tasks, "thrifty", WorkspaceChanged(quotas=Quotas(daily_usd=0.04)), "more")
    assert await admitted(tasks, rival, ids) == [True]


async def test_a_task_waits_for_its_sessions_carry_over_but_only_for_a_moment(tasks, rival):
    earlier = begun(session="s")
    earlier.now = datetime.now(UTC)
    earlier.at_work("answer").attempt("success")
    await stored(tasks, earlier)
    ids = [await stored(tasks, begun(session=name)) for name in ("s", "another")]

    assert await admitted(tasks, rival, ids) == [False, True]
    assert await admitted(tasks, rival, ids, earlier.now + timedelta(seconds=21)) == [True, True]


async def test_racing_changes_all_land_a_repeated_one_lands_once_and_a_rebuild_agrees(tasks):
    await change(tasks, "one", WorkspaceCreated("One"))
    causes = ["a", "b", "c", "a", "b"]

    await asyncio.gather(*(change(tasks, "one", WorkspaceChanged(context=each), each) for each in causes))
    with pytest.raises(c.Forbidden, match="already a workspace named ONE"):
        await change(tasks, "two", WorkspaceCreated("ONE"))
    before = await tasks.database.query("SELECT * FROM records")
    await rebuild(tasks.database)

    assert (await records.get(tasks.database, WORKSPACES, "one")).version == 4
    assert await tasks.database.query("SELECT * FROM records") == before


async def test_the_queue_keeps_its_order_across_workspaces_labels_and_start_times(tasks):
    now, chance, due = datetime.now(UTC), random.Random(7), []
    for number in range(40):
        run_at = chance.choice([None, now - timedelta(hours=chance.random()), now + timedelta(minutes=1)])
        brief = e.TaskCreated("Go.", priority=chance.choice([*Priority]), run_at=run_at)
        brief = replace(brief, workspace=chance.choice("abc"), labels=chance.choice([(), ("x",), ("x", "y")]))
        task, _ = await tasks.apply(Task(str(number)), c.Create(brief), "test")
        if brief.workspace != "c" and not (run_at and run_at > now):
            due.append(task)

    line, now = [], datetime.now(UTC)
    while first := await backlog.next_in_line(tasks.database, now, [], [], line, ["c"], ["c"]):
        line.append(first)

    assert line == [task.id for task in sorted(due, key=queue_rank)]
