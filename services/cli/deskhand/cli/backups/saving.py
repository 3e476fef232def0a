"""Makes a backup. The database's part is one snapshot; homes are read just after it."""

import hashlib
from collections.abc import AsyncIterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from importlib.metadata import version

from deskhand.cli.backups import kept_files
from deskhand.cli.backups.entries import Heading, Kept, Stored, Table
from deskhand.cli.backups.frames import Writer
from deskhand.cli.backups.homes import persistent_computers, save_home
from deskhand.events.values import Blob
from deskhand.runtime.settings import Settings


@dataclass
class Saved:
    events: int = 0
    blobs: int = 0
    homes: int = 0
    has_key: bool = False
    warnings: list[str] = field(default_factory=list)


async def save(writer: Writer, settings: Settings, *, with_keys: bool) -> Saved:
    """Without a database in `settings`, only this machine's part."""
    saved = Saved()
    if settings.database_url:
        await _save_database(writer, settings, saved, with_keys)
    else:
        _begin(writer, settings, None, {})
    for folder, record in persistent_computers(settings.data_dir):
        saved.homes += 1
        left_out = save_home(writer, folder, record)
        saved.warnings += [f"Left out of the home of {folder.name}: {each}." for each in left_out[:20]]
        saved.warnings += [f"And {len(left_out) - 20} more."] if len(left_out) > 20 else []
    return saved


def _begin(
    writer: Writer, settings: Settings, migrations: tuple[str, ...] | None, keys: dict[str, bytes]
) -> None:
    writer.begin(Heading(datetime.now(UTC), version("deskhand"), migrations))
    for path, content in (keys | kept_files.enrolment_of(settings.data_dir)).items():
        writer.begin(Kept(path), content)


async def _save_database(writer: Writer, settings: Settings, saved: Saved, with_keys: bool) -> None:
    # Late, because a machine that runs only desktopd may have no database driver.
    from deskhand.store.blobs import MissingBlob
    from deskhand.store.snapshot import open_snapshot

    keys = kept_files.keys_of(settings) if with_keys else {}
    saved.has_key = kept_files.SECRETS_KEY in keys
    async with open_snapshot(settings) as snapshot:
        _begin(writer, settings, snapshot.migrations, keys)
        for name, columns in (await snapshot.tables()).items():
            writer.begin(Table(name, columns))
            rows = await snapshot.copy(name, writer.write)
            saved.events += rows if name == "events" else 0
            if name == "secret_values" and rows and with_keys and not saved.has_key:
                saved.warnings.append(
                    "The secrets' key is not in it: set DESKHAND_SECRETS_KEY here for that."
                )
        async for blob in snapshot.blobs():
            try:
                if await _save_blob(writer, blob, snapshot.read(blob)):
                    saved.blobs += 1
                else:
                    saved.warnings.append(f"The blob {blob.sha256} is damaged where it is stored.")
            except MissingBlob as lost:
                saved.warnings.append(str(lost))
        if elsewhere := await snapshot.machines_with_homes() - {_machine_of(settings)}:
            machines = ", ".join(sorted(elsewhere))
            saved.warnings.append(f"The homes on {machines} are not in it. Run `deskhand backup` there too.")


async def _save_blob(writer: Writer, blob: Blob, chunks: AsyncIterator[bytes]) -> bool:
    """A damaged one is left short, like a lost one. At its full size it would fail the whole file's check."""
    writer.begin(Stored(blob.sha256, blob.size), deflate=False)  # Most of their bytes are PNG.
    digest, last = hashlib.sha256(), b""
    async for chunk in chunks:
        writer.write(last)
        digest.update(last := chunk)
    if is_whole := digest.hexdigest() == blob.sha256:
        writer.write(last)
    return is_whole


def _machine_of(settings: Settings) -> str:
    return kept_files.enrolment_of(settings.data_dir).get(kept_files.MACHINE_ID, b"").decode().strip()
