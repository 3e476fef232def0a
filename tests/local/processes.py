"""Real processes: making small ones, and watching any through /proc."""

import os
import signal
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from deskhand.cli.local.waiting import holds_within


class Status(NamedTuple):
    name: str
    state: str
    parent: int
    started: str


class Process(NamedTuple):
    pid: int
    started: str  # With the pid, names one process for ever.

    @property
    def alive(self):
        status = _status(self.pid)
        return status is not None and status.started == self.started and status.state != "Z"

    @property
    def command_line(self):
        with suppress(OSError):
            return Path(f"/proc/{self.pid}/cmdline").read_text().replace("\0", " ").strip()
        return ""

    @property
    def environment(self):
        entries = Path(f"/proc/{self.pid}/environ").read_text().split("\0")
        return dict(entry.partition("=")[::2] for entry in entries if entry)

    def send(self, number=signal.SIGKILL):
        if self.alive:
            with suppress(ProcessLookupError):
                os.kill(self.pid, number)


def process(pid):
    return Process(pid, _status(pid).started)


def living():
    return {pid: status for pid, status in _statuses().items() if status.state != "Z"}


def children(pid):
    return _children_in(_statuses(), pid)


def family(pid):
    """The process and all its descendants."""
    return [process(pid), *_descendants_in(_statuses(), pid)]


def descendants(pid=None):
    """The ids of those that live, by default of the test's own."""
    return {member.pid for member in _descendants_in(living(), pid or os.getpid())}


def states(pids, *names):
    return {status.state for pid, status in living().items() if pid in pids and status.name in names}


def survivors(processes):
    return [member.command_line for member in processes if member.alive]


def eventually(condition, timeout_s=60):
    assert holds_within(timeout_s, condition, poll_s=0.05), "The condition never came true."


def program(path, script):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)


def _children_in(statuses, pid):
    return [Process(child, status.started) for child, status in statuses.items() if status.parent == pid]


def _descendants_in(statuses, pid):
    found = _children_in(statuses, pid)
    for member in found:
        found += _children_in(statuses, member.pid)
    return found


def _statuses():
    pids = map(int, filter(str.isdigit, os.listdir("/proc")))
    return {pid: status for pid in pids if (status := _status(pid))}


def _status(pid):
    with suppress(OSError, IndexError), open(f"/proc/{pid}/stat", "rb", buffering=0) as stat:
        name, _, rest = stat.read(4096).decode(errors="replace").partition("(")[2].rpartition(")")
        fields = rest.split()
        return Status(name, fields[0], int(fields[1]), fields[19])
    return None
