"""What can be asked of a task. `decide` turns a command into events, or into nothing."""

from datetime import datetime

from msgspec import Struct

from deskhand.events import task_events as e
from deskhand.events.owed import Work
from deskhand.events.values import Priority, Result, Wanted

Meaning = e.PlanMade | e.AttemptEnded | e.LooksRequested | e.StepJudged | e.SummaryMade  # Of a reply's text.
Opening = tuple[e.TaskForked | e.MessageSent, ...]  # What a fork starts with.

# From people. One that the task's state does not allow is `Forbidden`.


class Create(Struct, frozen=True):
    brief: e.TaskCreated
    opening: Opening = ()


class Say(Struct, frozen=True):
    text: str
    wakes: bool = True  # Else a task that needs help, or has ended, hears it only when it next goes on.


class Pause(Struct, frozen=True):
    pass


class TakeOver(Struct, frozen=True):
    pass


class Resume(Struct, frozen=True):
    """Each limit that is given replaces that part of the budget."""

    usd: float | None = None
    turns: int | None = None
    seconds: float | None = None
    models: dict[str, str] = {}


class Approve(Struct, frozen=True):
    seen: int | None = None  # The task's version when the person looked.


class Reject(Struct, frozen=True):
    note: str = ""
    seen: int | None = None


class Cancel(Struct, frozen=True):
    reason: str = "A person cancelled it."


class Move(Struct, frozen=True):
    workspace: str
    position: float | None = None
    learns: bool = False


class Prioritise(Struct, frozen=True):
    priority: Priority


class Delete(Struct, frozen=True):
    pass


# From workers. Delivery is at least once, so one that comes twice or too late changes nothing.


class Admit(Struct, frozen=True):
    machine: str | None = None  # Where there is room, for a task that lacks a computer.
    epoch: int = 1  # The first of its lease.
    inherits: tuple[str, int] | None = None  # The computer that another row has passed on, and its boot.


class Obstruct(Struct, frozen=True):
    """Only a person can clear the way."""

    reason: str


class RecordReply(Struct, frozen=True):
    reply: e.ModelReplied
    meaning: Meaning | None = None
    approval: e.ApprovalRequested | None = None  # Its calls need it.


class RecordFailure(Struct, frozen=True):
    failure: e.ModelCallFailed
    delay_s: float = 0.0


class RecordAbort(Struct, frozen=True):
    abort: e.ModelCallAborted


class Defer(Struct, frozen=True):
    deferral: e.ModelCallDeferred


class RecordVerification(Struct, frozen=True):
    built_from: int
    result: Result
    boot: int = 0


class RecordNotice(Struct, frozen=True):
    tried: e.NoticeTried
    earlier_tries: int


class Evict(Struct, frozen=True):
    """Another task needs the desktop on which this one only shows its preview."""


class Question(Struct, frozen=True):
    """The call at `index` asks the person something."""

    index: int
    reason: str
    computer: Wanted | None = None


class BeginCall(Struct, frozen=True):
    """Whoever gets `CallBegun` for it may make the call, and nobody else ever will."""

    reply: int
    index: int


class RecordAnswer(Struct, frozen=True):
    answer: e.CallAnswered


class RecordResults(Struct, frozen=True):
    reply: int
    results: tuple[Result, ...]
    boot: int = 0
    question: Question | None = None
    orders: dict[int, e.ChildOrdered] = {}  # By the index of the call that gave each.


class RecordPlay(Struct, frozen=True):
    built_from: int
    news: e.PlayStarted | e.StepBegun | e.RepairFiled
    approval: e.ApprovalRequested | None = None


class RecordFamily(Struct, frozen=True):
    news: e.FamilyEvent


class Dismiss(Struct, frozen=True):
    """Cancel a child. One that does not exist yet is made cancelled, so that it never can start."""

    brief: e.TaskCreated


class RecordMemory(Struct, frozen=True):
    work: Work
    news: e.MemoryEvent
    call: e.ModelReplied | e.ModelCallFailed | e.ModelCallAborted | None = None


class RecordComputer(Struct, frozen=True):
    computer: str
    news: e.ComputerEvent


class RecordCrash(Struct, frozen=True):
    work: Work
    error: str


class Restore(Struct, frozen=True):
    backed_up_at: datetime


class DropScreenshots(Struct, frozen=True):
    seen: int  # The version of the task that has these.
    hashes: tuple[str, ...]


PersonCommand = (
    Create | Say | Pause | TakeOver | Resume | Approve | Reject | Cancel | Move | Prioritise | Delete
)
WorkerCommand = (
    Admit
    | Obstruct
    | RecordReply
    | RecordFailure
    | RecordResults
    | RecordComputer
    | RecordCrash
    | RecordAbort
    | Defer
    | RecordVerification
    | RecordNotice
    | Evict
    | BeginCall
    | RecordAnswer
    | RecordPlay
    | RecordFamily
    | Dismiss
    | RecordMemory
    | Restore
    | DropScreenshots
)
Command = PersonCommand | WorkerCommand


class Forbidden(Exception):
    """The message says what state the task is in, and what can be done instead."""
