"""A batch in a terminal: its progress, its rows, and what a person can do next."""

import time
from collections.abc import Sequence
from datetime import timedelta

import click
from msgspec.structs import replace
from rich.console import Console
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.table import Table
from rich.text import Text

from deskhand.cli.session import print_json
from deskhand.cli.wording import clock, one_line
from deskhand.client import BatchView, Client, RowView

_TROUBLES = ("failed", "refused", "doubtful")
_ROWS_SHOWN = 20
_LINE_EVERY_S = 5.0  # Where there is no terminal to draw on.


def follow(client: Client, batch: BatchView, *, quiet: bool) -> BatchView:
    console, told_at = Console(stderr=True, quiet=quiet, highlight=False, soft_wrap=True), time.monotonic()
    with Live(console=console, get_renderable=lambda: _panel(batch), transient=True):
        for batch in client.batches.follow(batch.id):  # noqa: B020 - The panel reads it.
            if not console.is_terminal and time.monotonic() - told_at >= _LINE_EVERY_S:
                told_at = time.monotonic()
                console.print(Text(progress(batch)))
    return batch


def _panel(batch: BatchView) -> Table:
    counts, panel = batch.counts, Table.grid(padding=(0, 2))
    over = counts.total - counts.waiting - counts.running
    panel.add_row(ProgressBar(counts.total, over, width=24), Text(progress(batch)))
    return panel


def progress(batch: BatchView) -> str:
    left = f" · about {clock(timedelta(seconds=batch.seconds_left))} left" if batch.seconds_left else ""
    return batch.counts.in_words + left


def batch_line(batch: BatchView) -> str:
    what = f"{one_line(batch.routine_name, 30)}  {one_line(batch.name, 40)}"
    return f"{batch.id}  {batch.status:9}  {what}  {progress(batch)}"


def row_line(batch: BatchView, row: RowView) -> str:
    state = "plays" if batch.dry_run and row.state == "waiting" else row.state
    values = row.values[batch.key] if batch.key else ", ".join(row.values[name] for name in batch.columns)
    outputs = ", ".join(f"{name}={value}" for name, value in row.outputs.items())
    parts = (
        f"  row {row.number:<5} {state:9}",
        one_line(values, 60),
        one_line(outputs),
        one_line(row.reason or "", 400),
    )
    return "  ".join(filter(None, parts))


def print_batch(client: Client, batch: BatchView, as_json: bool, states: Sequence[str] | None = None) -> None:
    """With no `states`, a person is shown the first rows that went wrong, and a program all rows."""
    if as_json:
        rows = batch.rows if batch.dry_run else tuple(client.batches.rows(batch.id, states=states or ()))
        print_json(replace(batch, rows=rows))
        return
    if batch.dry_run:
        counts = batch.counts.in_words.replace(" waiting", " to play")
        lines = [row_line(batch, row) for row in batch.rows or ()]
        click.echo(
            "\n".join([*lines, *map(one_line, batch.notes), f"Dry run, nothing was played. {counts}."])
        )
        return
    found = client.batches.rows(batch.id, states=_TROUBLES if states is None else states)
    lines = [row_line(batch, row) for row in found]
    if states is None and len(lines) > _ROWS_SHOWN:
        lines[_ROWS_SHOWN:] = [
            f"  and {len(lines) - _ROWS_SHOWN:,} more: deskhand batches show {batch.id} --all"
        ]
    reason = [one_line(batch.reason, 2000)] if batch.reason else []
    click.echo("\n".join([batch_line(batch), *reason, *lines, *_choices(batch)]))


def _choices(batch: BatchView) -> list[str]:
    commands = {
        f"batches resume {batch.id}": batch.status in ("paused", "stopped"),
        f"batches retry {batch.id}": batch.counts.of("failed", "refused", "cancelled"),
        f"batches settle {batch.id} ROW --entered|--not-entered": batch.counts.doubtful,
    } | {f"tasks show {task}": True for task in batch.awaiting}
    return [f"  deskhand {command}" for command, is_of_use in commands.items() if is_of_use]


def exit_code(batch: BatchView) -> int:
    if batch.active or batch.status in ("paused", "stopped") or batch.counts.doubtful:
        return 3
    return 1 if batch.counts.of("failed", "refused", "cancelled") else 0
