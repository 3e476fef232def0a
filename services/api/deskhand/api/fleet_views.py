"""Computers and machines as the API shows them: the log's facts beside the latest heartbeats."""

from deskhand.api.lookup import no_such_computer
from deskhand.events.fleet import Named
from deskhand.events.views import ComputerView, MachineView
from deskhand.store import fleet
from deskhand.store.database import Database
from deskhand.store.heartbeats import Machine, live_machines


async def computer_views(database: Database) -> list[ComputerView]:
    beats = {machine.id: machine.beat for machine in await live_machines(database)}
    named, leases = {each.id: each for each in await fleet.all_named(database)}, await fleet.leases(database)

    def view(computer_id: str, computer: Named | None) -> ComputerView:
        task_id, machine = leases.get(computer_id) or (None, named[computer_id].machine)
        person_until, beat = computer.person_until if computer else None, beats.get(machine)
        return ComputerView(
            id=computer_id,
            name=computer.name if computer else None,
            kind=computer.kind if computer else "throwaway",
            machine=machine,
            state="offline" if beat is None else "in_use" if task_id or person_until else "idle",
            task=task_id,
            person_until=person_until,
            hold=computer.epoch if computer and person_until else None,
            load=beat.loads.get(computer_id) if beat else None,
        )

    return [view(computer_id, named.get(computer_id)) for computer_id in dict.fromkeys([*named, *leases])]


async def view_of(database: Database, name_or_id: str) -> ComputerView:
    views = {key: view for view in await computer_views(database) for key in (view.id, view.name)}
    if name_or_id not in views:
        raise no_such_computer(name_or_id)
    return views[name_or_id]


def view_machine(machine: Machine) -> MachineView:
    beat = machine.beat
    return MachineView(
        id=machine.id,
        host=beat.host,
        labels=list(beat.labels),
        desktops=beat.capacity,
        in_use=machine.in_use,
        has_root=beat.has_root,
        has_screen=beat.has_screen,
        drained=machine.drained,
        problem=beat.problem,
    )
