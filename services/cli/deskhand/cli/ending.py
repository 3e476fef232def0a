"""How a command that has followed a task ends."""

import sys
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

import click

from deskhand.cli import outcome, session, wording
from deskhand.cli.children import held_up_by
from deskhand.cli.local.stack import Stack
from deskhand.cli.local.waiting import holds_within
from deskhand.client import Client, TaskView

_NOTICES_S, _MEMORY_S = 10, 30


def conclude(stack: Stack, client: Client, task: TaskView, saved: list[Path], as_json: bool) -> NoReturn:
    """The report goes to standard output, so that it can be piped; the rest to standard error."""
    if as_json:
        session.print_json(task)
    else:
        click.echo(f"\n{outcome.overview(task)}\n", err=True)
        click.echo(outcome.outcome(task))
        for path in saved:
            click.echo(f"Saved {wording.one_line(str(path), 4096)}", err=True)
        if kept := outcome.keeping(task, stack):
            click.echo(f"\n{kept}", err=True)
        if task.status.waits_for_person and stack.borrowed:
            click.echo(f"\nOr answer it at {stack.settings.server_url}/ui/tasks/{task.id}", err=True)
    for child in held_up_by(client, task):
        who = f"Task {child.id}, of {wording.one_line(child.bot_name)}, waits for a person."
        click.echo(f"\n{who}\n{outcome.outcome(child)}", err=True)
    with suppress(KeyboardInterrupt):  # The task's exit code stands.
        if task.remembering and not stack.borrowed:
            holds_within(_MEMORY_S, lambda: not client.task(task.id).remembering, poll_s=0.1)
        if task.unsent_notices and not stack.borrowed:
            _let_notices_leave(client, task.id, quiet=as_json)
    sys.exit(session.exit_code(task))


def _let_notices_leave(client: Client, task_id: str, *, quiet: bool) -> None:
    if not quiet:
        click.echo(f"Giving its webhook and alerts up to {_NOTICES_S} s before the stack stops.", err=True)
    if not holds_within(_NOTICES_S, lambda: not client.task(task_id).unsent_notices, poll_s=0.1):
        click.echo("A notice is not delivered yet. It is tried again when `deskhand up` next runs.", err=True)
