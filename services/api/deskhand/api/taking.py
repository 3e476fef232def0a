"""Starting a named computer for a person or an API client who takes it, and handing it back."""

from contextlib import suppress

from deskhand.api.lookup import named_computer, new_cause
from deskhand.bus import desks, stream
from deskhand.events import desk
from deskhand.events.commands import Forbidden
from deskhand.events.fleet import ComputerHandedBack, Named
from deskhand.events.values import Role
from deskhand.runtime.errors import Unavailable
from deskhand.store import fleet
from deskhand.store.database import Database
from deskhand.store.heartbeats import Machine, live_machines
from deskhand.worker.tasks import Tasks


async def live_machine(database: Database, machine_id: str) -> Machine | None:
    return next((machine for machine in await live_machines(database) if machine.id == machine_id), None)


async def require_room(database: Database, computer: Named, *, lingers: bool = False) -> None:
    machine = await live_machine(database, computer.machine)
    if machine is None:
        raise Forbidden(f"The machine of {computer.name}, {computer.machine}, is not up. Start its desktopd.")
    running = computer.person_until or await fleet.holder_of(database, computer.id)
    has_room = machine.room or (lingers and machine.beat.capacity and not machine.drained)
    if computer.kind == "persistent" and not running and not has_room:
        raise Forbidden(
            f"The machine of {computer.name} is full or drained. Try again when a task has ended."
        )


async def start_held(tasks: Tasks, computer: Named) -> desk.Sight:
    """A hold that has just been taken ends again if the computer does not start."""
    try:
        return await open_held(tasks, computer)
    except (desks.Refused, Unavailable) as error:
        await hand_back(tasks, computer.id, ComputerHandedBack(computer.epoch, computer.client))
        raise Forbidden(f"The computer did not start. {error}") from None


async def open_held(tasks: Tasks, computer: Named) -> desk.Sight:
    screen = await fleet.screen_of(tasks.database, computer.id)
    opening = desk.Open(computer.id, computer.epoch, computer.kind, screen=screen)
    return await desks.send(tasks.bus, computer.machine, opening, desk.Sight)


async def hand_back(tasks: Tasks, name_or_id: str, event: ComputerHandedBack) -> str:
    async with tasks.database.locked(fleet.LOCK) as database:
        computer = await named_computer(database, name_or_id)
        computer = await fleet.end_hold(database, computer, event, tasks.actor, new_cause())
    ending = (desk.Fence if computer.client else desk.Release)(computer.id, computer.epoch)
    with suppress(Unavailable, desks.Refused):  # Its next heartbeat's answer says the same.
        await desks.send(tasks.bus, computer.machine, ending, desk.Done)
    await stream.offer(tasks.bus, computer.id, Role.SCHEDULER)
    return computer.id
