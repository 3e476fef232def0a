"""Computers and machines as the API shows them: the log's facts beside the latest heartbeats."""

from deskhand.api.lookup import no_such_computer
from deskhand.events.fleet import Named
from deskhand.events.values import DEFAULT
from deskhand.events.views import ComputerView, MachineView
from deskhand.runtime.text import clean
from deskhand.store import fleet
from deskhand.store.database import Database
from deskhand.store.heartbeats import Machine, live_machines


async def computer_views(database: Database) -> list[ComputerView]:
    machines = {machine.id: machine for machine in await live_machines(database)}
    named, leases = {each.id: each for each in await fleet.all_named(database)}, await fleet.leases(database)
    return [_view(id_, named.get(id_), leases.get(id_), machines) for id_ in dict.fromkeys([*named, *leases])]


async def view_of(database: Database, name_or_id: str) -> ComputerView:
    computer = await fleet.find(database, clean(name_or_id))
    computer_id = computer.id if computer else clean(name_or_id)
    lease = await fleet.lease_of(database, computer_id)
    if computer is None and lease is None:
        raise no_such_computer(name_or_id)
    machines = {machine.id: machine for machine in await live_machines(database)}
    return _view(computer_id, computer, lease, machines)


def _view(
    computer_id: str, computer: Named | None, lease: fleet.Lease | None, machines: dict[str, Machine]
) -> ComputerView:
    task_id, machine_id, workspace = lease or (
        (None, computer.machine, computer.workspace) if computer else (None, "", DEFAULT)
    )
    until, client = (computer.person_until, computer.client) if computer else (None, None)
    person_until, machine = None if client else until, machines.get(machine_id)
    return ComputerView(
        id=computer_id,
        name=computer.name if computer else None,
        kind=computer.kind if computer else "throwaway",
        machine=machine_id,
        state="offline" if machine is None else "in_use" if task_id or until else "idle",
        task=task_id,
        person_until=person_until,
        hold=computer.epoch if computer and person_until else None,
        load=machine.beat.loads.get(computer_id) if machine else None,
        workspace=workspace,
        client=client,
        client_until=until if client else None,
    )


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
