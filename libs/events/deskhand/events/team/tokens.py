"""A named person or program, with its roles. The token itself is kept nowhere."""

from typing import assert_never

from msgspec import Struct, field
from msgspec.structs import replace

from deskhand.events.commands import Forbidden
from deskhand.events.team.records import EVERY, Record, Stream
from deskhand.events.team.rights import Caller, Denied, Level
from deskhand.events.values import ACTOR_PREFIX


class TokenIssued(Struct, frozen=True, tag="token_issued"):
    name: str
    roles: dict[str, Level]
    digest: str | None = None  # None for a person who only signs in by link.


class RolesChanged(Struct, frozen=True, tag="roles_changed"):
    roles: dict[str, Level]


class TokenRevoked(Struct, frozen=True, tag="token_revoked"):
    pass


TokenEvent = TokenIssued | RolesChanged | TokenRevoked


class Token(Record, frozen=True, kw_only=True):
    """A revoked one stays, so that its name in the log never comes to mean someone else."""

    workspace: str = EVERY
    roles: dict[str, Level] = field(default_factory=dict)
    digest: str | None = None
    revoked: bool = False

    @property
    def caller(self) -> Caller:
        return Caller(f"{ACTOR_PREFIX}{self.name}", {} if self.revoked else self.roles)

    def is_seen_by(self, caller: Caller) -> bool:
        return any(caller.may("admin", workspace) for workspace in (EVERY, *self.roles))


def evolve_token(token: Token, event: TokenEvent) -> Token:
    match event:
        case TokenIssued(name, roles, digest):
            return replace(token, name=name, roles=roles, digest=digest)
        case RolesChanged(roles):
            return replace(token, roles=roles)
        case TokenRevoked():
            return replace(token, revoked=True)
        case _:
            assert_never(event)


def set_roles(token: Token, admin: Caller, roles: dict[str, Level]) -> list[RolesChanged]:
    """Its roles in workspaces that are not this admin's stay as they are."""
    require_standing(token)
    roles = {each: role for each, role in token.roles.items() if not admin.may("admin", each)} | roles
    if not roles:
        raise Forbidden(f"That would leave {token.name} with no role. Revoke it instead.")
    return [] if roles == token.roles else [RolesChanged(roles)]


def revoke(token: Token, admin: Caller) -> list[TokenRevoked]:
    require_all_of(token, admin)
    return [] if token.revoked else [TokenRevoked()]


def require_all_of(token: Token, admin: Caller) -> None:
    if not all(admin.may("admin", workspace) for workspace in token.roles):
        raise Denied(
            f"{token.name} also has a role that is not yours to give. "
            "Change the roles in your own workspaces, or ask an admin of all."
        )


def require_standing(token: Token) -> None:
    if token.revoked:
        raise Forbidden(f"{token.name} is revoked, and the log keeps that name. Start afresh with another.")


TOKENS: Stream[Token, TokenEvent] = Stream("token", Token, TokenEvent, evolve_token)
