"""The shared loop and the scheduler's safety nets, on real Postgres and NATS."""

import asyncio
import uuid

import msgspec
from msgspec.structs import replace

from deskhand.bus import stream
from deskhand.events import commands as c
from deskhand.events import task_events as e
from deskhand.events.desk import Heartbeat
from deskhand.events.envelope import Recorded
from deskhand.events.owed import Duty
from deskhand.events.values import Role
from deskhand.scheduler.admission import Admission
from deskhand.scheduler.leases import Machines
from deskhand.scheduler.sweeper import Sweeper
from deskhand.store import log
from deskhand.worker.loop import Worker
from tests.rules.story import Story, planned
from tests.store.stories import owing_a_plan, running, stored, until


async def plan(_, task):
    return planned(task, "answer")


async def test_an_event_is_published_typed_to_the_role_that_it_leaves_owing(tasks):
    story = Story(str(uuid.uuid4()))
    await stored(tasks, story)
    heard = await tasks.bus.subscribe(f"deskhand.task.{story.task.id}.>")

    _, [admitted] = await tasks.apply(story.task, c.Admit(), "test")

    message = await heard.next_msg()
    assert message.subject.split(".")[3:] == ["task_admitted", "_", "planner", "_", "_", "_", "_"]
    assert msgspec.json.decode(message.data, type=Recorded) == admitted


async def test_work_whose_message_was_lost_is_offered_again(tasks, rival):
    task_id = await stored(tasks, owing_a_plan())
    sweeper = Sweeper(rival, Admission(rival, 1), Machines(rival, lambda: None))

    async with running(Worker(Role.PLANNER, tasks, {Duty.PLAN: plan}), sweeper):
        task = await until(rival, task_id, lambda task: task.plan)

    assert task.usage.model_calls == 1


async def test_duplicate_messages_to_two_workers_pay_for_one_call(tasks, rival):
    task_id, calls, heard, all_heard = await stored(tasks, owing_a_plan()), [], [], asyncio.Event()

    async def slow_plan(tasks, task):
        calls.append(task.id)
        await all_heard.wait()
        return await plan(tasks, task)

    def count():
        heard.append(1)
        if len(heard) >= 20:
            all_heard.set()

    await stream.Inbox(tasks.bus, Role.PLANNER).open()
    await tasks.bus.jetstream().purge_stream(stream.STREAM)
    async with running(
        *(Worker(Role.PLANNER, each, {Duty.PLAN: slow_plan}, count) for each in (tasks, rival))
    ):
        for _ in range(20):
            await stream.offer(tasks.bus, task_id, Role.PLANNER)
        await until(rival, task_id, lambda task: task.plan)

    assert calls == [task_id]


async def test_a_task_that_keeps_killing_its_workers_fails(tasks):
    story = owing_a_plan()
    task_id = await stored(tasks, story)
    dead = "INSERT INTO claims VALUES (%(id)s, 'planner', 'dead', now() - interval '1 s', %(version)s, 4)"
    await tasks.database.query(dead, {"id": task_id, "version": story.task.version})

    await stream.Inbox(tasks.bus, Role.PLANNER).open()
    async with running(Worker(Role.PLANNER, tasks, {Duty.PLAN: plan})):
        await stream.offer(tasks.bus, task_id, Role.PLANNER)
        task = await until(tasks, task_id, lambda task: task.status.ended or task.plan)

    assert "5 planner processes in a row died" in task.reason


async def test_a_silent_machine_loses_its_lease_and_is_told_so_when_it_returns(tasks):
    story = Story(str(uuid.uuid4())).at_work()
    story.click()
    task_id, computer = await stored(tasks, story), story.task.lease.computer
    patient, hasty = Machines(tasks, lambda: None), Machines(tasks, lambda: None, lost_after_s=0)
    beat = Heartbeat("host", 1, 2, (computer, "orphan"))

    await patient.give_up_on_the_silent()  # It has only just begun to listen.
    assert (await hasty.renew("machine", beat)).epochs == {computer: 1}
    await hasty.give_up_on_the_silent()
    assert (await tasks.load(task_id)).lease is not None

    await tasks.database.query("UPDATE heartbeats SET seen_at = now() - interval '1 minute'")
    await hasty.give_up_on_the_silent()

    unknown, lost = (each.event for each in await log.read(tasks.database, task_id, story.task.version))
    assert (unknown.result.outcome, type(lost)) == ("unknown", e.ComputerLost)
    assert (await hasty.renew("machine", beat)).epochs == {}


async def test_a_machine_whose_sandbox_is_broken_gets_no_task_and_the_task_says_why(tasks):
    story = owing_a_plan()
    story.do(planned(story.task))
    task_id = await stored(tasks, story)
    await Machines(tasks, lambda: None).renew("machine", Heartbeat("host", 1, 2, (), "Install bubblewrap."))

    async with running(Admission(tasks, 1)):
        task = await until(tasks, task_id, lambda task: task.status.waits_for_person or task.lease)

    assert (task.lease, task.reason) == (None, "No desktop can start. Install bubblewrap.")


async def test_a_worker_that_is_stopped_cleanly_gives_up_its_claim(tasks):
    task_id, begun = await stored(tasks, owing_a_plan()), asyncio.Event()

    async def endless(_, task):
        if task.id == task_id:
            begun.set()
        await asyncio.Future()

    await stream.Inbox(tasks.bus, Role.PLANNER).open()
    async with running(Worker(Role.PLANNER, tasks, {Duty.PLAN: endless})):
        await stream.offer(tasks.bus, task_id, Role.PLANNER)
        await begun.wait()

    assert await tasks.database.query("SELECT holder FROM claims") == []


async def test_a_worker_takes_no_more_tasks_than_its_turns_at_once(tasks):
    tasks.database.settings = replace(tasks.database.settings, turns_at_once=2)
    under_way, most = set(), 0

    async def plan_in_pairs(tasks, task):
        nonlocal most
        under_way.add(task.id)
        most = max(most, len(under_way))
        await pair.wait()
        await tasks.database.query("SELECT pg_sleep(0.05)")
        under_way.discard(task.id)
        return await plan(tasks, task)

    pair, ids = asyncio.Barrier(2), [await stored(tasks, owing_a_plan()) for _ in range(6)]
    await stream.Inbox(tasks.bus, Role.PLANNER).open()
    for each in ids:
        await stream.offer(tasks.bus, each, Role.PLANNER)
    async with running(Worker(Role.PLANNER, tasks, {Duty.PLAN: plan_in_pairs})):
        for each in ids:
            await until(tasks, each, lambda task: task.plan)

    assert most == 2
