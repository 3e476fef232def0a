"""The one way to change a task: load, decide, append, publish."""

import copy
from collections import OrderedDict
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import UTC, datetime

from nats.aio.client import Client

from deskhand.bus import stream
from deskhand.bus.connection import connect, require_connected
from deskhand.events.commands import Cancel, Command, Create, Dismiss
from deskhand.events.decide import decide, stamp
from deskhand.events.envelope import Recorded
from deskhand.events.evolve import fold
from deskhand.events.owed import addressees, owed_by
from deskhand.events.task import Task
from deskhand.runtime.probes import CONNECTIONS
from deskhand.runtime.settings import Settings
from deskhand.runtime.text import clean
from deskhand.store import claims, log, vault
from deskhand.store.blobs import Blobs
from deskhand.store.claims import Claim
from deskhand.store.database import Database, open_database
from deskhand.worker import observed
from deskhand.worker.versions import Versions

_STATES_KEPT = 1000


class Tasks:
    def __init__(self, database: Database, bus: Client, actor: str) -> None:
        self.database = database
        self.bus = bus
        self.blobs = Blobs(database)
        self.versions = Versions(database)
        self.actor = actor
        self._states: OrderedDict[str, Task] = OrderedDict()

    def acting_as(self, actor: str) -> "Tasks":
        """The same, with another name on the events that it appends."""
        other = copy.copy(self)
        other.actor = actor
        return other

    async def load(self, task_id: str, database: Database | None = None) -> Task:
        """Reads only what is newer than the state already held. An unknown task has version 0."""
        task = self._states.get(task_id) or Task(task_id)
        return self._remember(fold(task, await log.read(database or self.database, task_id, task.version)))

    async def claim(self, claim: Claim) -> tuple[Task, int] | None:
        """The task, and how many workers in a row have died on it; None if another holds the claim."""
        task = self._states.get(claim.id) or Task(claim.id)
        taken = await claims.take(self.database, claim, task.version)
        return (self._remember(fold(task, taken.newer)), taken.deaths) if taken else None

    async def apply(
        self,
        task: Task,
        command: Command,
        cause: str,
        claim: Claim | None = None,
        database: Database | None = None,
    ) -> tuple[Task, list[Recorded]]:
        """Returns the new state and the events that `command` led to, deciding again after a lost race.

        `claim` is given up with the append, unless its role is left owing more.
        """
        command, database = clean(command), database or self.database
        if command != Cancel():  # That one works even without the secrets' key.
            workspace = command.brief.workspace if isinstance(command, Create | Dismiss) else task.workspace
            command = await vault.hidden(database, workspace, command)
        while True:
            now = max(datetime.now(UTC), task.updated_at)
            events = stamp(task, decide(task, command, now), now, self.actor, cause)
            if not events:
                return task, []
            after = fold(task, events)
            keeps = claim is not None and owed_by(claim.role, after, now) is not None
            try:
                await log.append(database, events, after, claim.holder if claim and not keeps else None)
            except log.VersionConflict:
                newer = await log.read(database, task.id, task.version)
                if not _is_same_append(newer[0], events[0]):
                    task = self._remember(fold(task, newer))
                    continue
            # A worker that goes straight on needs no message from itself.
            roles = addressees(task, after) - ({claim.role} if claim and keeps else set())
            await stream.publish(self.bus, events, roles)
            observed.changed(task, after)
            return self._remember(after), events

    def _remember(self, task: Task) -> Task:
        held = self._states.get(task.id)
        if task.version > 0 and (held is None or held.version <= task.version):
            self._states[task.id] = task
            self._states.move_to_end(task.id)
            if len(self._states) > _STATES_KEPT:
                self._states.popitem(last=False)
        return task


def _is_same_append(stored: Recorded, ours: Recorded) -> bool:
    """A commit whose answer was lost is tried again, and then meets itself."""
    return (stored.at, stored.actor, stored.cause) == (ours.at, ours.actor, ours.cause)


@asynccontextmanager
async def open_tasks(settings: Settings, actor: str, *, patient: bool = True) -> AsyncIterator[Tasks]:
    async with (
        open_database(settings.database_url, patient=patient, settings=settings) as database,
        connect(settings.nats_url, ca_file=settings.nats_ca_file) as bus,
    ):
        tasks = Tasks(database, bus, actor)
        await tasks.blobs.check()

        async def connected() -> None:
            await require_connected(bus)
            await database.impatient().query("SELECT 1")

        with CONNECTIONS.including(connected):
            yield tasks
