"""What the HTTP API shows. These shapes are public: fields are added, never changed."""

from datetime import datetime
from typing import Any, Generic, Literal, TypeVar

from msgspec import Struct

from deskhand.events.budget import spent
from deskhand.events.envelope import Recorded, data_of, decode_event, type_of
from deskhand.events.memory import is_remembering
from deskhand.events.playing import PlayOutcome, outcome_of
from deskhand.events.task import Child, Task
from deskhand.events.task_events import Event, ModelCallAborted, ModelCallFailed, ModelReplied
from deskhand.events.values import (
    DEFAULT,
    OWNER,
    Budget,
    Call,
    Intent,
    Kind,
    Load,
    Mark,
    Priority,
    Role,
    Status,
    Usage,
    Wanted,
)

T = TypeVar("T")
_Outcome = Literal["replied", "unusable", "late", "failed", "aborted"]

CALL_EVENTS = ("model_replied", "model_call_failed", "model_call_aborted")


class Page(Struct, Generic[T], frozen=True):
    items: list[T]
    next: str | None = None


class StepView(Struct, frozen=True):
    goal: str
    check: str
    status: Status


class ApprovalView(Struct, frozen=True):
    subject: Literal["plan", "actions", "result"]
    calls: tuple[Call, ...] = ()  # Exactly what approving would run, in order.
    marked: tuple[int, ...] = ()


class ChildView(Struct, frozen=True):
    id: str
    bot: str  # Its name.
    title: str
    status: Status | None  # How it ended, once this task has heard.
    usd: float  # What it spent; until it ends, what is set aside for it.


class PlayView(Struct, frozen=True):
    routine: str
    name: str
    version: int
    batch: str | None
    row: int | None
    marks: tuple[Mark, ...]  # For the steps of the plan so far.
    outputs: dict[str, str]
    screenshot: str | None  # The hash of the last.
    outcome: PlayOutcome | None


class TaskView(Struct, frozen=True):
    id: str
    description: str
    title: str | None
    params: dict[str, Any]
    status: Status
    priority: Priority
    version: int
    intent: Intent | None
    plan: list[StepView]
    plan_step: int
    report: str | None
    result: Any
    reason: str | None
    usage: Usage
    budget: Budget
    review: bool
    control: Literal["agent", "person"]
    computer: str | None
    labels: list[str]
    blocked: list[str]
    run_at: datetime | None
    created_at: datetime
    updated_at: datetime
    verify: str | None = None
    output_schema: dict[str, Any] | bool | None = None
    approve_plan: bool = False
    approval: ApprovalView | None = None
    models: dict[str, str] = {}
    usage_by_role: dict[str, Usage] = {}
    computer_until: datetime | None = None
    worked_s: float | None = None  # None for a task that has not changed since before this was counted.
    turns: int = 0
    unsent_notices: int = 0
    workspace: str = DEFAULT
    bot: str = DEFAULT
    bot_name: str = DEFAULT
    session: str | None = None
    asked_by: str = OWNER
    schedule: str | None = None
    parent: str | None = None
    children: list[ChildView] = []
    computers: tuple[Wanted, ...] = ()  # Its bot's.
    help_on: Wanted | None = None
    carry_over: str | None = None
    remembering: bool = False
    position: float = 0.0
    drawn_usd: float = 0.0
    drawn_turns: int = 0
    forked_from: str | None = None
    forked_at: int | None = None  # The version of that task.
    play: PlayView | None = None


class ForkView(Struct, frozen=True):
    comes_along: list[str]  # In sentences, which the model is told too.


class EventView(Struct, frozen=True):
    version: int
    type: str
    at: datetime
    data: dict[str, Any]
    schema: int = 1
    actor: str = ""
    cause: str = ""

    def typed(self) -> Event:
        """Raises `NewerEvent` for one that this release does not know."""
        return decode_event(self.type, self.data, self.schema)


class MessageView(Struct, frozen=True):
    version: int
    at: datetime
    role: Literal["user", "assistant"]
    content: list[dict[str, Any]]
    summary_id: str | None


class SummaryView(Struct, frozen=True):
    id: str
    at: datetime
    text: str
    through: int
    parents: list[str]


class ModelCallView(Struct, frozen=True):
    version: int
    at: datetime
    role: Role
    model: str
    outcome: _Outcome
    usage: Usage


class FileView(Struct, frozen=True):
    name: str
    size: int
    executable: bool = False


class ServiceView(Struct, frozen=True):
    role: str
    host: str
    pid: int


class ComputerView(Struct, frozen=True):
    id: str
    name: str | None
    kind: Kind
    machine: str
    state: Literal["idle", "in_use", "offline"]
    task: str | None
    person_until: datetime | None
    hold: int | None  # Names one person's time with it.
    load: Load | None
    workspace: str = DEFAULT
    client: str | None = None  # The actor, while an API client holds it.
    client_until: datetime | None = None


class MachineView(Struct, frozen=True):
    id: str
    host: str
    labels: list[str]
    desktops: int
    in_use: int
    has_root: bool
    has_screen: bool
    drained: bool
    problem: str | None


class InspectionView(Struct, frozen=True):
    output: str
    exit_code: int | None


def view_event(recorded: Recorded) -> EventView:
    event = recorded.event
    return EventView(
        recorded.version,
        type_of(event),
        recorded.at,
        data_of(event),
        event.schema,
        recorded.actor,
        recorded.cause,
    )


def view_model_call(recorded: Recorded) -> ModelCallView:
    """Of one of the `CALL_EVENTS`."""
    version, at, event = recorded.version, recorded.at, recorded.event
    if isinstance(event, ModelReplied):
        outcome: _Outcome = "late" if event.late else "unusable" if event.flaw else "replied"
        return ModelCallView(version, at, event.role, event.request.model, outcome, event.usage)
    assert isinstance(event, ModelCallFailed | ModelCallAborted)
    outcome = "failed" if isinstance(event, ModelCallFailed) else "aborted"
    return ModelCallView(version, at, event.role, event.model, outcome, event.usage)


def view_task(task: Task) -> TaskView:
    brief, lease = task.brief, task.lease
    usd, turns = spent(task)
    return TaskView(
        id=task.id,
        description=brief.description,
        title=brief.title,
        params=brief.params,
        status=task.status,
        priority=brief.priority,
        version=task.version,
        intent=task.intent,
        plan=[StepView(step.goal, step.check, _step_status(task, n)) for n, step in enumerate(task.plan)],
        plan_step=task.step,
        report=task.report,
        result=task.result,
        reason=task.reason or _queue_reason(task),
        usage=task.usage,
        budget=task.budget,
        review=brief.review,
        control="person" if task.person_drives else "agent",
        computer=lease.computer if lease else None,
        labels=list(brief.labels),
        blocked=list(task.blocked),
        run_at=brief.run_at,
        created_at=task.created_at,
        updated_at=task.updated_at,
        verify=brief.verify,
        output_schema=brief.output_schema,
        approve_plan=brief.approve_plan,
        approval=_view_approval(task),
        models=task.models,
        usage_by_role=task.usage_by_role,
        computer_until=task.computer_until,
        worked_s=round(task.worked_s, 3),
        turns=task.turns,
        unsent_notices=len(task.notices),
        workspace=task.workspace,
        bot=brief.bot.id if brief.bot else DEFAULT,
        bot_name=brief.bot.name if brief.bot else DEFAULT,
        session=brief.session,
        asked_by=brief.asked_by,
        schedule=brief.schedule,
        parent=brief.parent.task if brief.parent else None,
        children=[_view_child(child) for child in task.children],
        computers=brief.bot.computers if brief.bot else (),
        help_on=task.help_on if task.status is Status.NEEDS_HELP else None,
        carry_over=task.carry_over,
        remembering=is_remembering(task),
        drawn_usd=round(usd - task.usage.usd, 8),
        drawn_turns=turns - task.turns,
        forked_from=task.fork.task if task.fork else None,
        forked_at=task.fork.at if task.fork else None,
        position=-task.created_at.timestamp() if task.position is None else task.position,
        play=view_play(task),
    )


def view_play(task: Task) -> PlayView | None:
    play, playing = task.brief.play, task.playing
    if play is None or playing is None:
        return None
    batch, row = (play.row.batch, play.row.number) if play.row else (None, None)
    screenshot = playing.screenshot.sha256 if playing.screenshot else None
    return PlayView(
        play.routine,
        play.name,
        play.version,
        batch,
        row,
        playing.marks,
        playing.outputs,
        screenshot,
        outcome_of(task),
    )


def _view_child(child: Child) -> ChildView:
    brief, ending = child.brief, child.ending
    bot, title = brief.bot.name if brief.bot else DEFAULT, brief.title or brief.description[:200]
    return ChildView(child.id, bot, title, ending.status if ending else None, (ending or brief.budget).usd)


def _view_approval(task: Task) -> ApprovalView | None:
    if task.approval:
        return ApprovalView(task.approval.subject, task.held.calls if task.held else (), task.approval.marked)
    return ApprovalView("result") if task.status is Status.NEEDS_REVIEW else None


def _step_status(task: Task, number: int) -> Status:
    if number < len(task.step_reports):
        return Status.COMPLETED
    if number > task.step:
        return Status.PENDING
    return task.status if task.status.ended else Status.IN_PROGRESS


def _queue_reason(task: Task) -> str | None:
    if task.status is Status.PENDING and task.not_before:
        return f"It starts no earlier than {task.not_before.isoformat(timespec='seconds')}."
    if task.waits_for_children:
        count = len(task.awaited)
        return f"It waits for {f'{count} tasks' if count > 1 else 'a task'} that it has handed over."
    if task.status.ended or not task.lacks_computer:
        return None
    if wanted := task.brief.computer:
        return f"It waits until the computer {wanted.name} is free, on a live, undrained machine with room."
    labels = ", ".join(task.brief.labels)
    return f"It waits for a free computer{f' on a machine labelled {labels}' if labels else ''}."
