"""Runs a server's program, and ends its whole process group once it or the executor has gone.

Usage: tether.py EXECUTOR_PID PROGRAM [ARGUMENT ...], as the leader of a new group. A parent-death signal
would miss the program's own children, and launchers such as npx leave the work to those.
"""

import os
import signal
import subprocess
import sys
from contextlib import suppress

_LOOK_S = 0.25


def main(executor: int, command: list[str]) -> None:
    try:
        program = subprocess.Popen(command)
    except OSError as error:
        sys.exit(f"Cannot start {command[0]}: {error.strerror}. Install it, or give its whole path.")
    os.close(0)  # The pipes must break when the program's own ends close.
    os.close(1)
    try:
        while os.getppid() == executor and program.returncode is None:
            with suppress(subprocess.TimeoutExpired):
                program.wait(_LOOK_S)
    finally:
        os.killpg(os.getpid(), signal.SIGKILL)


if __name__ == "__main__":
    main(int(sys.argv[1]), sys.argv[2:])
