"""`deskhand tasks`: look at tasks and steer them."""

from collections.abc import Callable
from itertools import islice
from pathlib import Path

import click

from deskhand.cli import wording
from deskhand.cli.progress import follow
from deskhand.cli.results import out_option, save_results
from deskhand.cli.run import conclude
from deskhand.cli.session import (
    budget_of,
    budget_options,
    client_of,
    connected,
    id_argument,
    json_option,
    local_stack,
    print_json,
)
from deskhand.client import Client, TaskView


@click.group()
def tasks() -> None:
    """List, follow and steer tasks."""


@tasks.command("list")
@click.option("--status", help="Only these, with commas between them.")
@click.option("--search", "-q", metavar="TEXT", help="Only those with this in their title or description.")
@click.option("--limit", type=click.IntRange(min=1), default=50, show_default=True)
@json_option
def list_(status: str | None, search: str | None, limit: int, as_json: bool) -> None:
    """List tasks, newest first."""
    with connected() as client:
        found = list(islice(client.tasks(status=status, q=search), limit))
    if as_json:
        print_json(found)
    elif not found:
        click.echo("No tasks.", err=True)
    for task in [] if as_json else found:
        name = wording.one_line(task.title or task.description, 50)
        click.echo(f"{task.id}  {task.created_at.astimezone():%m-%d %H:%M}  {task.status:12}  {name}")


@tasks.command()
@id_argument
@json_option
def show(task_id: str, as_json: bool) -> None:
    """Show a task's plan, cost and report."""
    with connected() as client:
        print_task(client.task(task_id), as_json)


def print_task(task: TaskView, as_json: bool) -> None:
    if as_json:
        print_json(task)
        return
    heading = f"Task {task.id}, version {task.version}\n{wording.printable(task.description)}"
    progress = "\n".join([*wording.checklist(task), wording.standing(task)])
    click.echo(
        "\n\n".join(
            filter(
                None, [heading, progress, wording.printable("\n".join(task.blocked)), wording.outcome(task)]
            )
        )
    )


@tasks.command()
@id_argument
@json_option
def wait(task_id: str, as_json: bool) -> None:
    """Follow a task until it ends or needs a person. Exit codes are those of `run`."""
    with connected(workers=True) as client:
        conclude(follow(client, client.task(task_id), quiet=as_json), [], as_json)


@tasks.command()
@id_argument
@out_option
@json_option
def download(task_id: str, out: Path | None, as_json: bool) -> None:
    """Save a task's result files."""
    with connected() as client:
        saved = [str(path) for path in save_results(client, task_id, out)]
    if as_json:
        print_json(saved)
    else:
        click.echo(wording.printable("\n".join(saved)) or "The task has no result files.", err=not saved)


@tasks.command()
@id_argument
@click.argument("text")
@json_option
def say(task_id: str, text: str, as_json: bool) -> None:
    """Steer a task, or answer its question."""
    _change(lambda client: client.say(task_id, text), as_json)


@tasks.command()
@id_argument
@json_option
def pause(task_id: str, as_json: bool) -> None:
    """Stop a task's actions until it is resumed."""
    _change(lambda client: client.pause(task_id), as_json)


@tasks.command()
@id_argument
@budget_options
@json_option
def resume(task_id: str, usd: float | None, turns: int | None, seconds: float | None, as_json: bool) -> None:
    """Let a task go on, with a larger budget if it needs one."""
    _change(lambda client: client.resume(task_id, budget=budget_of(usd, turns, seconds)), as_json)


@tasks.command()
@id_argument
@json_option
def cancel(task_id: str, as_json: bool) -> None:
    """End a task, keeping its history and files."""
    _change(lambda client: client.cancel(task_id), as_json)


@tasks.command()
@id_argument
@json_option
def approve(task_id: str, as_json: bool) -> None:
    """Accept a result that waits for review."""
    _change(lambda client: client.approve(task_id), as_json)


@tasks.command()
@id_argument
@click.option("--note", default="", help="What should be mended.")
@json_option
def reject(task_id: str, note: str, as_json: bool) -> None:
    """Send a result back to be mended."""
    _change(lambda client: client.reject(task_id, note), as_json)


def _change(request: Callable[[Client], TaskView], as_json: bool) -> None:
    with local_stack(workers=False) as stack, client_of(stack.settings) as client:
        task = request(client)
    print_json(task) if as_json else click.echo(f"Task {task.id} is {task.status}.")
    if not (stack.borrowed or task.status.ended or task.status.waits_for_person):
        click.echo(f"No stack is up. To let it go on: deskhand tasks wait {task.id}", err=True)
