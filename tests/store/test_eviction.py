"""A preview gives way to a task that needs its desktop, and only then."""

from datetime import UTC, datetime, timedelta

import pytest

from deskhand.events import commands as c
from deskhand.events import task_events as e
from deskhand.events.desk import Heartbeat
from deskhand.events.values import Limits, Priority, Role
from deskhand.scheduler.admission import Admission
from deskhand.store import fleet, heartbeats
from tests.rules.story import planned
from tests.store.stories import begun, owing_a_plan, stored


@pytest.fixture
def site(tasks):
    return Fleet(tasks)


class Fleet:
    def __init__(self, tasks):
        self.tasks, self.previews, self.machines = tasks, {}, {}

    async def machine(self, name, desktops, *previews, **beat):
        """Each preview is named, and is older than those that come after it."""
        self.machines[name] = Heartbeat("host", 1, desktops, (), **beat)
        for preview in previews:
            story = owing_a_plan(limits=Limits(preview_hold_s=10**8))
            story.now = datetime.now(UTC)
            story.do(planned(story.task, "app_create"))
            story.do(c.Admit(name))
            story.computer(e.ComputerOpened(1280, 800, 1))
            story.attempt("success")
            story.computer(e.OutputsCollected(()))
            self.previews[preview] = await stored(self.tasks, story)

    async def queue(self, **brief):
        story = owing_a_plan(**brief)
        story.do(planned(story.task))
        return await stored(self.tasks, story)

    async def evicted(self, slots=8):
        """After two rounds, since the second must count on what the first has set going."""
        for _ in range(2):
            for name, beat in self.machines.items():
                await heartbeats.record_machine(self.tasks.database, name, beat)
            await Admission(self.tasks, slots).admit_once(datetime.now(UTC))
        return [name for name, id in self.previews.items() if not (await self.tasks.load(id)).shows_preview]


async def test_the_oldest_previews_go_one_for_each_task_that_could_start(site):
    await site.machine("one", 2, "a", "b")
    await site.machine("two", 2, "c", "d")
    assert await site.evicted() == []

    await site.queue()
    assert await site.evicted() == ["a"]

    for _ in range(3):
        await site.queue()
    assert await site.evicted(slots=3) == ["a", "b", "c"]


async def test_the_task_gets_the_desktop_and_none_behind_it_gets_its_slot_meanwhile(site, tasks):
    await site.machine("one", 1, "a")
    first, behind = await site.queue(priority=Priority.URGENT), await stored(tasks, begun())
    assert await site.evicted(slots=1) == ["a"]

    keeper = await tasks.load(site.previews["a"])
    await tasks.apply(keeper, c.RecordComputer(keeper.lease.computer, e.ComputerReleased()), "test")
    await site.evicted(slots=1)

    assert (await tasks.load(first)).lease.machine == "one"
    assert not (await tasks.load(behind)).has_slot


async def test_only_a_preview_whose_going_helps_is_evicted(site, tasks):
    await site.machine("unlabelled", 1, "a")
    await site.machine("drained", 1, "b", labels=("gpu",))
    await site.machine("broken", 1, "c", labels=("gpu",), problem="Install bubblewrap.")
    await site.machine("overfull", 1, "d", "e", labels=("gpu",))
    await fleet.set_drained(tasks.database, "drained", True, "test", "test")
    await site.queue(labels=("gpu",))
    await site.queue(labels=("absent",))

    assert await site.evicted() == ["d", "e"]


async def test_a_preview_stays_while_there_is_room_elsewhere_or_the_task_is_not_due(site, tasks):
    await site.machine("full", 1, "a")
    await site.machine("free", 1)
    now = await site.queue()
    later = owing_a_plan()
    later.do(planned(later.task))
    later.do(c.Admit("gone"))
    later.do(c.Defer(e.ModelCallDeferred(Role.EXECUTOR, "model", datetime.now(UTC) + timedelta(days=1))))
    later.computer(e.ComputerLost("Its machine is silent."))
    assert later.task.lacks_computer
    await stored(tasks, later)

    assert await site.evicted() == []
    assert (await tasks.load(now)).lease.machine == "free"
