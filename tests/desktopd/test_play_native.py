"""A routine's steps on a GTK program and a terminal, and a desktop that goes from row to row."""

import pytest

from deskhand.events.actions import Key, LeftClick, LeftClickDrag
from deskhand.events.desk import Look, Open
from deskhand.events.script import RoutineStep as Step
from deskhand.events.script import Sign, Target
from deskhand.runtime.pictures import crop_target
from tests.desktopd.playing import must_play, stops
from tests.desktopd.seat import eventually, seat_on

EDITOR, DIALOG = (Sign(window="mousepad", title="note"),), (Sign(title="Find and Replace"),)


class Teacher:
    def __init__(self, seat):
        self.seat, self.pictures = seat, {}

    async def box(self):
        return (await self.seat.do(Key("Shift_L"))).window.box

    async def target(self, name, across, down):
        """At this share of the active window's width and height."""
        x, y, width, height = box = await self.box()
        self.point = (x + int(across * width), y + int(down * height))
        self.pictures[name], at = crop_target(
            (await self.seat.send(Look(self.seat.name))).png, self.point, box
        )
        return Target(picture=name, at=at)

    async def move_window(self, across, down):
        x, y, _, _ = await self.box()
        await self.seat.do(LeftClickDrag((x + 60, y - 8), (x + 60 + across, y - 8 + down)))
        assert (await self.box())[:2] != (x, y)


@pytest.mark.thorough
async def test_a_gtk_dialog_is_filled_and_pressed_after_it_has_moved(seat):
    teacher, open_dialog = Teacher(seat), Step("press", text="ctrl+r", guard=EDITOR, check=DIALOG)
    await seat.bash("echo old > note; mousepad note >/dev/null 2>&1 &")
    await must_play(seat, open_dialog)
    sought, wanted = await teacher.target("sought", 0.6, 0.09), await teacher.target("wanted", 0.6, 0.23)
    close = await teacher.target("close", 0.89, 0.93)
    options = {"pictures": teacher.pictures, "values": {"new": "Zoë\t東京 007"}, "patience_s": 10}
    await teacher.move_window(-411, -203)

    fills = [
        Step("fill", wanted, "{{new}}"),
        Step("fill", sought, "x"),
        Step("fill"),
        Step("fill", text="old"),
    ]
    await must_play(seat, *fills, **options)
    replace = await teacher.target("replace", 0.67, 0.93)
    await teacher.move_window(97, 31)
    await must_play(
        seat,
        Step("click", replace, commits=True),
        Step("hover", close),
        Step("click", close, check=EDITOR),
        Step("press", text="ctrl+s", commits=True, check=(Sign(title="*", absent=True),)),
        **options,
    )

    assert seat.read("note") == "Zoë\t東京 007\n"
    assert "does not show" in (await stops(seat, Step("click", close), pictures=teacher.pictures))[1]


@pytest.mark.parametrize("screen", ["1280x800", pytest.param("1920x1080", marks=pytest.mark.thorough)])
async def test_a_menu_is_found_in_a_moved_window_but_not_in_two(tmp_path, screen):
    async with seat_on(tmp_path, screen=screen) as seat:
        await click_menu_then_meet_its_twin(seat)


async def click_menu_then_meet_its_twin(seat):
    teacher = Teacher(seat)
    await seat.bash("touch note; mousepad note >/dev/null 2>&1 &")
    await must_play(seat, Step("press", text="End", guard=EDITOR, check=EDITOR))
    menu = await teacher.target("menu", 0.34, 0.03)
    await teacher.move_window(-333, -77)

    acted = await must_play(seat, Step("click", menu, commits=True), pictures=teacher.pictures)
    left, top, width, height = acted.window.box
    await seat.do(Key("Escape"))
    await seat.bash("touch twin; mousepad --disable-server twin >/dev/null 2>&1 &")
    await must_play(seat, Step("press", text="End", guard=(Sign(title="twin"),)))
    x, y, _, _ = await teacher.box()
    await seat.do(LeftClickDrag((x + 60, y - 8), (100, 20)))
    await seat.do(LeftClick((left + width - 30, top + height - 30)))

    reached, why = await stops(seat, Step("click", menu), pictures=teacher.pictures)
    assert (acted.window.application, reached, "more than once" in why) == ("Mousepad", "guard", True)
    broken = await stops(seat, Step("click", menu), pictures={"menu": b"not a picture"})
    assert "not a whole PNG" in broken[1]


async def test_a_terminals_command_is_seen_through_and_no_value_presses_a_key(seat):
    command = Step("type", text="sleep 0.7; echo {{word}} > said\n", commits=True)

    refused = await stops(seat, command, values={"word": "a\ntouch wrong"})
    await must_play(seat, command, values={"word": "007"})

    assert (refused[0], seat.read("said"), (seat.home / "wrong").exists()) == ("guard", "007\n", False)
    await must_play(seat, Step("type", text="head -1 > asked\n"), Step("type", text="answer\n"))
    await eventually(lambda: seat.read("asked"), "answer\n")


async def test_the_next_row_gets_the_running_desktop_with_empty_folders(seat):
    await seat.send(Open(seat.name, 1, task="first"))
    await seat.bash(
        "mkdir -p kept outputs/deep; touch kept/file outputs/deep/file; ln -s ~/kept outputs/link; "
        "rm -rf inputs; ln -s kept inputs; sleep 600 >/dev/null 2>&1 & echo $! > pid"
    )
    again = await seat.send(Open(seat.name, 1, task="first"))
    assert (again.has_work, (seat.home / "outputs/deep/file").exists()) == (True, True)

    seat.epoch = 2
    sight = await seat.send(Open(seat.name, 2, task="second"))

    assert (sight.boot, sight.has_work) == (1, False)
    assert (await seat.bash("kill $(cat pid) && find inputs/ outputs/ kept -mindepth 1")).split() == [
        "kept/file"
    ]
