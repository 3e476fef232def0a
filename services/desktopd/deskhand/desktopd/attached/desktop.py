"""One boot of an attached computer. The screen and its programs were there before, and stay."""

import asyncio
import socket
from collections.abc import Callable
from contextlib import AsyncExitStack, suppress
from pathlib import Path

from msgspec.structs import replace

from deskhand.desktopd import shell_actions
from deskhand.desktopd.attached.part import run_part
from deskhand.desktopd.attached.readiness import evident_problem, screen_problem, unreachable
from deskhand.desktopd.clock import Clock
from deskhand.desktopd.desktop import Lost, put_arguments
from deskhand.desktopd.guest.wire import Failure
from deskhand.desktopd.hands.orders import Order
from deskhand.desktopd.line import PATIENCE_S, Line
from deskhand.desktopd.performance import Performance
from deskhand.desktopd.results import INTERRUPTED, Picture, Result
from deskhand.desktopd.secrets import fit_to_keep, typings_of
from deskhand.desktopd.terminal import Terminal
from deskhand.events import actions
from deskhand.events.desk import CHUNK_BYTES, Act, DirectAnswer, DirectQuestion, Listing, PutFile
from deskhand.events.direct import DirectAction
from deskhand.events.values import Ability, Load
from deskhand.runtime.errors import SetupError
from deskhand.runtime.settings import Settings

__all__ = ["AttachedDesktop", "screen_problem"]

_ANSWER_S = 5.0
_CHARACTER_S = 0.02
_NOT_DIRECTLY = "An attached screen cannot be worked in this way. Use a persistent computer."
_NO_SHELL = (
    "This computer is an attached screen with no shell, editor or files. "
    "Its owner can allow them with DESKHAND_ATTACH=shell."
)
_NO_SITES = "is for certain sites, and an attached screen cannot tell which is open. Ask a person to type it."
_OUT_OF_TOUCH = "It was interrupted, because the machine lost touch with the server; part of it may have run."
_LOST = (
    "Outcome unknown: the attached screen or its shell stopped answering while this was running. "
    "It may have had all, some or none of its effect, so check before you repeat it."
)


class AttachedDesktop:
    spotter = None

    def __init__(self, settings: Settings, clock: Clock) -> None:
        self._settings, self._clock, self.terminal = settings, clock, Terminal()
        self.abilities: tuple[Ability, ...] = ("shell",) if settings.attach == "shell" else ()
        self._lines: dict[str, Line] = {}
        self._parts = AsyncExitStack()
        self._stopping: asyncio.Future[None] | None = None
        self._halt = asyncio.Event()  # That of the action under way.

    @property
    def is_lost(self) -> bool:
        return bool(self._stopping) or any(line.closed for line in self._lines.values())

    async def start(self, home: Path, shell_folder: str | None) -> None:
        if problem := await asyncio.to_thread(evident_problem, self._settings):
            raise SetupError(problem)
        for name in ("hands", "host") if self.abilities else ("hands",):
            self._lines[name] = await self._parts.enter_async_context(run_part(name, self._clock))
        try:
            await self.let_go()
        except Lost:
            raise SetupError(unreachable()) from None
        if self.abilities:
            await self._host.call("move_in", {"home": str(home), "folder": shell_folder}, object)
        following = asyncio.create_task(self._follow_clock())
        self._parts.callback(following.cancel)

    async def answers(self) -> bool:
        """A monitor of another size needs a new boot, so that no input aimed at the old one runs."""
        with suppress(Lost):
            return not self.is_lost and await self._lines["hands"].call("is_unchanged", {}, bool, _ANSWER_S)
        return False

    async def wind_down(self) -> None:
        """The programs on the screen are the person's own."""

    async def stop(self) -> None:
        self._stopping = self._stopping or asyncio.ensure_future(self._parts.aclose())
        await asyncio.shield(self._stopping)

    async def look(self) -> Picture:
        return await self._lines["hands"].call("look", {}, Picture)

    async def let_go(self) -> None:
        await self._lines["hands"].call("let_go", {}, object)

    async def perform(
        self, act: Act, stop: asyncio.Event, note_shell_folder: Callable[[str], None]
    ) -> Result:
        if isinstance(act.action, actions.Wait):
            await self._clock.wait(act.action.duration, stop)
            return Result("failed", INTERRUPTED) if stop.is_set() else Result("ok", "OK")
        self._halt = halt = asyncio.Event()
        passing_on = asyncio.create_task(stop.wait())
        passing_on.add_done_callback(lambda _: halt.set())
        try:
            if stop.is_set() or self._clock.is_frozen:
                halt.set()
                raise Failure
            result = await self._perform(act, halt, note_shell_folder)
        except Failure as failure:
            result = Result("failed", INTERRUPTED if halt.is_set() else str(failure))
        except Lost:
            await self.stop()
            result = Result("unknown", _LOST)
        finally:
            passing_on.cancel()
        was_frozen = halt.is_set() and not stop.is_set()
        text = result.text.replace(INTERRUPTED, _OUT_OF_TOUCH) if was_frozen else result.text
        return fit_to_keep(replace(result, text=text), self.terminal.mask)

    async def put_file(self, chunk: PutFile) -> None:
        await self._host.call("put_file", put_arguments(chunk), object)

    async def empty_folders(self) -> None:
        raise Failure("An attached screen's folders are emptied only between its boots.")

    async def list_outputs(self) -> Listing:
        return await self._host.call("list_outputs", {}, Listing) if self.abilities else Listing({})

    async def get_output(self, name: str, offset: int) -> bytes:
        args = {"name": name, "offset": offset, "size": CHUNK_BYTES}
        return await self._host.call("get_output", args, bytes)

    async def answer(self, question: DirectQuestion, boot: int) -> DirectAnswer:
        raise Failure(_NOT_DIRECTLY)

    async def dial(self, target: int | str) -> socket.socket:
        raise Failure("An attached screen has no live view or previews: its ports are the machine's own.")

    async def ports(self) -> list[int]:
        return []

    async def load(self) -> Load | None:
        return None

    @property
    def _host(self) -> Line:
        if not self.abilities:
            raise Failure(_NO_SHELL)
        return self._lines["host"]

    async def _perform(self, act: Act, halt: asyncio.Event, note_folder: Callable[[str], None]) -> Result:
        action = act.action
        if isinstance(action, DirectAction):
            raise Failure(_NOT_DIRECTLY)
        if isinstance(action, actions.BrowserAction):
            raise Failure("An attached screen has no browser tools. Work the browser through the screen.")
        if isinstance(action, actions.PlayStep):
            raise Failure("Routines play on sandboxed desktops, not on an attached screen.")
        if isinstance(action, actions.EditorAction):
            return Result("ok", await self._host.call("edit", action, str))
        if isinstance(action, actions.ShellAction):
            on = Performance(self._settings, self._clock, self._host, self.terminal, act, halt, note_folder)
            return await shell_actions.perform(on, action)
        if isinstance(action, actions.Type):
            typings = typings_of(action.text, act.secrets)
            if bound := next((each.bound for each in typings if each.bound), None):
                raise Failure(f"Nothing was typed: {bound.name} {_NO_SITES}")
            action = actions.Type(typings[0].text)
        order, limit_s = Order(action, act.seen), PATIENCE_S + _length_s(action)
        return await self._lines["hands"].call("act", order, Result, limit_s, halt)

    async def _follow_clock(self) -> None:
        # Interrupted, where a sandbox is paused: a key that stayed down would repeat on a person's screen.
        with suppress(Lost):
            while True:
                await self._clock.until_frozen()
                self._halt.set()
                await self.let_go()
                await self._clock.until_thawed()


def _length_s(action: actions.ScreenAction) -> float:
    if isinstance(action, actions.Type):
        return len(action.text) * _CHARACTER_S
    return action.duration if isinstance(action, actions.HoldKey) else 0
