"""Desktops started ahead of need, so that a lease does not wait for one."""

import asyncio
import secrets
from collections.abc import Callable
from pathlib import Path

import structlog

from deskhand.desktopd.clock import Clock
from deskhand.desktopd.computer import Computer
from deskhand.desktopd.desktop import Lost
from deskhand.desktopd.disk import remove_tree
from deskhand.desktopd.guest.wire import Failure
from deskhand.runtime.errors import SetupError
from deskhand.runtime.settings import Settings

_RETRY_S = 30.0
log = structlog.get_logger()


class Pool:
    """Each is used once: a desktop that a task has touched never comes back."""

    def __init__(self, settings: Settings, clock: Clock, folder: Path, in_use: Callable[[], int]) -> None:
        self._settings, self._clock, self._folder, self._in_use = settings, clock, folder, in_use
        self._ready: list[Computer] = []
        self._changed = asyncio.Event()

    @property
    def size(self) -> int:
        return len(self._ready)

    def take(self) -> Computer | None:
        computer = next((each for each in self._ready if each.running_desktop), None)
        if computer:
            self._ready.remove(computer)
        return computer

    def review(self) -> None:
        self._changed.set()

    async def keep_warm(self) -> None:
        try:
            while True:
                self._changed.clear()
                wanted = min(self._settings.warm_desktops, self._settings.desktops - self._in_use())
                alive = [computer for computer in self._ready if computer.running_desktop]
                if spare := [computer for computer in self._ready if computer not in alive[: max(wanted, 0)]]:
                    self._ready.remove(spare[0])
                    await _discard(spare[0])
                elif len(alive) >= wanted:
                    await self._changed.wait()
                elif not await self._add():
                    await asyncio.sleep(_RETRY_S)
        finally:
            while self._ready:
                await _discard(self._ready.pop())

    async def _add(self) -> bool:
        computer = Computer(self._folder / secrets.token_hex(8), self._settings, self._clock)
        try:
            await computer.save()
            await (await computer.desktop()).look()  # So that its screen has settled too.
            self._ready.append(computer)
        except (SetupError, Lost, Failure, OSError) as error:
            log.warning("no_warm_desktop", cause=repr(error))
        finally:
            if computer not in self._ready:
                await _discard(computer)
        return computer in self._ready


async def _discard(computer: Computer) -> None:
    await computer.shut_down()
    await asyncio.to_thread(remove_tree, computer.folder)
