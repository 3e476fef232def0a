"""What a person did while they had the computer."""

from deskhand.bus import desks
from deskhand.events import desk
from deskhand.events.commands import RecordComputer
from deskhand.events.task import Task
from deskhand.events.task_events import PersonActed
from deskhand.executor.sending import stored
from deskhand.worker.computer import lease_of
from deskhand.worker.tasks import Tasks


async def recount(tasks: Tasks, task: Task) -> RecordComputer:
    lease = lease_of(task)
    command = desk.Recount(lease.computer, lease.taken_at or lease.epoch)
    try:
        told = await desks.send(tasks.bus, lease.machine, command, desk.Recounted)
    except desks.Refused as refused:
        if refused.gone:
            raise
        told = desk.Recounted((), whole=False)  # A desktopd from before it could tell.
    spots = tuple([await stored(tasks, spot) for spot in told.spots])
    return RecordComputer(lease.computer, PersonActed(lease.epoch, told.gestures, told.whole, spots))
