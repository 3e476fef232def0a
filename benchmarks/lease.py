"""From desktopd getting a lease to its first screenshot, against Xvnc and xterm started bare and scrot."""

import asyncio
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path
from statistics import median

from benchmarks.report import report
from deskhand.events.desk import Open, Release, Sight
from deskhand.runtime.process import configure_logging
from tests.desktopd.seat import eventually, machine_on
from tests.local.processes import family

ROUNDS = 9


def memory_mb(pids):
    """Proportional set size, so that shared pages count once."""
    rollups = (Path(f"/proc/{pid}/smaps_rollup").read_text() for pid in pids)
    return sum(int(text.partition("\nPss:")[2].split()[0]) for text in rollups) / 1024


def bare_desktop(folder):
    started = time.perf_counter()
    command = "Xtigervnc -geometry 1280x800 -depth 24 -extension GLX -nolisten tcp -rfbport -1 -displayfd 1"
    with subprocess.Popen(command.split(), stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as x:
        env = os.environ | {"DISPLAY": f":{x.stdout.readline().strip()}"}
        with subprocess.Popen(
            ["xterm", "-e", f"echo >{folder}/up; exec sleep 60"], env=env, stderr=subprocess.DEVNULL
        ) as terminal:
            while not (folder / "up").exists():
                time.sleep(0.002)
            subprocess.run(["scrot", "-o", folder / "screen.png"], env=env, check=True)
            measured = 1000 * (time.perf_counter() - started), memory_mb([x.pid, terminal.pid])
            terminal.terminate()
        x.terminate()
    (folder / "up").unlink()
    return measured


async def leases(folder, warm):
    measured = []
    async with machine_on(folder) as machine:
        warming = asyncio.create_task(machine.pool.keep_warm() if warm else asyncio.sleep(0))
        for number in range(ROUNDS):
            await eventually(lambda: machine.pool.size, int(warm))
            started = time.perf_counter()
            assert isinstance(await machine.handle(Open(f"c-{number}", 1)), Sight)
            elapsed_ms = 1000 * (time.perf_counter() - started)
            await eventually(lambda: machine.pool.size, int(warm))
            measured.append(
                (elapsed_ms, memory_mb(each.pid for each in family(os.getpid())[1:] if each.alive))
            )
            await machine.handle(Release(f"c-{number}"))
        warming.cancel()
        await asyncio.wait([warming])
    return measured


def run(folder):
    if not shutil.which("scrot"):
        sys.exit("The baseline needs scrot: sudo apt-get install scrot")
    configure_logging("error")
    bare_ms, bare_mb = map(median, zip(*(bare_desktop(folder) for _ in range(ROUNDS)), strict=True))
    cold_ms, idle_mb = map(median, zip(*asyncio.run(leases(folder, warm=False)), strict=True))
    warm_ms = median(elapsed_ms for elapsed_ms, _ in asyncio.run(leases(folder, warm=True)))
    report("from the pool, median", warm_ms, bare_ms, "ms", "100 ms", warm_ms <= 100)
    report("cold, median", cold_ms, bare_ms, "ms", "500 ms", cold_ms <= 500)
    report("idle desktop", idle_mb, bare_mb, "MB", "100 MB", idle_mb < 100)
