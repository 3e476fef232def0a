"""Finding and signalling the sandbox's processes. Its /proc shows no others."""

import os
import signal
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple


class Process(NamedTuple):
    pid: int
    parent: int
    leader: int  # What setsid(2) changes.
    stopped: bool


def running() -> dict[int, Process]:
    found = (_read(int(name)) for name in os.listdir("/proc") if name.isdigit())
    return {process.pid: process for process in found if process}


def _read(pid: int) -> Process | None:
    try:
        state, parent, _, leader = Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()[:4]
    except (OSError, ValueError):
        return None
    return None if state == b"Z" else Process(pid, int(parent), int(leader), state == b"T")


def end_command(shell: int, mark: str, earlier: set[int]) -> None:
    """Kill the shell and all that its current command started. What ran `earlier` runs on."""
    while True:
        new = {pid: process for pid, process in running().items() if pid not in earlier}
        doomed = [pid for pid in new if _belongs(_first_ancestor(new, pid), shell, mark)]
        for pid in (shell, *doomed):
            _send(pid, signal.SIGKILL)
        if not doomed:
            return


def _first_ancestor(among: dict[int, Process], pid: int) -> Process:
    while among[pid].parent in among:
        pid = among[pid].parent
    return among[pid]


def _belongs(process: Process, shell: int, mark: str) -> bool:
    if process.parent != 1:
        return process.parent == shell
    # An orphan: a daemon has left the shell's group too, but still carries the command's variable.
    with suppress(OSError):
        if mark.encode() in Path(f"/proc/{process.pid}/environ").read_bytes().split(b"\0"):
            return True
    return process.leader == shell


class Freezer:
    def __init__(self) -> None:
        self._stopped_before: set[int] = set()

    def freeze(self) -> None:
        self._stopped_before = {pid for pid, process in running().items() if process.stopped}
        _send(-1, signal.SIGSTOP)  # Every process but this one at once, so that none forks away.

    def thaw(self) -> None:
        # Children first: a shell that saw its child stopped would put it in the background.
        for pid in sorted(running().keys() - self._stopped_before, reverse=True):
            _send(pid, signal.SIGCONT)


def _send(pid: int, number: int) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.kill(pid, number)
