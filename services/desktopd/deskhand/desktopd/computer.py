"""A home folder, what is known about it, and the desktop that runs on it when one is needed."""

import asyncio
import os
from pathlib import Path

import msgspec
import structlog

from deskhand.desktopd.bubblewrap import sandbox_ids
from deskhand.desktopd.clock import Clock
from deskhand.desktopd.desktop import Desktop
from deskhand.desktopd.disk import sync_folder, write_durably
from deskhand.desktopd.sandboxed import SandboxedDesktop
from deskhand.runtime.settings import Settings

log = structlog.get_logger()


class Record(msgspec.Struct):
    epoch: int = 0
    boots: int = 0
    shell_folder: str | None = None


class Computer:
    """Of its folder, a sandbox sees only `home`."""

    def __init__(self, folder: Path, settings: Settings, clock: Clock) -> None:
        self.folder, self.settings, self.clock = folder, settings, clock
        self._file = folder / "record.json"
        self._saved = self._file.read_bytes() if self._file.exists() else b"{}"
        self.record = msgspec.json.decode(self._saved, type=Record)
        self._desktop: Desktop | None = None
        self._saving, self._booting = asyncio.Lock(), asyncio.Lock()

    @property
    def running_desktop(self) -> Desktop | None:
        return self._desktop if self._desktop and not self._desktop.is_lost else None

    @property
    def boot(self) -> int:
        """That of the screen which the next look will show."""
        return self.record.boots + (0 if self.running_desktop else 1)

    async def save(self) -> None:
        async with self._saving:
            record = msgspec.json.encode(self.record)
            if record != self._saved:
                await asyncio.to_thread(self._write, record)
                self._saved = record

    async def desktop(self) -> Desktop:
        """One that answers, started anew if need be. Waits while the machine is frozen."""
        async with self._booting:
            await self.clock.until_thawed()
            if not (self._desktop and await self._desktop.answers()):
                await self.shut_down()
                self._desktop = await self._boot()
            return self._desktop

    async def shut_down(self) -> None:
        if self._desktop:
            await self._desktop.stop()
            self._desktop = None

    async def _boot(self) -> Desktop:
        desktop = SandboxedDesktop(self.settings, self.clock)
        try:
            await desktop.start(self.folder / "home", self.record.shell_folder)
            await self._count_boot()
        except BaseException:
            await desktop.stop()
            raise
        log.info("desktop_started", computer=self.folder.name, boot=self.record.boots)
        return desktop

    async def _count_boot(self) -> None:
        # On disk first, so that `boot` never runs ahead while this waits.
        async with self._saving:
            counted = msgspec.structs.replace(self.record, boots=self.record.boots + 1)
            await asyncio.to_thread(self._write, msgspec.json.encode(counted))
            self.record.boots = counted.boots

    def _write(self, record: bytes) -> None:
        if not self._file.exists():
            self._lay_out()
        write_durably(self._file, record)

    def _lay_out(self) -> None:
        for folder in (self.folder, self.folder / "journal", self.folder / "home"):
            folder.mkdir(mode=0o700, exist_ok=True)
        os.chown(self.folder / "home", *sandbox_ids())
        sync_folder(self.folder.parent)
