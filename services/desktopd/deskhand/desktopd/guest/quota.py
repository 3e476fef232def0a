"""Keeps the home near its size limit. Few file systems give one folder a quota, so this watches."""

import os
import signal
import stat
import subprocess
import threading
import time
from contextlib import suppress
from pathlib import Path

_EVERY_S = 1.0
_SLACK_BYTES = 2**20


def watch_home(limit_mb: int) -> None:
    threading.Thread(target=_watch, args=(limit_mb,), daemon=True).start()


def _watch(limit_mb: int) -> None:
    limit, size, room = limit_mb * 2**20, 0, _SLACK_BYTES
    counted: dict[int, int] = {}
    while True:
        time.sleep(_EVERY_S)
        totals = _bytes_written()
        written = {pid: max(total - counted.get(pid, 0), 0) for pid, total in totals.items()}
        # Measuring a home is slow, so that waits until enough was written to have filled it.
        if sum(written.values()) < room:
            continue
        before, size = size, _home_bytes()
        if size > limit and size > before:
            _end(max(written, key=written.__getitem__), limit_mb)
            size = _home_bytes()
        counted, room = totals, max(limit - size, _SLACK_BYTES)


def _bytes_written() -> dict[int, int]:
    """By each of the task's processes, with the children that it has reaped."""
    totals = {}
    for pid in (int(name) for name in os.listdir("/proc") if name.isdigit()):
        if pid not in (1, os.getpid()):
            with suppress(OSError, IndexError):
                totals[pid] = int(Path(f"/proc/{pid}/io").read_text().split("\nwrite_bytes:")[1].split()[0])
    return totals


def _home_bytes() -> int:
    with suppress(OSError, IndexError):
        return int(subprocess.run(["du", "-sxB1", Path.home()], capture_output=True).stdout.split()[0])
    return 0


def _end(pid: int, limit_mb: int) -> None:
    why = f"\nNo space left: the home folder is over its limit of {limit_mb} MB. Delete files, then go on.\n"
    with suppress(OSError):
        stderr = os.open(f"/proc/{pid}/fd/2", os.O_WRONLY | os.O_NONBLOCK | os.O_NOCTTY)
        with open(stderr, "wb", buffering=0) as stream:
            if not stat.S_ISREG(os.fstat(stderr).st_mode):
                stream.write(why.encode())
    with suppress(OSError):
        os.kill(pid, signal.SIGKILL)
