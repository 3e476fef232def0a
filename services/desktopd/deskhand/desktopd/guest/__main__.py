"""Bring the desktop up, hand its sockets to desktopd, then answer calls."""

import ctypes
import json
import os
import resource
import signal
import socket
import sys
from contextlib import suppress
from pathlib import Path

from . import display, door, quota
from .handlers import handlers
from .wire import answer_calls

_PR_SET_DUMPABLE = 4


def main() -> None:
    line = socket.socket(fileno=int(sys.argv[1]))
    line.set_inheritable(False)
    plan = json.loads(Path("/run/deskhand/plan.json").read_text())
    listeners = [_listen(host, port) for host, port in plan["listen"]]
    _become(plan["uid"], plan["gid"])
    _limit(plan["rlimits"])
    _enter_home()
    screens = display.start(plan["width"], plan["height"], connections=plan["x_connections"])
    _hand_over(line, [door.open_door(), *screens, *listeners])
    # Only now does anything run that an earlier boot may have left in the home folder.
    display.open_terminal()
    quota.watch_home(plan["disk_mb"])
    answer_calls(line, handlers(plan["folder"]))


def _listen(host: str, port: int) -> socket.socket:
    return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)


def _become(uid: int, gid: int) -> None:
    if os.getuid() == 0:
        os.setgroups([])
    os.setgid(gid)
    os.setuid(uid)
    # The task runs as the same user, and must not be able to trace this process or take its sockets.
    ctypes.CDLL(None).prctl(_PR_SET_DUMPABLE, 0, 0, 0, 0)


def _limit(rlimits: dict[str, int]) -> None:
    for name, value in rlimits.items():
        with suppress(ValueError):  # The host's own limit is lower.
            resource.setrlimit(getattr(resource, f"RLIMIT_{name.upper()}"), (value, value))


def _enter_home() -> None:
    Path.home().chmod(0o700)
    os.chdir(Path.home())
    for name in ("inputs", "outputs"):
        with suppress(OSError):  # On a full disk too, the desktop must start, so that room can be made.
            os.mkdir(name)


def _hand_over(line: socket.socket, sockets: list[socket.socket]) -> None:
    # When process 1 has gone, so has every other: desktopd ends the sandbox by it, and waits on it.
    first_process, proc = os.pidfd_open(1), os.open("/proc", os.O_RDONLY)
    socket.send_fds(line, [b"."], [first_process, proc, *(each.fileno() for each in sockets)])
    os.close(first_process)
    os.close(proc)
    for each in sockets:
        each.close()


def _leave_an_init() -> None:
    """A container has none, so this process stays behind to reap orphans until its child ends."""
    if guest := os.fork():
        os.close(int(sys.argv[1]))
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        while os.wait()[0] != guest:
            pass
        os._exit(0)


if os.getpid() == 1:
    _leave_an_init()
elif os.getpid() != 2:
    sys.exit("The guest signals every process that it can see, so it runs only as a sandbox's first program.")
try:
    main()
finally:
    with suppress(ProcessLookupError):
        os.kill(-1, signal.SIGKILL)
