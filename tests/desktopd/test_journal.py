"""Each action runs at most once, and only under the newest epoch."""

import asyncio
from datetime import UTC, datetime, timedelta

from msgspec.structs import replace

from deskhand.events.actions import Bash, Key, Wait
from deskhand.events.desk import Done, Fence, Look, Open, Release, Renewal, Withdraw
from tests.desktopd.seat import Seat, eventually, machine_on, seat_on

APPEND = Bash("echo line >> log")
UNTIL_GO = Bash("echo line >> log; until [ -e go ]; do sleep 0.02; done; echo went")
PAST = datetime.now(UTC) - timedelta(seconds=1)


async def test_a_repeat_gets_the_stored_result_whatever_has_changed_since(tmp_path):
    async with seat_on(tmp_path) as seat:
        command = seat.command(Bash("echo $RANDOM$RANDOM | tee -a log"))
        first = await seat.send(command)
        await seat.send(Fence(seat.name, 2))

    async with machine_on(tmp_path) as machine:
        repeats = [await machine.handle(replace(command, deadline=PAST))]
        repeats.append(await machine.handle(Withdraw(seat.name, command.id)))

    assert repeats == [replace(first, boot=2)] * 2
    assert seat.read("log") == first.text + "\n"


async def test_an_action_outlives_its_caller_and_later_ones_wait_for_it(seat):
    command = seat.command(UNTIL_GO)
    caller = asyncio.create_task(seat.send(command))
    await seat.until_file("log")
    caller.cancel()
    later = [command, Withdraw(seat.name, command.id), seat.command(Bash("ls go"))]
    answers = asyncio.gather(*map(seat.send, later))
    await seat.look()

    (seat.home / "go").touch()

    assert [acted.text for acted in await answers] == ["went", "went", "go"]
    assert seat.read("log") == "line\n"


async def test_what_was_declared_not_run_never_runs(seat):
    answers = {
        "withdrawn": await seat.send(Withdraw(seat.name, "withdrawn")),
        "changed hands": await seat.act(APPEND, id="changed hands", epoch=0),
        "too late": await seat.act(APPEND, id="too late", deadline=PAST),
        "restarted": await seat.act(Key("a"), id="restarted", boot=0),
    }

    for reason, acted in answers.items():
        assert (acted.outcome, reason in acted.text) == ("not_run", True)
        assert await seat.act(APPEND, id=reason) == acted
    assert seat.read("log") == ""


async def test_the_epoch_only_rises_and_lasts(tmp_path):
    async with seat_on(tmp_path) as seat:
        await seat.act(Wait(0), epoch=5)
        await seat.send(Fence(seat.name, 3))

    async with machine_on(tmp_path) as machine:
        seat = Seat(machine.handle, tmp_path)

        assert [(await seat.act(APPEND, epoch=epoch)).outcome for epoch in (4, 5)] == ["not_run", "ok"]


async def test_a_fence_stops_the_running_command_and_refuses_those_behind_it(seat):
    running = asyncio.create_task(seat.act(Bash("echo begun; sleep 900 & echo $! > pid; wait")))
    await seat.until_file("pid")
    queued = asyncio.create_task(seat.act(APPEND))

    assert await seat.send(Fence(seat.name, 2)) == Done()

    assert (await running).text.startswith("begun\nIt was interrupted")
    assert (await queued).outcome == "not_run"
    assert "No such process" in (await seat.act(Bash("kill -0 $(cat pid)"), epoch=2)).text


async def test_a_repeated_fence_leaves_its_own_epoch_alone(seat):
    running = asyncio.create_task(seat.act(UNTIL_GO, epoch=2))
    await seat.until_file("log")

    await seat.send(Fence(seat.name, 2))
    (seat.home / "go").touch()

    assert (await running).text == "went"


async def test_a_renewal_with_a_higher_epoch_ends_a_wait(machine, seat):
    waiting = asyncio.create_task(seat.act(Wait(300)))
    await eventually(lambda: any((seat.home.parent / "journal").iterdir()))
    await seat.look()

    await machine.renewed([seat.name], Renewal({seat.name: 2}))

    assert "interrupted" in (await waiting).text


async def test_only_a_computer_that_was_listed_can_be_an_orphan(machine, seat):
    await machine.renewed([], Renewal({}))
    assert machine.computers == (seat.name,)

    await machine.renewed([seat.name], Renewal({}))
    await eventually(seat.home.exists, False)


async def test_a_released_computer_is_gone_even_for_a_running_action(seat):
    running = asyncio.create_task(seat.act(UNTIL_GO))
    await seat.until_file("log")

    assert await seat.send(Release(seat.name)) == Done()

    refusals = [await running, await seat.send(Look(seat.name)), await seat.send(Withdraw(seat.name, "x"))]
    assert [refusal.cause for refusal in refusals] == ["gone"] * 3
    assert [await seat.send(Fence(seat.name, 9)), await seat.send(Release(seat.name))] == [Done(), Done()]


async def test_a_computers_name_cannot_be_a_path(machine):
    assert (await machine.handle(Open("../up", 1))).cause == "broken"
    assert machine.computers == ()


async def test_a_computer_that_is_released_as_it_opens_leaves_no_folder(tmp_path):
    async with machine_on(tmp_path) as machine:
        for turns in range(1, 21):
            opening = asyncio.create_task(machine.handle(Open(f"c-{turns}", 1, task="t")))
            for _ in range(turns):
                await asyncio.sleep(0)
            await machine.handle(Release(f"c-{turns}"))
            await opening
    await asyncio.get_running_loop().shutdown_default_executor()

    assert list(tmp_path.glob("desktopd/*/*")) == []
