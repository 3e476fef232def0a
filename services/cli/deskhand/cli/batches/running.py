"""`deskhand routine run --rows`, and seeing a batch through."""

import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, NoReturn

import click

from deskhand.cli import session
from deskhand.cli.batches.showing import exit_code, follow, print_batch
from deskhand.cli.local.waiting import holds_within
from deskhand.cli.text_options import Command
from deskhand.cli.wording import one_line
from deskhand.client import ApiError, BatchView, Client
from deskhand.runtime.errors import SetupError

ROW_OPTIONS = ("sheet", "encoding", "key", "dry_run", "stop_after", "at_once", "ledger")
_MOST_BYTES = 16 * 2**20
_NOTICE_S = 10


def checked_ledger(_: click.Context, __: click.Parameter, path: Path | None) -> Path | None:
    if path and path.suffix.lower() not in (".xlsx", ".csv"):
        raise click.BadParameter("its name must end in .xlsx or .csv.")
    if path and not (path.parent.is_dir() and os.access(path.parent, os.W_OK)):
        raise click.BadParameter(f"{path.parent} is no folder that you can write to.")
    return path


LEDGER_FILE = click.Path(dir_okay=False, writable=True, path_type=Path)
ledger_option = click.option(
    "--ledger", type=LEDGER_FILE, callback=checked_ledger, help="Save the ledger here, as .xlsx or .csv."
)
stop_after_option = click.option(
    "--stop-after", type=click.IntRange(min=0), metavar="N", help="Failures in a row; 0 is never. At first 3."
)


def row_options(command: Command) -> Command:
    rows = click.Path(exists=True, dir_okay=False, path_type=Path)
    for option in (
        ledger_option,
        click.option("--at-once", type=click.IntRange(min=1), metavar="N", help="Most rows at a time."),
        stop_after_option,
        click.option("--dry-run", is_flag=True, default=None, help="Say what each row would do; play none."),
        click.option("--key", metavar="NAME", help='Skip rows whose NAME was entered before. "" skips none.'),
        click.option("--encoding", metavar="NAME", help="Of a text file, if it is guessed wrongly."),
        click.option("--sheet", metavar="NAME", help="Of a workbook in which several would do."),
        click.option("--rows", type=rows, help="Play it once for each row of this CSV, TSV or xlsx file."),
    ):
        command = option(command)
    return command


def run_rows(routine: str, path: Path, fields: dict[str, Any], *, detach: bool, as_json: bool) -> None:
    ledger: Path | None = fields.pop("ledger")
    if ledger and (detach or fields["dry_run"]):
        raise click.UsageError("--ledger is written when the batch ends, so not with --detach or --dry-run.")
    if ledger and ledger.exists() and ledger.samefile(path):
        raise click.UsageError("--ledger would overwrite the file of rows. Name another.")
    with path.open("rb") as file:
        data = file.read(_MOST_BYTES + 1)
    if len(data) > _MOST_BYTES:
        raise SetupError(f"{path} is over {_MOST_BYTES // 2**20} MiB. Split it.")

    def create(client: Client) -> BatchView:
        batch = client.batches.create(routine, path.name, data, **fields)
        for note in () if batch.dry_run else batch.notes:
            click.echo(one_line(note, 400), err=True)
        return batch

    if fields["dry_run"]:
        with session.connected() as client:
            batch = create(client)
            print_batch(client, batch, as_json)
        sys.exit(exit_code(batch))
    see_through(create, ledger, detach=detach, as_json=as_json)


def see_through(
    start: Callable[[Client], BatchView],
    ledger: Path | None,
    *,
    detach: bool,
    as_json: bool,
    pauses: bool = True,
) -> None:
    if detach:
        with session.in_background() as client:
            batch = start(client)
        session.print_json(batch) if as_json else click.echo(batch.id)
        return
    with session.local_stack(workers=True) as stack, session.client_of(stack.settings) as client:
        batch = start(client)
        if not as_json:
            click.echo(f"Batch {batch.id}", err=True)
        try:
            batch = follow(client, batch, quiet=as_json)
        except KeyboardInterrupt:
            if not pauses:
                raise
            batch = _pause(client, batch)
        if batch.unsent_notice and not stack.borrowed:  # Its own stack stops with this command.
            holds_within(_NOTICE_S, lambda: not client.batches.get(batch.id).unsent_notice, poll_s=0.1)
        _conclude(client, batch, ledger, as_json)


def _pause(client: Client, batch: BatchView) -> BatchView:
    click.echo("Pausing the batch. The rows that have begun are played to their end.", err=True)
    try:
        client.batches.pause(batch.id)
    except ApiError as error:
        if error.status != 409:  # It has just ended by itself.
            raise
    return follow(client, batch, quiet=True)


def _conclude(client: Client, batch: BatchView, ledger: Path | None, as_json: bool) -> NoReturn:
    print_batch(client, batch, as_json)
    if ledger:
        save_ledger(client, batch.id, ledger)
    sys.exit(exit_code(batch))


def save_ledger(client: Client, batch: str, path: Path) -> None:
    data = client.batches.export(batch, path.suffix.lower().removeprefix("."))
    try:
        path.write_bytes(data)
    except OSError as error:
        fix = f"Save it elsewhere with `deskhand batches export {batch} FILE`."
        raise SetupError(f"Cannot write {path}: {error.strerror}. {fix}") from None
