"""Follows a task on standard error: a line for each thing done, above the live plan, time and cost."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime

from rich.console import Console, Group
from rich.live import Live
from rich.spinner import Spinner
from rich.text import Text

from deskhand.cli import wording
from deskhand.cli.children import is_held_up
from deskhand.cli.telling import tell, tell_call
from deskhand.client import Client, Status, TaskView
from deskhand.events import task_events as e
from deskhand.events.envelope import NewerEvent
from deskhand.events.values import Role

_STEP_STYLES = {Status.COMPLETED: "green", Status.IN_PROGRESS: "bold"}
_SETBACKS = (e.DesktopRestarted, e.ComputerLost, e.ModelCallAborted, e.ModelCallDeferred, e.HelpNeeded)
_NEWS = (
    e.LooksRequested,
    e.ApprovalRequested,
    e.ApprovalGiven,
    e.ApprovalRefused,
    e.ReviewRequested,
    e.ResultApproved,
    e.ResultRejected,
    e.TaskPaused,
    e.TaskTakenOver,
    e.TaskResumed,
    e.PersonActed,
    e.TaskReopened,
    e.ChildOrdered,
    e.ChildEnded,
)


def follow(client: Client, task: TaskView, *, quiet: bool) -> TaskView:
    """Until the task or all its children wait for a person, or it has ended and its files are stored.

    What came before its latest follow-up is not told again.
    """
    console, spinner = Console(stderr=True, quiet=quiet, highlight=False, soft_wrap=True), Spinner("dots")
    reopenings = [event for event in client.events(task.id) if event.type == "task_reopened"]
    began, after = (reopenings[-1].at, reopenings[-1].version - 1) if reopenings else (task.created_at, 0)
    usd = client.task(task.id, at=after).usage.usd if after else 0.0
    with Live(console=console, get_renderable=lambda: _panel(task, began, spinner), transient=True):
        for event in client.follow(task.id, after=after):
            if event.version > task.version:
                task = client.task(task.id)
            with suppress(NewerEvent):
                typed = event.typed()
                if isinstance(typed, e.TaskReopened):
                    began = event.at
                elif isinstance(typed, e.ModelReplied | e.ModelCallFailed | e.ModelCallAborted):
                    usd += typed.usage.usd
                for line, style in _lines(typed, usd):
                    stamp = (f"{wording.clock(event.at - began):>5}  ", "dim")
                    console.print(Text.assemble(stamp, (line, style)))
            if event.version == task.version and (task.status.waits_for_person or is_held_up(client, task)):
                break
    return task


def _panel(task: TaskView, began: datetime, spinner: Spinner) -> Group:
    steps = zip(wording.checklist(task), task.plan, strict=True)
    doing = wording.one_line(task.reason or ("Working" if task.plan else "Planning"), 60)
    elapsed = wording.clock(datetime.now(UTC) - began)
    spinner.update(text=Text(f"{doing} · {elapsed} · {wording.spending(task.usage)}"))
    return Group("", *(Text(line, _STEP_STYLES.get(step.status, "dim")) for line, step in steps), spinner)


def _lines(event: e.Event, usd: float) -> Iterator[tuple[str, str]]:
    match event:
        case e.PlanMade(intent, steps):
            yield f"Plan ({intent})", "bold"
            yield from ((f"  - {wording.one_line(step.goal)}", "") for step in steps)
        case e.ModelReplied(role=Role.EXECUTOR, flaw=None, late=False) if event.calls:
            if event.text:
                yield wording.one_line(event.text), "italic"
            yield from ((f"  {tell_call(call)}", "cyan") for call in event.calls)
        case e.ActionFinished(call=call, result=result):
            failure = [] if result.outcome == "ok" else [f"{call.name}: {result.text}"]
            yield from ((wording.one_line(note, 300), "yellow") for note in (*failure, *result.blocked))
        case e.StepJudged(step, verdict, reason):
            style = "green" if verdict == "success" else "yellow"
            yield (
                f"Step {step + 1}, {verdict}: {wording.one_line(reason)} (${usd:.4f} so far)",
                style,
            )
        case e.StepBegun(step, call=call):
            yield f"  {step + 1}. {wording.one_line(str(call.input.get('does', '')))}", "cyan"
        case e.SummaryMade():
            yield "The conversation was summarized.", "dim"
        case e.OutputsCollected(left_out=left_out):
            yield from ((wording.one_line(note), "yellow") for note in left_out)
        case e.MessageSent(text):
            yield f"Message: {wording.one_line(text)}", "bold"
        case e.TaskCreated(run_at=datetime() as run_at):
            yield f"It starts no earlier than {wording.moment(run_at)}.", ""
        case _ if (tone := _style_if_told(event)) is not None:
            told = tell(event)
            yield told[:1].upper() + told[1:], tone


def _style_if_told(event: e.Event) -> str | None:
    match event:
        case e.VerifyRan(result):
            return "green" if result.exit_code == 0 else "yellow"
        case e.ModelCallFailed(retry_at=datetime()) | e.ModelReplied(flaw=e.Flaw()):
            return "yellow"
        case e.AttemptEnded(stuck=stuck, result_problem=problem):
            return "yellow" if stuck or problem else None
        case e.PlayStumbled(then=then):
            return "dim" if then == "again" else "yellow"
        case e.StepPlayed(mark=mark, read=read):
            return None if mark == "seen" and read is None else "yellow" if mark == "missed" else "green"
        case e.RepairFiled():
            return "bold"
        case e.NoticeTried(failures=failures):
            return "yellow" if failures else "dim"
        case _:
            return "yellow" if isinstance(event, _SETBACKS) else "" if isinstance(event, _NEWS) else None
