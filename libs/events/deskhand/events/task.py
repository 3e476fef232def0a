"""What is true of a task now. `evolve` builds this from the log; nothing else changes it."""

from datetime import UTC, datetime, timedelta
from typing import Any, Literal

from msgspec import Struct

from deskhand.events.envelope import Recorded
from deskhand.events.ruts import Rut
from deskhand.events.task_events import (
    ActionFinished,
    ApprovalRequested,
    AttemptEnded,
    ChildEnded,
    Flaw,
    MessageSent,
    StepJudged,
    TaskCreated,
    TaskForked,
)
from deskhand.events.values import (
    DEFAULT,
    Ability,
    Aim,
    Blob,
    Budget,
    Call,
    Fault,
    File,
    Intent,
    Kind,
    Look,
    Mark,
    PlanningFor,
    Recourse,
    Request,
    Result,
    Role,
    Status,
    Step,
    Usage,
    Wanted,
)

# Where the work stands. Waiting changes the status and leaves the phase alone.
Phase = Literal["planning", "playing", "working", "judging", "finishing"]

DEEDS_KEPT = 40
_NEVER = datetime(1970, 1, 1, tzinfo=UTC)


class Lease(Struct, frozen=True):
    machine: str
    computer: str
    epoch: int
    fenced_epoch: int  # The newest that desktopd is known to have.
    kind: Kind = "throwaway"
    abilities: tuple[Ability, ...] = ()
    screen: tuple[int, int] | None = None  # None until the computer is open.
    boot: int = 0
    collected: bool = True  # Nothing has touched ~/outputs since it was last stored.
    closing: bool = False
    taken_at: int | None = None  # The epoch of a take-over that the model has yet to hear about.
    inherited_boot: int = 0


class Pending(Struct, frozen=True):
    """A reply's calls that have no result yet, bound to the lease that they were meant for."""

    reply: int
    calls: tuple[Call, ...]
    lease: Lease | None
    seen: tuple[str, ...]
    begun: dict[int, Result | None] = {}  # By index, the calls to outside tools; None until answered.


class Exchange(Struct, frozen=True):
    version: int
    prompt: Blob
    blocks: Blob | None  # None when the reply was unusable, and so is left out.


class Conversation(Struct, frozen=True):
    """The executor's. It only grows, until a summary replaces it."""

    setup: Blob
    exchanges: tuple[Exchange, ...] = ()
    thinking_after: int = 0
    images: int = 0
    tokens: int = 0
    size: int = 0
    overflowed: bool = False
    seen: tuple[str, ...] = ()  # The hashes of its last pictures, newest first.
    last_request: Request | None = None


class Summary(Struct, frozen=True):
    version: int
    through: int
    text: str


class Trouble(Struct, frozen=True):
    """What has gone wrong since a model last gave a usable reply."""

    role: Role | None = None
    flaws: tuple[Flaw, ...] = ()
    faults: tuple[Fault, ...] = ()
    since: datetime | None = None


class Evidence(Struct, frozen=True):
    """What has been gathered for the coming verdict. An interruption makes it stale."""

    verification: Result | None = None
    looks: tuple[Look, ...] = ()
    look_rounds: int = 0


class Notice(Struct, frozen=True):
    """A wait or an ending that people have yet to be told of, as it stood then."""

    version: int
    at: datetime
    status: Status
    reason: str | None
    report: str | None
    result: Any
    computer_until: datetime | None
    due: datetime
    tries: int = 0
    delivered: tuple[str, ...] = ()


class Child(Struct, frozen=True):
    id: str
    brief: TaskCreated
    stage: Literal["ordered", "started", "dismissed", "ended"] = "ordered"
    ending: ChildEnded | None = None


class Chore(Struct, frozen=True):
    """Something to remember of a task that has ended."""

    subject: Literal["carry_over", "lessons"]
    tries: int = 0
    due: datetime | None = None


class Unfiled(Struct, frozen=True):
    version: int
    lessons: tuple[str, ...]


class Playing(Struct, frozen=True):
    """Where a task stands in its routine. While a step is repaired, its phase is that of any other task."""

    starts: int = 0
    reused: bool = False
    desktop: tuple[str, int] | None = None  # The computer and boot of the latest start.
    spoiled: bool = False  # Nobody knows what that desktop shows, so it cannot go on there.
    verify_first: bool = False
    marks: tuple[Mark, ...] = ()
    outputs: dict[str, str] = {}
    screenshot: Blob | None = None

    aim: Aim = "step"  # Of the latest call.
    begun_at: int = 0
    can_repair: bool = False
    answer: Result | None = None  # To that call, until it has been weighed.

    # Of the current step.
    recourse: Recourse | None = None
    trouble: str = ""
    retries: int = 0
    touched: bool = False  # The routine has done some or all of it.
    helped: bool = False  # A person was asked to do it, and did something.

    sent: bool = False  # The application may have got the row.
    refused: bool = False
    meddled: bool = False  # A model or a person has had the desktop since `verify` last said no.
    overtaken: bool = False  # One of them made the page send something, when that was not their step.
    repaired: bool = False  # And the routine has yet to learn from it.
    lost_files: bool = False


class Import(Struct, frozen=True):
    status: Status  # As it arrived.
    text: str
    messages: int  # How many of the task's came with it.


class Task(Struct, frozen=True):
    id: str
    version: int = 0
    brief: TaskCreated = TaskCreated("")
    fork: TaskForked | None = None
    imported: Import | None = None
    playing: Playing | None = None
    created_at: datetime = _NEVER
    updated_at: datetime = _NEVER
    deleted: bool = False
    purged: bool = False
    has_pictures: bool = False
    workspace: str = DEFAULT
    position: float | None = None

    status: Status = Status.PENDING
    reason: str | None = None
    help_on: Wanted | None = None
    waiting_since: datetime = _NEVER
    waiting_at: int = 0  # The version at which that began.
    has_slot: bool = False
    not_before: datetime | None = None
    taken_over: bool = False
    approved: bool = False  # Its result.
    approval: ApprovalRequested | None = None  # The one that it waits for.
    ended_at: int = 0  # The version of its latest ending. A follow-up takes up nothing from before.
    reopened_at: datetime | None = None
    notices: tuple[Notice, ...] = ()
    interrupted_at: int = 0  # Calls that a model chose before this version must not run.

    phase: Phase = "planning"
    planning_for: PlanningFor = "start"
    plan_unapproved: bool = False
    intent: Intent | None = None
    plan: tuple[Step, ...] = ()
    step: int = 0
    setbacks: tuple[StepJudged, ...] = ()  # The verdicts against the current step.
    replans: int = 0
    deeds: tuple[ActionFinished, ...] = ()  # The latest actions of the current step.
    rut: Rut = Rut()
    attempt: AttemptEnded = AttemptEnded("")  # The latest at the current step.
    evidence: Evidence = Evidence()
    step_reports: tuple[str, ...] = ()  # The closing text of each finished step.
    report: str | None = None
    result: Any = None

    messages: tuple[str, ...] = ()
    steered_by: tuple[str, ...] = ()  # The named tokens that have written to it or had its screen.
    untold: tuple[Recorded, ...] = ()  # News that the executor's model has yet to hear.
    conversation: Conversation | None = None
    summaries: tuple[Summary, ...] = ()
    pending: Pending | None = None
    held: Pending | None = None  # Calls that have not been sent, and may be only once approved.
    last_reply: int = 0
    trouble: Trouble = Trouble()
    models: dict[str, str] = {}
    withheld_models: tuple[str, ...] = ()

    lease: Lease | None = None
    stranded: bool = False  # Its latest files are on a named computer that it has lost.
    outputs: tuple[File, ...] = ()
    blocked: tuple[str, ...] = ()

    children: tuple[Child, ...] = ()
    for_parent: ChildEnded | None = None  # Its first ending, until its parent has heard of it.
    chores: tuple[Chore, ...] = ()
    unfiled: Unfiled | None = None
    carry_over: str | None = None

    budget: Budget = Budget()
    usage: Usage = Usage()
    usage_by_role: dict[str, Usage] = {}
    turns: int = 0
    worked_s: float = 0.0

    def trouble_of(self, role: Role) -> Trouble:
        return self.trouble if self.trouble.role is role else Trouble(role)

    def has_unheard_message(self, after: int = 0) -> bool:
        return any(isinstance(news.event, MessageSent) for news in self.untold if news.version > after)

    @property
    def session(self) -> str:
        """A task that names none starts one, under its own id."""
        return self.brief.session or self.id

    @property
    def voices(self) -> tuple[str, ...]:
        """All who have had a say in what it does, the one who asked for it first."""
        above = self.brief.parent.voices if self.brief.parent else ()
        return tuple(dict.fromkeys((self.brief.asked_by, *above, *self.steered_by)))

    @property
    def awaited(self) -> list[Child]:
        return [child for child in self.children if child.stage in ("ordered", "started")]

    @property
    def waits_for_children(self) -> bool:
        """A person's message is answered at once, and then the wait goes on."""
        between_turns = self.phase == "working" and not self.pending and not self.held
        is_running = self.status is Status.IN_PROGRESS
        return bool(self.awaited) and is_running and between_turns and not self.has_unheard_message()

    @property
    def uses_computer(self) -> bool:
        return self.intent not in (None, "answer")

    @property
    def lacks_computer(self) -> bool:
        if self.lease or self.phase == "finishing":
            return False
        # A named computer comes first, so that the plan is made with its screen in view.
        return self.brief.computer is not None or (self.uses_computer and self.phase != "planning")

    @property
    def person_drives(self) -> bool:
        """Their control starts when desktopd has stopped the agent."""
        return self.taken_over and self.lease is not None and self.lease.fenced_epoch == self.lease.epoch

    @property
    def shows_preview(self) -> bool:
        return self.status.ended and self.lease is not None and not self.lease.closing

    @property
    def computer_until(self) -> datetime | None:
        """When it gives up a computer that it keeps without working on it."""
        if self.lease is None or self.lease.closing or self.status in (Status.PENDING, Status.IN_PROGRESS):
            return None
        limits = self.brief.limits
        hold_s = limits.preview_hold_s if self.status.ended else limits.computer_hold_s
        return self.waiting_since + timedelta(seconds=hold_s)

    @property
    def on_last_step(self) -> bool:
        return self.step == len(self.plan) - 1

    @property
    def failed_attempts(self) -> int:
        return sum(setback.verdict == "retry" for setback in self.setbacks)
