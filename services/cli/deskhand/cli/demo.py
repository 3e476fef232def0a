"""`deskhand demo`: a bundled routine on a bundled application."""

import sys
from contextlib import closing
from pathlib import Path

import click

from deskhand.cli import session
from deskhand.cli.batches.running import save_ledger
from deskhand.cli.batches.showing import exit_code, follow, print_batch
from deskhand.cli.results import FOLDER
from deskhand.cli.up import how_to_call
from deskhand.client import BatchView, Client
from deskhand.client.transport import Transport
from deskhand.desktopd.requirements import browser_problem, sandbox_problem
from deskhand.runtime.errors import SetupError
from deskhand.runtime.kept import owner_token

_INTRODUCTION = """\
A routine enters some products in a small web application, in a real browser inside a sandbox.
It reads each product's shelf off the page, and asks the application whether it has the product.
No model takes part, and no network.
"""


@click.command()
@click.option("--out", type=FOLDER, default="deskhand-results/demo", show_default=True, metavar="DIR")
def demo(out: Path) -> None:
    """Play a bundled routine for a few rows. It needs no key. Exits as `routine run` does."""
    click.echo(_INTRODUCTION, err=True)
    with session.local_stack(workers=True) as stack, session.client_of(stack.settings) as client:
        settings = stack.settings
        if not stack.borrowed and (problem := sandbox_problem(settings) or browser_problem(settings)):
            raise SetupError(problem)  # Or it would wait for a desktop that never comes.
        with closing(Transport(settings.server_url, owner_token(settings), 0)) as api:
            batch = client.batches.get(api.post("/demo", dict[str, str], {})["batch"])
        if stack.borrowed:
            click.echo(f"Watch it at {settings.server_url}/ui/batches/{batch.id}", err=True)
        try:
            batch = follow(client, batch, quiet=False)
        except KeyboardInterrupt:
            batch = follow(client, client.batches.cancel(batch.id), quiet=True)
        print_batch(client, batch, as_json=False, states=())
        _save(client, batch, out)
    command = how_to_call(settings)
    click.echo(
        f"\nSee each row's steps and screens, under Batches:  {command} open\n"
        f"Read the routine:  {command} routine show {batch.routine_name}",
        err=True,
    )
    sys.exit(exit_code(batch))


def _save(client: Client, batch: BatchView, out: Path) -> None:
    ledger, screen = out / "ledger.xlsx", out / "screen.png"
    shots = [
        (row.task, row.screenshot) for row in client.batches.rows(batch.id) if row.task and row.screenshot
    ]
    try:
        out.mkdir(parents=True, exist_ok=True)
        save_ledger(client, batch.id, ledger)
        if shots:
            screen.write_bytes(client.blob(*shots[-1]))
    except OSError as error:
        raise SetupError(
            f"Cannot write in {out}: {error.strerror}. Name another folder with --out."
        ) from None
    click.echo(f"\nSaved {ledger}" + (f"\nSaved {screen}" if shots else ""), err=True)
