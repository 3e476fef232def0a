"""The file: a line that names the format, then frames of a kind, a length, a checksum and a payload.

A frame is an entry as JSON, or up to 1 MiB of the last entry's data, plain or deflated. Each checksum
takes in the one before it, so a frame that is lost or out of place shows too.
"""

import os
import struct
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import msgspec

from deskhand.cli.backups.entries import End, Entry, describe
from deskhand.desktopd.disk import sync_folder
from deskhand.runtime.errors import SetupError

CHUNK_BYTES = 1024 * 1024
_NAME, _FORMAT = b"deskhand backup ", b"1\n"
_HEAD = struct.Struct(">cII")
_ENTRY, _PLAIN, _DEFLATED = b"E", b"P", b"Z"

Entries = Iterator[tuple[Entry, Iterator[bytes]]]


class Writer:
    def __init__(self, file: IO[bytes]) -> None:
        self._file, self._checksum, self._waiting, self._deflates = file, 0, bytearray(), True
        file.write(_NAME + _FORMAT)

    def begin(self, entry: Entry, data: bytes = b"", *, deflate: bool = True) -> None:
        self._flush(leave=0)
        self._frame(_ENTRY, msgspec.json.encode(entry))
        self._deflates = deflate
        self.write(data)

    def write(self, data: bytes | memoryview) -> None:
        self._waiting += data
        self._flush(leave=CHUNK_BYTES - 1)

    def _flush(self, leave: int) -> None:
        while len(self._waiting) > leave:
            chunk = bytes(self._waiting[:CHUNK_BYTES])
            del self._waiting[:CHUNK_BYTES]
            deflated = zlib.compress(chunk, 1) if self._deflates else chunk
            self._frame(*((_DEFLATED, deflated) if len(deflated) < len(chunk) else (_PLAIN, chunk)))

    def _frame(self, kind: bytes, payload: bytes) -> None:
        self._checksum = zlib.crc32(payload, zlib.crc32(kind, self._checksum))
        self._file.write(_HEAD.pack(kind, len(payload), self._checksum) + payload)


@contextmanager
def writing(path: Path) -> Iterator[Writer]:
    """The file appears whole or not at all, and only its owner can read it."""
    descriptor, draft = tempfile.mkstemp(".draft", ".deskhand-backup-", path.parent)
    try:
        with os.fdopen(descriptor, "wb") as file:
            yield (writer := Writer(file))
            writer.begin(End())
            file.flush()
            os.fsync(file.fileno())
        os.replace(draft, path)
        sync_folder(path.parent)
    finally:
        Path(draft).unlink(missing_ok=True)


class Reader:
    def __init__(self, file: IO[bytes], name: str) -> None:
        self._file, self._name = file, name
        self._checksum, self._place = 0, "its start"
        self._next: bytes | None = None

    def entries(self) -> Entries:
        """From the start, each with its data. Data that is not read is still checked."""
        self._file.seek(0)
        self._checksum, line = 0, self._file.readline(64)
        if not line.startswith(_NAME):
            raise SetupError(f"{self._name} is not a backup that `deskhand backup` made.")
        if line != _NAME + _FORMAT:
            raise self.too_new()
        if any(self._data()):
            raise self.damaged("it starts with stray data")
        while not isinstance(entry := self._entry(), End):
            self._place = describe(entry)
            yield entry, (data := self._data())
            for _ in data:
                pass
        if self._file.read(1):
            raise self.damaged("something follows its end")

    def damaged(self, how: str) -> SetupError:
        return SetupError(
            f"{self._name} is damaged near byte {self._file.tell()}, at {self._place}: {how}. "
            "Nothing was restored. Use another copy."
        )

    def too_new(self) -> SetupError:
        return SetupError(f"{self._name} was made by a newer deskhand. Restore it with that release.")

    def _entry(self) -> Entry:
        try:
            entry: Entry = msgspec.json.decode(self._next or b"", type=Entry)
        except msgspec.DecodeError:
            raise self.too_new() from None  # Its checksum holds.
        return entry

    def _data(self) -> Iterator[bytes]:
        while True:
            kind, length, checksum = _HEAD.unpack(self._read(_HEAD.size))
            if length > CHUNK_BYTES:
                raise self.damaged("a length is wrong")
            payload = self._read(length)
            self._checksum = zlib.crc32(payload, zlib.crc32(kind, self._checksum))
            if checksum != self._checksum:
                raise self.damaged("its checksum does not match")
            if kind == _ENTRY:
                self._next = payload
                return
            yield self._inflated(payload) if kind == _DEFLATED else payload

    def _inflated(self, payload: bytes) -> bytes:
        try:
            chunk = (inflating := zlib.decompressobj()).decompress(payload, CHUNK_BYTES + 1)
        except zlib.error as error:
            raise self.damaged(str(error)) from None
        if not inflating.eof:
            raise self.damaged("a part is too large")
        return chunk

    def _read(self, count: int) -> bytes:
        if len(data := self._file.read(count)) < count:
            raise self.damaged("the file is cut short")
        return data
