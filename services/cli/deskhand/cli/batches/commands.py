"""`deskhand batches`."""

import re
from itertools import islice
from pathlib import Path
from typing import Any

import click

from deskhand.cli.batches import running
from deskhand.cli.batches.showing import batch_line, print_batch, row_line
from deskhand.cli.session import connected, json_option, print_json
from deskhand.cli.wording import one_line
from deskhand.events.team.batches import ROW_STATES

id_argument = click.argument("batch", metavar="ID")
detach_option = click.option("--detach", is_flag=True, help="Print its id and leave it running.")


@click.group()
def batches() -> None:
    """Follow and steer what `routine run --rows` has started."""


@batches.command("list")
@click.option("--routine", metavar="NAME")
@click.option("--workspace", metavar="NAME")
@click.option("--limit", type=click.IntRange(min=1), default=20, show_default=True)
@json_option
def list_(routine: str | None, workspace: str | None, limit: int, as_json: bool) -> None:
    """List batches, newest first."""
    with connected() as client:
        found = list(islice(client.batches.list(routine=routine, workspace=workspace), limit))
    print_json(found) if as_json else click.echo("\n".join(map(batch_line, found)) or "No batches.")


@batches.command()
@id_argument
@click.option("--state", "states", multiple=True, type=click.Choice(ROW_STATES), help="Only these rows.")
@click.option("--all", "shows_all", is_flag=True, help="Every row, and not only those that went wrong.")
@json_option
def show(batch: str, states: tuple[str, ...], shows_all: bool, as_json: bool) -> None:
    """Show a batch and its rows."""
    with connected() as client:
        print_batch(client, client.batches.get(batch), as_json, states if states or shows_all else None)


@batches.command()
@id_argument
@running.ledger_option
@json_option
def wait(batch: str, ledger: Path | None, as_json: bool) -> None:
    """Follow a batch to its end. Exits as `routine run` does."""
    running.see_through(
        lambda client: client.batches.get(batch), ledger, detach=False, as_json=as_json, pauses=False
    )


@batches.command()
@id_argument
@json_option
def pause(batch: str, as_json: bool) -> None:
    """Start no more rows. Those that have begun go on."""
    with connected() as client:
        paused = client.batches.pause(batch)
    print_json(paused) if as_json else click.echo(batch_line(paused))


@batches.command()
@id_argument
@running.stop_after_option
@running.ledger_option
@detach_option
@json_option
def resume(batch: str, stop_after: int | None, **how: Any) -> None:
    """Go on with a paused or stopped batch, with your rights, and follow it."""
    running.see_through(lambda client: client.batches.resume(batch, stop_after=stop_after), **how)


@batches.command()
@id_argument
@running.stop_after_option
@running.ledger_option
@detach_option
@json_option
def retry(batch: str, stop_after: int | None, **how: Any) -> None:
    """Try again each row that is not done or skipped, where that is safe, and follow the batch."""
    running.see_through(lambda client: client.batches.retry(batch, stop_after=stop_after), **how)


@batches.command()
@id_argument
@json_option
def cancel(batch: str, as_json: bool) -> None:
    """Cancel the rows that have not begun."""
    with connected() as client:
        cancelled = client.batches.cancel(batch)
    print_json(cancelled) if as_json else click.echo(batch_line(cancelled))


@batches.command()
@id_argument
@click.argument("rows", metavar="ROW...", nargs=-1, required=True)
@click.option("--entered/--not-entered", default=None, help="What you found in the application.")
@json_option
def settle(batch: str, rows: tuple[str, ...], entered: bool | None, as_json: bool) -> None:
    """Say whether doubtful or refused rows were entered. A ROW such as 40-90 is all those among them."""
    if entered is None:
        raise click.UsageError("Look in the application, and say --entered or --not-entered.")
    spans = [_span(text) for text in rows]
    with connected() as client:
        found = client.batches.get(batch)
        unsettled = [row.number for row in client.batches.rows(found.id, states=("doubtful", "refused"))]
        for text, span in zip(rows, spans, strict=True):
            if not any(number in span for number in unsettled):
                raise click.BadParameter(f"no doubtful or refused row is numbered {text}.", param_hint="ROW")
        numbers = [number for number in unsettled if any(number in span for span in spans)]
        settled = [client.batches.settle(found.id, number, entered=entered) for number in numbers]
    print_json(settled) if as_json else click.echo("\n".join(row_line(found, row) for row in settled))


def _span(text: str) -> range:
    if not (found := re.fullmatch(r"([0-9]{1,9})(?:-([0-9]{1,9}))?", text)):
        raise click.BadParameter(f"{text} is not like 7 or 40-90.", param_hint="ROW")
    return range(int(found[1]), int(found[2] or found[1]) + 1)


@batches.command()
@id_argument
@click.argument("file", type=running.LEDGER_FILE, callback=running.checked_ledger)
def export(batch: str, file: Path) -> None:
    """Save the ledger as FILE, which ends in .xlsx or .csv."""
    with connected() as client:
        running.save_ledger(client, batch, file)


@batches.command()
@id_argument
@click.confirmation_option(prompt="Its tasks are kept. Delete the batch and its ledger?")
@json_option
def delete(batch: str, as_json: bool) -> None:
    """Delete a batch that is not at work. Its keys count as entered until `deskhand purge`."""
    with connected() as client:
        found = client.batches.get(batch)
        client.batches.delete(found.id)
    print_json(found) if as_json else click.echo(f"Deleted {one_line(found.name)}.")
