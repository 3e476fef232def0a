"""`deskhand backup` and `deskhand restore`.

Imports are late, because a machine that runs only desktopd may have neither Linux nor a database driver.
"""

import asyncio
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path

import click
from msgspec.structs import replace

from deskhand.cli.backups import checking, frames, kept_files, restoring, saving
from deskhand.runtime.errors import SetupError
from deskhand.runtime.settings import Settings, load_settings, variable


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, readable=False, path_type=Path))
@click.option("--without-keys", is_flag=True, help="Leave out the secrets' key and the owner's token.")
@click.option("--force", is_flag=True, help="Replace FILE if it exists.")
def backup(file: Path, without_keys: bool, force: bool) -> None:
    """Write the whole installation to one file. Tasks can go on running."""
    if file.exists() and not (force and file.is_file()):
        raise SetupError(f"{file} exists. Choose another name, or give --force to replace an older backup.")
    if not file.parent.is_dir():
        raise SetupError(f"There is no folder {file.parent}. Make it, or choose another place.")
    with _naming_faults("No backup was made"), _source(load_settings()) as settings:
        with frames.writing(file) as writer:
            saved = asyncio.run(saving.save(writer, settings, with_keys=not without_keys))
        parts = [_count(saved.events, "event"), _count(saved.blobs, "blob")] if settings.database_url else []
    for warning in saved.warnings:
        click.echo(f"Warning: {warning}", err=True)
    held = ", ".join([*parts, _count(saved.homes, "persistent home")])
    click.echo(f"Wrote {file} ({file.stat().st_size / 1e6:.1f} MB): {held}.")
    if saved.has_key:
        click.echo("It holds the secrets' key, so whoever has the file can read every secret. Keep it safe.")
    elif without_keys and parts:
        click.echo("It holds neither the secrets' key nor the owner's token. Keep those elsewhere.")


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--check", "only_check", is_flag=True, help="Only check that the file is whole.")
def restore(file: Path, only_check: bool) -> None:
    """Bring a backup back, into an installation that has no data yet."""
    settings = load_settings()
    if not file.is_file():
        raise SetupError(f"{file} is read more than once, so it has to be a plain file.")
    with _naming_faults("The restore failed"), file.open("rb") as opened:
        reader = frames.Reader(opened, str(file))
        contents = checking.check(reader)
        made = f"{contents.heading.made_at:%Y-%m-%d %H:%M} UTC"
        if only_check:
            click.echo(f"{file} is whole. It was made at {made}.")
            return
        restoring.require_room(settings, contents)
        if contents.heading.migrations is None:
            restoring.restore_machine(reader, settings, contents)
            click.echo(
                f"Restored this machine as of {made}: {_count(len(contents.homes), 'persistent home')}."
            )
        else:
            _restore_all(reader, settings, contents, made)


def _restore_all(reader: frames.Reader, settings: Settings, contents: checking.Contents, made: str) -> None:
    from deskhand.cli.local.at_hand import database_at_hand
    from deskhand.cli.local.record import StackFiles
    from deskhand.store.release import scripts

    if set(contents.heading.migrations or ()) - scripts().keys():
        raise reader.too_new()
    if StackFiles(settings.data_dir).running():
        raise SetupError(
            f"A stack is running on {settings.data_dir}. Restore into an empty folder, with none."
        )
    with database_at_hand(settings) as with_database:
        on_hold = asyncio.run(restoring.restore_all(reader, with_database, contents))
    click.echo(f"Restored the installation as of {made}.")
    if on_hold.tasks:
        click.echo(
            f"Waiting for you: {_count(on_hold.tasks, 'unfinished task')}, which may have done more since."
        )
    if on_hold.schedules:
        click.echo(f"Paused: {_count(on_hold.schedules, 'schedule')}. Use `deskhand schedules resume`.")
    if on_hold.batches:
        click.echo(f"Paused batches: {on_hold.batches}. Use `deskhand batches resume`.")
    if on_hold.has_secrets and kept_files.SECRETS_KEY not in contents.kept:
        click.echo("The backup has no key to its secrets. Start with the DESKHAND_SECRETS_KEY that they had.")
    if kept_files.keys_folder():
        click.echo("Now run `docker compose down`, and then `docker compose up --wait`.")
    for path, name in kept_files.KEYS.items():
        if settings.database_url and path in contents.kept and not getattr(settings, name):
            click.echo(f"Give every service {variable(name)}, from {settings.data_dir / path}.")


def _source(settings: Settings) -> AbstractContextManager[Settings]:
    if (
        settings.database_url
        or (settings.data_dir / "postgres").exists()
        or (settings.data_dir / "local").exists()
    ):
        from deskhand.cli.local.at_hand import database_at_hand
        from deskhand.cli.local.stack import with_local_servers

        if with_local_servers(settings).database_url or (settings.data_dir / "postgres").exists():
            return database_at_hand(replace(settings, url=None))
    if not (settings.data_dir / kept_files.MACHINE_ID).exists():
        raise SetupError(
            f"There is nothing to back up in {settings.data_dir}. "
            "Run this on the server, with its DESKHAND_DATA_DIR or DESKHAND_DATABASE_URL."
        )
    return nullcontext(settings)


@contextmanager
def _naming_faults(outcome: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        where = f" ({error.filename!r})" if error.filename else ""
        raise SetupError(f"{outcome}: {error.strerror or error}{where}.") from None


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"
