import asyncio
import hashlib
import os
import subprocess
import sys

import pytest
from Xlib import XK, X

from deskhand.desktopd.attached.desktop import screen_problem
from deskhand.desktopd.attached.geometry import Geometry
from deskhand.desktopd.hands.scale import Scale
from deskhand.events import actions
from deskhand.events.desk import (
    Fence,
    Inspect,
    Listing,
    ListOutputs,
    Look,
    Open,
    PutFile,
    Recount,
    Recounted,
    Refusal,
)
from deskhand.runtime.settings import Settings
from tests.desktopd.own_screen import attach, own_screen
from tests.desktopd.seat import eventually, machine_on, picture

RED, WHITE = (255, 0, 0), (255, 255, 255)


@pytest.fixture
def screen(monkeypatch, request):
    with own_screen(monkeypatch, getattr(request, "param", (640, 400))) as screen:
        yield screen


@pytest.fixture
async def machine(screen, tmp_path):
    async with machine_on(tmp_path, attach="screen", desktops=0) as machine:
        yield machine


@pytest.fixture
async def seat(machine, tmp_path):
    return await attach(machine, tmp_path)


async def test_each_pointer_action_arrives_where_it_was_aimed(seat, screen):
    await seat.do(actions.LeftClick((1, 2), "ctrl+shift"))
    await seat.do(actions.MiddleClick((3, 4)))
    await seat.do(actions.MouseMove((639, 399)))
    await seat.do(actions.RightClick())
    await seat.do(actions.DoubleClick((5, 6)))
    await seat.do(actions.TripleClick((7, 8)))
    await seat.do(actions.Scroll("down", 2, (9, 10)))
    await seat.do(actions.Scroll("left", 1))
    await seat.do(actions.LeftClickDrag((20, 30), (220, 130)))
    await seat.do(actions.LeftMouseDown())
    was_down = screen.anything_down()
    await seat.do(actions.LeftMouseUp())

    clicks = [(1, 1, 2), (2, 3, 4), (3, 639, 399), *[(1, 5, 6)] * 2, *[(1, 7, 8)] * 3]
    notches = [(5, 9, 10), (5, 9, 10), (6, 9, 10)]
    assert screen.buttons() == [*clicks, *notches, (1, 20, 30), (1, 220, 130)]
    assert screen.buttons(X.ButtonRelease) == [*clicks, *notches, (1, 220, 130), (1, 220, 130)]
    assert [each.state for each in screen.events(X.ButtonPress)[:2]] == [X.ControlMask | X.ShiftMask, 0]
    assert len(screen.events(X.MotionNotify)) > 1
    assert (was_down, screen.anything_down()) == (True, False)


async def test_keys_are_pressed_repeated_and_held(seat, screen):
    await seat.do(actions.Key("ctrl+s Page_Down", repeat=2))
    await seat.do(actions.HoldKey("shift", 0.2))
    await seat.do(actions.Wait(0.01))

    assert screen.keys() == [*[XK.XK_Control_L, XK.XK_s, XK.XK_Next] * 2, XK.XK_Shift_L]
    assert screen.events(X.KeyRelease)[-1].time - screen.events(X.KeyPress)[-1].time >= 190
    assert not screen.anything_down()


async def test_text_in_any_script_arrives_exactly_under_another_layout(seat, screen, tmp_path):
    subprocess.run(["setxkbmap", "de"], check=True)  # noqa: ASYNC221
    screen.window.destroy()
    screen.display.sync()
    command = "stty -icanon; cat > typed"
    screen.start(
        "xterm", "-u8", "-e", "sh", "-c", command, cwd=tmp_path, env=os.environ | {"LC_ALL": "C.UTF-8"}
    )
    await eventually((tmp_path / "typed").exists)
    await eventually(lambda: any(w.get_attributes().map_state for w in screen.root.query_tree().children))
    await seat.do(actions.MouseMove((50, 50)))
    texts = ["Zy@^ é€ 你好世 Привет\n", "long ü " * 50]

    for text in texts:
        await seat.do(actions.Type(text))

    await eventually(lambda: (tmp_path / "typed").read_bytes(), "".join(texts).encode())


@pytest.mark.parametrize("screen", [(2560, 1440)], indirect=True)
async def test_a_large_screen_is_seen_and_worked_in_the_scale_of_the_picture(seat, screen):
    screen.paint(0xFF0000, 2000, 1000, 40, 40)

    shot = picture((await seat.do(actions.Screenshot())).png)
    zoomed = picture((await seat.do(actions.Zoom((1000, 500, 1020, 520)))).png)
    clicked = await seat.do(actions.LeftClick((1010, 510)))

    assert (seat.sight.width, seat.sight.height) == shot.size == (1280, 720)
    assert (shot.getpixel((1010, 510)), shot.getpixel((990, 510))) == (RED, WHITE)
    assert zoomed.getcolors() == [(720 * 720, RED)]
    assert picture(clicked.before_png) == shot
    assert "nothing changed" in clicked.text
    assert screen.buttons() == [(1, 2021, 1021)]
    assert (await seat.do(actions.CursorPosition())).text == "X=1010,Y=510"


@pytest.mark.parametrize(
    ("geometry", "middle"),
    [
        (Geometry((0, 0, 1440, 900), Scale((2880, 1800))), (720, 450)),
        (Geometry((-1920, 100, 1920, 1200), Scale((1920, 1200))), (-960, 700)),
    ],
)
def test_points_follow_the_pointers_units_and_the_monitors_corner(geometry, middle):
    assert geometry.to_pointer((640, 400)) == middle
    assert geometry.to_picture(middle) == (640, 400)


async def test_a_click_is_held_back_if_its_spot_has_changed(seat, screen):
    screen.paint(0xFF0000, 50, 50, 100, 100)

    acted = await seat.act(actions.LeftClick((100, 100)), seen=(hashlib.sha256(seat.sight.png).hexdigest(),))

    assert (acted.outcome, screen.buttons()) == ("not_run", [])


async def test_what_cannot_be_done_is_refused_plainly_and_nothing_is_pressed(seat, screen):
    refused = {
        actions.LeftClick((640, 0)): "the screen is 640x400",
        actions.LeftClickDrag((1, 1), (5, -1)): "the screen is 640x400",
        actions.Zoom((10, 10, 10, 20)): "Cannot zoom",
        actions.Key("ctrl+Nope"): "no key named",
        actions.LeftClick((1, 1), "hyperdrive"): "no key named",
        actions.Bash("true"): "DESKHAND_ATTACH=shell",
        actions.RunPython("1"): "DESKHAND_ATTACH=shell",
        actions.Verify("true"): "no shell",
        actions.ViewFile("/"): "DESKHAND_ATTACH=shell",
        actions.BrowserText(): "no browser tools",
    }

    for action, words in refused.items():
        acted = await seat.act(action)
        assert (acted.outcome, words in acted.text) == ("failed", True), acted.text

    assert (screen.buttons(), screen.keys(), seat.sight.abilities) == ([], [], ())
    assert "no shell" in (await seat.send(PutFile(seat.name, "inputs", "a", 0, b"a"))).message
    assert "read-only" in (await seat.send(Inspect(seat.name, "ls"))).message
    assert await seat.send(ListOutputs(seat.name)) == Listing({})
    assert await seat.send(Recount(seat.name, 2)) == Recounted((), whole=False)


async def test_a_fence_ends_a_held_key_and_lets_go_of_the_button(seat, screen):
    await seat.do(actions.LeftMouseDown())
    holding = asyncio.create_task(seat.act(actions.HoldKey("shift", 300)))
    await eventually(screen.keys, [XK.XK_Shift_L])

    await seat.send(Fence(seat.name, 2))

    assert not screen.anything_down()
    assert "control of the computer changed hands" in (await holding).text


async def test_a_fence_cuts_a_run_of_keys_short(seat, screen):
    pressing = asyncio.create_task(seat.act(actions.Key("ctrl+a " * 5000, repeat=100)))
    await eventually(lambda: bool(screen.keys()))

    await seat.send(Fence(seat.name, 2))

    assert "interrupted" in (await pressing).text
    assert not screen.anything_down()


async def test_a_freeze_lets_go_and_holds_back_the_next_input(seat, screen, machine):
    holding = asyncio.create_task(seat.act(actions.HoldKey("shift", 300)))
    await eventually(screen.anything_down)

    machine.clock.freeze()
    interrupted = await holding
    clicking = asyncio.create_task(seat.do(actions.LeftClick((1, 1))))
    await asyncio.wait([clicking], timeout=0.3)
    while_frozen = (screen.anything_down(), screen.buttons())
    machine.clock.thaw()
    await clicking

    assert "lost touch" in interrupted.text
    assert (while_frozen, screen.buttons()) == ((False, []), [(1, 1, 1)])


async def test_stopping_desktopd_leaves_no_key_down(screen, tmp_path):
    async with machine_on(tmp_path, attach="screen", desktops=0) as machine:
        seat = await attach(machine, tmp_path)
        holding = asyncio.create_task(seat.act(actions.HoldKey("shift", 300)))
        await eventually(screen.anything_down)
    await holding

    assert not screen.anything_down()


async def test_a_display_that_dies_is_reported_and_another_is_taken_up(seat, screen, monkeypatch):
    holding = asyncio.create_task(seat.act(actions.HoldKey("shift", 300)))
    await eventually(screen.anything_down)
    with own_screen(monkeypatch, (800, 600)):  # First, so that the two have different names.
        screen.server.terminate()
        lost = await holding
        sight = await seat.send(Look(seat.name))

    assert lost.outcome == "unknown"
    assert (sight.width, sight.boot) == (800, 2)


async def test_a_long_task_does_not_use_up_the_displays_connections(seat):
    for _ in range(300):
        await seat.send(ListOutputs(seat.name))

    assert (await seat.do(actions.CursorPosition())).boot == 1


async def test_a_screen_is_not_attached_unless_it_is_offered(screen, tmp_path):
    async with machine_on(tmp_path, desktops=0) as machine:
        answer = await machine.handle(Open("c-1", 1, kind="attached"))

    assert isinstance(answer, Refusal)
    assert "DESKHAND_ATTACH" in answer.message


def test_each_reason_that_a_screen_cannot_be_attached_is_named(screen, monkeypatch):
    settings = Settings(attach="screen")
    assert screen_problem(settings) is None

    monkeypatch.setenv("DISPLAY", f"{screen.name}.5")  # The server has no such screen.
    assert f"The display {screen.name}.5 does not answer" in screen_problem(settings)

    monkeypatch.setitem(sys.modules, "pynput", None)
    assert "pynput is not installed" in screen_problem(settings)

    monkeypatch.delenv("DISPLAY")
    assert "no display" in screen_problem(settings)

    monkeypatch.setenv("WAYLAND_DISPLAY", "wayland-0")
    assert "Wayland" in screen_problem(settings)


def test_the_keyboard_of_other_systems_knows_the_models_names_for_keys(screen):
    script = """
from deskhand.desktopd.attached.pynput_keyboard import PynputKeyboard
from deskhand.desktopd.guest.wire import Failure
keyboard = PynputKeyboard()
with keyboard.holding("control+Prior Return"):
    pass
try:
    keyboard.press("Escape Nope", 1)
except Failure as failure:
    print(failure)
"""
    said = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout

    assert screen.keys() == [XK.XK_Control_L, XK.XK_Prior, XK.XK_Return]
    assert "no key named 'Nope'" in said
    assert not screen.anything_down()
