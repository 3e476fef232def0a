"""Named computers and machines: streams in the same log, each with its own `evolve` and `decide`.

A throw-away computer has no stream of its own. It is a lease in its task's.
"""

from datetime import datetime
from typing import Literal, assert_never

from msgspec import Struct
from msgspec.structs import replace

from deskhand.events.commands import Forbidden
from deskhand.events.values import DEFAULT

# Each lease of a named computer starts a new block of epochs. A task raises the epoch within its
# block, in its own stream, so the next holder's is higher without the two streams agreeing on it.
EPOCHS_A_LEASE = 2**20


class ComputerCreated(Struct, frozen=True, tag="computer_created"):
    name: str
    kind: Literal["persistent", "attached"]
    machine: str
    workspace: str = DEFAULT
    screen: str | None = None  # WIDTHxHEIGHT, if it is not its machine's usual size.


class ComputerLent(Struct, frozen=True, tag="computer_lent"):
    """The task's own stream says whether it still has it."""

    task: str


class ComputerTakenOver(Struct, frozen=True, tag="computer_taken_over"):
    until: datetime
    hold: int | None = None  # The epoch of the hold that it extends.
    client: str | None = None  # The actor, if it is an API client that takes it and not a person.
    lingers: bool = False  # It lasts beyond `until` for as long as nothing else needs the computer.


class ComputerHandedBack(Struct, frozen=True, tag="computer_handed_back"):
    hold: int | None = None  # None ends whichever there is.
    client: str | None = None  # The API client that gives its own hold up.


class ComputerRestored(Struct, frozen=True, tag="computer_restored"):
    """Its machine may have seen later epochs than the backup knows, so they go on from the clock."""

    at: datetime


class ComputerDeleted(Struct, frozen=True, tag="computer_deleted"):
    pass


class MachineDrained(Struct, frozen=True, tag="machine_drained"):
    """It finishes what it has, and gets nothing new."""


class MachineUndrained(Struct, frozen=True, tag="machine_undrained"):
    pass


NamedEvent = (
    ComputerCreated
    | ComputerLent
    | ComputerTakenOver
    | ComputerHandedBack
    | ComputerRestored
    | ComputerDeleted
)
MachineEvent = MachineDrained | MachineUndrained


class Named(Struct, frozen=True):
    id: str
    version: int = 0
    name: str = ""
    kind: Literal["persistent", "attached"] = "persistent"
    machine: str = ""
    epoch: int = 0
    person_until: datetime | None = None  # The end of a hold, also of an API client's.
    deleted: bool = False
    workspace: str = DEFAULT
    client: str | None = None

    @property
    def held_by(self) -> str:
        return f"The API client {self.client}" if self.client else "A person"


def evolve_named(computer: Named, event: NamedEvent) -> Named:
    computer = replace(computer, version=computer.version + 1)
    new_epoch = max(computer.version, computer.epoch // EPOCHS_A_LEASE + 1) * EPOCHS_A_LEASE
    match event:
        case ComputerCreated(name, kind, machine, workspace):
            return replace(computer, name=name, kind=kind, machine=machine, workspace=workspace)
        case ComputerLent() | ComputerHandedBack():
            return replace(computer, epoch=new_epoch, person_until=None, client=None)
        case ComputerTakenOver(until, _, client):
            extends = computer.person_until and client == computer.client
            return replace(
                computer, epoch=computer.epoch if extends else new_epoch, person_until=until, client=client
            )
        case ComputerRestored(at):
            epoch = max(new_epoch, int(at.timestamp()) * EPOCHS_A_LEASE)
            return replace(computer, epoch=epoch, person_until=None, client=None)
        case ComputerDeleted():
            return replace(computer, deleted=True)
        case _:
            assert_never(event)


def decide_named(computer: Named, event: NamedEvent, holder: str | None, wanted_by: list[str]) -> NamedEvent:
    """`holder` is the task that has the computer now, and `wanted_by` the live tasks that name it."""
    name = computer.name
    match event:
        case ComputerTakenOver(hold=int(hold)) | ComputerHandedBack(int(hold)) if hold != computer.epoch:
            raise Forbidden(f"Your hold on the computer {name} has ended. Take it over again.")
        case ComputerTakenOver(client=str()) if computer.person_until and event.client != computer.client:
            raise Forbidden(f"{computer.held_by} has the computer {name}. Try again when it is handed back.")
        case ComputerTakenOver(hold=int(), client=None) if computer.client:
            raise Forbidden(f"{computer.held_by} has the computer {name}. Take it over, with no hold.")
        case ComputerTakenOver(hold=None) if computer.person_until and not computer.client:
            raise Forbidden(f"A person has the computer {name}. Hand it back first.")
        case ComputerHandedBack() | ComputerTakenOver(hold=int()) if not computer.person_until:
            raise Forbidden(f"No person has the computer {name}, so there is nothing to hand back or extend.")
        case ComputerLent() | ComputerTakenOver() | ComputerDeleted() if holder:
            raise Forbidden(f"Task {holder} is using the computer {name}. Take that task over, or cancel it.")
        case ComputerLent() | ComputerDeleted() if computer.person_until:
            raise Forbidden(f"{computer.held_by} has the computer {name}. Hand it back first.")
        case ComputerDeleted() if wanted_by:
            raise Forbidden(f"Tasks wait for the computer {name}: {', '.join(wanted_by)}. Cancel them first.")
        case _:
            return event
