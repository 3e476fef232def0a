"""`deskhand tasks`: look at tasks and steer them."""

from collections.abc import Callable
from itertools import islice
from pathlib import Path
from typing import Any

import click

from deskhand.cli import wording
from deskhand.cli.driving import drive_task
from deskhand.cli.ending import conclude
from deskhand.cli.outcome import print_task
from deskhand.cli.progress import follow
from deskhand.cli.results import FOLDER, out_option, save_archive, save_results
from deskhand.cli.session import (
    budget_of,
    budget_options,
    client_of,
    connected,
    id_argument,
    json_option,
    local_stack,
    model_options,
    pop_models,
    print_json,
)
from deskhand.client import Client, TaskView

_version_option = click.option(
    "--version",
    type=click.IntRange(min=1),
    metavar="N",
    help="The task's version when you looked. Refused if it has asked something newer since.",
)


@click.group()
def tasks() -> None:
    """List, follow and steer tasks."""


@tasks.command("list")
@click.option("--status", help="Only these, with commas between them.")
@click.option("--search", "-q", metavar="TEXT", help="Only those with this in their title or description.")
@click.option("--workspace", metavar="NAME")
@click.option("--bot", metavar="NAME")
@click.option("--session", metavar="NAME")
@click.option("--routine", metavar="NAME", help="Only those that played it.")
@click.option("--batch", metavar="NAME", help="Only its rows.")
@click.option("--rows/--no-rows", default=True, help="The tasks that are rows of batches.")
@click.option("--mine", is_flag=True, help="Only those that you asked for.")
@click.option("--limit", type=click.IntRange(min=1), default=50, show_default=True)
@json_option
def list_(status: str | None, search: str | None, limit: int, as_json: bool, **among: Any) -> None:
    """List tasks, newest first."""
    with connected() as client:
        found = list(islice(client.tasks(status=status, q=search, **among), limit))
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
    """Show a task's plan, cost and report, or what it waits for."""
    with local_stack(workers=False) as stack, client_of(stack.settings) as client:
        print_task(client.task(task_id), as_json, stack)


@tasks.command()
@id_argument
@click.argument("workspace")
@json_option
def move(task_id: str, workspace: str, as_json: bool) -> None:
    """Move a task that is not at work to another workspace."""
    with connected() as client:
        task = client.move(task_id, workspace)
    print_json(task) if as_json else click.echo(f"Moved to {wording.one_line(workspace)}.")


@tasks.command()
@id_argument
@click.option("--out", type=FOLDER, metavar="DIR", help="Save its result files here.")
@json_option
def wait(task_id: str, out: Path | None, as_json: bool) -> None:
    """Follow a task until it ends or needs a person. Exit codes are those of `run`."""
    with local_stack(workers=True) as stack, client_of(stack.settings) as client:
        task = follow(client, client.task(task_id), quiet=as_json)
        conclude(stack, client, task, save_results(client, task.id, out) if out else [], as_json)


@tasks.command()
@id_argument
@out_option
@click.option(
    "--archive", type=click.Path(dir_okay=False, path_type=Path), metavar="FILE", help="Save them as one zip."
)
@json_option
def download(task_id: str, out: Path | None, archive: Path | None, as_json: bool) -> None:
    """Save a task's result files."""
    if out and archive:
        raise click.UsageError("Give --out or --archive, not both.")
    with connected() as client:
        paths = save_archive(client, task_id, archive) if archive else save_results(client, task_id, out)
    saved = [str(path) for path in paths]
    if as_json:
        print_json(saved)
    else:
        click.echo(wording.printable("\n".join(saved)) or "The task has no result files.", err=not saved)


@tasks.command()
@id_argument
@click.argument("text")
@json_option
def say(task_id: str, text: str, as_json: bool) -> None:
    """Steer a task, answer its question, or follow up on one that has completed or failed."""
    _change(lambda client: client.say(task_id, text), as_json)


@tasks.command()
@id_argument
@json_option
def pause(task_id: str, as_json: bool) -> None:
    """Stop a task's actions until it is resumed."""
    _change(lambda client: client.pause(task_id), as_json)


@tasks.command()
@id_argument
@json_option
def takeover(task_id: str, as_json: bool) -> None:
    """Stop the agent and take its computer, until you resume the task."""
    task = _change(lambda client: client.take_over(task_id), as_json)
    if not as_json:
        click.echo(f"To work its screen: deskhand tasks drive {task.id}", err=True)
        click.echo(f"To hand it back:    deskhand tasks resume {task.id}", err=True)


@tasks.command()
@id_argument
@budget_options
@model_options
@json_option
def resume(
    task_id: str, usd: float | None, turns: int | None, seconds: float | None, as_json: bool, **options: Any
) -> None:
    """Let a task go on, with a larger budget or another model if it needs one. Hands its computer back."""
    budget, models = budget_of(usd, turns, seconds), pop_models(options)
    _change(lambda client: client.resume(task_id, budget=budget, models=models, **options), as_json)


@tasks.command()
@id_argument
@json_option
def cancel(task_id: str, as_json: bool) -> None:
    """End a task, keeping its history and files."""
    _change(lambda client: client.cancel(task_id), as_json)


@tasks.command()
@id_argument
@_version_option
@json_option
def approve(task_id: str, version: int | None, as_json: bool) -> None:
    """Accept the plan, actions or result that waits. `tasks show` shows it."""
    _change(lambda client: client.approve(task_id, version=version), as_json)


@tasks.command()
@id_argument
@click.option("--note", default="", help="What should be changed.")
@_version_option
@json_option
def reject(task_id: str, note: str, version: int | None, as_json: bool) -> None:
    """Refuse the plan, actions or result that waits. The task tries again with your note."""
    _change(lambda client: client.reject(task_id, note, version=version), as_json)


def _change(request: Callable[[Client], TaskView], as_json: bool) -> TaskView:
    with local_stack(workers=False) as stack, client_of(stack.settings) as client:
        task = request(client)
    print_json(task) if as_json else click.echo(f"Task {task.id} is {task.status}.")
    if stack.borrowed:
        return task
    if not (task.status.ended or task.status.waits_for_person):
        click.echo(f"No stack is up. To let it go on: deskhand tasks wait {task.id}", err=True)
    elif task.unsent_notices:
        click.echo("No stack is up. Its webhook and alerts are sent when one next runs.", err=True)
    return task


tasks.add_command(drive_task)
