"""The one computer that all callers share, and the hold that they share on it."""

import secrets
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Protocol, TypeVar

from deskhand.bus import desks
from deskhand.bytebot.desktop.requests import HEIGHT, WIDTH
from deskhand.events import desk
from deskhand.events.actions import Action, Bash
from deskhand.events.direct import DirectAction
from deskhand.events.fleet import Named
from deskhand.events.team.rights import Caller
from deskhand.store import fleet
from deskhand.worker.tasks import Tasks

A = TypeVar("A", bound=desk.DeskAnswer)

NAME = "bytebot"
HOLDER = "desktop-api"
FOLDER = "/home/user/Desktop"
_UNDER_WAY_S = 120.0


class Control(Protocol):
    """The gateway's way to take or extend `HOLDER`'s hold, and to act under it."""

    async def hold(self) -> int: ...

    async def look(self) -> desk.Sight: ...

    async def act(self, action: Action | DirectAction, key: str) -> desk.Acted: ...


@dataclass
class SharedComputer:
    tasks: Tasks
    create: Callable[[Caller, str, str], Awaitable[Named]]  # By name and screen, unless it is there by then.
    control: Callable[[Caller, Named], Control]
    _furnished: str = ""  # The id of the computer whose FOLDER is known to be there.
    _last_seen: tuple[int, float] | None = None  # A boot, and when a call last met it.

    async def find(self, caller: Caller) -> Named:
        found = await fleet.find(self.tasks.database, NAME)
        computer = found or await self.create(caller, NAME, f"{WIDTH}x{HEIGHT}")
        caller.require("viewer", computer.workspace)
        return computer

    async def running(self, caller: Caller) -> Named:
        """A look needs no hold while another has the computer, and extends none that a task waits behind."""
        computer, database = await self.find(caller), self.tasks.database
        if computer.client == HOLDER and caller.may("operator", computer.workspace):
            needs_hold = not await fleet.is_awaited(database, computer.id)
        else:
            needs_hold = not (computer.person_until or await fleet.holder_of(database, computer.id))
        if needs_hold:
            await (await self._furnished_control(caller, computer)).hold()
        return computer

    async def started(self, caller: Caller) -> Named:
        """For a view, which would not itself start a desktop that has stopped."""
        computer = await self.running(caller)
        await self.ask(computer, desk.FindPointer(computer.id), desk.Pointer)
        return computer

    async def ask(self, computer: Named, question: desk.DirectQuestion, expect: type[A]) -> A:
        answer = await desks.send(self.tasks.bus, computer.machine, question, expect)
        if isinstance(answer, desk.Sight):
            self._last_seen = answer.boot, time.monotonic()
        return answer

    async def act(self, caller: Caller, action: DirectAction) -> desk.Acted:
        """A script that is under way hears once that its desktop has restarted. A later one just runs."""
        control = await self._furnished_control(caller, await self.find(caller))
        acted = await control.act(action, secrets.token_hex(16))
        if acted.outcome == "not_run":
            acted = await self._after_not_run(caller, action, acted)
        if acted.outcome != "unknown":
            self._last_seen = acted.boot, time.monotonic()
        return acted

    async def _after_not_run(self, caller: Caller, action: DirectAction, acted: desk.Acted) -> desk.Acted:
        control = self.control(caller, await self.find(caller))
        aimed_at, boot = await control.hold(), (await control.look()).boot
        seen = self._last_seen
        is_misled = seen and seen[0] != boot and time.monotonic() - seen[1] < _UNDER_WAY_S
        return acted if is_misled or aimed_at == boot else await control.act(action, secrets.token_hex(16))

    async def _furnished_control(self, caller: Caller, computer: Named) -> Control:
        control = self.control(caller, computer)
        if self._furnished != computer.id:
            await control.act(Bash(f"mkdir -p {FOLDER}"), secrets.token_hex(16))
            self._furnished, self._last_seen = computer.id, None
        return control
