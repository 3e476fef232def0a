"""What the HTTP API shows of people, tokens and their doings. Public, like `views`."""

from datetime import datetime

from msgspec import Struct

from deskhand.events.team.rights import Level


class TokenView(Struct, frozen=True):
    id: str
    name: str
    actor: str  # As events and a task's `asked_by` give it.
    roles: dict[str, Level]  # By workspace id, or "*". Only those that the reader administers.
    invited: bool  # A person who signs in by link, and has no bearer token.
    revoked: bool
    version: int
    created_at: datetime
    created_by: str


class IssuedTokenView(TokenView, frozen=True):
    token: str  # Shown this once.


class InvitationView(Struct, frozen=True):
    person: TokenView
    url: str
    expires_at: datetime


class MeView(Struct, frozen=True):
    actor: str
    name: str
    roles: dict[str, Level]


class ChangeView(Struct, frozen=True):
    at: datetime
    actor: str
    type: str  # The event's, such as bot_changed.
    kind: str  # Of what was changed, such as bot.
    id: str
    version: int
    name: str | None  # As it is now. None if it has none, or has left the reader's workspaces.
    workspace: str
