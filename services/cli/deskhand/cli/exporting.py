"""`deskhand export`: a task as one file."""

import secrets
import sys
from collections.abc import Iterable
from pathlib import Path

import click

from deskhand.cli.session import connected, id_argument
from deskhand.cli.wording import one_line
from deskhand.runtime.errors import SetupError

_PRIVATE = (
    "It holds all of the task's words, prompts, screenshots and files, and the names of people and machines. "
    "Look through it before you share it."
)


@click.command()
@id_argument
@click.argument("file", required=False, type=click.Path(dir_okay=False, allow_dash=True, path_type=Path))
@click.option("--force", is_flag=True, help="Replace FILE if it exists.")
def export(task_id: str, file: Path | None, force: bool) -> None:
    """Write a task as one file, which `deskhand replay` and the page open without a server.

    FILE is task-ID.deskhand.zip by default, and - is standard output.
    """
    with connected() as client:
        task = client.task(task_id)
        if str(file) == "-":
            sys.stdout.buffer.writelines(client.export(task.id))
            return
        file = file or Path(f"task-{task.id[:8]}.deskhand.zip")
        name = one_line(str(file), 4096)
        if file.exists() and not force:
            raise SetupError(f"{name} exists. Give another name, or --force to replace it.")
        try:
            _write_whole(file, client.export(task.id))
        except OSError as error:
            raise SetupError(f"Cannot write {name}: {error.strerror}. Give another place.") from None
    click.echo(name)
    click.echo(_PRIVATE, err=True)


def _write_whole(file: Path, chunks: Iterable[bytes]) -> None:
    draft = file.with_name(f".{secrets.token_hex(6)}.part")
    try:
        draft.touch(0o600)
        with draft.open("wb") as writing:
            writing.writelines(chunks)
        draft.replace(file)
    finally:
        draft.unlink(missing_ok=True)
