"""The two promises about actions: each runs at most once, and only under the newest epoch."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime

from deskhand.desktopd import results
from deskhand.desktopd.computer import Computer
from deskhand.desktopd.desktop import Desktop, Lost
from deskhand.desktopd.journal import Journal
from deskhand.desktopd.results import Result
from deskhand.events.actions import Input, PlayStep
from deskhand.events.desk import Act
from deskhand.events.direct import DirectAction
from deskhand.runtime.text import clean


@dataclass
class _Turn:
    epoch: int
    stop: asyncio.Event = field(default_factory=asyncio.Event)
    ended: asyncio.Event = field(default_factory=asyncio.Event)


class Driver:
    """Its callers must not be cancelled while the computer lives, or an action would be cut short."""

    def __init__(self, computer: Computer) -> None:
        self._computer, self._record = computer, computer.record
        self._journal = Journal(computer.folder / "journal")
        self._deciding: dict[str, asyncio.Event] = {}
        self._latest: _Turn | None = None  # The action that runs, or whose keys may still be down.
        self._one_at_a_time, self._fencing = asyncio.Lock(), asyncio.Lock()

    async def act(self, act: Act) -> Result:
        return await self._once(act.id, lambda: self._take_turn(act))

    async def withdraw(self, action_id: str) -> Result:
        return await self._once(action_id, lambda: self._journal.finish(action_id, results.WITHDRAWN))

    async def raise_epoch(self, epoch: int) -> None:
        """The part of a fence that needs nothing from the sandbox, which may be frozen."""
        self._record.epoch = max(self._record.epoch, epoch)
        for tell in list(self._computer.epoch_watchers):
            tell()
        if stale := self._stale_turn():
            stale.stop.set()
        await self._computer.save()

    async def fence(self, epoch: int) -> None:
        """An action of this very epoch runs on, so a repeated fence is harmless."""
        await self.raise_epoch(epoch)
        async with self._fencing:
            if stale := self._stale_turn():
                await stale.ended.wait()
                await self._let_go()
                self._latest = None

    def _stale_turn(self) -> _Turn | None:
        return self._latest if self._latest and self._latest.epoch < self._record.epoch else None

    async def _let_go(self) -> None:
        if desktop := self._computer.running_desktop:
            try:
                await desktop.let_go()
            except Lost:
                await desktop.stop()

    async def _once(self, action_id: str, decide: Callable[[], Awaitable[Result]]) -> Result:
        while other := self._deciding.get(action_id):
            await other.wait()
        self._deciding[action_id] = asyncio.Event()
        try:
            return await self._journal.find(action_id) or await decide()
        finally:
            self._deciding.pop(action_id).set()

    async def _take_turn(self, act: Act) -> Result:
        await self.fence(act.epoch)
        async with self._one_at_a_time:
            if not (objection := self._objection(act)):
                desktop = await self._computer.desktop()
                objection = self._objection(act)  # That may have taken long, or been a new boot.
            if objection:
                return await self._journal.finish(act.id, objection)
            self._latest = turn = _Turn(act.epoch)
            try:
                return await self._journal.finish(act.id, await self._run(act, desktop, turn))
            finally:
                turn.ended.set()

    def _objection(self, act: Act) -> Result | None:
        if act.epoch < self._record.epoch:
            return results.STALE_EPOCH
        if datetime.now(UTC) > act.deadline:
            return results.PAST_DEADLINE
        if isinstance(act.action, Input | PlayStep) and act.boot < self._computer.boot:
            return results.STALE_BOOT
        return None

    async def _run(self, act: Act, desktop: Desktop, turn: _Turn) -> Result:
        computer = self._computer
        self._record.has_work = True
        await computer.save()
        if isinstance(act.action, DirectAction):
            await self._journal.forget_old_now_and_then()
        await self._journal.begin(act.id)
        await computer.clock.until_thawed()
        if turn.stop.is_set():
            return results.STALE_EPOCH
        desktop.terminal.learn(act.secrets)
        result = clean(await desktop.perform(act, turn.stop, self._note_folder))
        with suppress(OSError):  # The result matters more than the shell's folder.
            await computer.save()
        return result

    def _note_folder(self, folder: str) -> None:
        self._record.shell_folder = folder
