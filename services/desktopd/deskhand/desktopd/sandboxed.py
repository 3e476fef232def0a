"""One boot of a computer: its sandbox, its hands and its way out, started and stopped together."""

import asyncio
import os
import socket
import sys
from collections.abc import Callable, Coroutine
from contextlib import AsyncExitStack, suppress
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from deskhand.desktopd import direct_actions, shell_actions
from deskhand.desktopd.children import Child
from deskhand.desktopd.clock import Clock
from deskhand.desktopd.desktop import Lost, put_arguments
from deskhand.desktopd.door import Door
from deskhand.desktopd.guest.wire import Failure
from deskhand.desktopd.line import Line
from deskhand.desktopd.network import Network
from deskhand.desktopd.performance import Performance
from deskhand.desktopd.play.step import play_step
from deskhand.desktopd.recording.spots import Spotter
from deskhand.desktopd.results import INTERRUPTED, Picture, Result, after_loss
from deskhand.desktopd.sandbox import run_sandbox
from deskhand.desktopd.screen_actions import ScreenActions
from deskhand.desktopd.secrets import fit_to_keep
from deskhand.desktopd.terminal import Terminal
from deskhand.events import actions
from deskhand.events.desk import CHUNK_BYTES, Act, DirectAnswer, DirectQuestion, Listing, PutFile
from deskhand.events.direct import DirectAction
from deskhand.events.values import Ability, Load
from deskhand.runtime.errors import SetupError
from deskhand.runtime.settings import Settings

_START_S = 60.0
_ANSWER_S = 5.0
_HANDS_VARIABLES = ("PATH", "PYTHONPATH", "PYTHONHOME", "PYTHONUSERBASE", "LD_LIBRARY_PATH", "HOME")


class SandboxedDesktop:
    guest: Line
    hands: Line
    abilities: tuple[Ability, ...] = ()
    spotter: Spotter | None = None

    def __init__(self, settings: Settings, clock: Clock, wants_root: bool = False) -> None:
        self._wants_root, self._network, self.terminal = wants_root, Network(settings), Terminal()
        self._settings, self._clock = settings, clock
        self._untouched = True  # No action has run on it.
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

    async def look(self) -> Picture:
        return await self._screen.look(self._untouched)

    async def let_go(self) -> None:
        await self.hands.call("let_go", {}, object)

    async def perform(
        self, act: Act, stop: asyncio.Event, note_shell_folder: Callable[[str], None]
    ) -> Result:
        self._untouched = False
        on = Performance(self._settings, self._clock, self.guest, self.terminal, act, stop, note_shell_folder)
        try:
            result = await self._perform(on)
        except Failure as failure:
            result = Result("failed", INTERRUPTED if stop.is_set() else str(failure))
        except Lost:
            await self.stop()
            result = after_loss(act.action)
        return fit_to_keep(replace(result, blocked=self._network.take_blocked()), self.terminal.mask)

    async def put_file(self, chunk: PutFile) -> None:
        await self.guest.call("put_file", put_arguments(chunk), object)

    async def empty_folders(self) -> None:
        await self.guest.call("empty_folders", {}, object)

    async def list_outputs(self) -> Listing:
        return await self.guest.call("list_outputs", {}, Listing)

    async def get_output(self, name: str, offset: int) -> bytes:
        return await self.guest.call(
            "get_output", {"name": name, "offset": offset, "size": CHUNK_BYTES}, bytes
        )

    async def answer(self, question: DirectQuestion, boot: int) -> DirectAnswer:
        return await direct_actions.answer(self.hands, self.guest, question, boot)

    async def dial(self, target: int | str) -> socket.socket:
        return await self._door.dial(target)

    async def ports(self) -> list[int]:
        return await self.guest.call("ports", {}, list[int])

    async def load(self) -> Load | None:
        return await asyncio.to_thread(self._sandbox.load)

    async def wind_down(self) -> None:
        with suppress(Lost, Failure):
            await self._screen.close_browser()

    async def _perform(self, on: Performance) -> Result:
        action = on.act.action
        if isinstance(action, DirectAction):
            return await direct_actions.perform(on, self.hands, action)
        if isinstance(action, actions.ShellAction):
            return await shell_actions.perform(on, action)
        if isinstance(action, actions.EditorAction):
            return Result("ok", await self.guest.call("edit", action, str))
        if isinstance(action, actions.PlayStep):
            return await play_step(self._screen.rig, on, action)
        return await self._screen.perform(on, action)

    async def _start(self, home: Path, shell_folder: str | None) -> None:
        hands = _start_hands()  # First, so that it loads while the X server starts.
        self._parts.push_async_callback(hands.end)
        sandbox = await self._parts.enter_async_context(
            run_sandbox(self._settings, home, shell_folder, self._wants_root)
        )
        self._sandbox, self.abilities, self._door = sandbox, sandbox.abilities, Door(sandbox.door)
        self._parts.push_async_callback(hands.end)  # Before its X server, or it would log a crash.
        socket.send_fds(hands.socket, [b"."], [each.fileno() for each in sandbox.x_connections])
        self._keep_running(self._network.serve(sandbox.proxy, sandbox.relays))
        self.guest = await self._line(sandbox.guest)
        self.hands = await self._line(hands.socket)
        self._screen = ScreenActions(self._settings, self._clock, self.hands, self.guest, self._door)
        self.spotter = self._screen.spotter
        self._parts.push_async_callback(self._screen.close)
        await self._screen.await_first_window()

    async def _line(self, connection: socket.socket) -> Line:
        line = await Line.over(connection.dup(), self._clock)
        self._parts.callback(line.close)
        return line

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
    return Child(command, variables | {"OPENBLAS_NUM_THREADS": "1", "MALLOC_ARENA_MAX": "1"})
