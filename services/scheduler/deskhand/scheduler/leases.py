"""Keeps desktopd and the log agreed on who may drive each computer."""

import time
from collections.abc import Callable

import structlog
from msgspec.structs import replace

from deskhand.bus import desks
from deskhand.events import desk
from deskhand.events.commands import RecordComputer
from deskhand.events.envelope import NewerEvent
from deskhand.events.fleet import ComputerHandedBack
from deskhand.events.owed import Duty
from deskhand.events.task import Task
from deskhand.events.task_events import ComputerExpired, ComputerFenced, ComputerLost, ComputerReleased
from deskhand.store import backlog, fleet, heartbeats, newer
from deskhand.worker.computer import lease_of
from deskhand.worker.loop import Handler
from deskhand.worker.tasks import Tasks

_SILENT_AFTER_S = 3 * desk.HEARTBEAT_S
_LONGEST_BLINK_S = 5.0

log = structlog.get_logger()


async def fence(tasks: Tasks, task: Task) -> RecordComputer:
    lease = lease_of(task)
    await desks.send(tasks.bus, lease.machine, desk.Fence(lease.computer, lease.epoch), desk.Done)
    return RecordComputer(lease.computer, ComputerFenced(lease.epoch))


async def expire(_: Tasks, task: Task) -> RecordComputer:
    return RecordComputer(lease_of(task).computer, ComputerExpired())


async def release(tasks: Tasks, task: Task) -> RecordComputer:
    lease = lease_of(task)
    await desks.send(tasks.bus, lease.machine, desk.Release(lease.computer, lease.epoch), desk.Done)
    return RecordComputer(lease.computer, ComputerReleased())


HANDLERS: dict[Duty, Handler] = {Duty.FENCE: fence, Duty.EXPIRE: expire, Duty.RELEASE: release}


class Machines:
    def __init__(
        self, tasks: Tasks, on_change: Callable[[], None], lost_after_s: float = desk.LOST_AFTER_S
    ) -> None:
        self._tasks = tasks
        self._on_change = on_change
        self._lost_after_s = lost_after_s
        self._offers: dict[str, desk.Heartbeat] = {}
        self._silent_since: dict[str, float] = {}
        self._unleased: dict[str, set[str]] = {}
        self._last_watch = 0.0

    async def renew(self, machine: str, beat: desk.Heartbeat) -> desk.Renewal:
        await heartbeats.record_machine(self._tasks.database, machine, beat)
        if self._offers.get(machine) != (offer := replace(beat, computers=(), loads={})):
            self._offers[machine] = offer
            self._on_change()
        epochs = await self._epochs_on(machine, set(beat.computers)) if beat.computers else {}
        unleased = [computer for computer in beat.computers if computer not in epochs]
        deleted = await fleet.deleted_among(self._tasks.database, unleased) if unleased else ()
        leases = await self._count_leases(machine) if beat.draining else 0
        return desk.Renewal(
            {name: epochs[name] for name in beat.computers if name in epochs}, deleted, leases
        )

    async def _epochs_on(self, machine: str, computers: set[str]) -> dict[str, int]:
        """A desktop that passes from row to row has no lease for a moment, within admission's lock."""
        epochs = await backlog.epochs_on(self._tasks.database, machine)
        if computers - epochs.keys() - self._unleased.get(machine, set()):
            async with self._tasks.database.locked(fleet.LOCK) as database:
                epochs = await backlog.epochs_on(database, machine)
        self._unleased[machine] = computers - epochs.keys()
        return epochs

    async def _count_leases(self, machine: str) -> int:
        """Under admission's lock, so that none is about to be given by a round that has not heard."""
        async with self._tasks.database.locked(fleet.LOCK) as database:
            return len(await backlog.epochs_on(database, machine))

    async def take_back_from_people(self) -> None:
        """A computer that a person took and forgot must not keep tasks waiting for ever."""
        if await fleet.overdue(self._tasks.database):
            async with self._tasks.database.locked(fleet.LOCK) as database:
                for computer in await fleet.overdue(database):
                    await fleet.end_hold(
                        database, computer, ComputerHandedBack(), self._tasks.actor, "expiry"
                    )
            self._on_change()

    async def give_up_on_the_silent(self) -> None:
        """Silence counts only while this scheduler could have heard: an outage of ours loses no machine."""
        leases = await backlog.leases_on_silent_machines(self._tasks.database, _SILENT_AFTER_S)
        now = time.monotonic()
        if not self._tasks.bus.is_connected or now - self._last_watch > _LONGEST_BLINK_S:
            self._silent_since.clear()
        self._last_watch = now
        self._silent_since = {machine: self._silent_since.get(machine, now) for *_, machine in leases}
        for task_id, computer, machine in leases:
            if now - self._silent_since[machine] >= self._lost_after_s:
                try:
                    task = await self._tasks.load(task_id)
                except NewerEvent:
                    newer.note_left(task_id)
                    continue
                log.warning("machine_lost", machine=machine, task_id=task_id)
                lost = ComputerLost(f"Machine {machine} has been silent for {self._lost_after_s:g} s.")
                await self._tasks.apply(task, RecordComputer(computer, lost), cause=f"silence:{machine}")
