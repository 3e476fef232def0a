"""What a sandbox may use, and what it has used, with or without a control group."""

import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path

from deskhand.desktopd.cgroups import Group
from deskhand.desktopd.children import to_the_end
from deskhand.events.values import Load
from deskhand.runtime.settings import Settings


@asynccontextmanager
async def limited(settings: Settings) -> AsyncIterator[Group]:
    group = Group(settings)
    try:
        yield group
    finally:
        await to_the_end(group.remove)


def rlimits(settings: Settings, group: Group) -> dict[str, int]:
    """By prlimit's names. They stand in for what the group does not hold."""
    limits = {"core": 0, "fsize": settings.sandbox_disk_mb * 2**20}
    if not group.holds("memory"):
        limits["data"] = settings.sandbox_memory_mb * 2**20
    if not group.holds("pids"):
        limits["nproc"] = settings.sandbox_processes
    return limits


def describe(settings: Settings) -> list[str]:
    """Which limits hold on this machine. It finds out by making an empty group."""
    group = Group(settings)
    group.remove()
    whole = "for each sandbox (cgroup)"
    memory = whole if group.holds("memory") else "for each process only (rlimit), as no cgroup can be made"
    sharing = "for all sandboxes together" if os.geteuid() == 0 else "for each sandbox"
    processes = whole if group.holds("pids") else f"{sharing} (rlimit)"
    return [
        f"memory: {settings.sandbox_memory_mb} MB {memory}",
        f"processes and threads: {settings.sandbox_processes} {processes}",
        f"disk: {settings.sandbox_disk_mb} MB for each file (rlimit), and for a home (checked every second)",
    ]


def measure(group: Group, proc: int) -> Load | None:
    """`proc` is the sandbox's own /proc, open. None once the sandbox has gone."""
    with suppress(OSError):
        return group.load() or _sum_of_processes(Path(f"/proc/self/fd/{proc}"))
    return None


def _sum_of_processes(proc: Path) -> Load:
    ticks = pages = 0
    for process in proc.glob("[0-9]*"):
        with suppress(OSError, ValueError):
            # Its own time and that of the children that it has reaped.
            ticks += sum(map(int, (process / "stat").read_bytes().rpartition(b")")[2].split()[11:15]))
            resident, shared = map(int, (process / "statm").read_bytes().split()[1:3])
            pages += resident - shared
    return Load(ticks / os.sysconf("SC_CLK_TCK"), pages * os.sysconf("SC_PAGE_SIZE"))
