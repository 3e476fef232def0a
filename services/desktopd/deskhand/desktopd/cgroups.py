"""A control group for each sandbox, under v2 or v1. No group is touched that was not made here."""

import errno
import hashlib
import os
import secrets
import signal
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import structlog

from deskhand.events.values import Load
from deskhand.runtime.settings import Settings

log = structlog.get_logger()

_MOUNT = Path("/sys/fs/cgroup")
_EMPTYING_S = 10.0
# A process joins before it becomes anything else, so that no child of it is ever outside.
_JOIN = 'while [ "$1" != -- ]; do echo 0 >"$1" || exit; shift; done; shift; exec /usr/bin/env -i "$@"'


class Place(NamedTuple):
    folder: Path
    is_v2: bool


def places(mount: Path = _MOUNT, membership: Path = Path("/proc/self/cgroup")) -> dict[str, Place]:
    """Where we may make a group, for each controller that the host lets us use."""
    found: dict[str, Place] = {}
    with suppress(OSError):
        for line in membership.read_text().splitlines():
            _, names, path = line.split(":", 2)
            if not names:
                found |= _v2_places(mount, path)
            for name in {"memory", "pids", "cpuacct"} & set(names.split(",")):
                found[name] = Place(mount / name / path.lstrip("/"), is_v2=False)
    return {name: place for name, place in found.items() if os.access(place.folder, os.W_OK)}


def _v2_places(mount: Path, path: str) -> dict[str, Place]:
    own = mount / path.lstrip("/")
    # A group that holds processes hands no controllers down, so ours usually go beside our own.
    for folder in (own,) if own == mount else (own, own.parent):
        with suppress(OSError):
            offered = {"memory", "pids"} & set((folder / "cgroup.subtree_control").read_text().split())
            if offered and os.access(folder / "cgroup.procs", os.W_OK):
                return dict.fromkeys((*offered, "cpuacct"), Place(folder, is_v2=True))
    return {}


class Group:
    """It holds by whichever controllers the host allows, which may be none. Call `remove` at the end."""

    def __init__(self, settings: Settings) -> None:
        name = _prefix(settings) + secrets.token_hex(6)
        self._made: set[Path] = set()
        self._places: dict[str, Place] = {}
        for controller, (parent, is_v2) in places().items():
            with suppress(OSError):
                (parent / name).mkdir(exist_ok=True)
                self._made.add(parent / name)
                _set_limit(controller, Place(parent / name, is_v2), settings)
                self._places[controller] = Place(parent / name, is_v2)

    def holds(self, controller: str) -> bool:
        return controller in self._places

    def joining(self) -> list[str]:
        """The start of a command line. What follows runs in the group, with no variables."""
        # Moving a lone thread, which v1 allows, spares a wait of some milliseconds in the kernel.
        doors = {folder / ("cgroup.procs" if is_v2 else "tasks") for folder, is_v2 in self._places.values()}
        return ["/bin/sh", "-c", _JOIN, "sh", *map(str, doors), "--"]

    def load(self) -> Load | None:
        if not (self.holds("memory") and self.holds("cpuacct")):
            return None
        cpu, memory = self._places["cpuacct"], _table(self._places["memory"].folder / "memory.stat")
        if cpu.is_v2:
            cpu_s = _table(cpu.folder / "cpu.stat")["usage_usec"] / 1e6
        else:
            cpu_s = int((cpu.folder / "cpuacct.usage").read_text()) / 1e9
        # Not the file cache, which the kernel takes back when it needs to.
        return Load(cpu_s, memory.get("anon", memory.get("rss", 0)) + memory["shmem"])

    def remove(self) -> None:
        """Blocks until its processes are gone."""
        for folder in self._made:
            _remove(folder)


def remove_leftovers(settings: Settings) -> None:
    for parent in {place.folder for place in places().values()}:
        for folder in parent.glob(_prefix(settings) + "*"):
            _remove(folder)


def _prefix(settings: Settings) -> str:
    return f"deskhand-{hashlib.sha256(os.fsencode(settings.data_dir.resolve())).hexdigest()[:12]}-"


def _set_limit(controller: str, place: Place, settings: Settings) -> None:
    if controller == "pids":
        (place.folder / "pids.max").write_text(str(settings.sandbox_processes))
    elif controller == "memory":
        size = str(settings.sandbox_memory_mb * 2**20)
        (place.folder / ("memory.max" if place.is_v2 else "memory.limit_in_bytes")).write_text(size)
        swap = place.folder / ("memory.swap.max" if place.is_v2 else "memory.memsw.limit_in_bytes")
        if swap.exists():
            swap.write_text("0" if place.is_v2 else size)


def _table(file: Path) -> dict[str, int]:
    return {name: int(value) for name, value in map(str.split, file.read_text().splitlines())}


def _remove(folder: Path) -> None:
    deadline = time.monotonic() + _EMPTYING_S
    while True:
        try:
            return folder.rmdir()
        except FileNotFoundError:
            return None
        except OSError as error:
            if error.errno != errno.EBUSY or time.monotonic() > deadline:
                log.warning("cgroup_not_removed", folder=str(folder), cause=error.strerror)
                return None
        _kill_members(folder)
        time.sleep(0.005)  # v1 has nothing to wait on.


def _kill_members(folder: Path) -> None:
    members = folder / "cgroup.procs"
    with suppress(OSError):
        for pid in members.read_text().split():
            pidfd = os.pidfd_open(int(pid))
            try:
                if pid in members.read_text().split():  # Its id may since have gone to a stranger.
                    signal.pidfd_send_signal(pidfd, signal.SIGKILL)
            finally:
                os.close(pidfd)
