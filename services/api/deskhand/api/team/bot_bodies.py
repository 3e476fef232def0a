"""From a request about a bot to its setup."""

from typing import Annotated

from msgspec import Meta
from msgspec.structs import replace

from deskhand.api.bodies import Body, ModelsBody, Name
from deskhand.api.briefs import models_by_role
from deskhand.api.problems import invalid
from deskhand.events.team.bots import Setup
from deskhand.events.team.records import EVERY
from deskhand.events.team.rights import Caller
from deskhand.events.team.servers import SERVERS
from deskhand.events.team.workspaces import Workspace
from deskhand.events.values import Rule
from deskhand.store import fleet, records
from deskhand.store.database import Database
from deskhand.tools.approvals import problem_with_rule
from deskhand.tools.names import problem_with_name

Names = Annotated[list[Name], Meta(max_length=100)]


class RuleBody(Body, frozen=True):
    tool: Name
    pattern: Annotated[str, Meta(max_length=1000)] = ""
    reason: Annotated[str, Meta(max_length=1000)] = ""


class _BotFields(Body, frozen=True, kw_only=True):
    workspace: Name | None = None
    description: Annotated[str, Meta(max_length=1000)] | None = None
    prompt: Annotated[str, Meta(max_length=50_000)] | None = None
    model: str | None = None
    models: ModelsBody | None = None
    tools: Names | None = None
    rules: Annotated[list[RuleBody], Meta(max_length=100)] | None = None
    computers: Names | None = None
    throwaway: bool | None = None
    servers: Names | None = None
    coordinator: bool | None = None


class NewBot(_BotFields, frozen=True, kw_only=True):
    name: str


class BotChange(_BotFields, frozen=True, kw_only=True):
    """A field that is given replaces what was there."""

    name: str | None = None
    position: float | None = None


async def setup_after(
    database: Database, caller: Caller, setup: Setup, workspace: Workspace, data: _BotFields
) -> Setup:
    changes = {
        "description": data.description,
        "prompt": data.prompt,
        "models": None
        if (data.model, data.models) == (None, None)
        else models_by_role(data.model, data.models),
        "tools": None if data.tools is None else _checked_tools(data.tools),
        "rules": None if data.rules is None else _checked_rules(data.rules),
        "computers": await _computers(database, caller, workspace, data.computers, setup.computers),
        "throwaway": data.throwaway,
        "servers": await _servers(database, caller, workspace, data.servers, setup.servers),
        "coordinator": data.coordinator,
    }
    after = replace(setup, **{name: value for name, value in changes.items() if value is not None})
    if after.coordinator and after != setup:
        caller.require("admin", EVERY)  # It creates workspaces, and acts with the rights of whoever uses it.
    return after


def _checked_tools(patterns: list[str]) -> tuple[str, ...]:
    for index, pattern in enumerate(patterns):
        if problem := problem_with_name(pattern):
            raise invalid(f"tools[{index}]", f"it {problem}")
    return tuple(dict.fromkeys(pattern.strip() for pattern in patterns))


def _checked_rules(bodies: list[RuleBody]) -> tuple[Rule, ...]:
    rules = tuple(Rule(body.tool, body.pattern, body.reason) for body in bodies)
    for index, rule in enumerate(rules):
        if problem := problem_with_rule(rule):
            raise invalid(f"rules[{index}]", f"it {problem}")
    return rules


async def _computers(
    database: Database, caller: Caller, workspace: Workspace, given: list[str] | None, had: tuple[str, ...]
) -> tuple[str, ...]:
    """Those that it had are checked too, since the bot may be moving away from them."""
    ids = []
    for wanted in had if given is None else given:
        computer = await fleet.find(database, wanted)
        if computer is None or not caller.may("viewer", computer.workspace):
            raise invalid("computers", f"none is named {wanted}. GET /api/v1/computers lists them.")
        if computer.workspace != workspace.id:
            raise invalid(
                "computers",
                f"{computer.name} is not in the workspace {workspace.name}. Take it off the bot's computers.",
            )
        ids.append(computer.id)
    return tuple(dict.fromkeys(ids))


async def _servers(
    database: Database, caller: Caller, workspace: Workspace, given: list[str] | None, had: tuple[str, ...]
) -> tuple[str, ...]:
    """The workspace's own goes before a shared one of the same name."""
    ids: dict[str, str] = {}
    for wanted in had if given is None else given:
        found = await records.find(database, SERVERS, wanted, caller.reach())
        if not found:
            raise invalid("servers", f"none is named {wanted}. GET /api/v1/servers lists them.")
        near = [each for place in (workspace.id, EVERY) for each in found if each.workspace == place]
        if not near:
            where = f"the workspace {workspace.name}"
            raise invalid("servers", f"{found[0].name} is not in {where}. Take it off the bot's servers.")
        if ids.setdefault(near[0].name.lower(), near[0].id) != near[0].id:
            raise invalid("servers", f"two are named {near[0].name}, so their tools would clash. Keep one.")
    return tuple(ids.values())
