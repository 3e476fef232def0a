"""One service to the next, against an in-process step of DBOS on the same Postgres.

A real executor loop and a real reflector loop, in two processes, pass a task to and fro with no model.
A hop: decide, commit two events with their projections, publish, and the other process has the message.
A lap is a hop and then that process's claim and load, up to its own decision.
"""

import asyncio
import itertools
import multiprocessing
import time
import uuid
from functools import partial
from statistics import median, quantiles

from msgspec.structs import replace

from benchmarks.report import report
from deskhand.bus import stream
from deskhand.events import commands, task_events
from deskhand.events.owed import Duty
from deskhand.events.task import Task
from deskhand.events.values import Budget, Limits, Role
from deskhand.runtime.process import new_event_loop, run_service
from deskhand.runtime.settings import Settings
from deskhand.store import log
from deskhand.store.migrations import migrate
from deskhand.worker.loop import Worker
from deskhand.worker.tasks import open_tasks
from tests.rules.story import BLOB, judged, planned, reply
from tests.support.servers import fresh_database, nats_server, postgres_server

ROUNDS, HOPS = 15, 200


async def pass_back(role, settings):
    heard = []

    async def answer(_, task):
        command = reply(task, role) if role is Role.EXECUTOR else judged(task, "retry")
        return replace(command, reply=replace(command.reply, text=f"{heard[-1]:<250}"))

    async with open_tasks(settings, role) as tasks:
        await Worker(
            role, tasks, {Duty.TURN: answer, Duty.JUDGE: answer}, lambda: heard.append(time.time())
        ).run()


def work(role, settings):
    run_service(role, partial(pass_back, role), settings)


async def hop_times(settings):
    async with open_tasks(settings, "benchmark") as tasks:
        await tasks.database.query(f"INSERT INTO blobs VALUES ('{BLOB.sha256}', 1) ON CONFLICT DO NOTHING")
        brief = task_events.TaskCreated("Hop.", budget=Budget(usd=100), limits=Limits(attempts=HOPS // 2))
        task, _ = await tasks.apply(Task(str(uuid.uuid4())), commands.Create(brief), "")
        task, _ = await tasks.apply(task, commands.Admit(), "")
        await stream.Inbox(tasks.bus, Role.EXECUTOR).open()
        ended = await tasks.bus.subscribe(f"deskhand.task.{task.id}.task_failed.>")
        await tasks.apply(task, planned(task, "answer"), "")
        await ended.next_msg(timeout=120)
        history = await log.read(tasks.database, task.id)
    replies = [each for each in history if isinstance(each.event, task_events.ModelReplied)][1:]
    pairs = list(itertools.pairwise(replies))
    hops = [float(after.event.text) - before.at.timestamp() for before, after in pairs]
    return hops, [(after.at - before.at).total_seconds() for before, after in pairs]


def launch_dbos(url):
    from dbos import DBOS

    DBOS(config={"name": "baseline", "system_database_url": url, "log_level": "ERROR"})

    @DBOS.step()
    def step():
        return time.perf_counter(), "x" * 500

    @DBOS.workflow()
    def step_times():
        moments = [step()[0] for _ in range(HOPS)]
        return [after - before for before, after in itertools.pairwise(moments)]

    DBOS.launch()
    return step_times, DBOS.destroy


def run(folder):
    with (
        postgres_server(folder) as server,
        fresh_database(server) as database,
        nats_server(folder) as nats_url,
    ):
        asyncio.run(migrate(database.owner_url, database.url))
        settings = Settings(database_url=database.url, nats_url=nats_url, log_level="error")
        step_times, stop_dbos = launch_dbos(database.owner_url)
        spawn = multiprocessing.get_context("spawn")
        workers = [
            spawn.Process(target=work, args=(role, settings)) for role in (Role.EXECUTOR, Role.REFLECTOR)
        ]
        for worker in workers:
            worker.start()
        try:
            with asyncio.Runner(loop_factory=new_event_loop) as runner:
                # In alternation, so that both meet the same noise. The first round only warms up.
                rounds = [(*runner.run(hop_times(settings)), step_times()) for _ in range(ROUNDS + 1)][1:]
        finally:
            stop_dbos()
            for worker in workers:
                worker.terminate()
                worker.join()
    hops, laps, steps = (
        [1000 * each for times in side for each in times] for side in zip(*rounds, strict=True)
    )
    for what, times in (("hop", hops), ("lap", laps)):
        met = median(times) <= 2 * median(steps) if what == "hop" else None
        report(f"{what}, median", median(times), median(steps), "ms", "ratio 2", met)
        report(f"{what}, 99th percentile", quantiles(times, n=100)[-1], quantiles(steps, n=100)[-1], "ms")
