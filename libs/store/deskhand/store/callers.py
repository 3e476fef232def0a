"""The rights behind an actor's name, as they are now."""

from deskhand.events.task import Task
from deskhand.events.team.rights import THE_OWNER, Caller, in_common
from deskhand.events.team.tokens import TOKENS, RolesChanged, Token
from deskhand.events.values import ACTOR_PREFIX
from deskhand.store import records
from deskhand.store.database import Database


async def caller_of(database: Database, actor: str) -> Caller:
    """One that is revoked or unknown has no role anywhere."""
    if actor == THE_OWNER.actor:
        return THE_OWNER
    token = await token_of(database, actor)
    return token.caller if token else Caller(actor, {})


async def rights_of(database: Database, task: Task) -> Caller:
    """What it may do for its people. Nobody gains a right by writing to another's task."""
    return in_common([await caller_of(database, actor) for actor in task.voices])


async def token_of(database: Database, actor: str) -> Token | None:
    name = actor.removeprefix(ACTOR_PREFIX)
    found = await records.select(
        database, TOKENS, "NOT deleted AND folded_name = %(name)s", name=name.casefold()
    )
    return found[0] if found and name != actor else None


async def token_with(database: Database, digest: str) -> Token | None:
    # The kind is spelled out, so that the plan can use the partial index.
    condition = "kind = 'token' AND state ->> 'digest' = %(digest)s"
    return next(iter(await records.select(database, TOKENS, condition, digest=digest)), None)


async def drop_roles_in(database: Database, workspace: str, actor: str, cause: str) -> None:
    """For one that has been deleted."""

    def decide(token: Token) -> list[RolesChanged]:
        return [RolesChanged({each: role for each, role in token.roles.items() if each != workspace})]

    for token in await records.select(database, TOKENS, "state -> 'roles' ? %(id)s::text", id=workspace):
        await records.change(database, TOKENS, token.id, decide, actor, cause)
