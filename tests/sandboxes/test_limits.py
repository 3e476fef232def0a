"""Limits, each met with a small load that would end by itself."""

import subprocess

import pytest

from deskhand.desktopd import cgroups
from deskhand.desktopd.cgroups import Place
from deskhand.desktopd.limits import describe
from deskhand.events.actions import Bash
from deskhand.events.desk import Inspect
from deskhand.runtime.settings import Settings
from tests.sandboxes.back_ends import computer, needs_root, on_both, take_seat

THREADS = """python3 -c "
import threading, time
threading.stack_size(2**16)
for _ in range(200): threading.Thread(target=time.sleep, args=(60,), daemon=True).start()" """


@on_both
async def test_too_much_memory_ends_that_program_only(tmp_path, root):
    async with computer(tmp_path, root, sandbox_memory_mb=256) as (_, seat):
        greedy = await seat.act(Bash("python3 -c \"b'x' * 300 * 2**20\""))

        assert greedy.exit_code == 137 or "MemoryError" in greedy.text
        assert (await seat.do(Bash("python3 -c \"b'x' * 50 * 2**20\""))).boot == 1


@on_both
async def test_too_many_processes_are_refused(tmp_path, root):
    async with computer(tmp_path, root, sandbox_processes=100) as (_, seat):
        assert "can't start new thread" in (await seat.act(Bash(THREADS))).text
        assert await seat.bash("echo alive") == "alive"


async def test_a_home_past_its_limit_ends_the_writer_and_says_why(tmp_path):
    write = "import time\nfor n in range(300): open(f'part{n}', 'wb').write(bytes(2**20)); time.sleep(0.05)"
    async with computer(tmp_path, sandbox_disk_mb=8) as (_, seat):
        if await seat.bash("stat -fc %T .") == "tmpfs":
            pytest.skip("The kernel does not count what is written to a tmpfs.")
        one_file = await seat.act(Bash("truncate -s 9M large"))
        many_files = await seat.act(Bash(f'python3 -c "{write}"'))

        assert "File size limit exceeded" in one_file.text
        assert "over its limit of 8 MB" in many_files.text
        assert await seat.bash("rm part*; echo room >new; cat new") == "room"


@pytest.fixture
def small_disk(tmp_path):
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=24m", "small", tmp_path], check=True)
    yield tmp_path
    subprocess.run(["umount", "--lazy", tmp_path], check=True)


@needs_root
async def test_a_full_disk_is_a_plain_error_and_other_tasks_go_on(small_disk):
    async with computer(small_disk) as (machine, seat):
        other = await take_seat(machine, small_disk, name="c-2")

        filled = await seat.act(Bash("head -c 32M /dev/zero >large"))

        assert "No space left on device" in filled.text
        assert await other.bash("echo alive") == "alive"
        assert await seat.bash("rm large; echo room >new; cat new") == "room"


async def test_a_read_only_command_is_bounded(tmp_path):
    async with computer(tmp_path) as (machine, seat):
        endless = await machine.handle(Inspect(seat.name, "yes"))
        failing = await machine.handle(Inspect(seat.name, "printf 'a\\0\\377' >/dev/stderr; exit 3"))
    async with computer(tmp_path, command_timeout_s=0.2) as (machine, seat):
        slow = await machine.handle(Inspect(seat.name, "sleep 600"))

    assert (endless.outcome, len(endless.text) < 17_000) == ("failed", True)
    assert "printed too much" in endless.text
    assert (failing.exit_code, failing.text) == (3, "a\ufffd\ufffd\nExit code 3.")
    assert (slow.outcome, "stopped after 0.2 s" in slow.text) == ("failed", True)


def test_under_cgroup_v2_groups_go_where_controllers_are_handed_down(tmp_path):
    for folder, handed_down in {"app.slice": "cpu memory pids", "app.slice/desktopd.service": ""}.items():
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "cgroup.subtree_control").write_text(handed_down)
        (tmp_path / folder / "cgroup.procs").touch()
    membership = tmp_path / "membership"

    membership.write_text("0::/app.slice/desktopd.service\n")
    assert cgroups.places(tmp_path, membership)["memory"] == Place(tmp_path / "app.slice", is_v2=True)
    membership.write_text("0::/\n")
    assert cgroups.places(tmp_path, membership) == {}


def test_the_limits_are_described_as_they_hold(tmp_path):
    memory, _, _ = describe(Settings(data_dir=tmp_path, sandbox_memory_mb=777))

    assert "777 MB" in memory
    assert ("(cgroup)" in memory) == ("memory" in cgroups.places())
