"""One boot of a computer: its sandbox, its hands and its way out, started and stopped together."""

import asyncio
import os
import socket
import sys
from collections.abc import Coroutine
from contextlib import AsyncExitStack, suppress
from pathlib import Path
from typing import Any

from deskhand.desktopd.addresses import parse_allow
from deskhand.desktopd.children import Child
from deskhand.desktopd.clock import Clock
from deskhand.desktopd.line import Line, Lost
from deskhand.desktopd.proxy import serve_proxy, serve_relay
from deskhand.desktopd.sandbox import Sandbox, run_sandbox
from deskhand.runtime.errors import SetupError
from deskhand.runtime.settings import Settings

_START_S = 60.0
_ANSWER_S = 5.0
_HANDS_VARIABLES = ("PATH", "PYTHONPATH", "PYTHONHOME", "PYTHONUSERBASE", "LD_LIBRARY_PATH", "HOME")


class Desktop:
    guest: Line
    hands: Line

    def __init__(self, settings: Settings, clock: Clock) -> None:
        self._settings, self._clock = settings, clock
        self._parts = AsyncExitStack()
        self._stopping: asyncio.Future[None] | None = None

    @property
    def is_lost(self) -> bool:
        return self.guest.closed or self.hands.closed

    async def start(self, home: Path, shell_folder: str | None) -> None:
        """Raises `SetupError`. Call `stop` whether it does or not."""
        try:
            async with asyncio.timeout(_START_S):
                await self._start(home, shell_folder)
        except (Lost, OSError) as error:
            raise SetupError(
                f"The desktop did not start ({type(error).__name__}). See desktopd's log, "
                "check the free memory, and run `deskhand doctor`."
            ) from None
        self._keep_running(self._follow_clock())

    async def answers(self) -> bool:
        with suppress(Lost):
            await self.hands.call("ping", {}, object, _ANSWER_S)
        return not self.is_lost

    async def stop(self) -> None:
        # A caller that is cancelled must not leave it half stopped.
        self._stopping = self._stopping or asyncio.ensure_future(self._parts.aclose())
        await asyncio.shield(self._stopping)

    async def _start(self, home: Path, shell_folder: str | None) -> None:
        hands = _start_hands()  # First, so that it loads while the X server starts.
        self._parts.push_async_callback(hands.end)
        sandbox = await self._parts.enter_async_context(run_sandbox(self._settings, home, shell_folder))
        self._parts.push_async_callback(hands.end)  # Before its X server, or it would log a crash.
        socket.send_fds(hands.socket, [b"."], [each.fileno() for each in sandbox.x_connections])
        self._open_network(sandbox)
        self.guest = await self._line(sandbox.guest)
        self.hands = await self._line(hands.socket)
        await self.hands.call("await_window", {}, object)

    async def _line(self, connection: socket.socket) -> Line:
        line = await Line.over(connection.dup(), self._clock)
        self._parts.callback(line.close)
        return line

    def _open_network(self, sandbox: Sandbox) -> None:
        self._keep_running(serve_proxy(sandbox.proxy, parse_allow(self._settings.sandbox_allow)))
        for target, listener in sandbox.relays.items():
            self._keep_running(serve_relay(listener, target))

    def _keep_running(self, work: Coroutine[Any, Any, None]) -> None:
        task = asyncio.create_task(work)
        self._parts.push_async_callback(asyncio.wait, [task])
        self._parts.callback(task.cancel)

    async def _follow_clock(self) -> None:
        try:
            while True:
                await self._clock.until_frozen()
                await asyncio.wait_for(self.guest.call("freeze", {}, object), 2 * _ANSWER_S)
                await self._clock.until_thawed()
                await self.guest.call("thaw", {}, object)
        except (Lost, TimeoutError):
            await self.stop()  # What cannot be frozen must not run on.


def _start_hands() -> Child:
    variables = {name: os.environ[name] for name in _HANDS_VARIABLES if name in os.environ}
    command = [sys.executable, "-P", "-m", "deskhand.desktopd.hands"]
    return Child(command, variables | {"OPENBLAS_NUM_THREADS": "1"})
