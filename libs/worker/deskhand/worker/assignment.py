"""Gives a new task its bot, workspace and computer. People, schedules and coordinators all come here."""

from typing import Any, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from deskhand.events.commands import Create, Opening
from deskhand.events.task import Task
from deskhand.events.task_events import TaskCreated
from deskhand.events.team.bots import BOTS, Bot
from deskhand.events.team.records import Record, Stream
from deskhand.events.team.rights import Caller
from deskhand.events.team.sessions import SESSIONS, session_id
from deskhand.events.team.workspaces import WORKSPACES, Workspace, require_open
from deskhand.events.values import DEFAULT, BotBrief, Budget, Limits, Wanted
from deskhand.runtime.settings import Settings
from deskhand.store import fleet, records
from deskhand.store.database import Database
from deskhand.worker.tasks import Tasks

R = TypeVar("R", bound=Record)


class Wish(Struct, frozen=True):
    """Each is a name or an id."""

    bot: str | None = None
    workspace: str | None = None
    computer: str | None = None


class Misfit(Exception):
    """Something was named that is not there, or does not go with the rest."""

    def __init__(self, field: str, why: str) -> None:
        super().__init__(f"{field}: {why}")
        self.field, self.why = field, why


def usual_brief(settings: Settings, description: str) -> TaskCreated:
    return TaskCreated(
        description,
        budget=Budget(settings.budget_usd, settings.budget_turns, settings.budget_seconds),
        notify=bool(settings.webhook_url or settings.alert_urls),
        limits=Limits(
            attempts=settings.attempts,
            replans=settings.replans,
            model_retry_s=settings.model_retry_s,
            computer_hold_s=settings.computer_hold_s,
            preview_hold_s=settings.preview_hold_s,
            context_tokens=settings.context_tokens,
        ),
    )


async def start(
    tasks: Tasks,
    caller: Caller,
    task_id: str,
    brief: TaskCreated,
    wish: Wish,
    cause: str,
    opening: Opening = (),
) -> Task:
    """Creates the task, unless it exists. Raises what `assign` does."""
    assigned = await assign(tasks.database, caller, brief, wish)
    if assigned.workspace == DEFAULT and not (assigned.bot or assigned.computer):
        return (await tasks.apply(Task(task_id), Create(assigned, opening), cause))[0]
    async with tasks.database.locked(records.USING) as database:
        assigned = await assign(database, caller, brief, wish)
        return (await tasks.apply(Task(task_id), Create(assigned, opening), cause, database=database))[0]


async def assign(database: Database, caller: Caller, brief: TaskCreated, wish: Wish) -> TaskCreated:
    """Raises `Misfit`, `Denied`, or `Forbidden` for an archived workspace."""
    bot, workspace = await bot_and_workspace(database, caller, wish)
    own = await _computers_of(database, bot, workspace)
    computer = await _computer_for(database, brief, wish, workspace, own)
    computerless = computer is None and not bot.setup.throwaway
    if computerless and (brief.files or brief.verify or brief.labels):
        raise Misfit("bot", f"{bot.name} has no computer here, and files, labels and `verify` need one.")
    setup = bot.setup
    given = BotBrief(
        bot.id, bot.name, setup.prompt, setup.tools, setup.rules, own, setup.servers, setup.coordinator
    )
    return replace(
        brief,
        workspace=workspace.id,
        bot=given if bot.version else None,
        models=setup.models | brief.models,
        computer=computer,
        computerless=computerless,
        learns=workspace.learns,
        asked_by=caller.actor,
    )


async def bot_and_workspace(database: Database, caller: Caller, wish: Wish) -> tuple[Bot, Workspace]:
    """A bot works in its own workspace, or in another for whoever is an operator of both."""
    named = await one(database, caller, WORKSPACES, wish.workspace) if wish.workspace is not None else None
    if wish.bot is None or wish.bot.strip().casefold() == DEFAULT:
        bot = await records.get(database, BOTS, DEFAULT)
        workspace = named or await records.get(database, WORKSPACES, usual_workspace(caller))
    else:
        bot = await one(database, caller, BOTS, wish.bot, named.id if named else None)
        caller.require("operator", bot.workspace)
        require_open(home := await records.get(database, WORKSPACES, bot.workspace))
        workspace = named or home
    caller.require("operator", workspace.id)
    if workspace.deleted:
        raise Misfit("workspace", "yours has been deleted. Name another.")
    require_open(workspace)
    return bot, workspace


def usual_workspace(caller: Caller) -> str:
    """Where a request goes that names none."""
    reach = caller.reach("operator") or caller.reach() or []
    if len(reach) > 1 and DEFAULT not in reach:
        raise Misfit("workspace", "you have several, so name one. GET /api/v1/workspaces lists them.")
    return reach[0] if len(reach) == 1 else DEFAULT


async def one(
    database: Database, caller: Caller, stream: Stream[R, Any], name_or_id: str, near: str | None = None
) -> R:
    """Among those that the caller can see. Of several with one name, it is that in the workspace `near`."""
    found, kind = await records.find(database, stream, name_or_id, caller.reach()), stream.kind
    found = [each for each in found if each.workspace == near] or found
    if not found:
        raise Misfit(kind, f"none is named {name_or_id}. GET /api/v1/{kind}s lists them.")
    if len(found) > 1:
        ids = ", ".join(each.id for each in found)
        raise Misfit(kind, f"{len(found)} workspaces have one named {name_or_id}. Give its id: {ids}.")
    return found[0]


async def computer_in(database: Database, workspace: str, name_or_id: str) -> Wanted | None:
    named = await fleet.find(database, name_or_id)
    return Wanted(named.id, named.name, named.kind) if named and named.workspace == workspace else None


async def _computers_of(database: Database, bot: Bot, workspace: Workspace) -> tuple[Wanted, ...]:
    """A computer serves only its own workspace, wherever the bot has gone."""
    found = [await computer_in(database, workspace.id, each) for each in bot.setup.computers]
    return tuple(filter(None, found))


async def _computer_for(
    database: Database, brief: TaskCreated, wish: Wish, workspace: Workspace, own: tuple[Wanted, ...]
) -> Wanted | None:
    """The one that the task names, or else its session's, or else its bot's first."""
    if wish.computer is not None:
        if brief.labels:
            raise Misfit("labels", "a named computer has its machine already. Give `computer` or `labels`.")
        wanted = await computer_in(database, workspace.id, wish.computer)
        if wanted is None:
            where = f"in the workspace {workspace.name}"
            raise Misfit(
                "computer", f"none is named {wish.computer} {where}. GET /api/v1/computers lists them."
            )
        if own and wanted not in own:
            raise Misfit("computer", f"the bot works only on {', '.join(each.name for each in own)}.")
        return wanted
    if brief.labels and own:
        raise Misfit("labels", "the bot has computers of its own, and they have their machines already.")
    if brief.session and not brief.labels:
        session = await records.get(database, SESSIONS, session_id(workspace.id, brief.session))
        chosen = await computer_in(database, workspace.id, session.computer) if session.computer else None
        if chosen and (chosen in own or not own):
            return chosen
    return own[0] if own else None
