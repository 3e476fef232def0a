"""A task's whole life, as pure functions over its events. Read in this order:

    task_events.py   what can happen
    task.py          what is true now
    evolve*.py       how each event changes that
    owed.py          who must do what next
    commands.py      what people ask and workers report
    decide*.py       which events each command leads to

`fleet.py` does the same for named computers. `actions.py` and `desk.py` are what is said to
computers, and `views.py` is what the API shows.
The names exported here are public; the rest of this package is internal.
"""

from deskhand.events.envelope import NewerEvent
from deskhand.events.task_events import (
    ActionFinished,
    ApprovalGiven,
    ApprovalRefused,
    ApprovalRequested,
    AttemptEnded,
    ComputerExpired,
    ComputerFenced,
    ComputerLeased,
    ComputerLost,
    ComputerOpened,
    ComputerReleased,
    DesktopRestarted,
    Event,
    HelpNeeded,
    LooksRequested,
    MessageSent,
    ModelCallAborted,
    ModelCallDeferred,
    ModelCallFailed,
    ModelReplied,
    NoticeTried,
    OutputsCollected,
    PersonActed,
    PlanMade,
    ResultApproved,
    ResultRejected,
    ReviewRequested,
    StepJudged,
    SummaryMade,
    TaskAdmitted,
    TaskCancelled,
    TaskCompleted,
    TaskCreated,
    TaskDeleted,
    TaskFailed,
    TaskPaused,
    TaskReopened,
    TaskResumed,
    TaskTakenOver,
    VerifyRan,
)

__all__ = [
    "ActionFinished",
    "ApprovalGiven",
    "ApprovalRefused",
    "ApprovalRequested",
    "AttemptEnded",
    "ComputerExpired",
    "ComputerFenced",
    "ComputerLeased",
    "ComputerLost",
    "ComputerOpened",
    "ComputerReleased",
    "DesktopRestarted",
    "Event",
    "HelpNeeded",
    "LooksRequested",
    "MessageSent",
    "ModelCallAborted",
    "ModelCallDeferred",
    "ModelCallFailed",
    "ModelReplied",
    "NewerEvent",
    "NoticeTried",
    "OutputsCollected",
    "PersonActed",
    "PlanMade",
    "ResultApproved",
    "ResultRejected",
    "ReviewRequested",
    "StepJudged",
    "SummaryMade",
    "TaskAdmitted",
    "TaskCancelled",
    "TaskCompleted",
    "TaskCreated",
    "TaskDeleted",
    "TaskFailed",
    "TaskPaused",
    "TaskReopened",
    "TaskResumed",
    "TaskTakenOver",
    "VerifyRan",
]
