"""desktopd's own child processes, each with a socket to it."""

import asyncio
import os
import signal
import socket
import subprocess
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, suppress


class Child:
    """Start it on the main thread: bubblewrap dies with the thread that started it."""

    def __init__(
        self,
        command: Sequence[str],
        env: Mapping[str, str],
        fds: Sequence[int] = (),
        stderr: int | None = None,
        stdout: int = subprocess.DEVNULL,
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
                stdout=stdout,
                stderr=stderr,
                start_new_session=True,  # Ctrl+C is for desktopd, which then stops its children in order.
            )

    async def exit_code(self) -> int:
        """Waits for it, but leaves the reaping to `end`, so that its id stays its own until then."""
        pidfd = os.pidfd_open(self.process.pid)
        try:
            await readable(pidfd)
            ended = os.waitid(os.P_PIDFD, pidfd, os.WEXITED | os.WNOWAIT)  # noqa: ASYNC222  It has ended.
        finally:
            os.close(pidfd)
        assert ended
        return ended.si_status + (0 if ended.si_code == os.CLD_EXITED else 128)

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


async def to_the_end(blocking: Callable[[], None]) -> None:
    """Run it in a thread, even if the caller is cancelled while it waits for one."""
    await asyncio.shield(asyncio.get_running_loop().run_in_executor(None, blocking))


def in_memory(stack: ExitStack, data: bytes) -> int:
    """A file for a child to read. `stack` closes it."""
    fd = os.memfd_create("furnishing")
    stack.callback(os.close, fd)
    os.pwrite(fd, data, 0)
    return fd
