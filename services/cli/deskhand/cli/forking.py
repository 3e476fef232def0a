"""`deskhand fork`: a new task from a moment of another."""

from pathlib import Path
from typing import Any

import click

from deskhand.cli import session
from deskhand.cli.results import out_option
from deskhand.cli.run import start_task
from deskhand.cli.wording import printable
from deskhand.client import Client, TaskView


@click.command()
@session.id_argument
@click.option("--at", required=True, type=click.IntRange(min=1), metavar="VERSION", help="Where it starts.")
@click.option("--say", metavar="TEXT", help="A new instruction, which it hears first.")
@session.model_options
@session.budget_options
@out_option
@click.option("--dry-run", is_flag=True, help="Only say what would come along.")
@click.option("--detach", is_flag=True, help="Print the fork's id and leave it running.")
@click.option("--json", "as_json", is_flag=True, help="Print only the final task, as JSON.")
def fork(
    task_id: str, at: int, out: Path | None, dry_run: bool, detach: bool, as_json: bool, **fields: Any
) -> None:
    """Start a new task from a moment of another, and follow it as `run` does.

    It first says what comes along. `deskhand replay ID` lists the versions.
    """
    fields["budget"] = session.budget_of(*(fields.pop(name) for name in ("usd", "turns", "seconds")))
    fields["models"] = session.pop_models(fields)

    def create(client: Client) -> TaskView:
        click.echo(_listed(client.preview_fork(task_id, at).comes_along), err=True)
        return client.fork(task_id, at, **fields)

    if not dry_run:
        start_task(create, out, detach=detach, as_json=as_json)
        return
    with session.connected() as client:
        preview = client.preview_fork(task_id, at)
    session.print_json(preview) if as_json else click.echo(_listed(preview.comes_along))


def _listed(sentences: list[str]) -> str:
    return printable("\n".join(f"- {each}" for each in sentences))
