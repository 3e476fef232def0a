"""A program's hands on a named computer: it takes or extends a hold, and runs one action at a time.

The hold is in the log and the actions are in desktopd's journal, so any gateway can take any call.
"""

import asyncio
import hashlib
import time
from contextlib import suppress
from datetime import UTC, datetime, timedelta

import msgspec

from deskhand.api import taking
from deskhand.api.lookup import named_computer, new_cause
from deskhand.api.team.lookup import open_workspace
from deskhand.bus import desks
from deskhand.events import desk
from deskhand.events.actions import Action
from deskhand.events.commands import Forbidden
from deskhand.events.direct import DirectAction
from deskhand.events.fleet import ComputerHandedBack, ComputerTakenOver, Named
from deskhand.events.team.quotas import Quotas, QuotaUse, held_back
from deskhand.events.team.rights import Caller
from deskhand.runtime.errors import Unavailable
from deskhand.store import fleet, records, workloads
from deskhand.store.database import Database
from deskhand.worker.computer import DEADLINE
from deskhand.worker.secrets import send_with_secrets
from deskhand.worker.tasks import Tasks

IDLE = timedelta(minutes=2)
_SPARE = timedelta(minutes=1)  # Added to each extension, so that calls cause at most one event in this time.
_ASK_AGAIN_S, _PATIENCE_S = 0.25, 20.0
_NO_BOOT = 0  # Older than any, so that desktopd runs no input.

# By computer: the epoch under which this gateway has opened it, and the boot of the screen last shown.
Screens = dict[str, tuple[int, int]]


class RemoteControl:
    """One caller's, for one request: `computer` must have just been read."""

    def __init__(
        self, tasks: Tasks, caller: Caller, computer: Named, screens: Screens, shared_as: str | None = None
    ) -> None:
        """With `shared_as`, all who give that name have one hold, and it lingers."""
        self._client, self._lingers = shared_as or caller.actor, shared_as is not None
        self._tasks, self._caller = tasks.acting_as(caller.actor), caller
        self._computer, self._screens = computer, screens

    @property
    def is_held(self) -> bool:
        return self._computer.client == self._client

    async def act(self, action: Action | DirectAction, key: str) -> desk.Acted:
        """The same action with the same key runs once. Raises `Forbidden` if another has the computer."""
        boot, computer = await self.hold(), self._computer
        action_id = hashlib.sha256(msgspec.json.encode([self._caller.actor, key, action])).hexdigest()
        deadline = datetime.now(UTC) + DEADLINE
        command = desk.Act(computer.id, f"client.{action_id}", computer.epoch, boot, deadline, action)
        running = asyncio.ensure_future(self._send(command))
        try:
            while not running.done():
                await asyncio.wait([running], timeout=_SPARE.total_seconds())
                with suppress(Forbidden, Unavailable):  # If it has been taken away, desktopd says so.
                    await self._extend()
            return running.result()
        finally:
            running.cancel()

    async def look(self) -> desk.Sight:
        """Under the caller's hold, which it takes if need be: a look starts a computer that is at rest."""
        await self.hold()
        computer = self._computer
        sight = await desks.send(self._tasks.bus, computer.machine, desk.Look(computer.id), desk.Sight)
        self._screens[computer.id] = computer.epoch, sight.boot
        return sight

    async def hold(self) -> int:
        """Take or extend the hold. Returns the boot of the screen that the caller can be aiming at."""
        self._caller.require("operator", self._computer.workspace)
        if not self.is_held:
            return await self._take()
        await self._extend()
        computer = self._computer
        if self._screens.get(computer.id, (None,))[0] != computer.epoch:  # Another gateway took it.
            self._screens[computer.id] = computer.epoch, (await taking.open_held(self._tasks, computer)).boot
        return self._screens[computer.id][1]

    async def release(self) -> bool:
        """False if the caller had no hold."""
        if not self.is_held:
            return False
        event = ComputerHandedBack(self._computer.epoch, self._client)
        await taking.hand_back(self._tasks, self._computer.id, event)
        self._screens.pop(self._computer.id, None)
        return True

    async def _take(self) -> int:
        async with self._tasks.database.locked(records.USING, fleet.LOCK) as database:
            computer = await named_computer(database, self._computer.id)
            if not (computer.person_until or await fleet.holder_of(database, computer.id)):
                await self._require_quota(database, computer)
                await taking.require_room(database, computer, lingers=self._lingers)
            was_lost = not computer.client and await fleet.was_lost_by(database, computer, self._client)
            computer = await self._record(database, computer, None)
        sight = await taking.start_held(self._tasks, computer)
        # One whose hold ended behind its back still has the screen of that time in mind.
        boot = _NO_BOOT if was_lost else sight.boot
        self._screens[computer.id] = computer.epoch, boot
        return boot

    async def _extend(self) -> None:
        if _is_short(self._computer):
            async with self._tasks.database.locked(fleet.LOCK) as database:
                computer = await named_computer(database, self._computer.id)
                if computer.epoch != self._computer.epoch:
                    raise Forbidden(f"Your hold on the computer {computer.name} has just ended. Try again.")
                await self._record(database, computer, computer.epoch)

    async def _record(self, database: Database, computer: Named, hold: int | None) -> Named:
        if computer.client != self._client or _is_short(computer):  # Another call may have come first.
            taken = ComputerTakenOver(datetime.now(UTC) + IDLE + _SPARE, hold, self._client, self._lingers)
            computer = await fleet.change(database, computer, taken, self._caller.actor, new_cause())
        self._computer = computer
        return computer

    async def _require_quota(self, database: Database, computer: Named) -> None:
        workspace = await open_workspace(database, self._caller, computer.workspace, "operator")
        used = (await workloads.quota_use(database)).get(workspace.id, QuotaUse())
        if reason := held_back(Quotas(computers=workspace.quotas.computers), used, needs_computer=True):
            raise Forbidden(f"{reason} Try again when one is free.")

    async def _send(self, command: desk.Act) -> desk.Acted:
        """A lost answer is asked for again under the same id, which the journal answers."""
        computer, lost_at = self._computer, None
        while True:
            try:
                return await send_with_secrets(self._tasks, computer.workspace, computer.machine, command)
            except (Unavailable, desks.Refused) as error:
                lost_at = lost_at or time.monotonic()
                if isinstance(error, desks.Refused) or time.monotonic() - lost_at > _PATIENCE_S:
                    return desk.Acted("unknown", f"Outcome unknown: this may or may not have run. {error}", 0)
            await asyncio.sleep(_ASK_AGAIN_S)


def _is_short(computer: Named) -> bool:
    return computer.person_until is None or computer.person_until < datetime.now(UTC) + IDLE
