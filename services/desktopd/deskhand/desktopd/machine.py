"""All the computers in one data folder."""

import asyncio
import fcntl
import re
import secrets
from collections.abc import AsyncIterator, Collection, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from pathlib import Path

import structlog

from deskhand.desktopd.clock import Clock
from deskhand.desktopd.computer import Computer
from deskhand.desktopd.desk import Desk
from deskhand.desktopd.disk import remove_tree
from deskhand.desktopd.network import Network
from deskhand.events.desk import DeskAnswer, DeskCommand, Done, Fence, Open, Refusal, Release, Renewal
from deskhand.runtime.errors import SetupError
from deskhand.runtime.settings import Settings

_NAME = re.compile(r"[a-z0-9-]{1,200}")
log = structlog.get_logger()


class Machine:
    def __init__(self, settings: Settings, folder: Path) -> None:
        self.clock = Clock()
        self._settings, self._homes, self._trash = settings, folder / "computers", folder / "trash"
        self._desks = {each.name: self._desk(each.name) for each in self._homes.iterdir() if each.is_dir()}
        self._destroying: dict[str, asyncio.Task[None]] = {}
        self._emptying = asyncio.gather(
            *(asyncio.to_thread(remove_tree, old) for old in self._trash.iterdir())
        )

    @property
    def computers(self) -> tuple[str, ...]:
        return tuple(self._desks)

    def computer(self, name: str) -> Computer | None:
        return self._desks[name].computer if name in self._desks else None

    async def handle(self, command: DeskCommand) -> DeskAnswer:
        name = command.computer
        if isinstance(command, Release):
            self._destroy(name)
        if destroying := self._destroying.get(name):
            await asyncio.shield(destroying)
        if isinstance(command, Release):
            return Done()
        if isinstance(command, Open) and name not in self._desks:
            if not _NAME.fullmatch(name):
                return Refusal("broken", f"{name!r} cannot name a computer. Use a-z, 0-9 and '-'.")
            self._desks[name] = self._desk(name)
        if desk := self._desks.get(name):
            answering = desk.begin(command)
            await asyncio.wait([answering])
            if not answering.cancelled():
                return answering.result()
        return Done() if isinstance(command, Fence) else Refusal("gone", f"There is no computer {name} here.")

    async def renewed(self, listed: Collection[str], renewal: Renewal) -> None:
        """Thaw, but only once nothing that has lost its lease can run on."""
        for name in listed:
            desk, epoch = self._desks.get(name), renewal.epochs.get(name)
            if desk and epoch is None:
                log.info("orphan_found", computer=name)
                self._destroy(name)
                await desk.close()
            elif desk and epoch is not None and epoch > desk.computer.record.epoch:
                with suppress(OSError):  # It holds in memory, and the next command stores it.
                    await desk.driver.raise_epoch(epoch)
                if self._desks.get(name) is desk:
                    desk.begin(Fence(name, epoch))
        self.clock.thaw()

    async def close(self) -> None:
        closing = [desk.close() for desk in self._desks.values()]
        await asyncio.gather(*closing, *self._destroying.values(), self._emptying)

    def _desk(self, name: str) -> Desk:
        return Desk(Computer(self._homes / name, self._settings, self.clock))

    def _destroy(self, name: str) -> None:
        if desk := self._desks.pop(name, None):
            self._destroying[name] = asyncio.create_task(self._remove(desk))
            self._destroying[name].add_done_callback(lambda _: self._destroying.pop(name))

    async def _remove(self, desk: Desk) -> None:
        await desk.close()
        # Moved first, so that a crash cannot leave a computer that has lost part of its journal.
        with suppress(FileNotFoundError):
            await asyncio.to_thread(
                remove_tree, desk.computer.folder.rename(self._trash / secrets.token_hex(8))
            )
        log.info("computer_destroyed", computer=desk.computer.folder.name)


@asynccontextmanager
async def open_machine(settings: Settings) -> AsyncIterator[Machine]:
    Network(settings)  # Refuses a bad allow list now, not at the first task.
    folder = settings.data_dir / "desktopd"
    with _only_user_of(folder):
        machine = Machine(settings, folder)
        try:
            yield machine
        finally:
            await machine.close()


@contextmanager
def _only_user_of(folder: Path) -> Iterator[None]:
    try:
        for each in (folder, folder / "computers", folder / "trash"):
            each.mkdir(mode=0o700, parents=True, exist_ok=True)
        lock = (folder / "lock").open("a")
    except OSError as error:
        raise SetupError(f"Cannot use {folder}: {error.strerror}. Check DESKHAND_DATA_DIR.") from None
    with lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise SetupError(
                f"Another desktopd is using {folder}. Stop it, or give this one its own DESKHAND_DATA_DIR."
            ) from None
        yield
