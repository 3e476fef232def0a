"""Who may do what, and where."""

from typing import Literal, get_args

from msgspec import Struct

from deskhand.events.team.records import EVERY
from deskhand.events.values import OWNER

# Each can do all that the one before it can.
Level = Literal["viewer", "operator", "admin"]


class Denied(Exception):
    """The message says which role it takes."""


class Caller(Struct, frozen=True):
    actor: str  # As events record it.
    roles: dict[str, Level]  # By workspace id, or `EVERY`.

    def may(self, level: Level, workspace: str) -> bool:
        """For `EVERY`, only a role in all workspaces will do."""
        enough = get_args(Level)[get_args(Level).index(level) :]
        return self.roles.get(EVERY) in enough or self.roles.get(workspace) in enough

    def require(self, level: Level, workspace: str) -> None:
        if not self.may(level, workspace):
            where = "all workspaces" if workspace == EVERY else "that workspace"
            raise Denied(f"It takes the role {level} in {where}. Ask an admin for it.")

    def require_somewhere(self, level: Level) -> None:
        if self.reach(level) == []:
            raise Denied(f"It takes the role {level} in a workspace. Ask an admin for it.")

    def covers(self, other: "Caller") -> bool:
        return all(self.may(level, workspace) for workspace, level in other.roles.items())

    def reach(self, level: Level = "viewer") -> list[str] | None:
        """The workspaces in which it has that role. None is all of them."""
        return None if self.may(level, EVERY) else [each for each in self.roles if self.may(level, each)]


def in_common(callers: list[Caller]) -> Caller:
    """The first of them, with only the rights that all of them have."""
    roles: dict[str, Level] = {
        workspace: level
        for workspace in {each for caller in callers for each in caller.roles}
        for level in get_args(Level)
        if all(caller.may(level, workspace) for caller in callers)
    }
    return Caller(callers[0].actor, roles)


THE_OWNER = Caller(OWNER, {EVERY: "admin"})
