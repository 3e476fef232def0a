"""What release 0.1 left behind still opens and works. Its own code wrote `rows_of_0001.json`."""

import json
from datetime import date
from importlib.resources import files
from pathlib import Path

import psycopg
import pytest
from nats.js.api import AckPolicy, ConsumerConfig
from psycopg.types.json import Jsonb

from deskhand.bus import stream
from deskhand.cli.replaying.checking import check
from deskhand.cli.replaying.past import Dropped, Past
from deskhand.events import commands as c
from deskhand.events.owed import Duty
from deskhand.events.values import Role, Usage
from deskhand.events.views import view_event
from deskhand.scheduler.admission import Admission
from deskhand.scheduler.leases import Machines
from deskhand.scheduler.sweeper import Sweeper
from deskhand.store import listing, log, spending
from deskhand.worker.loop import Worker
from tests.store.stories import running, until
from tests.store.test_worker import plan

ROWS = json.loads((Path(__file__).parent / "rows_of_0001.json").read_text())


@pytest.fixture
def database(database):
    """The `tasks` fixture migrates it."""
    with psycopg.connect(database.owner_url) as owner:
        owner.execute((files("deskhand.store") / "schema/0001_log.sql").read_bytes())
        owner.execute("CREATE TABLE migrations (script text PRIMARY KEY, at timestamptz DEFAULT now())")
        owner.execute("INSERT INTO migrations (script) VALUES ('0001_log.sql')")
        for table, rows in ROWS.items():
            insert = f"INSERT INTO {table} SELECT * FROM jsonb_populate_recordset(NULL::{table}, %s)"
            owner.execute(insert, [Jsonb(rows)])
    return database


async def test_stored_tasks_gain_the_new_fields_and_their_spending_is_counted(tasks):
    done, review = [await listing.find_task(tasks.database, name) for name in ("done", "review")]
    days = await spending.recent(tasks.database, date(2020, 1, 2), 2)

    assert (done.status, done.report) == ("COMPLETED", "I did it.")
    assert done.usage_by_role == dict.fromkeys(["planner", "executor", "reflector"], Usage(10, 1, 1, 0.01))
    assert review.approval.subject == "result"
    assert await listing.find_task(tasks.database, "deleted") is None
    assert [day.usage for day in days] == [Usage(20, 2, 2, 0.02), Usage(50, 5, 5, 0.05)]


async def test_unfinished_tasks_go_on_over_a_stream_whose_consumers_know_one_role_fewer(tasks, rival):
    await stream.Inbox(tasks.bus, Role.PLANNER).open()
    jetstream = tasks.bus.jetstream()
    await jetstream.delete_consumer(stream.STREAM, "planner")
    old = ConsumerConfig(
        durable_name="planner",
        filter_subject="deskhand.task.*.*.*.planner.*.*.*",
        ack_policy=AckPolicy.EXPLICIT,
    )
    await jetstream.add_consumer(stream.STREAM, old)
    await jetstream.publish("deskhand.task.unplanned.task_admitted._.planner._._._")
    await tasks.apply(await tasks.load("review"), c.Approve(), "test")
    admission = Admission(rival, 8)
    sweeper = Sweeper(rival, admission, Machines(rival, lambda: None))

    async with running(Worker(Role.PLANNER, tasks, {Duty.PLAN: plan}), admission, sweeper):
        planned = await until(rival, "unplanned", lambda task: task.plan)
        approved = await until(rival, "review", lambda task: task.status.ended)

    assert (planned.intent, approved.status) == ("answer", "COMPLETED")


async def test_todays_code_finds_no_difference_in_their_histories(tasks):
    def no_blobs(_):  # The fixture has none.
        raise Dropped

    stored = [await listing.find_task(tasks.database, row["id"]) for row in ROWS["tasks"]]
    for task in filter(None, stored):
        events = [view_event(each) for each in await log.read(tasks.database, task.id)]
        assert (await check(Past(task, events, no_blobs))).differences == []
    assert sum(map(bool, stored)) >= 3
