"""What a notice says, to whichever target it goes."""

from datetime import datetime
from typing import Any, ClassVar, Protocol

from msgspec import Struct, to_builtins

from deskhand.events.task import Notice, Task
from deskhand.events.team.batches import Batch, BatchNotice
from deskhand.events.values import Status


class Message(Struct, frozen=True):
    """The `data` of a webhook, so it is public: fields are added, never changed."""

    id: str
    version: int
    at: datetime
    title: str | None
    description: str
    status: Status
    reason: str | None
    report: str | None
    result: Any
    url: str
    commands: list[str]
    computer_until: datetime | None

    about: ClassVar[str] = "task"


class BatchMessage(Message, frozen=True):
    about: ClassVar[str] = "batch"


class Undelivered(Exception):
    """Its text is stored and logged, so it holds no part of an address and nothing that a receiver said."""


class Target(Protocol):
    name: str

    async def send(self, message: Message) -> None:
        """Raises `Undelivered`."""


def message_of(task: Task, notice: Notice, server_url: str) -> Message:
    return Message(
        id=task.id,
        version=notice.version,
        at=notice.at,
        title=task.brief.title,
        description=task.brief.description,
        status=notice.status,
        reason=notice.reason,
        report=notice.report,
        result=notice.result,
        url=link_to(task.id, server_url),
        commands=[f"deskhand tasks {each}" for each in _answers(task, notice)],
        computer_until=notice.computer_until,
    )


def message_of_batch(batch: Batch, notice: BatchNotice, server_url: str) -> BatchMessage:
    counts, is_stopped = batch.counts, batch.status == "stopped"
    status = Status.COMPLETED if counts.of("done", "skipped") == counts.total else Status.FAILED
    commands = {"resume": is_stopped, "show": counts.doubtful}
    return BatchMessage(
        id=batch.id,
        version=notice.version,
        at=notice.at,
        title=batch.name,
        description=f"The routine {batch.terms.routine_name}, for each row of {batch.terms.file_name}.",
        status=Status.NEEDS_HELP if is_stopped or counts.doubtful else status,
        reason=batch.reason,
        report=counts.in_words,
        result=to_builtins(counts),
        url=f"{server_url}/ui/batches/{batch.id}",
        commands=[f"deskhand batches {name} {batch.id}" for name, is_of_use in commands.items() if is_of_use],
        computer_until=None,
    )


def link_to(task_id: str, server_url: str) -> str:
    return f"{server_url}/ui/tasks/{task_id}"


def _answers(task: Task, notice: Notice) -> list[str]:
    if notice.status.ended:
        return []
    if notice.status is Status.NEEDS_REVIEW:
        seen = f"{task.id} --version {notice.version}"  # By the time it is read, something else may wait.
        return [f"approve {seen}", f'reject {seen} --note "NOTE"']
    spent = {
        "--budget-usd": task.usage.usd >= task.budget.usd,
        "--budget-turns": task.turns >= task.budget.turns and task.phase == "working",
        "--budget-seconds": task.worked_s >= task.budget.seconds,
    }
    if flags := " ".join(f"{flag} N" for flag, is_spent in spent.items() if is_spent):
        return [f"resume {task.id} {flags}"]
    return [f'say {task.id} "ANSWER"', f"resume {task.id}"]
