"""Where a task's or a computer's screen is, and whether a person may drive it."""

from msgspec import Struct

from deskhand.api.lookup import named_computer, no_such_computer, seen_by
from deskhand.events.team.rights import Caller
from deskhand.runtime.text import clean
from deskhand.store import fleet
from deskhand.worker.tasks import Tasks


class Seat(Struct, frozen=True):
    machine: str
    computer: str
    epoch: int
    person_drives: bool  # desktopd has acknowledged `epoch`, and it is a person's.
    workspace: str
    client: str | None = None  # The API client that has it.


async def seat_of_task(tasks: Tasks, caller: Caller, task_id: str) -> Seat | None:
    """None while it has no open computer."""
    task = await seen_by(tasks, caller, task_id)
    lease = task.lease
    if lease is None or lease.screen is None:
        return None
    return Seat(lease.machine, lease.computer, lease.epoch, task.person_drives, task.workspace)


async def seat_of_computer(tasks: Tasks, caller: Caller, name_or_id: str) -> Seat | None:
    """None while nobody has it open. Raises `NotFoundException` for an unknown one."""
    if task_id := await fleet.holder_of(tasks.database, clean(name_or_id)):
        return await seat_of_task(tasks, caller, task_id)
    computer = await named_computer(tasks.database, name_or_id)
    if not caller.may("viewer", computer.workspace):
        raise no_such_computer(name_or_id)
    if task_id := await fleet.holder_of(tasks.database, computer.id):
        return await seat_of_task(tasks, caller, task_id)
    if computer.person_until is None:
        return None
    client = computer.client
    return Seat(computer.machine, computer.id, computer.epoch, client is None, computer.workspace, client)
