"""A home folder, what is known about it, and the desktop that runs on it when one is needed."""

import asyncio
import os
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import msgspec
import structlog

from deskhand.desktopd.clock import Clock
from deskhand.desktopd.desktop import Desktop, Lost
from deskhand.desktopd.diary import Diary
from deskhand.desktopd.disk import remove_tree, sync_folder
from deskhand.desktopd.guest.wire import Failure
from deskhand.desktopd.journal import Journal
from deskhand.desktopd.reserve import write_with_reserve
from deskhand.desktopd.results import Result
from deskhand.desktopd.threads import write_in_thread
from deskhand.events.desk import Open, Recounted
from deskhand.events.fleet import EPOCHS_A_LEASE
from deskhand.events.values import Kind
from deskhand.runtime.errors import SetupError
from deskhand.runtime.masking import Mask
from deskhand.runtime.settings import Settings

_WIND_DOWN_S = 10.0
_QUICK_FAILURE_S = 20.0
log = structlog.get_logger()


class Stale(Exception):
    """Control of the computer has changed hands since the command was sent."""


class Record(msgspec.Struct):
    epoch: int = 0
    boots: int = 0
    shell_folder: str | None = None
    kind: Kind = "throwaway"
    wants_root: bool = False
    task: str | None = None
    has_work: bool = False
    screen: str | None = None
    restored: bool = False  # From a backup, and not opened since: no journal says what has run.


class Computer:
    """Of its folder, a sandbox sees only `home`."""

    def __init__(self, folder: Path, settings: Settings, clock: Clock) -> None:
        self.folder, self._settings, self.clock = folder, settings, clock
        self._file = folder / "record.json"
        self._saved = self._file.read_bytes() if self._file.exists() else b"{}"
        self.record = msgspec.json.decode(self._saved, type=Record)
        self.diary = Diary(lost_through=self.record.epoch)
        self._desktop: Desktop | None = None
        self._opened_at = self.record.epoch
        self.epoch_watchers: set[Callable[[], None]] = set()
        self.input_watchers: set[Callable[[bytes], None]] = set()
        self._saving, self._booting = asyncio.Lock(), asyncio.Lock()

    @property
    def settings(self) -> Settings:
        """The machine's, with this computer's own screen."""
        return msgspec.structs.replace(self._settings, screen=self.record.screen or self._settings.screen)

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
                await write_in_thread(self._write, record)
                self._saved = record

    async def desktop(self) -> Desktop:
        """One that answers, started anew if need be. Waits while the machine is frozen."""
        async with self._booting:
            await self.clock.until_thawed()
            if not (self._desktop and await self._desktop.answers()):
                await self.shut_down()
                self._desktop = await self._boot()
            return self._desktop

    def require_epoch(self, epoch: int) -> None:
        if epoch < self.record.epoch:
            raise Stale

    def move_to(self, folder: Path) -> None:
        """Its sandbox runs on: a mount follows its folder."""
        self.folder = self.folder.rename(folder)
        self._file = folder / self._file.name
        sync_folder(folder.parent)

    async def prepare(self, opening: Open) -> None:
        """Between tasks a named computer keeps its home, and loses the last task's files and journal."""
        async with self._booting:
            self.require_epoch(opening.epoch)
            if opening.task != self.record.task and self.record.kind != "throwaway":
                self.diary.start_anew(opening.epoch)
                if self._desktop and self._desktop.terminal.mask and opening.epoch > self._opened_at:
                    await self._put_away()  # Programs that the last holder left running have its secrets.
            elif opening.task and opening.epoch // EPOCHS_A_LEASE > self._opened_at // EPOCHS_A_LEASE:
                # A new lease asks nothing of the last one's, and after a restore it uses the same ids again.
                await Journal(self.folder / "journal").forget_all()
            self._opened_at = opening.epoch
            if opening.task is None and self.record.kind != "throwaway":
                await Journal(self.folder / "journal").forget_old()
            if opening.task in (None, self.record.task):
                return
            if self.record.kind != "throwaway":
                await self._put_away()
                await write_in_thread(self._clear)
            elif self.record.task is not None:
                await self._pass_on()
            self.record.task, self.record.shell_folder, self.record.has_work = opening.task, None, False
            await self.save()

    async def rest(self, epoch: int) -> None:
        """Stop the desktop in good order, unless it has been leased again since `epoch`."""
        async with self._booting:
            if self.record.epoch <= epoch:
                await self._put_away()

    async def inspect(self, command: str, mask: Mask) -> Result:
        if self.record.kind == "attached":
            raise SetupError("An attached screen has no sandbox that could keep a command read-only.")
        from deskhand.desktopd.sandbox import run_read_only

        return await run_read_only(self.settings, self.folder / "home", command, mask)

    async def recount(self, epoch: int) -> Recounted:
        """A person works an attached screen directly, unseen."""
        if self.record.kind == "attached":
            return Recounted((), whole=False)
        if (desktop := self.running_desktop) and desktop.spotter:
            await desktop.spotter.conclude(desktop.terminal.mask)
        return self.diary.recount(epoch)

    async def wind_down(self) -> None:
        if (
            self.record.kind == "persistent"
            and (desktop := self.running_desktop)
            and not self.clock.is_frozen
        ):
            with suppress(TimeoutError):
                await asyncio.wait_for(desktop.wind_down(), _WIND_DOWN_S)

    async def shut_down(self) -> None:
        if self._desktop:
            await self._desktop.stop()
            self._desktop = None

    async def _put_away(self) -> None:
        await self.wind_down()
        await self.shut_down()

    async def _pass_on(self) -> None:
        """A row leaves its desktop to the next. Its files go from within, where no link leads out."""
        if desktop := self.running_desktop:
            with suppress(Failure, Lost):
                await self.clock.until_thawed()
                await desktop.empty_folders()
                return
        await self.shut_down()
        await write_in_thread(self._clear)

    def _clear(self) -> None:
        # No process of the sandbox is alive, and what the task may have made a link is only unlinked.
        for path in (self.folder / "home/inputs", self.folder / "home/outputs", self.folder / "journal"):
            if path.is_symlink() or not path.is_dir():
                path.unlink(missing_ok=True)
            else:
                remove_tree(path)
        (self.folder / "journal").mkdir(mode=0o700)

    def _new_desktop(self) -> Desktop:
        """Each kind is imported when it is needed: sandboxes need Linux, and screens need pynput."""
        if self.record.kind != "attached":
            from deskhand.desktopd.sandboxed import SandboxedDesktop

            return SandboxedDesktop(self.settings, self.clock, self.record.wants_root)
        if self.settings.attach == "off":
            raise SetupError(
                "This machine does not offer its screen. Start desktopd with DESKHAND_ATTACH=screen."
            )
        from deskhand.desktopd.attached.desktop import AttachedDesktop

        return AttachedDesktop(self.settings, self.clock)

    async def _boot(self) -> Desktop:
        """One crash must not cost a task. A start that hangs is not waited for twice."""
        began = time.monotonic()
        try:
            return await self._try_to_boot()
        except SetupError as error:
            if time.monotonic() - began > _QUICK_FAILURE_S:
                raise
            log.warning("desktop_start_failed", computer=self.folder.name, cause=str(error))
        return await self._try_to_boot()

    async def _try_to_boot(self) -> Desktop:
        desktop = self._new_desktop()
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
            await write_in_thread(self._write, msgspec.json.encode(counted))
            self.record.boots = counted.boots

    def _write(self, record: bytes) -> None:
        if not (self._file.exists() and (self.folder / "journal").exists()):
            self._lay_out()
        write_with_reserve(self.folder, self._file, record)

    def _lay_out(self) -> None:
        for folder in (self.folder, self.folder / "journal", self.folder / "home"):
            folder.mkdir(mode=0o700, exist_ok=True)
        if self.record.kind != "attached":
            from deskhand.desktopd.bubblewrap import sandbox_ids

            os.chown(self.folder / "home", *sandbox_ids())
        sync_folder(self.folder.parent)
