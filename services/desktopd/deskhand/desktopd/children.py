"""desktopd's own child processes, each with a socket to it."""

import asyncio
import os
import signal
import socket
import subprocess
from collections.abc import Mapping, Sequence
from contextlib import suppress


class Child:
    """Start it on the main thread: bubblewrap dies with the thread that started it."""

    def __init__(
        self,
        command: Sequence[str],
        env: Mapping[str, str],
        fds: Sequence[int] = (),
        stderr: int | None = None,
    ) -> None:
        """The number of the child's end of `self.socket` becomes its last argument."""
        self.socket, theirs = socket.socketpair()
        self.socket.setblocking(False)
        with theirs:
            self.process = subprocess.Popen(
                [*command, str(theirs.fileno())],
                env=env,
                pass_fds=[*fds, theirs.fileno()],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=stderr,
                start_new_session=True,  # Ctrl+C is for desktopd, which then stops its children in order.
            )

    async def end(self) -> None:
        if self.process.returncode is not None:
            return
        with self.process, self.socket:
            pidfd = os.pidfd_open(self.process.pid)
            os.killpg(self.process.pid, signal.SIGKILL)
            await end_process(pidfd)


async def end_process(pidfd: int) -> None:
    try:
        with suppress(ProcessLookupError):
            signal.pidfd_send_signal(pidfd, signal.SIGKILL)
        await readable(pidfd)
    finally:
        os.close(pidfd)


async def readable(fd: int) -> None:
    loop, ready = asyncio.get_running_loop(), asyncio.Event()
    loop.add_reader(fd, ready.set)
    try:
        await ready.wait()
    finally:
        loop.remove_reader(fd)
