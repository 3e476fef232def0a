"""The feeder and admission on a real log, with the test in the place of the executor."""

import asyncio
import uuid
from datetime import UTC, datetime

import pytest
from msgspec.structs import replace

from deskhand.cli.backups import checking, frames, restoring, saving
from deskhand.events import commands as c
from deskhand.events import task_events as e
from deskhand.events.desk import Heartbeat
from deskhand.events.fleet import EPOCHS_A_LEASE
from deskhand.events.script import Param, RoutineStep, Script
from deskhand.events.team import batches as b
from deskhand.events.team import decide_batches
from deskhand.events.team.routines import Routine
from deskhand.routines import library
from deskhand.runtime.settings import Settings
from deskhand.scheduler.admission import Admission
from deskhand.scheduler.batches.feeding import feed
from deskhand.scheduler.leases import Machines
from deskhand.scheduler.notices.batches import BatchNotices
from deskhand.scheduler.notices.notifier import Notifier
from deskhand.scheduler.timetable import fire_due
from deskhand.store import batches, fleet, heartbeats, ledger, records
from deskhand.store.rebuild import rebuild
from deskhand.worker.tasks import open_tasks
from tests.rules.play_chance import ENDED, next_call
from tests.store.stories import running, until_rows
from tests.store.test_schedules import NINE, runs, set_up
from tests.support.receivers import http_receiver
from tests.support.servers import fresh_database

SAVE = RoutineStep("run", text="save {{code}} {{amount|number}}", commits=True)
SCRIPT = Script(params=(Param("code"), Param("amount")), between=(), steps=(SAVE,))
BEAT = Heartbeat("host", 1, 1, ())


class Office:
    def __init__(self, tasks):
        self.tasks, self.database, self.routine = tasks, tasks.database, Routine(id="r", name="Enter")

    async def version(self, origin="saved", script=SCRIPT, **more):
        await library.add_version(
            self.database, self.routine, library.Draft(origin, script, **more), "owner", origin
        )

    async def start(self, *codes, runs_as="owner", **terms):
        rows = tuple(
            b.SourceRow(number, {"code": code, "amount": "x" if code == "unfit" else "1"})
            for number, code in enumerate(codes, start=2)
        )
        terms = b.BatchTerms("r", "Enter", 1, columns=("code", "amount"), key="code", **terms)
        batch = b.BATCHES.empty(str(uuid.uuid4()))
        return (await self.change(batch.id, b.BatchCreated("Rows", "default", terms, runs_as, rows))).id

    async def change(self, batch_id, *events):
        async with batches.held(self.database, batch_id, "r") as (database, batch):
            return await batches.append(database, batch, "owner", events)

    async def batch(self, batch_id):
        return await records.get(self.database, b.BATCHES, batch_id)

    async def fed(self, batch_id, share=1):
        while await feed(self.tasks, Settings(), batch := await self.batch(batch_id), share) and batch.active:
            pass
        return await ledger.rows(self.database, batch_id)

    async def admitted(self, batch_id, beat=BEAT):
        """The task of its one open row."""
        [row] = [row for row in await self.fed(batch_id) if row.state == "running"]
        await heartbeats.record_machine(self.database, "m", beat)
        await Admission(self.tasks, 8).admit_once(datetime.now(UTC))
        return await self.tasks.load(row.task)

    async def play(self, task):
        async def do(command):
            nonlocal task
            task, _ = await self.tasks.apply(task, command, "test")

        await do(c.RecordComputer(task.lease.computer, e.ComputerOpened(1280, 800, 1)))
        while task.phase == "playing":
            await do(c.RecordResults(task.pending.reply, (ENDED,)) if task.pending else next_call(task))
        await do(c.RecordComputer(task.lease.computer, e.OutputsCollected(())))
        return task


@pytest.fixture
async def office(tasks):
    await (office := Office(tasks)).version(values={"code": "taught "})
    return office


async def test_a_desktop_passes_only_to_the_next_row_of_the_same_batch_and_version(office):
    batch = await office.start("a", "taught", "unfit", "b", "c", "d")
    first = await office.play(await office.admitted(batch))

    heir = await office.admitted(batch)

    lease = heir.lease
    assert (lease.computer, lease.epoch, lease.inherited_boot) == (first.lease.computer, EPOCHS_A_LEASE, 1)
    assert (await office.tasks.load(first.id)).lease is None
    passed = (await office.fed(batch))[1:3]
    assert [(row.state, row.task) for row in passed] == [("skipped", None), ("failed", None)]
    assert passed[0].reason == "It was entered already, in the teaching run."

    await office.play(heir)
    assert (await office.admitted(batch, replace(BEAT, draining=True))).lease is None
    await office.play(await office.admitted(batch))
    await office.version("repaired")
    await office.version("edited")
    roomy = replace(BEAT, capacity=3)
    repaired = await office.admitted(batch, roomy)
    assert (repaired.brief.play.version, repaired.lease.inherited_boot) == (2, 0)
    assert (await office.admitted(await office.start("z", pinned=True), roomy)).lease.inherited_boot == 0


async def test_a_heartbeat_between_two_holders_of_a_desktop_waits_for_the_second(office, tasks):
    batch = await office.start("a", "b")
    first = await office.play(await office.admitted(batch))
    heir, computer = await tasks.load((await office.fed(batch))[1].task), first.lease.computer

    async with tasks.database.locked(fleet.LOCK):
        await tasks.apply(first, c.RecordComputer(computer, e.ComputerPassedOn(heir.id)), "test")
        beat = replace(BEAT, computers=(computer,))
        renewing = asyncio.create_task(Machines(tasks, lambda: None).renew("m", beat))
        await until_rows(
            tasks,
            "SELECT FROM pg_stat_activity WHERE wait_event = 'advisory' AND datname = current_database()",
            1,
        )
        await tasks.apply(heir, c.Admit("m", EPOCHS_A_LEASE, (computer, 1)), "test")

    assert (await renewing).epochs == {computer: EPOCHS_A_LEASE}


async def test_a_row_that_never_began_waits_again_after_a_crash_or_a_pause(office):
    batch = await office.start("a", "b")
    await office.change(batch, b.RowStarted(2, 1, "never-created"))
    row, _ = await office.fed(batch)
    assert (row.state, row.attempts) == ("running", 2)

    await office.change(batch, b.BatchPaused())

    assert [row.state for row in await office.fed(batch)] == ["waiting", "waiting"]
    assert (await office.tasks.load(row.task)).status == "CANCELLED"
    assert (await office.batch(batch)).due_at is None


async def test_a_cancel_does_not_hide_that_a_retried_row_may_have_been_entered(office, database):
    await office.version("repaired", replace(SCRIPT, verify="check {{code}}"))
    batch = await office.start("a", "b", "c", "d")
    for number, state in [(2, "refused"), (3, "doubtful"), (4, "doubtful")]:
        await office.change(batch, b.RowStarted(number, 1, "gone"), b.RowEnded(number, state))
    await office.change(batch, b.RowSettled(4, "doubtful", entered=False, reason="Not there."))
    await office.change(batch, b.BatchResumed("owner", 2, 3, retries=True))
    assert [row.state for row in await office.fed(batch)] == ["running", *["waiting"] * 3]

    unsettled = await ledger.unsettled(office.database, batch)
    await office.change(batch, *decide_batches.cancel(await office.batch(batch), unsettled))

    rows = await office.fed(batch)
    assert [row.state for row in rows] == ["doubtful", "doubtful", "cancelled", "cancelled"]
    assert (await office.batch(batch)).counts.in_words == "4 rows: 2 doubtful, 2 cancelled"
    await rebuild(office.database)
    assert await ledger.rows(office.database, batch) == rows


async def test_a_row_that_was_moved_to_another_workspace_inherits_no_desktop(office, tasks):
    batch = await office.start("a", "b")
    await office.play(await office.admitted(batch))
    await tasks.apply(
        await tasks.load((await office.fed(batch))[1].task), c.Move("other", None, False), "test"
    )

    assert (await office.admitted(batch, replace(BEAT, capacity=2))).lease.inherited_boot == 0


async def test_the_clock_plays_a_schedules_routine_once_in_its_latest_version(office, tasks):
    schedule = await set_up(tasks, routine="Enter", params={"code": "007", "amount": "1"})
    await office.version("edited")

    for _ in range(2):
        await fire_due(tasks, Settings(), NINE)

    [run] = await runs(tasks, schedule)
    play = (await tasks.load(run.id)).brief.play
    assert (run.outcome, play.version, play.values) == ("started", 2, {"code": "007", "amount": "1"})


async def test_a_key_that_is_open_in_one_batch_is_passed_over_in_another(office):
    one, other = await office.start("a"), await office.start("a ", "b")

    await asyncio.gather(*(office.fed(batch, share=2) for batch in (one, other, one, other)))

    rows = [*await office.fed(one), *await office.fed(other, share=2)]
    assert sorted(row.values["code"].strip() for row in rows if row.state == "running") == ["a", "b"]


async def test_a_starter_who_has_lost_the_right_stops_it_and_one_notice_says_so(office, tasks):
    batch = await office.start("a", runs_as="token:gone", notify=True)
    await office.fed(batch)
    with http_receiver() as hook:
        settings = Settings(webhook_url=f"http://{hook.address}/", webhook_secret="plain words")
        senders = [BatchNotices(tasks, Notifier(settings), "http://desk") for _ in range(2)]
        async with running(*senders):
            for sender in senders:
                sender.wake()
            await until_rows(tasks, "SELECT FROM records WHERE due_at IS NOT NULL", 0)

    [post] = hook.got
    assert (post.json["type"], post.json["data"]["report"]) == ("batch.waiting", "1 row: 1 waiting")
    assert post.json["data"]["reason"].startswith("No row can start as token:gone.")


@pytest.mark.parametrize("verify", ["", "check {{code}}"])
async def test_after_a_restore_no_row_is_played_blindly(
    office, database, database_server, nats_url, tmp_path, verify
):
    await office.version("repaired", replace(SCRIPT, verify=verify))
    batch = await office.start("a", "b", "c", "d")
    await office.play(await office.admitted(batch))
    unrecorded = await office.admitted(batch)
    under_way = (await office.fed(batch, share=2))[2].task
    await office.play(unrecorded)
    with frames.writing(file := tmp_path / "backup") as writer:
        await saving.save(writer, Settings(data_dir=tmp_path, database_url=database.url), with_keys=True)

    with fresh_database(database_server) as new, file.open("rb") as opened:
        urls = {"database_url": new.url, "database_owner_url": new.owner_url, "nats_url": nats_url}
        settings = Settings(data_dir=tmp_path / "new", **urls)
        contents = checking.check(reader := frames.Reader(opened, "backup"))
        on_hold = await restoring.restore_all(reader, settings, contents)
        async with open_tasks(settings, "later") as tasks:
            later = Office(tasks)
            assert (on_hold.batches, on_hold.tasks, (await later.batch(batch)).status) == (1, 0, "paused")
            assert (await tasks.load(under_way)).status == "CANCELLED"
            await later.change(batch, b.BatchResumed("owner", 2, 3))
            rows = await later.fed(batch, share=2)
            plays = [(await tasks.load(row.task)).brief.play for row in rows if row.state == "running"]

    assert [row.state for row in rows] == ["done", "done", *["running" if verify else "doubtful"] * 2]
    assert [play.verify_first for play in plays] == [True] * (2 if verify else 0)
