"""owed(task) -> work: which role owes what, under which key, and not before when."""

from datetime import datetime, timedelta
from enum import StrEnum

from msgspec import Struct

from deskhand.events.family import child_to_dismiss, child_to_start
from deskhand.events.memory import is_remembering
from deskhand.events.task import Lease, Notice, Task
from deskhand.events.task_events import ActionFinished
from deskhand.events.values import Priority, Role

# A priority is a head start in the queue, so a task that has waited longer than that goes first.
_HEAD_START = {
    Priority.LOW: timedelta(0),
    Priority.MEDIUM: timedelta(minutes=30),
    Priority.HIGH: timedelta(hours=3),
    Priority.URGENT: timedelta(days=2),
}


class Duty(StrEnum):
    ADMIT = "admit"  # Give the task a slot, and a computer if it lacks one.
    PLAN = "plan"
    OPEN = "open"  # Start the desktop and copy the task's files in.
    PLAY = "play"  # Put the routine's next call in the log.
    MEND = "mend"  # Make its repairs the routine's next version.
    TURN = "turn"  # Ask the model what to do next.
    ACT = "act"  # Get a result for each call in its reply.
    SUMMARIZE = "summarize"
    RECOUNT = "recount"  # Find out what the person did while they had the computer.
    VERIFY = "verify"  # Run the task's own check.
    JUDGE = "judge"
    COLLECT = "collect"  # Store ~/outputs.
    FENCE = "fence"  # Tell desktopd the new epoch.
    EXPIRE = "expire"
    RELEASE = "release"
    NOTIFY = "notify"
    DELEGATE = "delegate"  # Create a task that this one has handed over.
    DISMISS = "dismiss"  # Cancel one, since this one has ended.
    REPORT = "report"  # Tell its parent how it ended.
    REMEMBER = "remember"  # Ask for its carry-over or its lessons.
    FILE = "file"  # Put the lessons in its workspace's notebook.


_ROLES = {
    Duty.ADMIT: Role.SCHEDULER,
    Duty.PLAN: Role.PLANNER,
    Duty.OPEN: Role.EXECUTOR,
    Duty.PLAY: Role.EXECUTOR,
    Duty.MEND: Role.EXECUTOR,
    Duty.TURN: Role.EXECUTOR,
    Duty.ACT: Role.EXECUTOR,
    Duty.SUMMARIZE: Role.SUMMARIZER,
    Duty.RECOUNT: Role.EXECUTOR,
    Duty.VERIFY: Role.REFLECTOR,
    Duty.JUDGE: Role.REFLECTOR,
    Duty.COLLECT: Role.EXECUTOR,
    Duty.FENCE: Role.SCHEDULER,
    Duty.EXPIRE: Role.SCHEDULER,
    Duty.RELEASE: Role.SCHEDULER,
    Duty.NOTIFY: Role.NOTIFIER,
    Duty.DELEGATE: Role.SCHEDULER,
    Duty.DISMISS: Role.SCHEDULER,
    Duty.REPORT: Role.SCHEDULER,
    Duty.REMEMBER: Role.SUMMARIZER,
    Duty.FILE: Role.SUMMARIZER,
}
MODEL_DUTIES = (Duty.PLAN, Duty.TURN, Duty.SUMMARIZE, Duty.JUDGE)


class Work(Struct, frozen=True):
    duty: Duty
    key: str  # The same for as long as the same thing is owed.
    not_before: datetime | None = None

    @property
    def role(self) -> Role:
        return _ROLES[self.duty]

    def is_due(self, now: datetime) -> bool:
        return self.not_before is None or self.not_before <= now


def owed(task: Task) -> frozenset[Work]:
    """At most one piece for each role. Empty only when the task is over or waits for others."""
    # Where a role owes two, the later wins: it needs no computer, so a dead machine cannot hold it up.
    pieces = (*_owed_to_go_on(task), _owed_to_family(task), owed_to_memory(task), _owed_to_people(task))
    return frozenset({work.role: work for work in pieces if work}.values())


def is_over(task: Task) -> bool:
    """Ended, with its files, computer and children dealt with. A preview, a notice or memory may remain."""
    is_tidy = not task.awaited and all(work.duty is Duty.EXPIRE for work in _owed_to_go_on(task))
    return task.deleted or (task.status.ended and is_tidy)


def next_notice(task: Task) -> Notice | None:
    return min(task.notices, key=lambda notice: notice.due, default=None)


def _owed_to_people(task: Task) -> Work | None:
    notice = next_notice(task)
    return _work(Duty.NOTIFY, f"{notice.version}.{notice.tries}", notice.due) if notice else None


def _owed_to_family(task: Task) -> Work | None:
    if child := child_to_dismiss(task):
        return _work(Duty.DISMISS, child.id)
    if child := child_to_start(task):
        return _work(Duty.DELEGATE, child.id)
    return _work(Duty.REPORT, task.id) if task.for_parent else None


def owed_to_memory(task: Task) -> Work | None:
    if task.unfiled:
        return _work(Duty.FILE, task.unfiled.version)
    if chore := next(iter(task.chores), None):
        return _work(Duty.REMEMBER, f"{task.ended_at}.{chore.subject}.{chore.tries}", chore.due)
    return None


def _owed_to_go_on(task: Task) -> frozenset[Work]:
    lease, work = task.lease, set[Work]()
    # Calls that may have been sent get their results, whatever has become of the task since.
    if task.pending:
        work.add(_work(Duty.ACT, task.pending.reply))
    if lease and _must_fence(task, lease):
        work.add(_work(Duty.FENCE, f"{lease.computer}.{lease.epoch}"))
    if work or task.version == 0:
        return frozenset(work)
    if lease and lease.closing:
        return frozenset({_work(Duty.RELEASE if _is_spent(task, lease) else Duty.COLLECT, lease.computer)})
    if lease and task.computer_until:
        return frozenset({_work(Duty.EXPIRE, lease.computer, task.computer_until)})
    if task.status.waits_for_person or task.status.ended or task.waits_for_children:
        return frozenset()
    if not task.has_slot:
        return frozenset({_work(Duty.ADMIT, task.last_reply, task.not_before)})
    duty = next_duty(task)
    return frozenset({_work(duty, task.version if duty is Duty.PLAY else task.last_reply)})


def next_duty(task: Task) -> Duty:
    """What moves a running task forward once its last reply's calls are answered."""
    if task.phase == "finishing":
        return Duty.MEND if task.playing and task.playing.repaired else Duty.COLLECT
    if task.lease and task.lease.screen is None:
        return Duty.OPEN
    if task.lease and task.lease.taken_at is not None:
        return Duty.RECOUNT
    if task.phase == "playing":
        return Duty.PLAY
    if task.phase == "planning":
        return Duty.PLAN
    if task.phase == "judging":
        unverified = task.brief.verify and task.on_last_step and task.evidence.verification is None
        return Duty.VERIFY if unverified else Duty.JUDGE
    return Duty.SUMMARIZE if _conversation_is_full(task) else Duty.TURN


def owed_by(role: Role, task: Task, now: datetime) -> Work | None:
    return next((work for work in owed(task) if work.role is role and work.is_due(now)), None)


def addressees(before: Task, after: Task) -> set[Role]:
    """Who must hear of a change: those left owing, and the scheduler when capacity is freed."""
    freed = (before.has_slot and not after.has_slot) or (before.lease is not None and after.lease is None)
    freed |= is_remembering(before) and not is_remembering(after)  # Its session's next task can start.
    return {work.role for work in owed(after)} | ({Role.SCHEDULER} if freed else set())


def queue_rank(task: Task) -> datetime:
    """Earlier goes first. It does not change as time passes, so the queue can be an index."""
    if task.stranded:  # Any other task would empty its folders.
        return task.created_at - timedelta(days=3650)
    asked_at = task.reopened_at or max(task.created_at, task.brief.run_at or task.created_at)
    return asked_at - _HEAD_START[task.brief.priority]


def _work(duty: Duty, subject: object, not_before: datetime | None = None) -> Work:
    return Work(duty, f"{duty}:{subject}", not_before)


def _must_fence(task: Task, lease: Lease) -> bool:
    # Destroying a computer stops it too, so an idle one that is about to go needs no fence.
    about_to_go = lease.closing and not task.pending and _is_spent(task, lease)
    return lease.fenced_epoch < lease.epoch and not about_to_go


def _is_spent(task: Task, lease: Lease) -> bool:
    return lease.collected or task.deleted or lease.screen is None


def _conversation_is_full(task: Task) -> bool:
    conversation, limits = task.conversation, task.brief.limits
    if conversation is None or (request := conversation.last_request) is None:
        return False
    results = [news.event.result for news in task.untold if isinstance(news.event, ActionFinished)]
    images = [result.image for result in results if result.image]
    return (
        conversation.overflowed
        or conversation.images + len(images) >= _lesser(limits.context_images, request.context_images)
        or conversation.tokens >= _lesser(limits.context_tokens, request.context_tokens)
        or conversation.size + sum(image.size for image in images) >= limits.context_bytes
    )


def _lesser(of_task: int, of_model: int | None) -> int:
    return min(of_task, of_model or of_task)
