"""The ports on which the task's own programs listen."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from . import processes

_LISTENING = "0A"


def own_ports() -> list[int]:
    """No process in here holds the proxy's socket or a relay's: desktopd does."""
    own: set[str] = set()
    browsers: set[str] = set()
    for pid in processes.running().keys() - {1, os.getpid()}:
        with suppress(OSError):
            offers_devtools = b"--remote-debugging-port" in Path(f"/proc/{pid}/cmdline").read_bytes()
            (browsers if offers_devtools else own).update(_open_files(pid))
    listeners = list(_listeners())
    # One port can have several listeners, on different addresses. Each must be the task's.
    plumbing = {port for port, file in listeners if file not in own or file in browsers}
    return sorted({port for port, _ in listeners} - plumbing)


def _open_files(pid: int) -> Iterator[str]:
    for fd in os.listdir(f"/proc/{pid}/fd"):
        with suppress(OSError):
            yield os.readlink(f"/proc/{pid}/fd/{fd}")


def _listeners() -> Iterator[tuple[int, str]]:
    for table in ("tcp", "tcp6"):
        with suppress(FileNotFoundError):  # A kernel without IPv6.
            for row in map(str.split, Path("/proc/net", table).read_text().splitlines()[1:]):
                if row[3] == _LISTENING:
                    yield int(row[1].rpartition(":")[2], 16), f"socket:[{row[9]}]"
