"""What coordinators do. They act with the rights of the people behind their task, as those are now."""

import uuid
from functools import partial

from msgspec.structs import replace

from deskhand.events.budget import share_of_budget
from deskhand.events.task import Task
from deskhand.events.task_events import ChildOrdered, TaskCreated
from deskhand.events.team.records import problem_with_name
from deskhand.events.team.rights import Caller
from deskhand.events.team.tokens import TOKENS, RolesChanged, Token
from deskhand.events.team.workspaces import WORKSPACES, WorkspaceChanged, WorkspaceCreated, decide_workspace
from deskhand.events.values import DEFAULT, Parent, Result
from deskhand.store import records
from deskhand.store.callers import rights_of, token_of
from deskhand.tools.catalog import BadCall
from deskhand.tools.teamwork import HAND_OVER, CreateWorkspace, HandOver, UpdateWorkspace
from deskhand.worker.assignment import Wish, assign, one
from deskhand.worker.tasks import Tasks

_MADE_BY_CALLS = uuid.UUID("0b6f3f0c-5a0e-4a49-8f0d-6c1f0a7d2e54")


async def hand_over(tasks: Tasks, task: Task, action_id: str, order: HandOver) -> tuple[Result, ChildOrdered]:
    """Only draws the order up. The child is created once the order is in the log."""
    assert task.pending is not None
    own, siblings = task.brief, sum(call.name == HAND_OVER for call in task.pending.calls)
    depth = own.parent.depth + 1 if own.parent else 1
    if depth > own.limits.depth:
        raise BadCall(f"Tasks can be handed on only {own.limits.depth} deep. Do this one yourself.")
    if len(task.children) + siblings > own.limits.children:
        raise BadCall(f"A task can hand over {own.limits.children} tasks at most. Use fewer, larger ones.")
    if (budget := share_of_budget(task, siblings)) is None:
        raise BadCall("Too little of your budget is left to share. Ask the person for more, or finish.")
    brief = TaskCreated(order.description, order.title or None, order.params, own.priority, budget=budget)
    brief = replace(
        brief,
        limits=own.limits,
        notify=own.notify,
        session=own.session,
        parent=Parent(task.id, depth, task.voices),
    )
    is_default = order.bot.strip().casefold() == DEFAULT
    wish = Wish(order.bot, order.workspace or (task.workspace if is_default else None))
    brief = await assign(tasks.database, await _asker(tasks, task), brief, wish)
    child = str(uuid.uuid5(_MADE_BY_CALLS, action_id))
    told = f"Handed over as task {child}, with a budget of ${budget.usd:.4g} and {budget.turns} turns."
    return Result("ok", told), ChildOrdered(child, brief)


async def create_workspace(tasks: Tasks, task: Task, action_id: str, new: CreateWorkspace) -> Result:
    """It gets quotas like those of the task's own workspace, rather than none."""
    await _asker(tasks, task)
    database, cause = tasks.database, f"call:{action_id}"
    quotas = (await records.get(database, WORKSPACES, task.workspace)).quotas
    created = WorkspaceCreated(_checked(new.name), new.context, quotas, made_by=_bot_of(task))
    made = await records.change(
        database,
        WORKSPACES,
        str(uuid.uuid5(_MADE_BY_CALLS, action_id)),
        lambda _: [created],
        _actor(task),
        cause,
    )
    for actor in task.voices:
        if token := await token_of(database, actor):
            await records.change(database, TOKENS, token.id, partial(_let_in, made.id), _actor(task), cause)
    return Result("ok", f"Created the workspace {made.name}, with the id {made.id}.")


async def update_workspace(tasks: Tasks, task: Task, action_id: str, update: UpdateWorkspace) -> Result:
    asker = await _asker(tasks, task)
    workspace = await one(tasks.database, asker, WORKSPACES, update.workspace)
    asker.require("operator" if workspace.made_by == _bot_of(task) else "admin", workspace.id)
    name = _checked(update.name) if update.name not in ("", workspace.name) else None
    changed = WorkspaceChanged(name, update.context)
    workspace = await records.change(
        tasks.database,
        WORKSPACES,
        workspace.id,
        lambda now: decide_workspace(now, changed, []),
        _actor(task),
        f"call:{action_id}",
    )
    return Result("ok", f"The workspace {workspace.name} is now as you asked.")


async def _asker(tasks: Tasks, task: Task) -> Caller:
    asker = await rights_of(tasks.database, task)
    if not asker.may("operator", task.workspace):
        raise BadCall("Someone who asked for this task, or steered it, is no longer an operator here.")
    return asker


def _let_in(workspace: str, token: Token) -> list[RolesChanged]:
    is_in = token.caller.may("operator", workspace)
    return [] if is_in else [RolesChanged(token.roles | {workspace: "operator"})]


def _checked(name: str) -> str:
    if problem := problem_with_name(name.strip()):
        raise BadCall(f"name: {problem}")
    return name.strip()


def _bot_of(task: Task) -> str:
    return task.brief.bot.id if task.brief.bot else DEFAULT


def _actor(task: Task) -> str:
    return f"task:{task.id}"
