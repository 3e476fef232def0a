"""What admission holds back for a workspace or a session, and the records behind that."""

import asyncio
from datetime import UTC, datetime, timedelta

import pytest

from deskhand.events import commands as c
from deskhand.events.desk import Heartbeat
from deskhand.events.team.quotas import Quotas
from deskhand.events.team.workspaces import WORKSPACES, WorkspaceChanged, WorkspaceCreated
from deskhand.scheduler.admission import Admission
from deskhand.store import heartbeats, records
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
