"""A session is only a name that tasks share. It gets a stream when a person chooses its computer."""

from msgspec import Struct
from msgspec.structs import replace

from deskhand.events.team.records import Record, Stream


class ComputerChosen(Struct, frozen=True, tag="computer_chosen"):
    name: str
    workspace: str
    computer: str | None  # None goes back to the bot's usual one.


class Session(Record, frozen=True, kw_only=True):
    computer: str | None = None

    @property
    def unique_as(self) -> None:
        return None


def session_id(workspace: str, name: str) -> str:
    return f"{workspace} {name}"


def evolve_session(session: Session, event: ComputerChosen) -> Session:
    return replace(session, name=event.name, workspace=event.workspace, computer=event.computer)


SESSIONS: Stream[Session, ComputerChosen] = Stream("session", Session, ComputerChosen, evolve_session)
