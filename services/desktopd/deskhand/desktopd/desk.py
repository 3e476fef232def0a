"""Answers the commands for one computer."""

import asyncio
from typing import assert_never

from msgspec import structs

from deskhand.desktopd.computer import Computer, Stale
from deskhand.desktopd.desktop import Lost
from deskhand.desktopd.driver import Driver
from deskhand.desktopd.guest.wire import Failure
from deskhand.desktopd.results import Result
from deskhand.events import desk
from deskhand.events.desk import Acted, Chunk, DeskAnswer, DeskCommand, Done, Refusal, Sight
from deskhand.runtime.errors import SetupError
from deskhand.runtime.masking import mask_for

_Query = desk.Look | desk.PutFile | desk.ListOutputs | desk.GetOutput | desk.DirectQuestion


class Desk:
    def __init__(self, computer: Computer) -> None:
        self.computer, self.driver = computer, Driver(computer)
        self._running: set[asyncio.Task[DeskAnswer]] = set()

    def begin(self, command: DeskCommand) -> "asyncio.Task[DeskAnswer]":
        """The task belongs to the desk, not the caller: only `close` cancels it."""
        task = asyncio.create_task(self._answer_or_refuse(command))
        self._running.add(task)
        task.add_done_callback(self._running.discard)
        return task

    async def close(self) -> None:
        for task in self._running:
            task.cancel()
        await asyncio.gather(*self._running, return_exceptions=True)
        await self.computer.shut_down()

    async def _answer_or_refuse(self, command: DeskCommand) -> DeskAnswer:
        try:
            return await self._answer(command)
        except Stale:
            return Refusal("stale", "Control of the computer changed hands meanwhile.")
        except (SetupError, Failure) as error:
            return Refusal("broken", str(error))
        except Lost:
            return Refusal("broken", "The desktop keeps stopping. Check the free memory and desktopd's log.")
        except OSError as error:
            return Refusal(
                "broken", f"desktopd cannot keep its records: {error}. Check DESKHAND_DATA_DIR's disk."
            )

    async def _answer(self, command: DeskCommand) -> DeskAnswer:
        match command:
            case desk.Act() | desk.Withdraw() if self.computer.record.restored:
                return Refusal("gone", "The computer was restored from a backup.")
            case desk.Open():
                self.computer.record.restored = False
                self.computer.record.kind = command.kind  # A first start may have failed before it was saved.
                self.computer.record.screen = command.screen or self.computer.record.screen
                await self.driver.fence(command.epoch)
                await self.computer.prepare(command)
                return await self._answer(desk.Look(command.computer))
            case desk.Act():
                return self._acted(await self.driver.act(command))
            case desk.Withdraw():
                return self._acted(await self.driver.withdraw(command.id))
            case desk.Fence():
                await self.driver.fence(command.epoch)
                return Done()
            case desk.Release():
                await self.driver.fence(command.epoch)
                await self.computer.rest(command.epoch)
                return Done()
            case desk.Inspect():
                mask = mask_for(tuple((each.name, each.value) for each in command.secrets))
                return self._acted(await self.computer.inspect(command.command, mask))
            case desk.Recount():
                return await self.computer.recount(command.epoch)
            case _:
                try:
                    return await self._query(command)
                except Lost:
                    return await self._query(command)  # On a new boot: these are safe to repeat.

    async def _query(self, command: _Query) -> DeskAnswer:
        if isinstance(command, desk.PutFile):  # Now, so that it starts nothing, and again after the wait.
            self.computer.require_epoch(command.epoch)
        desktop = await self.computer.desktop()
        match command:
            case desk.Look():
                boot, picture = self.computer.boot, await desktop.look()
                return Sight(
                    boot=boot,
                    abilities=desktop.abilities,
                    has_work=self.computer.record.has_work,
                    **structs.asdict(picture),
                )
            case desk.PutFile():
                self.computer.require_epoch(command.epoch)
                await desktop.put_file(command)
                return Done()
            case desk.ListOutputs():
                return await desktop.list_outputs()
            case desk.GetOutput(_, name, offset):
                return Chunk(await desktop.get_output(name, offset))
            case desk.Capture() | desk.FindPointer() | desk.ReadBytes():
                return await desktop.answer(command, self.computer.boot)
            case _:
                assert_never(command)

    def _acted(self, result: Result) -> Acted:
        return Acted(boot=self.computer.boot, **structs.asdict(result))
