import asyncio
import shutil
import sys

import pytest

from deskhand.desktopd.disk import exclusive_lock
from deskhand.events.actions import Bash, CreateFile, ReplaceText, RunNode, RunPython
from deskhand.events.desk import Fence, GetOutput, Inspect, ListOutputs, PutFile, Refusal, Release
from tests.desktopd.own_screen import attach, own_screen
from tests.desktopd.seat import eventually, machine_on
from tests.desktopd.test_verify import holds_against_a_shaped_shell
from tests.local.processes import living

WITHOUT_LINUX = """
import asyncio

import deskhand.desktopd.attached.hands, deskhand.desktopd.attached.host, deskhand.desktopd.service
from deskhand.events.desk import Open
from deskhand.events.actions import Bash, HoldKey, LeftClick
from deskhand.runtime.settings import load_settings
from deskhand.desktopd.machine import open_machine
from tests.desktopd.seat import Seat

async def main(settings):
    async with open_machine(settings) as machine:
        machine.clock.thaw()
        seat = Seat(machine.handle, settings.data_dir)
        await seat.send(Open(seat.name, seat.epoch, kind="attached"))
        await seat.do(LeftClick((12, 34)))
        await seat.bash(f"sleep 300 & echo $! >{settings.data_dir}/job")
        await seat.do(HoldKey("shift", 300))

asyncio.run(main(load_settings()))
"""
UNIX_ONLY = ["Xlib", "fcntl", "resource", "pwd", "grp", "termios"]
SANDBOX = [f"deskhand.desktopd.{name}" for name in ("sandboxed", "sandbox", "bubblewrap", "children")]


@pytest.fixture
def screen(monkeypatch):
    with own_screen(monkeypatch) as screen:
        yield screen


@pytest.fixture
async def machine(screen, tmp_path, monkeypatch, request):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "not-for-tasks")
    monkeypatch.setenv("DESKHAND_NATS_URL", "not-for-tasks")
    timeout_s = getattr(request, "param", 120)
    async with machine_on(tmp_path, attach="shell", desktops=0, command_timeout_s=timeout_s) as machine:
        yield machine


@pytest.fixture
async def seat(machine, tmp_path):
    return await attach(machine, tmp_path)


async def test_the_shell_keeps_its_folder_and_exports_and_has_none_of_deskhands_settings(seat):
    failed = await seat.act(
        Bash("cd ~/outputs; export COLOUR=red; twice() { echo $1$1; }; echo no >&2; exit 3")
    )

    assert (failed.outcome, failed.exit_code, failed.text) == ("failed", 3, "[stderr]\nno\nExit code 3.")
    assert await seat.bash("pwd; twice $COLOUR") == f"{seat.home}/outputs\nredred"
    assert (await seat.do(RunPython("import os; print(os.environ['COLOUR'], os.listdir())"))).text == "red []"
    assert "not-for-tasks" not in await seat.bash("env")
    assert (await seat.do(Bash("pwd; echo $COLOUR", restart=True))).text == str(seat.home)
    assert seat.sight.abilities == ("shell",)
    assert isinstance(await seat.send(Inspect(seat.name, "ls")), Refusal)


async def test_a_check_has_nothing_of_the_models_shell(seat):
    await holds_against_a_shaped_shell(seat)


@pytest.mark.skipif(not shutil.which("node"), reason="Node is not installed.")
async def test_node_runs(seat):
    assert (await seat.do(RunNode("console.log(6 * 7)"))).text == "42"


async def test_files_go_in_are_edited_and_come_out(seat):
    await seat.send(PutFile(seat.name, "inputs", "a/b.txt", 0, b"one"))
    await seat.bash("cp ~/inputs/a/b.txt ~/outputs")
    await seat.do(ReplaceText("~/outputs/b.txt", "one", "three"))
    await seat.do(CreateFile("outputs/c.txt", "c"))

    assert (await seat.send(ListOutputs(seat.name))).sizes == {"b.txt": 5, "c.txt": 1}
    assert (await seat.send(GetOutput(seat.name, "b.txt", 0))).data == b"three"


async def test_long_output_is_cut_for_the_model_and_endless_output_is_ended(seat):
    long, endless = await seat.do(Bash("seq 20000")), await seat.act(Bash("yes"))

    assert long.output.split() == [b"%d" % number for number in range(1, 20001)]
    assert len(long.text) < 17_000
    assert ("no end in sight" in endless.text, len(endless.output) < 17_000_000) == (True, True)


async def test_output_reaches_the_terminal_while_the_command_runs(seat, machine):
    terminal = machine.computer(seat.name).running_desktop.terminal

    def shown():
        pieces = [terminal.next_after("")]
        while pieces[-1]:
            pieces.append(terminal.next_after(pieces[-1].id))
        return {each.stream: each.text for each in pieces[1:-1]}

    running = asyncio.create_task(seat.do(Bash("echo a; echo b >&2; until [ -e go ]; do sleep 0.02; done")))
    await eventually(shown, {"stdout": "a\n", "stderr": "b\n"})
    (seat.home / "go").touch()
    await running


@pytest.mark.parametrize("machine", [0.5], indirect=True)
async def test_a_command_times_out(seat):
    assert "timed out after 0.5 s" in (await seat.act(Bash("sleep 300"))).text


async def test_a_stopped_command_ends_only_its_own_processes_and_a_release_ends_the_rest(seat, screen):
    persons = screen.start("sleep", "300").pid
    earlier = int(await seat.bash("sleep 300 & echo $!"))
    command = "(setsid sleep 300 & echo $! >pids); env -i sleep 300 & echo $! $$ >>pids; touch begun; wait"
    running = asyncio.create_task(seat.act(Bash(command)))
    await seat.until_file("begun")
    own = set(map(int, seat.read("pids").split()))

    await seat.send(Fence(seat.name, 2))

    assert "interrupted" in (await running).text
    await eventually(lambda: living().keys() & {persons, earlier, *own}, {persons, earlier})
    await seat.send(Release(seat.name, 2))
    await eventually(lambda: living().keys() & {persons, earlier}, {persons})


async def test_desktopd_serves_a_screen_without_the_linux_only_parts_and_tidies_up_when_killed(
    screen, tmp_path, monkeypatch, pytestconfig
):
    for name, value in {"DESKTOPS": "0", "ATTACH": "shell", "DATA_DIR": str(tmp_path)}.items():
        monkeypatch.setenv(f"DESKHAND_{name}", value)
    # psutil comes first, since it picks its own back end for each system.
    block = f"import psutil, sys; sys.modules.update(dict.fromkeys({[*UNIX_ONLY, *SANDBOX]}))"
    desktopd = screen.start(sys.executable, "-c", block + WITHOUT_LINUX, cwd=pytestconfig.rootpath)
    await eventually(lambda: bool(screen.keys() or desktopd.poll()))
    job = int((tmp_path / "job").read_text())

    desktopd.kill()

    assert screen.buttons() == [(1, 12, 34)]
    await eventually(lambda: (screen.anything_down(), job in living()), (False, False))


def test_a_lock_has_one_holder_at_a_time(tmp_path):
    with exclusive_lock(tmp_path / "lock"), pytest.raises(BlockingIOError), exclusive_lock(tmp_path / "lock"):
        pass

    with exclusive_lock(tmp_path / "lock"):
        pass
