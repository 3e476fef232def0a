"""A named person or program, with its roles. The token itself is kept nowhere."""

from typing import assert_never

from msgspec import Struct, field
from msgspec.structs import replace

from deskhand.events.team.records import EVERY, Record, Stream
from deskhand.events.team.rights import Caller, Level

ACTOR_PREFIX = "token:"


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


TOKENS: Stream[Token, TokenEvent] = Stream("token", Token, TokenEvent, evolve_token)
