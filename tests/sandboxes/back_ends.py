"""A computer on either back end, and what it would leave on the host."""

import os
from contextlib import asynccontextmanager
from pathlib import Path

import pytest

from deskhand.desktopd import cgroups
from deskhand.desktopd.lxc.requirements import container_problem
from deskhand.events.desk import Open, Sight
from deskhand.runtime.settings import Settings
from tests.desktopd.seat import Seat, machine_on

# `make test` builds it. Name another, such as an Ubuntu one, to try that instead.
ROOTFS = Path(os.environ.get("DESKHAND_TEST_ROOTFS", "/var/cache/deskhand/test-rootfs"))
needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="It needs root.")
_problem = container_problem(Settings(lxc_rootfs=ROOTFS))
needs_lxc = pytest.mark.skipif(bool(_problem), reason=str(_problem))
on_both = pytest.mark.parametrize(
    "root", [pytest.param(False, id="bubblewrap"), pytest.param(True, id="lxc", marks=needs_lxc)]
)


async def take_seat(machine, data_dir, root=False, name="c-1"):
    seat = Seat(machine.handle, data_dir, name)
    sight = await machine.handle(Open(name, seat.epoch, wants_root=root))
    assert isinstance(sight, Sight), sight
    assert ("root" in sight.abilities) == root
    return seat


def machine_with_lxc(data_dir, **settings):
    return machine_on(data_dir, **{"lxc_rootfs": ROOTFS, "warm_desktops": 0} | settings)


@asynccontextmanager
async def computer(data_dir, root=False, **settings):
    async with machine_with_lxc(data_dir, **settings) as machine:
        yield machine, await take_seat(machine, data_dir, root)


def groups_of(pids):
    """The control groups that desktopd has made for these processes."""
    memberships = (line for pid in pids for line in _read(f"/proc/{pid}/cgroup").splitlines())
    names = {name for line in memberships if (name := line.rpartition("/")[2]).startswith("deskhand-")}
    return {place.folder / name for place in cgroups.places().values() for name in names}


def disks_in(folder):
    backing_files = map(_read, Path("/sys/block").glob("loop*/loop/backing_file"))
    return [name for name in backing_files if name.startswith(f"{folder}/")]


def mounts_in(folder):
    return [line for line in _read("/proc/self/mountinfo").splitlines() if f"{folder}/" in line]


def _read(path):
    try:
        return Path(path).read_text()
    except OSError:
        return ""
