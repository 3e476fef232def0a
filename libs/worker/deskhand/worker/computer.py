"""What every role does in the same way with a task's computer."""

from datetime import timedelta

from msgspec import Struct

from deskhand.bus import desks
from deskhand.events import desk
from deskhand.events.commands import Obstruct, RecordComputer, RecordCrash, WorkerCommand
from deskhand.events.owed import Duty, Work
from deskhand.events.task import Lease, Task
from deskhand.events.task_events import ComputerLost, DesktopRestarted
from deskhand.events.values import Blob
from deskhand.runtime.errors import Unavailable
from deskhand.worker.tasks import Tasks

DEADLINE = timedelta(seconds=30)  # For an action to begin. Wide enough for clocks that differ.


def lease_of(task: Task) -> Lease:
    assert task.lease is not None, "This duty is only owed while the task has a computer."
    return task.lease


class Screenshot(Struct, frozen=True):
    png: Blob
    settled: bool


async def observe(tasks: Tasks, lease: Lease) -> Screenshot | RecordComputer:
    """A fresh screenshot, or the news of a restart, which has to be recorded first."""
    sight = await desks.send(tasks.bus, lease.machine, desk.Look(lease.computer), desk.Sight)
    if sight.boot > lease.boot:
        return RecordComputer(lease.computer, DesktopRestarted(sight.boot))
    return Screenshot(await tasks.blobs.put(sight.png), sight.settled)


def after_refusal(task: Task, work: Work, refused: desks.Refused) -> WorkerCommand:
    if refused.stale:
        raise Unavailable(str(refused))  # The task has moved on; what it owes now is offered again.
    if refused.gone:
        return RecordComputer(lease_of(task).computer, ComputerLost(str(refused)))
    if work.duty in (Duty.OPEN, Duty.PLAN, Duty.TURN, Duty.VERIFY, Duty.JUDGE):
        return Obstruct(f"Its computer does not work. {refused}")
    return RecordCrash(work, str(refused))
