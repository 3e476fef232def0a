"""What a program can do directly, on a screen that is larger than a model's picture of it."""

import pytest

from deskhand.events import desk
from deskhand.events.actions import Key
from deskhand.events.direct import (
    MoveTo,
    Operate,
    Paste,
    SetButton,
    SetKey,
    ShowBackground,
    ShowProgram,
    Write,
)
from deskhand.events.direct import WriteBytes as Put
from tests.desktopd.seat import Seat, eventually, picture


@pytest.fixture
async def seat(machine, tmp_path):
    seat = Seat(machine.handle, tmp_path)
    await seat.send(desk.Open(seat.name, seat.epoch, "persistent", screen="1280x960"))
    return seat


async def test_a_program_works_in_the_screens_own_pixels_and_a_model_in_its_picture(seat):
    await seat.do(Operate((MoveTo((1279, 959)),)))
    assert await seat.send(desk.FindPointer(seat.name)) == desk.Pointer((1279, 959))
    assert picture((await seat.send(desk.Capture(seat.name))).png).size == (1280, 960)
    assert (await seat.look()).size == (1067, 800)

    for wrong in (MoveTo((0, 960)), SetKey("Hyper_Space", True), Write("\1"), SetButton(99, True)):
        assert (await seat.act(Operate((MoveTo((5, 5)), wrong)))).outcome == "failed"
    assert await seat.send(desk.FindPointer(seat.name)) == desk.Pointer((1279, 959))

    await seat.do(Operate((Write("echo "), SetKey("Shift_L", True))))
    await seat.do(Operate((Write("a"), SetKey("Shift_L", False), Write("b"), Paste("ü {{secret:X}} >typed"))))
    await seat.do(Operate((Write("\n"),)))
    await eventually(lambda: seat.read("typed"), "Abü {{secret:X}}\n")

    await seat.do(Key("e c h o space KP_1 KP_Decimal KP_2 KP_Left KP_3 KP_End space greater k Return"))
    await eventually(lambda: seat.read("k"), "1.32\n")

    name = "a b/$(touch x);'.bin"
    await seat.do(Put(name, "first", 0, b"old", is_last=True))
    await seat.do(Put(name, "second", 0, b"\0\xff", is_last=False))
    assert seat.read(name) == "old"
    await seat.do(Put(name, "second", 2, b"\r\n", is_last=True))
    assert await seat.send(desk.ReadBytes(seat.name, f"/home/user/{name}", 0)) == desk.Chunk(b"\0\xff\r\n")
    assert [each.name for each in (seat.home / "a b").iterdir()] == ["$(touch x);'.bin"]
    assert "not a regular file" in (await seat.send(desk.ReadBytes(seat.name, "/dev/zero", 0))).message
    assert "Read-only" in (await seat.act(Put("/usr/x", "third", 0, b"", is_last=True))).text


@pytest.mark.thorough
async def test_a_program_is_started_once_and_then_raised(seat):
    async def corner():
        return picture((await seat.send(desk.Capture(seat.name))).png).getpixel((1250, 900))

    background = await corner()
    for _ in range(2):
        await seat.do(ShowProgram(("xterm", "-class", "Red", "-bg", "red"), "red"))
        await eventually(corner, (255, 0, 0))
        await seat.do(ShowBackground())
        await eventually(corner, background)

    assert await seat.bash("pgrep -c xterm") == "2"
    assert "no program absent" in (await seat.act(ShowProgram(("absent",), "absent"))).text
