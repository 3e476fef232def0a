"""Real processes: making small ones, and watching any through /proc."""

import os
import signal
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from deskhand.cli.local.waiting import holds_within


class Process(NamedTuple):
    pid: int
    started: str  # With the pid, names one process for ever.

    @property
    def alive(self):
        status = _status(self.pid)
        return status is not None and status[19] == self.started and status[0] != "Z"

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
    return Process(pid, _status(pid)[19])


def children(pid):
    statuses = {int(entry): _status(entry) for entry in os.listdir("/proc") if entry.isdigit()}
    return [
        Process(child, status[19]) for child, status in statuses.items() if status and int(status[1]) == pid
    ]


def family(pid):
    """The process and all its descendants."""
    found = [process(pid)]
    for member in found:
        found += children(member.pid)
    return found


def survivors(processes):
    return [member.command_line for member in processes if member.alive]


def eventually(condition, timeout_s=60):
    assert holds_within(timeout_s, condition, poll_s=0.05), "The condition never came true."


def program(path, script):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)


def _status(pid):
    with suppress(OSError):
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2].split()
    return None
