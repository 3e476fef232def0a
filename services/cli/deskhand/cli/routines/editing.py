"""A routine's file, out and in again, and the other commands that change one."""

import sys
import tempfile
from pathlib import Path

import click

from deskhand.cli.routines.options import name_argument, note_option, version_option
from deskhand.cli.routines.showing import print_saved
from deskhand.cli.run import files_option
from deskhand.cli.session import connected, json_option, print_json
from deskhand.cli.wording import one_line, printable
from deskhand.client import ApiError, Client, RoutineView
from deskhand.events.team.routines import MOST_FILE_BYTES
from deskhand.runtime.errors import SetupError
from deskhand.runtime.saved import read_saved

_FILE = click.Path(dir_okay=False, path_type=Path)


@click.command()
@name_argument
@version_option
@click.option("--out", type=_FILE, metavar="FILE", help="[default: standard output]")
@click.option("--force", is_flag=True, help="Replace FILE if it is there.")
def export(routine: str, version: int | None, out: Path | None, force: bool) -> None:
    """Write a routine's file, with its pictures in it."""
    with connected() as client:
        shown = client.routines.version(routine, version)
        content = client.routines.file(shown.routine, shown.number)
    try:
        if out is None:
            click.echo(printable(content) if sys.stdout.isatty() else content.encode(), nl=False)
        else:
            with out.open("wb" if force else "xb") as file:
                file.write(content.encode())
    except FileExistsError:
        raise SetupError(f"{out} is there already. Give --force to replace it.") from None
    except OSError as error:
        raise SetupError(f"Cannot write {out}: {error.strerror}. Correct --out.") from None
    if shown.files:
        names = one_line(", ".join(shown.files), 1000)
        click.echo(
            f"Its inputs are not in the file: {names}. Import it elsewhere with --file for each.", err=True
        )


@click.command("import")
@click.argument("path", metavar="FILE", type=_FILE)
@click.option(
    "--name", help="With one that is taken, it is that routine's next version.  [default: the file's]"
)
@click.option("--workspace", metavar="NAME")
@files_option
@note_option
@json_option
def import_(
    path: Path,
    name: str | None,
    workspace: str | None,
    files: dict[str, bytes],
    note: str | None,
    as_json: bool,
) -> None:
    """Load a routine's file. Read one from elsewhere first: it can type your secrets and run commands."""
    text = read_saved(path, "FILE", MOST_FILE_BYTES)
    with connected() as client:
        saved = client.routines.save(
            name or path.stem, workspace=workspace, file=text, files=files or None, note=note
        )
        print_saved(client, saved, as_json)


@click.command()
@name_argument
@note_option
@json_option
def edit(routine: str, note: str | None, as_json: bool) -> None:
    """Open a routine's file in $EDITOR, and save it as the next version."""
    with connected() as client:
        found = client.routines.get(routine)
        text = client.routines.file(found.id, found.version)
        with tempfile.NamedTemporaryFile(prefix="routine-", suffix=".yaml", delete=False) as file:
            file.write(text.encode())
        path = Path(file.name)
        try:
            is_changed = _edit_until_taken(client, found, path, text, note)
        except BaseException:
            again = f"deskhand routine import {path} --name '{one_line(found.name)}'"
            click.echo(f"Your text is kept. Load it with: {again}", err=True)
            raise
        path.unlink()
        if not is_changed:
            click.echo("Nothing was changed.", err=True)
        if is_changed or as_json:
            print_saved(client, client.routines.get(found.id), as_json)


@click.command()
@name_argument
@click.argument("version", type=click.IntRange(min=1))
@note_option
@json_option
def restore(routine: str, version: int, note: str | None, as_json: bool) -> None:
    """Go back to an older VERSION, by adding it again as the latest."""
    with connected() as client:
        added = client.routines.add_version(routine, restore=version, note=note)
        print_saved(client, client.routines.get(added.routine), as_json)


@click.command()
@name_argument
@click.argument("new_name")
@json_option
def rename(routine: str, new_name: str, as_json: bool) -> None:
    """Rename a routine."""
    with connected() as client:
        renamed = client.routines.rename(routine, new_name)
    print_json(renamed) if as_json else click.echo(f"Renamed it to {one_line(renamed.name)}.")


@click.command()
@name_argument
@click.confirmation_option(
    prompt="The tasks that played it are kept. Delete the routine and all its versions?"
)
@json_option
def delete(routine: str, as_json: bool) -> None:
    """Delete a routine."""
    with connected() as client:
        found = client.routines.get(routine)
        client.routines.delete(found.id)
    print_json(found) if as_json else click.echo(f"Deleted {one_line(found.name)}.")


def _edit_until_taken(client: Client, routine: RoutineView, path: Path, was: str, note: str | None) -> bool:
    """False if it was left as it was."""
    while True:
        click.edit(filename=str(path))
        if (text := read_saved(path, "the file", MOST_FILE_BYTES)) == was:
            return False
        try:
            client.routines.add_version(routine.id, file=text, note=note, based_on=routine.version)
        except ApiError as error:
            if error.status != 400 or not sys.stdin.isatty():
                raise
            click.confirm(f"{printable(error.detail)}\nEdit it again?", default=True, abort=True, err=True)
        else:
            return True
