"""Puts a backup that has been checked into an installation that has no data."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from deskhand.cli.backups import kept_files
from deskhand.cli.backups.checking import Contents
from deskhand.cli.backups.entries import Home, Node, Stored, Table
from deskhand.cli.backups.frames import Reader
from deskhand.cli.backups.homes import HomeBuilder, persistent_computers
from deskhand.desktopd.disk import exclusive_lock, remove_tree
from deskhand.events.values import Blob
from deskhand.runtime.errors import SetupError
from deskhand.runtime.settings import Settings

if TYPE_CHECKING:
    from deskhand.store.restoring import OnHold


def require_room(settings: Settings, contents: Contents) -> None:
    if next(persistent_computers(settings.data_dir), None):
        raise SetupError(
            f"{settings.data_dir} has persistent computers, and a restore overwrites nothing. "
            "Choose an empty DESKHAND_DATA_DIR."
        )
    key = contents.kept.get(kept_files.SECRETS_KEY)
    if not key or kept_files.keys_folder():
        return
    path = settings.data_dir / kept_files.SECRETS_KEY
    if path.exists() and path.read_bytes().strip() != key.strip():
        raise SetupError(
            f"{path} is the key to other secrets, and a restore overwrites nothing. "
            "Choose an empty DESKHAND_DATA_DIR."
        )
    if settings.secrets_key and key.strip() != settings.secrets_key.encode():
        raise SetupError(
            "DESKHAND_SECRETS_KEY is not the key in the backup, so its secrets would not open. "
            "Set the one that it was made with, or unset it to get that as a file."
        )


def restore_machine(reader: Reader, settings: Settings, contents: Contents) -> None:
    with _machine_restored(reader, settings, contents):
        pass


async def restore_all(reader: Reader, settings: Settings, contents: Contents) -> "OnHold":
    from deskhand.store.restoring import open_restore, require_empty

    await require_empty(settings)
    with _machine_restored(reader, settings, contents):
        async with open_restore(settings) as restore:
            for entry, data in reader.entries():
                if isinstance(entry, Table):
                    await restore.copy(entry.name, entry.columns, data)
                elif isinstance(entry, Stored):
                    await restore.put(Blob(entry.sha256, entry.size), data)
                elif isinstance(entry, Home):
                    break
            return await restore.finish(contents.heading.made_at)


@contextmanager
def _machine_restored(reader: Reader, settings: Settings, contents: Contents) -> Iterator[None]:
    """Files are made aside, and take their places only when the block has succeeded."""
    data_dir, aside = settings.data_dir, settings.data_dir / "restoring"
    keys_folder = kept_files.keys_folder()
    here = [path for path in contents.kept if not (keys_folder and path in kept_files.KEYS)]
    with _without_desktopd(data_dir / "desktopd"):
        remove_tree(aside)
        try:
            for path in here:
                kept_files.write_kept(aside, path, contents.kept[path])
            (aside / "homes").mkdir(mode=0o700, parents=True)
            if contents.homes:
                _build_homes(reader, aside / "homes")
                os.sync()
            yield
            if keys_folder:
                kept_files.write_keys(keys_folder, contents.kept)
            for path in here:
                for folder in reversed(Path(path).parents):
                    (data_dir / folder).mkdir(mode=0o700, exist_ok=True)
                (aside / path).replace(data_dir / path)
            for computer in contents.homes:
                (aside / "homes" / computer).rename(data_dir / "desktopd/computers" / computer)
        finally:
            remove_tree(aside)


def _build_homes(reader: Reader, folder: Path) -> None:
    builder: HomeBuilder | None = None
    try:
        for entry, data in reader.entries():
            if isinstance(entry, Home):
                finished, builder = builder, HomeBuilder(folder / entry.computer, b"".join(data))
                if finished:
                    finished.close()
            elif isinstance(entry, Node) and builder:
                builder.add(entry, data)
    finally:
        if builder:
            builder.close()


@contextmanager
def _without_desktopd(folder: Path) -> Iterator[None]:
    for each in (folder.parent, folder, folder / "computers"):
        each.mkdir(mode=0o700, parents=True, exist_ok=True)
    try:
        with exclusive_lock(folder / "lock"):
            yield
    except BlockingIOError:
        raise SetupError(f"desktopd is running on {folder.parent}. Stop it first.") from None
