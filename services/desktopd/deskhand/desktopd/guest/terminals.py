"""Which terminals are running a command."""

import os
import termios
from contextlib import suppress
from pathlib import Path

from . import processes

_READ_CALLS = ("0", "63")  # On x86-64 and on ARM.


def terminals_at_work() -> list[int]:
    """A shell's prompt and an editor take keys one by one, and a question waits in `read`."""
    at_work, asking = set[int](), set[int]()
    for pid in processes.running():
        with suppress(OSError, ValueError, IndexError, termios.error):
            stat = Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()
            group, device, front = int(stat[2]), int(stat[4]), int(stat[5])
            if device and group == front and _takes_lines(os.minor(device)):
                at_work.add(device)
                asking |= {device} if _reads_terminal(pid) else set()
    return sorted(at_work - asking)


def _takes_lines(number: int) -> bool:
    terminal = os.open(f"/dev/pts/{number}", os.O_RDONLY | os.O_NOCTTY | os.O_NONBLOCK)
    try:
        return bool(termios.tcgetattr(terminal)[3] & termios.ICANON)
    finally:
        os.close(terminal)


def _reads_terminal(pid: int) -> bool:
    call = Path(f"/proc/{pid}/syscall").read_text().split()
    if call[0] not in _READ_CALLS:
        return False
    return os.readlink(f"/proc/{pid}/fd/{int(call[1], 16)}").startswith(("/dev/pts/", "/dev/tty"))
