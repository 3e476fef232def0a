"""Gets a result for each call of a reply that is already in the log.

After a crash this starts again from the first call. desktopd's journal answers those that it has
seen, so the same results lead to the same choices here, and nothing runs twice.
"""

from collections.abc import Awaitable
from functools import partial

from deskhand.events.actions import (
    Action,
    BrowserControls,
    BrowserText,
    Click,
    CursorPosition,
    LeftClickDrag,
    Screenshot,
    ViewFile,
    Zoom,
)
from deskhand.events.commands import Forbidden, Question, RecordResults
from deskhand.events.task import Lease, Pending, Task
from deskhand.events.task_events import ChildOrdered
from deskhand.events.team.rights import Denied
from deskhand.events.values import Call, Result, Wanted
from deskhand.executor.coordinating import create_workspace, hand_over, update_workspace
from deskhand.executor.once import once
from deskhand.executor.outside.calling import call_outside
from deskhand.executor.playing import play_call
from deskhand.executor.searching import search_computers
from deskhand.executor.sending import send_action, stored
from deskhand.tools import teamwork
from deskhand.tools.allowed import is_allowed
from deskhand.tools.catalog import COMPUTER, AskForHelp, BadCall, RequestApproval, convert, fields_of, parse
from deskhand.tools.names import OUTSIDE
from deskhand.worker.assignment import Misfit
from deskhand.worker.tasks import Tasks

_AFTER_FAILURE = Result("not_run", "Not executed: an earlier computer action in this turn failed.")
_AFTER_STOP = Result("not_run", "Not executed: this turn stopped at an earlier call.")
_LOOKS = (Screenshot, Zoom, CursorPosition, ViewFile, BrowserText, BrowserControls)
_ASKED = Result("ok", "The person has been asked.")
_APPROVED = Result("ok", "The person approved this.")


async def act(tasks: Tasks, task: Task) -> RecordResults:
    assert task.pending is not None, "Acting is only owed for a reply with calls."
    if task.phase == "playing":
        return await play_call(tasks, task, task.pending)
    turn = _Turn(tasks, task, task.pending)
    results = [await turn.answer(index, call) for index, call in enumerate(task.pending.calls)]
    return RecordResults(task.pending.reply, tuple(results), turn.boot, turn.question, turn.orders)


class _Turn:
    def __init__(self, tasks: Tasks, task: Task, pending: Pending) -> None:
        self._tasks = tasks
        self._task = task
        self._pending = pending
        self._computer_failed = False
        self._stopped = False
        self._only_looked = True
        self.boot = 0
        self.question: Question | None = None
        self.orders: dict[int, ChildOrdered] = {}

    async def answer(self, index: int, call: Call) -> Result:
        if call.toolset == COMPUTER and self._computer_failed:
            return _AFTER_FAILURE
        if self._stopped:
            return _AFTER_STOP
        result = await _or_refusal(self._run(index, call))
        self._computer_failed |= call.toolset == COMPUTER and result.outcome != "ok"
        self._stopped = result.outcome in ("unknown", "not_run") or self.question is not None
        return result

    async def _run(self, index: int, call: Call) -> Result:
        lease, action_id = self._pending.lease, f"{self._task.id}.{self._pending.reply}.{index}"
        if not is_allowed(self._task, call.name, call.toolset):
            raise BadCall(f"This bot has no tool {call.name}. Use those that you were given.")
        if call.name in teamwork.TEAM_TOOLS and not call.toolset:
            return await self._work_with_team(index, action_id, call)
        if OUTSIDE in call.name and not call.toolset:
            return await call_outside(self._tasks, self._task, index, call)
        action = parse(call, lease.abilities if lease else None)
        if isinstance(action, AskForHelp):
            self.question = Question(index, action.reason, _other_computer(self._task, action.computer))
            return _ASKED
        if isinstance(action, RequestApproval):
            return _APPROVED  # Or none of this reply's calls would have come here.
        assert lease is not None
        return await self._work_computer(lease, action_id, action)

    async def _work_with_team(self, index: int, action_id: str, call: Call) -> Result:
        tasks, task = self._tasks, self._task
        match convert(call, teamwork.TEAM_TOOLS[call.name], fields_of(call)):
            case teamwork.SearchComputers(command):
                return await search_computers(tasks, task, command)
            case teamwork.HandOver() as order:
                result, self.orders[index] = await hand_over(tasks, task, action_id, order)
                return result
            case teamwork.CreateWorkspace() as new:
                change = partial(create_workspace, tasks, task, action_id, new)
            case teamwork.UpdateWorkspace() as update:
                change = partial(update_workspace, tasks, task, action_id, update)
        return await once(tasks, task, index, lambda: _or_refusal(change()), is_idempotent=True)

    async def _work_computer(self, lease: Lease, action_id: str, action: Action) -> Result:
        # Once the turn has changed the screen itself, the model expects it to differ from what it saw.
        seen = self._pending.seen if isinstance(action, Click | LeftClickDrag) and self._only_looked else ()
        self._only_looked &= isinstance(action, _LOOKS)
        acted = await send_action(self._tasks, self._task, lease, action_id, action, seen)
        self.boot = max(self.boot, acted.boot)
        return await stored(self._tasks, acted)


async def _or_refusal(attempt: Awaitable[Result]) -> Result:
    try:
        return await attempt
    except (BadCall, Misfit, Denied, Forbidden) as error:
        return Result("failed", str(error))


def _other_computer(task: Task, name: str) -> Wanted | None:
    """None stands for the task's own."""
    computers = task.brief.bot.computers if task.brief.bot else ()
    if not name or not computers:
        return None
    for computer in computers:
        if name.strip().casefold() in (computer.name.casefold(), computer.id):
            return None if task.lease and task.lease.computer == computer.id else computer
    raise BadCall(f"You have no computer {name}. Name one of {', '.join(each.name for each in computers)}.")
