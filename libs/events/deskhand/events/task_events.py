"""Everything that can happen to a task, in the order that it usually does.

These are stored for good. A new field needs a default; any other change needs a new schema version.
"""

from datetime import date, datetime
from typing import Any, ClassVar, Literal

from msgspec import Struct

from deskhand.events.script import Play
from deskhand.events.values import (
    DEFAULT,
    OWNER,
    Ability,
    Aim,
    Blob,
    BotBrief,
    Budget,
    Call,
    Fault,
    File,
    Gesture,
    Intent,
    Kind,
    Limits,
    Look,
    Mark,
    Parent,
    Passage,
    PlanningFor,
    Priority,
    Recourse,
    Request,
    Result,
    Role,
    Status,
    Step,
    Usage,
    Verdict,
    Wanted,
)


class _Event(Struct, frozen=True):
    schema: ClassVar[int] = 1


# Getting started


class TaskCreated(_Event, frozen=True, tag="task_created"):
    description: str
    title: str | None = None
    params: dict[str, Any] = {}
    priority: Priority = Priority.MEDIUM
    run_at: datetime | None = None
    review: bool = False
    files: tuple[File, ...] = ()
    budget: Budget = Budget()
    limits: Limits = Limits()
    computer: Wanted | None = None
    labels: tuple[str, ...] = ()  # What the machine of a throw-away computer must have.
    verify: str | None = None
    output_schema: dict[str, Any] | bool | None = None
    approve_plan: bool = False
    models: dict[str, str] = {}  # By role.
    notify: bool = False  # A webhook or an alert was set up.
    workspace: str = DEFAULT
    bot: BotBrief | None = None  # None is the default bot, as it comes.
    session: str | None = None
    asked_by: str = OWNER  # The actor behind it, also when a schedule or another task made it.
    parent: Parent | None = None
    schedule: str | None = None
    learns: bool = False  # Its workspace keeps lessons.
    computerless: bool = False  # Its bot has no computer to give it.
    play: Play | None = None  # A routine takes the place of the plan and the model.
    details: dict[str, Any] = {}  # What another program's API was told and must say back. No model sees it.
    files_on_desktop: bool = False  # ~/Desktop gets a copy of each of `files`.


class TaskForked(_Event, frozen=True, tag="task_forked"):
    """It starts where the task `task` stood at version `at`. This is all that it has of it."""

    task: str
    at: int
    intent: Intent | None = None
    steps: tuple[Step, ...] = ()
    reports: tuple[str, ...] = ()  # One for each finished step.
    planning_for: PlanningFor | None = "start"  # None if it goes on with its plan.
    messages: tuple[str, ...] = ()
    text: str = ""  # An account of the work so far.
    outputs: tuple[File, ...] = ()
    later_actions: int = 0  # How many the original had run since, when it was forked.


class TaskAdmitted(_Event, frozen=True, tag="task_admitted"):
    """The task holds a concurrency slot until it next has to wait."""


class PlanMade(_Event, frozen=True, tag="plan_made"):
    """`steps` follow those that are already finished."""

    intent: Intent
    steps: tuple[Step, ...]


class ComputerLeased(_Event, frozen=True, tag="computer_leased"):
    machine: str
    computer: str
    epoch: int = 1
    kind: Kind = "throwaway"
    inherited_boot: int = 0  # If it is the desktop that another row has just left set up.


class ComputerOpened(_Event, frozen=True, tag="computer_opened"):
    """The desktop is up and holds the task's files."""

    width: int
    height: int
    boot: int
    abilities: tuple[Ability, ...] = ("shell",)


# Working


class Flaw(Struct, frozen=True):
    kind: Literal["empty", "malformed", "cut_off", "too_long", "refused"]
    message: str


class ModelReplied(_Event, frozen=True, tag="model_replied"):
    role: Role
    built_from: int  # The version of the task that the request was made from.
    request: Request
    blocks: Blob  # The content as it came, to be sent back whole.
    stop_reason: str
    usage: Usage
    text: str = ""
    calls: tuple[Call, ...] = ()
    flaw: Flaw | None = None  # Why it could not be used.
    cleaned: bool = False  # Its text was changed, so no thinking so far can be sent back.
    late: bool = False  # The task had moved on: only its cost counts.
    thinking: str = ""  # As the model showed it, for people to read.
    aside: bool = False  # For memory, after the task had ended.


class ModelCallFailed(_Event, frozen=True, tag="model_call_failed"):
    role: Role
    built_from: int
    model: str
    fault: Fault
    message: str
    usage: Usage = Usage()
    retry_at: datetime | None = None
    late: bool = False
    aside: bool = False


class ModelCallAborted(_Event, frozen=True, tag="model_call_aborted"):
    """A person stopped the task while the model was answering."""

    role: Role
    model: str
    usage: Usage = Usage()


class ModelCallDeferred(_Event, frozen=True, tag="model_call_deferred"):
    """It was not made, since the provider has told another task to slow down."""

    role: Role
    model: str
    until: datetime


class CallBegun(_Event, frozen=True, tag="call_begun"):
    """A call with effects outside any computer is about to be made, this once."""

    reply: int
    index: int


class CallAnswered(_Event, frozen=True, tag="call_answered"):
    """Its result, kept until the whole reply has been answered."""

    reply: int
    index: int
    result: Result


class ActionFinished(_Event, frozen=True, tag="action_finished"):
    """The one result of call number `index` in the reply at version `reply`."""

    reply: int
    index: int
    call: Call
    result: Result


class DesktopRestarted(_Event, frozen=True, tag="desktop_restarted"):
    boot: int


class SummaryMade(_Event, frozen=True, tag="summary_made"):
    """Stands in for the executor's conversation up to version `through`; a new one starts from it."""

    text: str
    through: int
    parents: tuple[int, ...] = ()  # The versions of the summaries that it takes in.


class AttemptEnded(_Event, frozen=True, tag="attempt_ended"):
    """The executor has stopped. `text` is only its claim."""

    text: str
    result: Any = None  # Fits the task's output schema, unless there is a `result_problem`.
    result_problem: str | None = None
    stuck: str | None = None  # It was stopped, for repeating this.


class VerifyRan(_Event, frozen=True, tag="verify_ran"):
    result: Result


class LooksRequested(_Event, frozen=True, tag="looks_requested"):
    """The reflector will judge when it has seen these."""

    looks: tuple[Look, ...]


class StepJudged(_Event, frozen=True, tag="step_judged"):
    step: int
    verdict: Verdict
    reason: str


# Playing a routine


class PlayStarted(_Event, frozen=True, tag="play_started"):
    """From its first step, on this desktop. `steps` is the plan: the routine's, and one that confirms."""

    steps: tuple[Step, ...]
    reused: bool = False


class StepBegun(_Event, frozen=True, tag="step_begun"):
    """Stands where a model's reply would: `call` is in the log before it runs, and gets one result."""

    step: int
    aim: Aim
    call: Call
    can_repair: bool = False  # There is a model to turn to.


class StepPlayed(_Event, frozen=True, tag="step_played"):
    """Any steps between the last and this one are left out."""

    step: int
    mark: Mark
    read: str | None = None


class PlayStumbled(_Event, frozen=True, tag="play_stumbled"):
    step: int
    reason: str
    then: Recourse
    refused: bool = False  # The row was sent, and the application did not take it as it should.


class RepairFiled(_Event, frozen=True, tag="repair_filed"):
    """The repaired steps are in the routine's `version`, unless there is a `problem`."""

    version: int | None = None
    problem: str | None = None


# People


class MessageSent(_Event, frozen=True, tag="message_sent"):
    text: str


class HelpNeeded(_Event, frozen=True, tag="help_needed"):
    reason: str
    computer: Wanted | None = None  # Where a person is needed, if not on the task's own.


class TaskPaused(_Event, frozen=True, tag="task_paused"):
    pass


class TaskTakenOver(_Event, frozen=True, tag="task_taken_over"):
    pass


class TaskResumed(_Event, frozen=True, tag="task_resumed"):
    budget: Budget | None = None
    models: dict[str, str] = {}  # Those that change.


class PersonActed(_Event, frozen=True, tag="person_acted"):
    """What a person did through the live screen, before they handed it back under `epoch`."""

    epoch: int
    gestures: tuple[Gesture, ...] = ()
    whole: bool = True  # False if some or all of it went unrecorded.
    spots: tuple[Result, ...] = ()  # Where each gesture went. None at all, if the desktop could not say.


class TaskMoved(_Event, frozen=True, tag="task_moved"):
    workspace: str
    position: float | None = None
    learns: bool | None = None  # Whether its new workspace keeps lessons. None if it stays where it is.
    priority: Priority | None = None  # If it has moved in the queue.


class TaskReopened(_Event, frozen=True, tag="task_reopened"):
    """A finished task goes on, for the message that follows."""


class ApprovalRequested(_Event, frozen=True, tag="approval_requested"):
    """Of the plan, or of all the calls in the executor's last reply."""

    subject: Literal["plan", "actions"]
    reason: str
    marked: tuple[int, ...] = ()  # The calls that made it necessary.


class ApprovalGiven(_Event, frozen=True, tag="approval_given"):
    pass


class ApprovalRefused(_Event, frozen=True, tag="approval_refused"):
    note: str


class ReviewRequested(_Event, frozen=True, tag="review_requested"):
    pass


class ResultApproved(_Event, frozen=True, tag="result_approved"):
    pass


class ResultRejected(_Event, frozen=True, tag="result_rejected"):
    note: str


class NoticeTried(_Event, frozen=True, tag="notice_tried"):
    """One round of telling people of the wait or the ending at version `notice`."""

    notice: int
    delivered: tuple[str, ...] = ()  # Names for the targets. Their addresses may hold passwords.
    failures: tuple[str, ...] = ()
    retry_at: datetime | None = None


# Handing over


class ChildOrdered(_Event, frozen=True, tag="child_ordered"):
    """The task has handed work to a bot. The child's budget is set aside from its own."""

    child: str
    brief: TaskCreated


class ChildStarted(_Event, frozen=True, tag="child_started"):
    child: str


class ChildDismissed(_Event, frozen=True, tag="child_dismissed"):
    """It has been cancelled, since its parent ended first."""

    child: str


class ChildEnded(_Event, frozen=True, tag="child_ended"):
    child: str
    status: Status
    report: str
    files: tuple[str, ...] = ()
    usd: float = 0.0  # Its own children's included.
    turns: int = 0


class ParentTold(_Event, frozen=True, tag="parent_told"):
    pass


# Ending


class OutputsCollected(_Event, frozen=True, tag="outputs_collected"):
    files: tuple[File, ...]
    left_out: tuple[str, ...] = ()


class TaskCompleted(_Event, frozen=True, tag="task_completed"):
    report: str
    result: Any = None


class TaskFailed(_Event, frozen=True, tag="task_failed"):
    reason: str
    report: str | None = None


class TaskCancelled(_Event, frozen=True, tag="task_cancelled"):
    reason: str


class TaskDeleted(_Event, frozen=True, tag="task_deleted"):
    pass


class ComputerFenced(_Event, frozen=True, tag="computer_fenced"):
    """desktopd has stopped, and will refuse, everything from before `epoch`."""

    epoch: int


class ComputerExpired(_Event, frozen=True, tag="computer_expired"):
    """The task has waited, or shown its preview, too long to keep its computer."""


class ComputerReleased(_Event, frozen=True, tag="computer_released"):
    pass


class ComputerPassedOn(_Event, frozen=True, tag="computer_passed_on"):
    """Its desktop goes, as it is, to the next row of its batch."""

    to: str


class ComputerLost(_Event, frozen=True, tag="computer_lost"):
    reason: str


# Remembering


class CarryOverMade(_Event, frozen=True, tag="carry_over_made"):
    """For the later tasks of its session."""

    text: str


class LessonsDrawn(_Event, frozen=True, tag="lessons_drawn"):
    lessons: tuple[str, ...]


class LessonsFiled(_Event, frozen=True, tag="lessons_filed"):
    """They are in the workspace's notebook, unless there is a `problem`."""

    problem: str | None = None


class MemoryFailed(_Event, frozen=True, tag="memory_failed"):
    subject: Literal["carry_over", "lessons"]
    reason: str
    retry_at: datetime | None = None


# History from another program. It follows `task_created` at once, at the times when it happened there.


class MessageImported(_Event, frozen=True, tag="message_imported"):
    role: Literal["user", "assistant"]
    passages: tuple[Passage, ...]
    source_id: str = ""
    summary: int | None = None  # The version of the `summary_imported` that stands in for it.


class SummaryImported(_Event, frozen=True, tag="summary_imported"):
    text: str
    through: int
    parents: tuple[int, ...] = ()
    source_id: str = ""


class TaskImported(_Event, frozen=True, tag="task_imported"):
    """Closes the history. The task has ended or is paused, and nothing is owed for it."""

    source: str  # The program's name.
    status: Status
    text: str = ""  # An account of the work so far.
    reason: str | None = None
    report: str | None = None
    result: Any = None
    source_id: str = ""
    details: dict[str, Any] = {}  # What else that program had on the task, in its own terms.


# Looking after the installation


class TaskRestored(_Event, frozen=True, tag="task_restored"):
    """It came back from a backup, unfinished. Whatever it did after `backed_up_at` is not in its log."""

    backed_up_at: datetime


class ScreenshotsDropped(_Event, frozen=True, tag="screenshots_dropped"):
    hashes: tuple[str, ...]


class Spent(Struct, frozen=True):
    day: date
    workspace: str
    role: Role
    model: str
    usage: Usage  # Less its dollars.
    usd: str  # As a decimal, so that a day's sum stays exact.


class TaskPurged(_Event, frozen=True, tag="task_purged"):
    """All that is left of a deleted task once its events are erased."""

    spent: tuple[Spent, ...] = ()


ImportEvent = MessageImported | SummaryImported | TaskImported
KeepingEvent = TaskRestored | ScreenshotsDropped | TaskPurged
FamilyEvent = ChildOrdered | ChildStarted | ChildDismissed | ChildEnded | ParentTold
MemoryEvent = CarryOverMade | LessonsDrawn | LessonsFiled | MemoryFailed
PlayEvent = PlayStarted | StepBegun | StepPlayed | PlayStumbled | RepairFiled
WorkEvent = (
    PlanMade
    | ModelReplied
    | ModelCallFailed
    | ModelCallAborted
    | ModelCallDeferred
    | CallBegun
    | CallAnswered
    | ActionFinished
    | SummaryMade
    | AttemptEnded
    | VerifyRan
    | LooksRequested
    | StepJudged
)
ComputerEvent = (
    ComputerLeased
    | ComputerOpened
    | DesktopRestarted
    | PersonActed
    | OutputsCollected
    | ComputerFenced
    | ComputerExpired
    | ComputerReleased
    | ComputerPassedOn
    | ComputerLost
)
CourseEvent = (
    TaskCreated
    | TaskForked
    | TaskAdmitted
    | MessageSent
    | HelpNeeded
    | TaskPaused
    | TaskTakenOver
    | TaskResumed
    | TaskMoved
    | TaskReopened
    | ApprovalRequested
    | ApprovalGiven
    | ApprovalRefused
    | ReviewRequested
    | ResultApproved
    | ResultRejected
    | TaskCompleted
    | TaskFailed
    | TaskCancelled
    | TaskDeleted
)
Event = (
    CourseEvent
    | WorkEvent
    | PlayEvent
    | ComputerEvent
    | FamilyEvent
    | MemoryEvent
    | ImportEvent
    | KeepingEvent
    | NoticeTried
)
