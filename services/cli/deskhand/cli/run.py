"""`deskhand run`: one task, from words to results."""

from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from typing import Any

import click

from deskhand.cli import session
from deskhand.cli.ending import conclude
from deskhand.cli.progress import follow
from deskhand.cli.results import out_option, save_results
from deskhand.cli.task_options import task_options
from deskhand.client import ApiError, Client, TaskView

# What fits, as base64, in the largest body that the API takes.
_MAX_ATTACHED_BYTES = 47 * 1024 * 1024


def _read_files(_: click.Context, __: click.Parameter, paths: tuple[Path, ...]) -> dict[str, bytes]:
    files: dict[str, bytes] = {}
    room = _MAX_ATTACHED_BYTES
    for path in paths:
        if path.name in files:
            raise click.BadParameter(f"two files are named {path.name}. Rename one.")
        with path.open("rb") as file:
            files[path.name] = file.read(room + 1)
        if (room := room - len(files[path.name])) < 0:
            raise click.BadParameter(
                f"with {path} the files are over 47 MiB. Attach fewer, or compress them."
            )
    return files


def _read_time(_: click.Context, __: click.Parameter, text: str | None) -> datetime | None:
    try:
        return datetime.fromisoformat(text).astimezone() if text else None
    except (ValueError, OverflowError):
        raise click.BadParameter("write it like 2030-01-31T09:00, in local time or with a zone.") from None


files_option = click.option(
    "--file",
    "files",
    multiple=True,
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    callback=_read_files,
    help="Attach a file, which the task finds in ~/inputs. Repeatable.",
)


@click.command()
@click.argument("text")
@files_option
@out_option
@task_options
@click.option("--run-at", metavar="TIME", callback=_read_time, help="Start no earlier than this.")
@click.option("--detach", is_flag=True, help="Print the task's id and leave it running.")
@click.option("--json", "as_json", is_flag=True, help="Print only the final task, as JSON.")
def run(
    text: str,
    out: Path | None,
    usd: float | None,
    turns: int | None,
    seconds: float | None,
    detach: bool,
    as_json: bool,
    **fields: Any,
) -> None:
    """Do a task, starting a local stack if none is up. Ctrl-C cancels the task.

    Exits 0 when it completed, 1 when it failed or was cancelled, 2 on a usage or set-up error, and 3 when it
    waits for a person.
    """
    if not text.strip():
        raise click.BadParameter("it is empty. Say what should be done.", param_hint="TEXT")
    fields["budget"] = session.budget_of(usd, turns, seconds)
    fields["models"] = session.pop_models(fields)
    start_task(lambda client: client.create_task(text, **fields), out, detach=detach, as_json=as_json)


def start_task(
    create: Callable[[Client], TaskView], out: Path | None, *, detach: bool, as_json: bool
) -> None:
    if detach:
        with session.in_background() as client:
            task = create(client)
        session.print_json(task) if as_json else click.echo(task.id)
        return
    with session.local_stack(workers=True) as stack, session.client_of(stack.settings) as client:
        task = create(client)
        if not as_json:
            click.echo(f"Task {task.id}", err=True)
        try:
            task = follow(client, task, quiet=as_json)
        except KeyboardInterrupt:
            task = _cancel(client, task)
        conclude(stack, client, task, save_results(client, task.id, out), as_json)


def _cancel(client: Client, task: TaskView) -> TaskView:
    click.echo("Cancelling the task.", err=True)
    try:
        task = client.cancel(task.id)
    except ApiError as error:
        if error.status != 409:  # It has just ended by itself.
            raise
    return follow(client, task, quiet=True)
