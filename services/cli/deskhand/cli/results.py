"""Saves a task's result files on this machine."""

import filecmp
import itertools
import secrets
from pathlib import Path, PurePosixPath

import click

from deskhand.cli.wording import printable
from deskhand.client import Client
from deskhand.runtime.errors import SetupError

out_option = click.option(
    "--out",
    type=click.Path(file_okay=False, writable=True, path_type=Path),
    metavar="DIR",
    help="Where result files go.  [default: deskhand-results/ID]",
)


def save_results(client: Client, task_id: str, folder: Path | None) -> list[Path]:
    folder = folder or Path("deskhand-results", task_id[:8])
    try:
        return [_save(client, task_id, file.name, folder) for file in client.files(task_id)]
    except OSError as error:
        raise SetupError(
            f"Cannot save the results in {folder}: {error.strerror}. They are kept: "
            f"run `deskhand tasks download {task_id} --out DIR` with another folder."
        ) from None


def _save(client: Client, task_id: str, name: str, folder: Path) -> Path:
    relative = PurePosixPath(name)
    if relative.is_absolute() or ".." in relative.parts:
        raise SetupError(f"The server names a result outside the folder: {printable(name)}.")
    target = folder / relative
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".{secrets.token_hex(6)}.part")
    try:
        with draft.open("wb") as file:
            file.writelines(client.download(task_id, name))
        return draft.replace(_unused(target, draft))
    finally:
        draft.unlink(missing_ok=True)


def _unused(target: Path, draft: Path) -> Path:
    """A file that is there already, and differs, is the person's: keep both."""
    numbered = (target.with_stem(f"{target.stem} ({number})") for number in itertools.count(2))
    paths = itertools.chain([target], numbered)
    return next(path for path in paths if not path.exists() or filecmp.cmp(path, draft, shallow=False))
