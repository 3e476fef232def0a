"""Gets a result for each call of a reply that is already in the log.

After a crash this starts again from the first call. desktopd's journal answers those that it has
seen, so the same results lead to the same choices here, and nothing runs twice.
"""

from contextlib import suppress
from datetime import UTC, datetime

from deskhand.bus import desks
from deskhand.events import desk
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
from deskhand.events.commands import Question, RecordResults
from deskhand.events.task import Lease, Pending, Task
from deskhand.events.values import Call, Result
from deskhand.tools.catalog import COMPUTER, AskForHelp, BadCall, RequestApproval, parse
from deskhand.worker.computer import DEADLINE
from deskhand.worker.tasks import Tasks

_AFTER_FAILURE = Result("not_run", "Not executed: an earlier computer action in this turn failed.")
_AFTER_STOP = Result("not_run", "Not executed: this turn stopped at an earlier call.")
_LOOKS = (Screenshot, Zoom, CursorPosition, ViewFile, BrowserText, BrowserControls)
_ASKED = Result("ok", "The person has been asked.")
_APPROVED = Result("ok", "The person approved this.")


async def act(tasks: Tasks, task: Task) -> RecordResults:
    assert task.pending is not None, "Acting is only owed for a reply with calls."
    turn = _Turn(tasks, task.id, task.pending)
    results = [await turn.answer(index, call) for index, call in enumerate(task.pending.calls)]
    return RecordResults(task.pending.reply, tuple(results), turn.boot, turn.question)


class _Turn:
    def __init__(self, tasks: Tasks, task_id: str, pending: Pending) -> None:
        self._tasks = tasks
        self._task_id = task_id
        self._pending = pending
        self._computer_failed = False
        self._stopped = False
        self._only_looked = True
        self.boot = 0
        self.question: Question | None = None

    async def answer(self, index: int, call: Call) -> Result:
        if call.toolset == COMPUTER and self._computer_failed:
            return _AFTER_FAILURE
        if self._stopped:
            return _AFTER_STOP
        result = await self._run(index, call)
        self._computer_failed |= call.toolset == COMPUTER and result.outcome != "ok"
        self._stopped = result.outcome in ("unknown", "not_run") or self.question is not None
        return result

    async def _run(self, index: int, call: Call) -> Result:
        lease = self._pending.lease
        try:
            action = parse(call, lease.abilities if lease else None)
        except BadCall as error:
            return Result("failed", str(error))
        if isinstance(action, AskForHelp):
            self.question = Question(index, action.reason)
            return _ASKED
        if isinstance(action, RequestApproval):
            return _APPROVED  # Or none of this reply's calls would have come here.
        assert lease is not None
        # Once the turn has changed the screen itself, the model expects it to differ from what it saw.
        seen = self._pending.seen if isinstance(action, Click | LeftClickDrag) and self._only_looked else ()
        self._only_looked &= isinstance(action, _LOOKS)
        acted = await self._send(lease, f"{self._task_id}.{self._pending.reply}.{index}", action, seen)
        self.boot = max(self.boot, acted.boot)
        blobs = self._tasks.blobs
        image = await blobs.put(acted.png) if acted.png else None
        before = await blobs.put(acted.before_png) if acted.before_png else None
        output = await blobs.put(acted.output) if acted.output else None
        return Result(
            acted.outcome,
            acted.text,
            image,
            before,
            acted.window,
            acted.control,
            acted.exit_code,
            output,
            acted.blocked,
        )

    async def _send(self, lease: Lease, action_id: str, action: Action, seen: tuple[str, ...]) -> desk.Acted:
        """Even when the action is no longer wanted, only desktopd can say whether it has run."""
        bus, current = self._tasks.bus, (await self._tasks.load(self._task_id)).lease
        if current and (current.computer, current.epoch) == (lease.computer, lease.epoch):
            deadline = datetime.now(UTC) + DEADLINE
            command = desk.Act(lease.computer, action_id, lease.epoch, lease.boot, deadline, action, seen)
            with suppress(desks.Refused):
                return await desks.send(bus, lease.machine, command, desk.Acted)
        try:
            return await desks.send(bus, lease.machine, desk.Withdraw(lease.computer, action_id), desk.Acted)
        except desks.Refused as refused:  # The results so far still count. The next look deals with it.
            return desk.Acted("unknown", f"Outcome unknown: this may or may not have run. {refused}", boot=0)
