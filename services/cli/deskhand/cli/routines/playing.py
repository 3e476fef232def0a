"""`deskhand routine run`."""

from pathlib import Path
from typing import Any

import click

from deskhand.cli import session
from deskhand.cli.batches.running import ROW_OPTIONS, row_options, run_rows
from deskhand.cli.results import out_option
from deskhand.cli.routines.options import name_argument, pairs_option, version_option
from deskhand.cli.run import files_option, start_task
from deskhand.client import Priority


@click.command()
@name_argument
@pairs_option("--set", "values", "A parameter's value. Repeatable.")
@row_options
@version_option
@click.option(
    "--repair/--no-repair", default=True, help="A step that fails goes to the model, if there is one."
)
@files_option
@out_option
@click.option("--priority", type=click.Choice(Priority, case_sensitive=False), help="[default: medium]")
@click.option("--bot", metavar="NAME", help="Play it under this bot's tools and rules.")
@click.option("--computer", metavar="NAME", help="Use this named computer.")
@click.option("--label", "labels", multiple=True, help="One that the machine must have. Repeatable.")
@session.model_options
@session.budget_options
@click.option("--detach", is_flag=True, help="Print its id and leave it running.")
@click.option("--json", "as_json", is_flag=True, help="Print only the end, as JSON.")
def run(
    routine: str,
    values: dict[str, str],
    rows: Path | None,
    files: dict[str, bytes],
    out: Path | None,
    detach: bool,
    as_json: bool,
    **fields: Any,
) -> None:
    """Play a routine, starting a local stack if none is up. It needs no model key. Ctrl-C cancels a
    single run, and pauses a batch of rows.

    Exits 0 when it completed, 1 when it failed or was cancelled, 2 on a usage or set-up error, and 3 when it
    waits for a person. Models and budgets are for repairs.
    """
    fields["budget"] = session.budget_of(fields.pop("usd"), fields.pop("turns"), fields.pop("seconds"))
    fields["models"] = session.pop_models(fields)
    if rows:
        if files or out:
            raise click.UsageError(
                "--file and --out are for a single run. Each row's files are with its task."
            )
        run_rows(routine, rows, fields | {"values": values}, detach=detach, as_json=as_json)
        return
    if stray := [name for name in ROW_OPTIONS if fields.pop(name) is not None]:
        raise click.UsageError(f"--{stray[0].replace('_', '-')} needs --rows.")
    start_task(
        lambda client: client.routines.run(routine, values, files=files, **fields),
        out,
        detach=detach,
        as_json=as_json,
    )
