"""desktopd as a process of its own, on a real bus."""

import asyncio
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from contextlib import asynccontextmanager
from pathlib import Path

import pytest

from deskhand.bus.connection import connect
from deskhand.bus.desks import answer_heartbeats, send
from deskhand.events.actions import Bash, Key, Type
from deskhand.events.desk import DeskAnswer, Release, Renewal
from deskhand.runtime.errors import Unavailable
from tests.desktopd.seat import Seat, eventually
from tests.desktopd.site import serving
from tests.local.processes import descendants, living, states

PROGRAM = """
import functools, sys
from deskhand.desktopd.service import serve
from deskhand.runtime.process import run_service
from deskhand.runtime.settings import load_settings
run_service("desktopd", functools.partial(serve, freeze_after_s=float(sys.argv[1])), load_settings())
"""
NOBODY = {"user": 65534, "group": 65534, "extra_groups": []}


class Scheduler:
    def __init__(self, client, url):
        self.client, self.url, self.heartbeats, self.is_up = client, url, {}, True

    async def renew(self, machine, heartbeat):
        if not self.is_up:
            raise Unavailable
        self.heartbeats[heartbeat.pid] = machine, heartbeat
        return Renewal(dict.fromkeys(heartbeat.computers, 1))

    @asynccontextmanager
    async def desktopd(self, data_dir, freeze_after_s=20, allow="", path=os.defpath, **options):
        settings = {
            "DATA_DIR": str(data_dir),
            "NATS_URL": self.url,
            "SANDBOX_ALLOW": allow,
            "WARM_DESKTOPS": "0",
        }
        env = {"PATH": path} | {f"DESKHAND_{name}": value for name, value in settings.items()}
        command = [sys.executable, "-c", PROGRAM, str(freeze_after_s)]
        process = await asyncio.create_subprocess_exec(*command, env=env, cwd="/", **options)
        try:
            await eventually(lambda: process.pid in self.heartbeats)
            machine, _ = self.heartbeats[process.pid]
            yield process, Seat(lambda command: send(self.client, machine, command, DeskAnswer), data_dir)
        finally:
            if process.returncode is None:
                process.terminate()
            await process.wait()


@pytest.fixture
async def scheduler(nats_url):
    async with connect(nats_url) as client:
        scheduler = Scheduler(client, nats_url)
        await answer_heartbeats(client, scheduler.renew)
        yield scheduler


@pytest.fixture(params=["as this user", "as nobody"])
def account(request):
    """A data folder with a long, awkward path, and how to become its owner."""
    options = NOBODY if request.param == "as nobody" else {}
    if options and os.geteuid() != 0:
        pytest.skip("These tests already run without root.")
    if subprocess.run(["test", "-r", sys.prefix, "-a", "-r", __file__], **options).returncode:
        pytest.skip("Other users cannot read this installation.")
    with tempfile.TemporaryDirectory() as folder:
        os.chown(folder, options.get("user", -1), options.get("group", -1))
        yield Path(folder, " a long name, with spaces" * 6), options


async def test_after_kill_9_nothing_runs_on_and_nothing_runs_twice(scheduler, account):
    data_dir, options = account
    async with scheduler.desktopd(data_dir, **options) as (process, seat):
        await seat.open()
        await seat.bash("cd outputs; setsid -f sleep 900")
        command = seat.command(Bash("echo line >> log; sleep 900"))
        sent = asyncio.create_task(seat.send(command))
        await eventually(lambda: seat.read("outputs/log"), "line\n")
        family = descendants(process.pid)
        process.kill()
        await process.wait()
        sent.cancel()
        await eventually(lambda: family & living().keys(), set())

    async with scheduler.desktopd(data_dir, **options) as (process, seat):
        again = await seat.send(command)

        assert scheduler.heartbeats[process.pid][1].computers == (seat.name,)
        assert (again.outcome, again.boot) == ("unknown", 2)
        assert again.text.startswith("Outcome unknown:")
        assert (await seat.act(Key("a"))).outcome == "not_run"
        assert await seat.bash("cat log; mkdir -p shut/in; chmod 0 shut/in shut ~") == "line"
        await seat.send(Release(seat.name))
        assert list((data_dir / "desktopd").glob("*/*")) == []


async def test_the_browser_works_and_a_clean_stop_leaves_nothing(scheduler, account):
    data_dir, options = account
    options = options | {"stderr": subprocess.PIPE, "umask": 0o077}
    with serving() as site:
        async with scheduler.desktopd(data_dir, allow=site.address, **options) as (process, seat):
            await site.open_in(await seat.open())
            await seat.do(Type("confidential ñ"))
            await eventually(lambda: site.text, "confidential ñ")
            family = descendants(process.pid)

            process.send_signal(signal.SIGTERM)
            _, logged = await process.communicate()

    assert (process.returncode, family & living().keys()) == (0, set())
    assert [line for line in logged.splitlines() if b'"level": "info"' not in line] == []
    assert b"confidential" not in logged


async def test_without_renewals_it_freezes_and_frozen_sandboxes_still_die_with_it(scheduler, tmp_path):
    async with scheduler.desktopd(tmp_path, freeze_after_s=2) as (process, seat):
        await seat.open()
        family = descendants(process.pid)

        for is_up, state in [(False, "T"), (True, "S"), (False, "T")]:
            scheduler.is_up = is_up
            await eventually(lambda: states(family, "xterm", "openbox", "Xtigervnc"), {state})
        process.kill()
        await process.wait()

        await eventually(lambda: family & living().keys(), set())


async def test_the_heartbeat_carries_the_problem_until_it_is_mended(scheduler, tmp_path):
    (tmp_path / "bin").mkdir()
    async with scheduler.desktopd(tmp_path, path=str(tmp_path / "bin")) as (process, _):
        assert "apt-get install bubblewrap" in scheduler.heartbeats[process.pid][1].problem

        (tmp_path / "bin" / "bwrap").symlink_to(shutil.which("bwrap"))

        await eventually(lambda: scheduler.heartbeats[process.pid][1].problem, None)
