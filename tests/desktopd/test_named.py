"""A named computer passes from task to task with its home, and with none of their files."""

from deskhand.events.desk import Fence, Open, PutFile, Recount, Recounted, Release
from deskhand.events.values import Gesture
from tests.desktopd.seat import Seat, machine_on


async def lease(machine, tmp_path, task, epoch):
    seat = Seat(machine.handle, tmp_path, "office")
    seat.sight = await machine.handle(Open("office", epoch, "persistent", task=task))
    seat.epoch = epoch
    return seat


async def test_an_earlier_holder_can_neither_open_it_nor_put_files_in(machine, tmp_path):
    await (await lease(machine, tmp_path, "a", 10)).bash("touch inputs/a outputs/a")
    await machine.handle(Fence("office", 21))

    assert (await lease(machine, tmp_path, "b", 20)).sight.cause == "stale"
    seat = await lease(machine, tmp_path, "b", 21)

    assert (await machine.handle(PutFile("office", "inputs", "late", 0, b"", epoch=10))).cause == "stale"
    assert (await seat.bash("find inputs outputs")).split() == ["inputs", "outputs"]


async def test_it_says_when_it_still_holds_the_tasks_own_work(machine, tmp_path):
    first = await lease(machine, tmp_path, "a", 10)
    await first.bash("touch outputs/newer")
    await machine.handle(Release("office", 11))

    again, other = await lease(machine, tmp_path, "a", 20), await lease(machine, tmp_path, "b", 30)

    assert [seat.sight.has_work for seat in (first, again, other)] == [False, True, False]


async def test_its_home_lasts_even_if_its_first_start_left_no_record(tmp_path):
    (tmp_path / "desktopd/computers/office").mkdir(parents=True)
    async with machine_on(tmp_path) as machine:
        seat = await lease(machine, tmp_path, "a", 10)
        await seat.bash("echo kept > note")

        await machine.handle(Release("office", 11))

    assert seat.read("note") == "kept\n"


async def test_what_a_person_did_is_told_to_that_task_alone_and_a_restart_is_owned_up_to(tmp_path):
    async with machine_on(tmp_path) as machine:
        await lease(machine, tmp_path, "a", 10)
        machine.computer("office").diary.note(11, 0, first := Gesture("click", (1, 1)))
        await lease(machine, tmp_path, "a", 12)
        assert [await machine.handle(Recount("office", 11)) for _ in range(2)] == [Recounted((first,))] * 2

        await lease(machine, tmp_path, "b", 20)
        machine.computer("office").diary.note(21, 0, second := Gesture("type"))
        assert await machine.handle(Recount("office", 11)) == Recounted((), whole=False)
        assert await machine.handle(Recount("office", 21)) == Recounted((second,))
        await machine.handle(Fence("office", 21))

    async with machine_on(tmp_path) as machine:
        assert [(await machine.handle(Recount("office", epoch))).whole for epoch in (21, 22)] == [False, True]
        assert machine.computer("office").running_desktop is None
