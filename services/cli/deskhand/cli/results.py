"""Saves a task's result files on this machine."""

import hashlib
import itertools
import secrets
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path, PurePosixPath

import click

from deskhand.cli.wording import printable
from deskhand.client import Client, FileView
from deskhand.runtime.errors import SetupError

FOLDER = click.Path(file_okay=False, writable=True, path_type=Path)
out_option = click.option(
    "--out", type=FOLDER, metavar="DIR", help="Where result files go.  [default: deskhand-results/ID]"
)


def save_results(client: Client, task_id: str, folder: Path | None) -> list[Path]:
    folder = folder or Path("deskhand-results", task_id[:8])
    given = cache(lambda: _ever_given(client, task_id))

    def save(file: FileView) -> Path:
        relative = PurePosixPath(file.name)
        if relative.is_absolute() or ".." in relative.parts:
            raise SetupError(f"The server names a result outside the folder: {printable(file.name)}.")
        chunks = client.download(task_id, file.name)
        return _save(
            chunks, folder / relative, lambda sha256: (file.name, sha256) in given(), file.executable
        )

    with _explained(task_id, folder):
        return [save(file) for file in client.files(task_id)]


def save_archive(client: Client, task_id: str, target: Path) -> list[Path]:
    if next(client.files(task_id), None) is None:
        return []
    with _explained(task_id, target):
        return [_save(client.archive(task_id), target, lambda _: False)]


@contextmanager
def _explained(task_id: str, place: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise SetupError(
            f"Cannot save the results in {place}: {error.strerror}. They are kept: "
            f"run `deskhand tasks download {task_id} --out DIR` with another folder."
        ) from None


def _ever_given(client: Client, task_id: str) -> set[tuple[str, str]]:
    """The name and hash of each result so far. The server keeps them all, so a follow-up may replace them."""
    collections = (
        event.data["files"] for event in client.events(task_id) if event.type == "outputs_collected"
    )
    return {(file["name"], file["blob"]["sha256"]) for files in collections for file in files}


def _save(
    chunks: Iterable[bytes], target: Path, is_ours: Callable[[str], bool], executable: bool = False
) -> Path:
    """A file that is there already, differs, and is not ours is the person's: keep both."""
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".{secrets.token_hex(6)}.part")

    def may_replace(path: Path) -> bool:
        return path.is_file() and ((sha256 := _sha256(path)) == _sha256(draft) or is_ours(sha256))

    try:
        draft.touch(0o777 if executable else 0o666)
        with draft.open("wb") as file:
            file.writelines(chunks)
        numbered = (target.with_stem(f"{target.stem} ({number})") for number in itertools.count(2))
        paths = itertools.chain([target], numbered)
        return draft.replace(next(path for path in paths if not path.exists() or may_replace(path)))
    finally:
        draft.unlink(missing_ok=True)


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
