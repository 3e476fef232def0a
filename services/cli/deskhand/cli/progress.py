"""Follows a task on standard error: a line for each thing done, above the live plan, time and cost."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime

from rich.console import Console, Group
from rich.live import Live
from rich.spinner import Spinner
from rich.text import Text

from deskhand.cli import wording
from deskhand.client import Client, Status, TaskView
from deskhand.events import task_events as e
from deskhand.events.envelope import NewerEvent
from deskhand.events.values import Role

_STEP_STYLES = {Status.COMPLETED: "green", Status.IN_PROGRESS: "bold"}


def follow(client: Client, task: TaskView, *, quiet: bool) -> TaskView:
    """Until the task waits for a person, or has ended and its files are stored."""
    console, spinner = Console(stderr=True, quiet=quiet, highlight=False, soft_wrap=True), Spinner("dots")
    with Live(console=console, get_renderable=lambda: _panel(task, spinner), transient=True):
        for event in client.follow(task.id):
            if event.version > task.version:
                task = client.task(task.id)
            with suppress(NewerEvent):
                for line, style in _lines(event.typed(), task):
                    stamp = (f"{wording.clock(event.at - task.created_at):>5}  ", "dim")
                    console.print(Text.assemble(stamp, (line, style)))
            if event.version == task.version and task.status.waits_for_person:
                break
    return task


def _panel(task: TaskView, spinner: Spinner) -> Group:
    steps = zip(wording.checklist(task), task.plan, strict=True)
    doing = wording.one_line(task.reason or ("Working" if task.plan else "Planning"), 60)
    elapsed = wording.clock(datetime.now(UTC) - task.created_at)
    spinner.update(text=Text(f"{doing} · {elapsed} · {wording.spending(task.usage)}"))
    return Group("", *(Text(line, _STEP_STYLES.get(step.status, "dim")) for line, step in steps), spinner)


def _lines(event: e.Event, task: TaskView) -> Iterator[tuple[str, str]]:
    match event:
        case e.PlanMade(intent, steps):
            yield f"Plan ({intent})", "bold"
            yield from ((f"  - {wording.one_line(step.goal)}", "") for step in steps)
        case e.ModelReplied(role=Role.EXECUTOR, flaw=None, late=False) if event.calls:
            if event.text:
                yield wording.one_line(event.text), "italic"
            yield from ((f"  {wording.tell_call(call)}", "cyan") for call in event.calls)
        case e.ActionFinished(call=call, result=result):
            failure = [] if result.outcome == "ok" else [f"{call.name}: {result.text}"]
            yield from ((wording.one_line(note, 300), "yellow") for note in (*failure, *result.blocked))
        case e.StepJudged(step, verdict, reason):
            style = "green" if verdict == "success" else "yellow"
            yield (
                f"Step {step + 1}, {verdict}: {wording.one_line(reason)} (${task.usage.usd:.4f} so far)",
                style,
            )
        case e.SummaryMade():
            yield "The conversation was summarized.", "dim"
        case e.OutputsCollected(left_out=left_out):
            yield from ((wording.one_line(note), "yellow") for note in left_out)
        case e.ModelCallFailed(retry_at=datetime()) | e.ModelReplied(flaw=e.Flaw()):
            yield wording.tell(event).removeprefix("the "), "yellow"
        case e.DesktopRestarted() | e.ComputerLost():
            yield wording.tell(event), "yellow"
        case e.TaskCreated(run_at=datetime() as run_at):
            yield f"It starts no earlier than {run_at.astimezone():%Y-%m-%d %H:%M:%S %Z}.", ""
