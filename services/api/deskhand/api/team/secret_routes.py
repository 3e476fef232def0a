"""Secrets. A value goes in, and no route gives it out."""

from typing import Annotated

from litestar import Controller, delete, get, put
from litestar.exceptions import NotFoundException
from litestar.params import Parameter
from msgspec import Meta

from deskhand.api.bodies import Body, Name
from deskhand.api.lookup import MAX_PAGE, Cursor, Limit, new_cause, page_of
from deskhand.api.problems import invalid
from deskhand.api.team.lookup import open_workspace, reach_within
from deskhand.events.team.records import EVERY
from deskhand.events.team.rights import Caller
from deskhand.events.team.secrets import SECRETS, Secret, SecretView, problem_with_secret_name
from deskhand.events.team.workspaces import WORKSPACES
from deskhand.events.views import Page
from deskhand.runtime.sites import site_of
from deskhand.runtime.spellings import LEAST_CHARACTERS
from deskhand.runtime.text import clean
from deskhand.store import records, secrets
from deskhand.worker.assignment import one, usual_workspace
from deskhand.worker.tasks import Tasks

_MOST_VALUE_BYTES = 16 * 1024

SecretName = Annotated[str, Parameter(description="Also the name of its variable in the shell.")]
Place = Annotated[str | None, Parameter(description="A workspace's id or name, or * for the shared ones.")]


class SecretBody(Body, frozen=True):
    """What is left out stays as it was."""

    value: str | None = None
    description: Annotated[str, Meta(max_length=500)] | None = None
    workspace: Name | None = None
    sites: Annotated[list[Name], Meta(max_length=20)] | None = None


class SecretRoutes(Controller):
    path = "/secrets"
    tags = ("Secrets",)

    @get(summary="List secrets, without their values")
    async def list_secrets(
        self,
        tasks: Tasks,
        caller: Caller,
        workspace: Place = None,
        limit: Limit = MAX_PAGE,
        cursor: Cursor = None,
    ) -> Page[SecretView]:
        reach = [] if workspace == EVERY else await reach_within(tasks.database, caller, workspace)
        found = await records.all_of(tasks.database, SECRETS, reach)
        return page_of([_view(each) for each in found], limit, cursor)

    @put("/{name:str}", summary="Set a secret, or change its description or sites")
    async def set_secret(
        self, tasks: Tasks, caller: Caller, name: SecretName, data: SecretBody
    ) -> SecretView:
        if problem := problem_with_secret_name(name):
            raise invalid("name", problem)
        value = None if data.value is None else _checked_value(data.value)
        sites = None if data.sites is None else tuple(dict.fromkeys(map(_checked_site, data.sites)))
        description = data.description and data.description.strip()
        async with tasks.database.locked(records.USING) as database:
            if data.workspace == EVERY:
                caller.require("admin", place := EVERY)
            else:
                place = (await open_workspace(database, caller, data.workspace, "admin")).id
            try:
                secret = await secrets.put(
                    database, place, name, value, description, sites, caller.actor, new_cause()
                )
            except secrets.NoSuchSecret:
                raise invalid("value", f"there is no secret {name} there yet, so give its value.") from None
        return _view(secret)

    @delete("/{name:str}", summary="Delete a secret")
    async def delete_secret(
        self, tasks: Tasks, caller: Caller, name: SecretName, workspace: Place = None
    ) -> None:
        database, place = tasks.database, workspace or usual_workspace(caller)
        if place != EVERY:  # In an archived one too: a value must always be able to go.
            place = (await one(database, caller, WORKSPACES, place)).id
        caller.require("admin", place)
        try:
            await secrets.delete(database, place, clean(name), caller.actor, new_cause())
        except secrets.NoSuchSecret:
            raise NotFoundException(
                f"That workspace has no secret {name}. GET /api/v1/secrets lists them with their workspaces."
            ) from None


def _view(secret: Secret) -> SecretView:
    set_at = secret.set_at or secret.created_at
    return SecretView(secret.name, secret.workspace, secret.description, secret.sites, set_at, secret.set_by)


def _checked_value(value: str) -> str:
    if len(value.encode()) > _MOST_VALUE_BYTES:
        raise invalid("value", f"it is over {_MOST_VALUE_BYTES // 1024} KiB. Split it into several secrets.")
    if len("".join(value.split())) < LEAST_CHARACTERS:
        why = "A shorter one cannot be masked without wrecking other text; take over to type it yourself."
        raise invalid("value", f"give at least {LEAST_CHARACTERS} characters, not counting blanks. {why}")
    return value


def _checked_site(given: str) -> str:
    try:
        return site_of(given)
    except ValueError:
        raise invalid("sites", "give hosts, such as example.com, *.example.com or localhost:8000.") from None
