"""A task's own check, in a bash of its own that has nothing from the model's."""

import os
import secrets
import select
import subprocess
from pathlib import Path

from . import processes
from .feed import Feed
from .output import Output
from .shell import SCRATCH, STOP_CHECK_MS, is_endless
from .wire import Failure, stop_requested


def run_check(feed: Feed, command: str, variables: dict[str, str]) -> dict[str, object]:
    """Answers as the shell does. What it leaves running is ended, so that the next check starts alike."""
    name, earlier = f"check-{secrets.token_hex(8)}", set(processes.running())
    try:
        out, err = (Output(SCRATCH / f"{stream}-{name}", stream, feed) for stream in ("stdout", "stderr"))
        try:
            bash = _start(command, variables, name, out, err)
            has_ended = _wait(bash.pid, out, err)
            processes.end_command(bash.pid, f"DESKHAND_COMMAND={name}", earlier)
        finally:
            printed = {"endless": is_endless(out, err), "stdout": out.finish(), "stderr": err.finish()}
    except OSError as error:
        raise Failure(f"Cannot run the check: {error}.") from None
    feed.flush()
    code = bash.wait()
    status = (code if code >= 0 else 128 - code) if has_ended else None
    return {**printed, "status": status, "shell_ended": False, "folder": str(Path.home())}


def _start(
    command: str, variables: dict[str, str], name: str, out: Output, err: Output
) -> "subprocess.Popen[bytes]":
    home = Path.home()
    path = ":".join(each for each in os.environ["PATH"].split(":") if not Path(each).is_relative_to(home))
    with out.path.open("wb") as stdout, err.path.open("wb") as stderr:
        return subprocess.Popen(
            ["bash", "--norc", "--noprofile", "-c", "--", command],
            cwd=home,
            env=os.environ | variables | {"PATH": path, "DESKHAND_COMMAND": name},
            stdin=subprocess.DEVNULL,
            stdout=stdout,
            stderr=stderr,
            start_new_session=True,
        )


def _wait(pid: int, out: Output, err: Output) -> bool:
    """False if it has to be stopped. It is not reaped, so its id stays its own."""
    ended, watched = os.pidfd_open(pid), select.poll()
    for fd in (out.fd, err.fd, ended):
        watched.register(fd, select.POLLIN)
    try:
        while not (stop_requested() or is_endless(out, err)):
            ready = dict(watched.poll(STOP_CHECK_MS))
            out.read()
            err.read()
            if ended in ready:
                return True
        return False
    finally:
        os.close(ended)
