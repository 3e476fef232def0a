"""Reads an export. It may come from a stranger, so nothing is unpacked to disk and every read is bounded."""

import hashlib
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec
from msgspec import Struct

from deskhand.cli.replaying.past import Damaged, Dropped, Past, making_sense
from deskhand.cli.wording import one_line
from deskhand.events import exports
from deskhand.events.values import Blob
from deskhand.events.views import EventView
from deskhand.runtime.errors import SetupError

_PART_BYTES, _BLOB_BYTES, _MOST_EVENTS = 64 * 2**20, 32 * 2**20, 100_000
_UNREADABLE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, ValueError, NotImplementedError)


class _Format(Struct):
    format: int


@contextmanager
def opened(path: Path) -> Iterator[Past]:
    """Damage that shows while it is open is explained in the same way."""
    name = one_line(str(path), 4096)
    try:
        with _zip_at(path, name) as archive:
            with making_sense():
                past = _Export(archive, name).past()
            yield past
    except Damaged as damage:
        raise SetupError(f"{name} cannot be read: {one_line(str(damage), 300)}. Export it again.") from None


def _zip_at(path: Path, name: str) -> zipfile.ZipFile:
    if path.is_dir():
        raise SetupError(f"{name} is a folder. Give the export itself, or zip the folder again.")
    try:
        return zipfile.ZipFile(path)
    except (FileNotFoundError, PermissionError) as error:
        raise SetupError(f"Cannot open {name}: {error.strerror}.") from None
    except _UNREADABLE:
        raise Damaged("it is not a zip file, or it has been cut short") from None


class _Export:
    def __init__(self, archive: zipfile.ZipFile, name: str) -> None:
        self._archive, self._name = archive, name
        self._entries = {each.filename.replace("\\", "/"): each for each in archive.infolist()}
        # A file manager that zips it again puts it in a folder.
        found = [each for each in self._entries if each.rpartition("/")[2] == exports.MANIFEST]
        if len(found) != 1:
            holds = "several tasks" if found else f"no {exports.MANIFEST}"
            raise SetupError(f"{name} holds {holds}. Give a file that `deskhand export` wrote.")
        self._folder = found[0].removesuffix(exports.MANIFEST)

    def past(self) -> Past:
        written = self._read(exports.MANIFEST, _PART_BYTES)
        if (number := msgspec.json.decode(written, type=_Format).format) > exports.FORMAT:
            raise SetupError(
                f"{self._name} is in format {number}, from a newer deskhand. Upgrade this one to open it."
            )
        manifest = msgspec.json.decode(written, type=exports.Manifest)
        self._dropped = set(manifest.dropped)
        lines = self._read(exports.EVENTS, _PART_BYTES)
        if lines.count(b"\n") > _MOST_EVENTS:
            raise Damaged(f"it has more than {_MOST_EVENTS:,} events")
        events = msgspec.json.Decoder(EventView).decode_lines(lines)
        is_whole = all(each.version == place and each.at.tzinfo for place, each in enumerate(events, 1))
        if not (events and is_whole and len(events) == manifest.task.version):
            raise Damaged("some of its events are missing, or out of order")
        if not re.fullmatch(r"[\w-]{1,64}", manifest.task.id, re.ASCII):
            raise Damaged("its task's id is not one")
        return Past(manifest.task, events, self._blob)

    def _blob(self, blob: Blob) -> bytes:
        if blob.sha256 in self._dropped:
            raise Dropped
        data = self._read(exports.BLOBS + blob.sha256, _BLOB_BYTES)
        if Blob(hashlib.sha256(data).hexdigest(), len(data)) != blob:
            raise Damaged(f"{exports.BLOBS}{blob.sha256} has been altered")
        return data

    def _read(self, part: str, limit: int) -> bytes:
        if (entry := self._entries.get(self._folder + part)) is None:
            raise Damaged(f"{part} is missing")
        if entry.file_size > limit:
            raise Damaged(f"{part} unpacks to more than {limit // 2**20} MiB")
        # Only these two are unpacked piece by piece.
        if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) or entry.flag_bits & 1:
            raise Damaged("it has a password, or a kind of compression other than deflate")
        try:
            with self._archive.open(entry) as file:
                return file.read(entry.file_size + 1)
        except _UNREADABLE as error:
            raise Damaged(f"{part} is damaged ({error})") from None
