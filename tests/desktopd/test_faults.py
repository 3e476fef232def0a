"""A desktop that dies, hangs, is frozen or cannot start."""

import asyncio
import os

import pytest

from deskhand.desktopd.requirements import browser_problem, find_browser, sandbox_problem
from deskhand.events.actions import Bash, Key, Screenshot
from deskhand.events.desk import Look, Open, Release, Renewal
from deskhand.runtime.errors import SetupError
from deskhand.runtime.settings import Settings
from tests.desktopd.seat import Seat, eventually, machine_on, picture
from tests.local.processes import descendants, family, states

X_SERVER = "$(grep -lx Xtigervnc /proc/[0-9]*/comm | cut -d/ -f3)"


async def test_two_desktops_are_captured_at_once_and_one_dying_leaves_the_other(machine, tmp_path):
    red, green = await asyncio.gather(*(Seat(machine.handle, tmp_path, name).open() for name in "ab"))
    colours = {red: (255, 0, 0), green: (0, 255, 0)}

    async def shown(seat):
        return (await seat.look()).getpixel((640, 400))

    for seat, colour in colours.items():
        await seat.bash(f"cd outputs; xterm -maximized -bg '#{bytes(colour).hex()}' &")
        await eventually(lambda seat=seat: shown(seat), colour)
    assert await asyncio.gather(*map(shown, [red, green] * 5)) == [*colours.values()] * 5

    killed = await red.act(Bash(f"kill -9 {X_SERVER}; sleep 900"))

    assert (killed.outcome, killed.boot) == ("unknown", 2)
    assert (await red.act(Key("a"))).outcome == "not_run"
    assert picture((await red.do(Screenshot())).png).size == (1280, 800)
    assert await red.bash("pwd") == "/home/user/outputs"
    assert await shown(green) == colours[green]


async def test_a_display_that_hangs_is_replaced(seat):
    await seat.bash(f"kill -STOP {X_SERVER}")

    assert (await seat.send(Look(seat.name))).boot == 2


async def test_a_freeze_stops_every_process_and_uses_up_no_timeout(tmp_path):
    others = descendants()
    async with machine_on(tmp_path, command_timeout_s=1.5) as machine:
        seat = await Seat(machine.handle, tmp_path).open()
        running = asyncio.create_task(seat.act(Bash("touch begun; until [ -e go ]; do sleep 0.02; done")))
        await seat.until_file("begun")

        machine.clock.freeze()
        await eventually(lambda: states(descendants() - others, "bash", "xterm", "Xtigervnc"), {"T"})
        (seat.home / "go").touch()
        opening = asyncio.create_task(machine.handle(Open("new", 1)))
        finished, _ = await asyncio.wait([running, opening], timeout=2)  # Longer than the command's limit.
        assert not finished
        await machine.renewed([seat.name], Renewal({seat.name: 1}))

        assert ((await running).outcome, (await running).boot, (await opening).boot) == ("ok", 1, 1)


async def test_a_release_during_start_leaves_nothing(machine, tmp_path):
    others = descendants()
    opening = asyncio.create_task(machine.handle(Open("early", 1)))
    await eventually(lambda: bool(descendants() - others))

    await machine.handle(Release("early"))

    assert (await opening).cause == "gone"
    assert descendants() - others == set()
    assert list((tmp_path / "desktopd").glob("*/*")) == []


@pytest.mark.parametrize("part", ["Xtigervnc", "desktopd.hands"])
async def test_a_desktop_that_dies_as_it_starts_is_started_again(machine, tmp_path, part):
    others = descendants()
    opening = asyncio.create_task(Seat(machine.handle, tmp_path).open())
    found = []

    def find():
        found.extend(
            each for each in family(os.getpid())[1:] if each.pid not in others and part in each.command_line
        )
        return bool(found)

    await eventually(find)
    assert not opening.done()
    found[0].send()

    assert await (await opening).bash("echo here") == "here"


async def test_without_a_sandbox_the_cause_is_named(machine, tmp_path, monkeypatch):
    assert sandbox_problem(Settings(data_dir=tmp_path)) is None
    forbidden = tmp_path / "bwrap"
    forbidden.write_text("#!/bin/sh\necho 'bwrap: setting up uid map: Permission denied' >&2; exit 1\n")
    forbidden.chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:/usr/bin:/bin")

    refusal = await machine.handle(Open("c-1", 1))

    assert refusal.cause == "broken"
    assert "setting up uid map" in refusal.message
    assert refusal.message == sandbox_problem(Settings(data_dir=tmp_path))


async def test_two_desktopd_never_share_a_folder(machine, tmp_path):
    with pytest.raises(SetupError, match="Another desktopd"):
        async with machine_on(tmp_path):
            pass


def test_a_launcher_script_is_no_browser(tmp_path):
    wrapper = tmp_path / "chromium-browser"
    wrapper.write_text("#!/bin/sh\nexec /snap/bin/chromium\n")
    wrapper.chmod(0o755)
    settings = Settings(data_dir=tmp_path, browser=wrapper)

    assert find_browser(settings) is None
    assert "DESKHAND_BROWSER" in browser_problem(settings)


async def test_a_build_in_the_data_folder_is_the_browser_inside(seat, tmp_path):
    build = tmp_path / "browser" / "chrome-linux"
    build.mkdir(parents=True)
    build.chmod(0o755)
    (build / "resources.pak").touch()
    (build / "chrome").write_text('#!/bin/sh\nfor last; do :; done; echo "$0 $last" > ~/opened\n')
    (build / "chrome").chmod(0o755)
    seat = await Seat(seat.send, tmp_path, "later").open()

    await seat.bash("xdg-open 'file:///a b'")

    await eventually(lambda: seat.read("opened"), "/opt/browser/chrome file:///a b\n")
