"""Named tokens, and people who are invited by a link. An admin reaches only their own workspaces' share."""

import uuid
from datetime import UTC, datetime, timedelta
from typing import Annotated, Any

from litestar import Controller, Request, delete, get, patch, post
from litestar.exceptions import NotFoundException
from litestar.params import Parameter
from msgspec import Meta
from msgspec.structs import asdict

from deskhand.api.bodies import Body, Name
from deskhand.api.credentials import INVITATION_LIFETIME_S, Credentials, digest_of, new_token
from deskhand.api.lookup import MAX_PAGE, Cursor, Limit, new_cause, page_of
from deskhand.api.problems import invalid
from deskhand.api.team.lookup import InWorkspace, NameOrId, checked_name, reach_within
from deskhand.bus.rights import RightsNews
from deskhand.events.commands import Forbidden
from deskhand.events.team import tokens
from deskhand.events.team.access_views import InvitationView, IssuedTokenView, MeView, TokenView
from deskhand.events.team.records import EVERY
from deskhand.events.team.rights import Caller, Level
from deskhand.events.team.tokens import TOKENS, Token, TokenIssued
from deskhand.events.team.workspaces import WORKSPACES
from deskhand.events.values import ACTOR_PREFIX, OWNER
from deskhand.events.views import Page
from deskhand.runtime.settings import Settings
from deskhand.store import records
from deskhand.store.database import Database
from deskhand.worker.assignment import one
from deskhand.worker.tasks import Tasks

Roles = Annotated[
    dict[Name, Level], Meta(max_length=200, description='By a workspace\'s name or id, or "*" for all.')
]


class NewToken(Body, frozen=True):
    name: str
    roles: Roles


class TokenChange(Body, frozen=True):
    """They replace its roles in all the workspaces that you administer."""

    roles: Roles


class NewInvitation(Body, frozen=True):
    name: str
    roles: Roles | None = None


class TokenRoutes(Controller):
    tags = ("Access",)

    @get("/me", summary="Who you are, and your roles")
    async def show_me(self, caller: Caller) -> MeView:
        return MeView(caller.actor, caller.actor.removeprefix(ACTOR_PREFIX), caller.roles)

    @post("/tokens", summary="Create a token, which is shown this once")
    async def create_token(self, tasks: Tasks, caller: Caller, data: NewToken) -> IssuedTokenView:
        secret = new_token()
        async with tasks.database.locked(records.USING) as database:
            token = await _issue(database, caller, data.name, data.roles, digest_of(secret))
        return IssuedTokenView(**asdict(_view(token, caller)), token=secret)

    @get("/tokens", summary="List the tokens and people of the workspaces that you administer")
    async def list_tokens(
        self,
        tasks: Tasks,
        caller: Caller,
        workspace: InWorkspace = None,
        revoked: Annotated[bool, Parameter(description="Also those that are revoked.")] = False,
        limit: Limit = MAX_PAGE,
        cursor: Cursor = None,
    ) -> Page[TokenView]:
        caller.require_somewhere("admin")
        found = [each for each in await records.all_of(tasks.database, TOKENS) if each.is_seen_by(caller)]
        views = [_view(each, caller) for each in found if revoked or not each.revoked]
        if workspace:
            within = {EVERY, *(await reach_within(tasks.database, caller, workspace) or ())}
            views = [each for each in views if within & each.roles.keys()]
        return page_of(views, limit, cursor)

    @get("/tokens/{id:str}", summary="Get a token or a person")
    async def get_token(self, tasks: Tasks, caller: Caller, id: NameOrId) -> TokenView:
        return _view(await _token_at(tasks.database, caller, id), caller)

    @patch("/tokens/{id:str}", summary="Change its roles, at once")
    async def change_token(
        self, tasks: Tasks, caller: Caller, news: RightsNews, id: NameOrId, data: TokenChange
    ) -> TokenView:
        async with tasks.database.locked(records.USING) as database:
            token = await _token_at(database, caller, id)
            roles = await _granted(database, caller, data.roles)
            token = await records.change(
                database,
                TOKENS,
                token.id,
                lambda now: tokens.set_roles(now, caller, roles),
                caller.actor,
                new_cause(),
            )
        await news.tell()
        return _view(token, caller)

    @delete("/tokens/{id:str}", summary="Revoke it for good, with its links, sessions and open streams")
    async def revoke_token(self, tasks: Tasks, caller: Caller, news: RightsNews, id: NameOrId) -> None:
        token = await _token_at(tasks.database, caller, id)
        await records.change(
            tasks.database,
            TOKENS,
            token.id,
            lambda now: tokens.revoke(now, caller),
            caller.actor,
            new_cause(),
        )
        await news.tell()

    @post("/invitations", summary="Make a link that signs a new or known person in, once, within 7 days")
    async def invite(
        self,
        request: Request[Any, Any, Any],
        tasks: Tasks,
        caller: Caller,
        settings: Settings,
        credentials: Credentials,
        data: NewInvitation,
    ) -> InvitationView:
        async with tasks.database.locked(records.USING) as database:
            person = await _invited(database, caller, data)
        expires_at = datetime.now(UTC) + timedelta(seconds=INVITATION_LIFETIME_S)
        # With no address set, the one by which the admin came is the best guess at what others can reach.
        base = settings.server_url if settings.url else f"http://{request.headers['host']}"
        url = f"{base}/ui/sign-in#code={await credentials.new_invitation(person)}"
        return InvitationView(_view(person, caller), url, expires_at)


async def _invited(database: Database, caller: Caller, data: NewInvitation) -> Token:
    caller.require_somewhere("admin")
    known = await _find(database, caller, data.name)
    if known is None:
        return await _issue(database, caller, data.name, data.roles or {}, None)
    tokens.require_standing(known)
    tokens.require_all_of(known, caller)
    if data.roles and await _granted(database, caller, data.roles) != known.roles:
        raise Forbidden(
            f"{known.name} is there already, with other roles. For a fresh link, leave the roles out. "
            "For another person, choose another name."
        )
    return known


async def _issue(
    database: Database, caller: Caller, name: str, roles: dict[str, Level], digest: str | None
) -> Token:
    caller.require_somewhere("admin")
    if (name := checked_name(name)).casefold() == OWNER:
        raise invalid("name", "that name is the owner's. Choose another.")
    if not roles:
        raise invalid("roles", 'a new name needs at least one, such as {"default": "operator"}.')
    issued = TokenIssued(name, await _granted(database, caller, roles), digest)
    return await records.change(
        database, TOKENS, str(uuid.uuid4()), lambda _: [issued], caller.actor, new_cause()
    )


async def _granted(database: Database, caller: Caller, wanted: dict[str, Level]) -> dict[str, Level]:
    roles: dict[str, Level] = {}
    for name, role in wanted.items():
        workspace = EVERY if name.strip() == EVERY else (await one(database, caller, WORKSPACES, name)).id
        caller.require("admin", workspace)
        if roles.setdefault(workspace, role) != role:
            raise invalid("roles", f"the workspace {name} is given two. Give it one.")
    return roles


async def _find(database: Database, caller: Caller, name_or_id: str) -> Token | None:
    found = await records.find(database, TOKENS, name_or_id)
    return next((each for each in found if each.is_seen_by(caller)), None)


async def _token_at(database: Database, caller: Caller, name_or_id: str) -> Token:
    if token := await _find(database, caller, name_or_id):
        return token
    raise NotFoundException(f"No token is named {name_or_id}. GET /api/v1/tokens lists them.")


def _view(token: Token, reader: Caller) -> TokenView:
    return TokenView(
        id=token.id,
        name=token.name,
        actor=token.caller.actor,
        roles={each: role for each, role in token.roles.items() if reader.may("admin", each)},
        invited=token.digest is None,
        revoked=token.revoked,
        version=token.version,
        created_at=token.created_at,
        created_by=token.created_by,
    )
