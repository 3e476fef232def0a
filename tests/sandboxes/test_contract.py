"""What holds for a sandbox of either back end."""

import asyncio
import os
import sys

import pytest

from deskhand.events.actions import Bash, Type
from deskhand.events.desk import GetOutput, Inspect, ListOutputs, Open, PutFile, Release
from tests.desktopd.seat import eventually
from tests.desktopd.site import serving
from tests.local.processes import descendants, living, states
from tests.sandboxes.back_ends import (
    ROOTFS,
    computer,
    disks_in,
    groups_of,
    machine_with_lxc,
    mounts_in,
    on_both,
)

pytestmark = on_both

DAEMON = "setsid -f sleep 600 >/dev/null 2>&1"
DESKTOPD = """
import asyncio, pathlib, sys
from tests.sandboxes.back_ends import computer

async def main():
    async with computer(pathlib.Path(sys.argv[1]), sys.argv[2] == "True") as (_, seat):
        await seat.bash(sys.argv[3])
        await asyncio.Event().wait()

asyncio.run(main())
"""


async def test_screen_shell_and_files_work(tmp_path, root):
    async with computer(tmp_path, root) as (machine, seat):
        await machine.handle(PutFile(seat.name, "inputs", "in.txt", 0, b"given "))
        await seat.bash("cd inputs; export KEPT=kept")
        await seat.bash("(cat in.txt; echo $KEPT) >~/outputs/out.txt")
        await seat.do(Type("echo año 東京 >typed\n"))

        await eventually(lambda: seat.read("typed"), "año 東京\n")
        assert (await seat.look()).size == (1280, 800)
        assert (await machine.handle(ListOutputs(seat.name))).sizes == {"out.txt": 11}
        assert (await machine.handle(GetOutput(seat.name, "out.txt", 0))).data == b"given kept\n"


async def test_it_reaches_nothing_of_the_host_but_what_is_allowed(tmp_path, root, monkeypatch):
    monkeypatch.setenv("HOST_ONLY", "host-only-value")
    fetch = "python3 -c \"import urllib.request as u; print(u.urlopen('http://{}/x').read())\""
    with serving() as allowed, serving() as other:
        async with computer(tmp_path, root, sandbox_allow=allowed.address) as (_, seat):
            seen = await seat.bash(f"ls -d {tmp_path} {__file__} 2>/dev/null; touch mine; ls /home")
            variables = await seat.bash("cat /proc/[0-9]*/environ 2>/dev/null; true")

            assert seen == "user"
            assert "DISPLAY=:0" in variables
            assert "host-only-value" not in variables
            assert await seat.bash("ls /proc/self/fd | xargs") == "0 1 2 3"
            assert (seat.home / "mine").stat().st_uid != 0
            assert await seat.bash(fetch.format(allowed.address)) == "b'hello'"
            assert "Connection refused" in (await seat.act(Bash(fetch.format(other.address)))).text


async def test_freezing_stops_every_program(tmp_path, root):
    async with computer(tmp_path, root) as (machine, seat):
        await seat.bash(DAEMON)
        await eventually(lambda: states(descendants(), "sleep"), {"S"})

        machine.clock.freeze()

        await eventually(lambda: states(descendants(), "sleep", "openbox"), {"T"})
        machine.clock.thaw()


async def test_a_read_only_command_sees_the_live_home_and_changes_nothing(tmp_path, root):
    listen = "import socket, time; s = socket.socket(1); s.bind('live.sock'); s.listen(); time.sleep(600)"
    async with computer(tmp_path, root) as (machine, seat):
        await seat.bash(f'echo needle >notes; chmod 600 notes; python3 -c "{listen}" &')
        await seat.until_file("live.sock")

        async def inspect(command):
            return await machine.handle(Inspect(seat.name, command))

        found = await inspect("grep -r needle .")
        written = await inspect("rm notes; for at in . / /usr /etc /dev /dev/shm; do touch $at/new; done")
        dialled = await inspect("python3 -c \"import socket; socket.socket(1).connect('live.sock')\"")

        assert (found.outcome, found.text) == ("ok", "./notes:needle")
        assert written.text.count("Read-only file system") == 7
        assert "Operation not permitted" in dialled.text
        assert await seat.bash("cat notes") == "needle"


async def test_load_counts_all_that_runs_inside(tmp_path, root):
    work = (
        "import time\nheld = b'x' * 2**26\nwhile time.process_time() < 0.3: pass\nopen('done', 'w')\ninput()"
    )
    async with computer(tmp_path, root) as (machine, seat):
        before = (await machine.loads())[seat.name]
        await seat.bash(f'(sleep 600 | setsid python3 -c "{work}") &')
        await seat.until_file("done")
        after = (await machine.loads())[seat.name]

    assert 0.25 < after.cpu_s - before.cpu_s < 30
    assert 50 * 2**20 < after.memory_bytes - before.memory_bytes < 200 * 2**20


@pytest.mark.parametrize("ending", ["idle", "in a command", "lost"])
async def test_release_leaves_nothing(tmp_path, root, ending):
    others = descendants()
    async with computer(tmp_path, root) as (machine, seat):
        await seat.bash(DAEMON)
        family = descendants() - others
        groups = groups_of(family)
        assert len(disks_in(tmp_path)) == root
        last = {"idle": "", "in a command": "sleep 600", "lost": "kill -9 -1"}[ending]
        acting = asyncio.create_task(seat.act(Bash(f"touch begun; {last}")))
        await seat.until_file("begun")
        if ending != "in a command":
            await acting

        await machine.handle(Release(seat.name))

        await acting
        await nothing_left(tmp_path, family, groups)
        assert list((tmp_path / "desktopd").glob("*/*")) == []


async def test_a_release_during_the_start_leaves_nothing(tmp_path, root):
    others = descendants()
    async with machine_with_lxc(tmp_path) as machine:
        opening = asyncio.create_task(machine.handle(Open("c-1", 1, wants_root=root)))
        await eventually(lambda: len(descendants() - others) > 1)
        family = descendants() - others
        groups = groups_of(family)

        await machine.handle(Release("c-1"))

        await opening
        await nothing_left(tmp_path, family, groups)


async def test_a_killed_desktopd_leaves_nothing_but_the_home(tmp_path, root):
    command = [sys.executable, "-c", DESKTOPD, str(tmp_path), str(root), f"{DAEMON}; touch begun"]
    desktopd = await asyncio.create_subprocess_exec(
        *command, env=os.environ | {"DESKHAND_TEST_ROOTFS": ROOTFS}
    )
    try:
        await eventually((tmp_path / "desktopd/computers/c-1/home/begun").exists)
        family = descendants(desktopd.pid)
        groups = groups_of(family)
    finally:
        desktopd.kill()
        await desktopd.wait()

    await eventually(lambda: family & living().keys(), set())
    async with machine_with_lxc(tmp_path):
        await nothing_left(tmp_path, family, groups)


async def nothing_left(data_dir, family, groups):
    assert [group for group in groups if group.exists()] == []
    assert mounts_in(data_dir) == []
    await eventually(lambda: family & living().keys(), set())
    await eventually(lambda: disks_in(data_dir), [])
