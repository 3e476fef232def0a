"""Runs one action on a desktop, and words its result for the model."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass

from msgspec import Struct, structs

from deskhand.desktopd.clock import Clock
from deskhand.desktopd.desktop import Desktop
from deskhand.desktopd.guest.wire import Failure
from deskhand.desktopd.line import PATIENCE_S, Lost
from deskhand.desktopd.results import INTERRUPTED, Result, unknown
from deskhand.events import actions
from deskhand.events.actions import Action
from deskhand.runtime.text import clean, shorten

TEXT_LIMIT = 16_000


class _Ran(Struct):
    output: str
    status: int | None
    shell_ended: bool
    folder: str


@dataclass(frozen=True)
class Performance:
    desktop: Desktop
    clock: Clock
    stop: asyncio.Event
    command_timeout_s: float
    note_shell_folder: Callable[[str], None]

    async def run(self, action: Action) -> Result:
        try:
            result = await self._run(action)
        except Failure as failure:
            result = Result("failed", INTERRUPTED if self.stop.is_set() else str(failure))
        except Lost:
            await self.desktop.stop()
            result = _after_loss(action)
        return clean(structs.replace(result, text=shorten(result.text, TEXT_LIMIT)))

    async def _run(self, action: Action) -> Result:
        match action:
            case actions.Wait(duration):
                await self.clock.wait(duration, self.stop)
                return Result("failed", INTERRUPTED) if self.stop.is_set() else Result("ok", "OK")
            case actions.Bash():
                return await self._bash(action)
            case actions.ViewFile() | actions.CreateFile() | actions.ReplaceText() | actions.InsertText():
                return Result("ok", await self.desktop.guest.call("edit", action, str))
            case _:
                limit_s = PATIENCE_S + (action.duration if isinstance(action, actions.HoldKey) else 0)
                return await self.desktop.hands.call("act", action, Result, limit_s, self.stop)

    async def _bash(self, action: actions.Bash) -> Result:
        guest = self.desktop.guest
        if action.restart:
            self.note_shell_folder(await guest.call("restart_shell", {}, str))
            if not action.command:
                return Result("ok", "The shell was restarted, in the home folder.")
        if not action.command:
            raise Failure("There is nothing to run. Give a command, or restart: true.")
        if "\0" in action.command:
            raise Failure("A command cannot hold a NUL character. Write it as printf '\\0'.")
        ran = await guest.call("bash", {"command": action.command}, _Ran, self.command_timeout_s, self.stop)
        self.note_shell_folder(ran.folder)
        text = "\n".join(filter(None, [ran.output.rstrip("\n"), *self._remarks(ran)]))
        return Result("ok" if ran.status == 0 else "failed", text if text.strip() else "(no output)")

    def _remarks(self, ran: _Ran) -> list[str]:
        remarks = [f"Exit code {ran.status}."] if ran.status else []
        if ran.status is None and self.stop.is_set():
            remarks.append(INTERRUPTED)
        elif ran.status is None:
            remarks.append(
                f"The command timed out after {self.command_timeout_s:g} s, and its processes were ended. "
                "Run long work in the background: COMMAND >log 2>&1 &"
            )
        if ran.shell_ended:
            remarks.append(
                f"The shell ended. A new one starts in {ran.folder}, with earlier exported variables."
            )
        return remarks


def _after_loss(action: Action) -> Result:
    if isinstance(action, actions.Screenshot | actions.Zoom | actions.CursorPosition | actions.ViewFile):
        return Result("failed", "The desktop stopped, and starts again with the next action. Try again.")
    return unknown("the desktop stopped")
