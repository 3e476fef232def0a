"""Computers, and the machines that they are on."""

import re
import uuid
from datetime import UTC, datetime, timedelta
from typing import Annotated

from litestar import Controller, delete, get, post
from litestar.exceptions import NotFoundException
from litestar.params import Parameter

from deskhand.api import bodies, taking
from deskhand.api.fleet_views import computer_views, view_machine, view_of
from deskhand.api.lookup import MAX_PAGE, Cursor, Limit, named_computer, new_cause, page_of
from deskhand.api.problems import invalid
from deskhand.api.team.lookup import InWorkspace, open_workspace, reach_within
from deskhand.bus import desks, stream
from deskhand.events import desk
from deskhand.events import fleet as events
from deskhand.events.commands import Forbidden
from deskhand.events.team.records import EVERY, require_unused
from deskhand.events.team.rights import Caller
from deskhand.events.values import Role
from deskhand.events.views import ComputerView, InspectionView, MachineView, Page
from deskhand.runtime.settings import Settings
from deskhand.store import fleet, records, users
from deskhand.store.database import Database
from deskhand.store.heartbeats import live_machines
from deskhand.worker.secrets import send_with_secrets
from deskhand.worker.tasks import Tasks

ComputerId = Annotated[str, Parameter(description="The computer's id or name.")]
MachineId = Annotated[str, Parameter(description="The machine's id.")]


class ComputerRoutes(Controller):
    path = "/computers"
    tags = ("Computers",)

    @post(summary="Create a persistent computer, or name a machine's own screen")
    async def create_computer(self, tasks: Tasks, caller: Caller, data: bodies.NewComputer) -> ComputerView:
        name = data.name.strip()
        if not re.fullmatch(r"\w[\w .-]*", name) or re.match(r"[0-9a-f-]{36}", name):
            raise invalid("name", "use letters, digits, spaces, dots and dashes, and not an id.")
        async with tasks.database.locked(records.USING, fleet.LOCK) as database:
            workspace = await open_workspace(database, caller, data.workspace, "admin")
            if data.kind == "attached" or data.machine is not None:
                caller.require("admin", EVERY)  # Machines and their own screens are no one workspace's.
            if await fleet.find(database, name):
                raise Forbidden(f"There is already a computer named {name}. Choose another name.")
            created = events.ComputerCreated(name, data.kind, await place(database, data), workspace.id)
            computer = await _change(tasks, database, events.Named(str(uuid.uuid4())), created)
        return await view_of(tasks.database, computer.id)

    @get(summary="List named computers, and throw-away ones that are in use")
    async def list_computers(
        self,
        tasks: Tasks,
        caller: Caller,
        workspace: InWorkspace = None,
        limit: Limit = MAX_PAGE,
        cursor: Cursor = None,
    ) -> Page[ComputerView]:
        reach, views = (
            await reach_within(tasks.database, caller, workspace),
            await computer_views(tasks.database),
        )
        return page_of([each for each in views if reach is None or each.workspace in reach], limit, cursor)

    @get("/{id:str}", summary="Get a computer")
    async def get_computer(self, tasks: Tasks, id: ComputerId) -> ComputerView:
        return await view_of(tasks.database, id)

    @delete("/{id:str}", summary="Delete a named computer, with its home and logins")
    async def delete_computer(self, tasks: Tasks, caller: Caller, id: ComputerId) -> None:
        async with tasks.database.locked(records.REMOVING, fleet.LOCK) as database:
            computer = await named_computer(database, id)
            in_the_way = await users.of_record(database, caller, computer.id)
            require_unused(f"The computer {computer.name} cannot be deleted", in_the_way)
            await _change(tasks, database, computer, events.ComputerDeleted())

    @post("/{id:str}/takeover", status_code=200, summary="Start it for a person, or give them more time")
    async def take_over_computer(
        self,
        tasks: Tasks,
        caller: Caller,
        settings: Settings,
        id: ComputerId,
        data: bodies.Hold | None = None,
    ) -> ComputerView:
        until = datetime.now(UTC) + timedelta(seconds=settings.computer_hold_s)
        taken = events.ComputerTakenOver(until, data.hold if data else None)
        async with tasks.database.locked(records.USING, fleet.LOCK) as database:
            computer = await named_computer(database, id)
            if taken.hold is None:
                await open_workspace(database, caller, computer.workspace, "operator")
                await taking.require_room(database, computer)
            computer = await _change(tasks, database, computer, taken)
        if taken.hold is None:
            await taking.start_held(tasks, computer)
        return await view_of(tasks.database, computer.id)

    @post("/{id:str}/resume", status_code=200, summary="Hand it back, so that tasks can use it")
    async def hand_back_computer(
        self, tasks: Tasks, id: ComputerId, data: bodies.Hold | None = None
    ) -> ComputerView:
        handed_back = events.ComputerHandedBack(data.hold if data else None)
        return await view_of(tasks.database, await taking.hand_back(tasks, id, handed_back))

    @post("/{id:str}/inspect", status_code=200, summary="Run a command that can change nothing")
    async def inspect_computer(self, tasks: Tasks, id: ComputerId, data: bodies.Inspection) -> InspectionView:
        computer = await view_of(tasks.database, id)
        command = desk.Inspect(computer.id, bodies.require_words(data.command, "command"))
        try:
            acted = await send_with_secrets(tasks, computer.workspace, computer.machine, command)
        except desks.Refused as refused:
            raise Forbidden("It has not been started yet." if refused.gone else str(refused)) from None
        return InspectionView(acted.text, acted.exit_code)


class MachineRoutes(Controller):
    path = "/machines"
    tags = ("Computers",)

    @get(summary="List live machines")
    async def list_machines(
        self, tasks: Tasks, caller: Caller, limit: Limit = MAX_PAGE, cursor: Cursor = None
    ) -> Page[MachineView]:
        machines = await live_machines(tasks.database) if caller.may("viewer", EVERY) else []
        return page_of([view_machine(each) for each in machines], limit, cursor)

    @post("/{id:str}/drain", status_code=200, summary="Let it finish what it has, and give it nothing new")
    async def drain_machine(self, tasks: Tasks, id: MachineId) -> MachineView:
        return await _set_drained(tasks, id, True)

    @post("/{id:str}/undrain", status_code=200, summary="Give it work again")
    async def undrain_machine(self, tasks: Tasks, id: MachineId) -> MachineView:
        return await _set_drained(tasks, id, False)


ROUTES = [ComputerRoutes, MachineRoutes]


async def _change(
    tasks: Tasks, database: Database, computer: events.Named, event: events.NamedEvent
) -> events.Named:
    return await fleet.change(database, computer, event, tasks.actor, new_cause())


async def _set_drained(tasks: Tasks, machine_id: str, drained: bool) -> MachineView:
    async with tasks.database.locked(fleet.LOCK) as database:
        machine = await taking.live_machine(database, machine_id)
        if machine is None:
            raise NotFoundException(
                f"No live machine has the id {machine_id}. GET /api/v1/machines lists them."
            )
        await fleet.set_drained(database, machine.id, drained, tasks.actor, new_cause())
    await stream.offer(tasks.bus, machine.id, Role.SCHEDULER)
    machine.drained = drained
    return view_machine(machine)


async def place(database: Database, new: bodies.NewComputer) -> str:
    machines = [
        machine
        for machine in await live_machines(database)
        if new.machine in (None, machine.id) and set(new.labels or ()) <= set(machine.beat.labels)
    ]
    if new.kind == "persistent":
        able = [machine for machine in machines if machine.beat.capacity and not machine.drained]
        if not able:
            raise invalid(
                "machine", "no live machine like that runs sandboxes. GET /api/v1/machines lists them."
            )
        return max(able, key=lambda machine: (not machine.beat.problem, machine.room)).id
    taken = {computer.machine for computer in await fleet.all_named(database) if computer.kind == "attached"}
    screens = [machine.id for machine in machines if machine.beat.has_screen and machine.id not in taken]
    if len(screens) != 1:
        fix = (
            f"Name one of {', '.join(screens)}."
            if screens
            else "Start its desktopd with DESKHAND_ATTACH=screen."
        )
        raise invalid(
            "machine", f"{len(screens)} live machines like that offer a screen with no name yet. {fix}"
        )
    return screens[0]
