"""All the computers in one data folder."""

import asyncio
import re
import secrets
from collections.abc import AsyncIterator, Collection, Iterator
from contextlib import ExitStack, asynccontextmanager, contextmanager, suppress
from pathlib import Path

import structlog

from deskhand.desktopd.clock import Clock
from deskhand.desktopd.computer import Computer
from deskhand.desktopd.desk import Desk
from deskhand.desktopd.disk import exclusive_lock, remove_tree
from deskhand.desktopd.network import Network
from deskhand.desktopd.pool import Pool
from deskhand.events.desk import DeskAnswer, DeskCommand, Done, Fence, Open, Refusal, Release, Renewal
from deskhand.events.values import Load
from deskhand.runtime.errors import SetupError
from deskhand.runtime.settings import Settings

_NAME = re.compile(r"[a-z0-9-]{1,200}")
log = structlog.get_logger()


class Machine:
    def __init__(self, settings: Settings, folder: Path) -> None:
        self.clock = Clock()
        self._settings, self._homes, self._trash = settings, folder / "computers", folder / "trash"
        self._desks = {
            each.name: Desk(self._computer(each.name)) for each in self._homes.iterdir() if each.is_dir()
        }
        self._destroying: dict[str, asyncio.Task[None]] = {}
        self._epochs_listed: dict[str, int] = {}
        leftovers = [*self._trash.iterdir(), *(folder / "warm").iterdir()]
        self._emptying = asyncio.gather(*(asyncio.to_thread(remove_tree, old) for old in leftovers))
        self.pool = Pool(settings, self.clock, folder / "warm", self._sandboxes_in_use)

    @property
    def computers(self) -> tuple[str, ...]:
        return tuple(self._desks)

    def computer(self, name: str) -> Computer | None:
        return self._desks[name].computer if name in self._desks else None

    def roll_call(self) -> tuple[str, ...]:
        """The computers for a heartbeat. Its answer says nothing of one that is leased again meanwhile."""
        self._epochs_listed = {name: desk.computer.record.epoch for name, desk in self._desks.items()}
        return self.computers

    async def loads(self) -> dict[str, Load]:
        running = {name: desk.computer.running_desktop for name, desk in self._desks.items()}
        return {name: load for name, desktop in running.items() if desktop and (load := await desktop.load())}

    async def handle(self, command: DeskCommand) -> DeskAnswer:
        name = command.computer
        if isinstance(command, Release) and not self._is_named(name):
            self._destroy(name)
        if destroying := self._destroying.get(name):
            await asyncio.shield(destroying)
        if isinstance(command, Open) and name not in self._desks:
            if not _NAME.fullmatch(name):
                return Refusal("broken", f"{name!r} cannot name a computer. Use a-z, 0-9 and '-'.")
            self._desks[name] = Desk(self._new_computer(command))
        if desk := self._desks.get(name):
            answering = desk.begin(command)
            await asyncio.wait([answering])
            self.pool.review()
            if not answering.cancelled():
                return answering.result()
        if isinstance(command, Fence | Release):
            return Done()
        return Refusal("gone", f"There is no computer {name} here.")

    async def renewed(self, listed: Collection[str], renewal: Renewal) -> None:
        """Thaw, but only once nothing that has lost its lease can run on."""
        for name in listed:
            desk, epoch = self._desks.get(name), renewal.epochs.get(name)
            if desk and epoch is None:
                await self._stop_unleased(name, desk, deleted=name in renewal.deleted)
            elif desk and epoch is not None and epoch > desk.computer.record.epoch:
                with suppress(OSError):  # It holds in memory, and the next command stores it.
                    await desk.driver.raise_epoch(epoch)
                if self._desks.get(name) is desk:
                    desk.begin(Fence(name, epoch))
        self.clock.thaw()
        self.pool.review()

    async def close(self) -> None:
        await asyncio.gather(*(desk.computer.wind_down() for desk in self._desks.values()))
        closing = [desk.close() for desk in self._desks.values()]
        await asyncio.gather(*closing, *self._destroying.values(), self._emptying)

    async def _stop_unleased(self, name: str, desk: Desk, deleted: bool) -> None:
        epoch = desk.computer.record.epoch
        if deleted or not self._is_named(name):
            log.info("orphan_found", computer=name)
            self._destroy(name)
            await desk.close()
        elif desk.computer.running_desktop and self._epochs_listed.get(name, epoch) == epoch:
            if self.clock.is_frozen:
                await desk.close()
            else:
                desk.begin(Release(name, epoch))

    def _is_named(self, name: str) -> bool:
        return name in self._desks and self._desks[name].computer.record.kind != "throwaway"

    def _sandboxes_in_use(self) -> int:
        computers = [desk.computer for desk in self._desks.values()]
        return sum(
            each.record.kind == "throwaway"
            or (each.record.kind == "persistent" and bool(each.running_desktop))
            for each in computers
        )

    def _computer(self, name: str) -> Computer:
        return Computer(self._homes / name, self._settings, self.clock)

    def _new_computer(self, opening: Open) -> Computer:
        is_throwaway = opening.kind == "throwaway"
        wants_root = is_throwaway and opening.wants_root and self._settings.lxc_rootfs is not None
        if is_throwaway and not wants_root and (warm := self.pool.take()):
            warm.move_to(self._homes / opening.computer)
            return warm
        computer = self._computer(opening.computer)
        computer.record.kind, computer.record.wants_root = opening.kind, wants_root
        return computer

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
        self.pool.review()
        log.info("computer_destroyed", computer=desk.computer.folder.name)


@asynccontextmanager
async def open_machine(settings: Settings) -> AsyncIterator[Machine]:
    Network(settings)  # Refuses a bad allow list now, not at the first task.
    folder = settings.data_dir / "desktopd"
    with _only_user_of(folder):
        if settings.desktops:
            from deskhand.desktopd.sandbox import clear_leftovers

            await clear_leftovers(settings)
        machine = Machine(settings, folder)
        try:
            yield machine
        finally:
            await machine.close()


@contextmanager
def _only_user_of(folder: Path) -> Iterator[None]:
    with ExitStack() as held:
        try:
            for each in (folder, folder / "computers", folder / "warm", folder / "trash"):
                each.mkdir(mode=0o700, parents=True, exist_ok=True)
            held.enter_context(exclusive_lock(folder / "lock"))
        except BlockingIOError:
            raise SetupError(
                f"Another desktopd is using {folder}. Stop it, or give this one its own DESKHAND_DATA_DIR."
            ) from None
        except OSError as error:
            raise SetupError(f"Cannot use {folder}: {error.strerror}. Check DESKHAND_DATA_DIR.") from None
        yield
