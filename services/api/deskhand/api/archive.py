"""Zips that are made as they are sent, such as that of a task's result files."""

import asyncio
import itertools
import re
import stat
import zipfile
from collections.abc import AsyncGenerator, AsyncIterator, Sequence
from datetime import datetime

from msgspec import Struct

from deskhand.events.values import File
from deskhand.store.blobs import Blobs


class _Outbox:
    """It cannot seek, so `zipfile` puts each checksum after its file and never looks back."""

    def __init__(self) -> None:
        self._parts: list[bytes] = []

    def write(self, data: bytes) -> int:
        self._parts.append(data)
        return len(data)

    def flush(self) -> None:
        pass

    def close(self) -> None:
        pass

    def take(self) -> bytes:
        parts, self._parts = self._parts, []
        return b"".join(parts)


class Member(Struct, frozen=True):
    name: str
    size: int
    first: bytes = b""
    rest: AsyncIterator[bytes] | None = None
    executable: bool = False
    compressed: bool = True


def zipped(blobs: Blobs, files: Sequence[File], at: datetime) -> AsyncGenerator[bytes]:
    async def members() -> AsyncIterator[Member]:
        taken = set[str]()
        for file in files:
            name = _unused(safe_name(file.name), taken)
            yield Member(name, file.blob.size, rest=blobs.stream(file.blob), executable=file.executable)

    return zip_of(members(), at)


async def zip_of(members: AsyncIterator[Member], at: datetime) -> AsyncGenerator[bytes]:
    outbox = _Outbox()
    with zipfile.ZipFile(outbox, "w") as archive:
        async for member in members:
            entry = zipfile.ZipInfo(member.name, at.timetuple()[:6])
            entry.compress_type = zipfile.ZIP_DEFLATED if member.compressed else zipfile.ZIP_STORED
            entry.file_size = member.size
            entry.external_attr = (stat.S_IFREG | (0o755 if member.executable else 0o644)) << 16
            with archive.open(entry, "w") as file:
                async for chunk in _chunks_of(member):
                    await asyncio.to_thread(file.write, chunk)
                    if ready := outbox.take():
                        yield ready
    yield outbox.take()


async def _chunks_of(member: Member) -> AsyncIterator[bytes]:
    yield member.first
    if member.rest:
        async for chunk in member.rest:
            yield chunk


def safe_name(name: str) -> str:
    """One that stays inside the folder where it is unpacked, on Windows too."""
    plain = re.sub(r"[\\:\x00-\x1f\x7f]", "_", name)
    return "/".join(part if part.strip(". ") else "_" for part in plain.split("/"))


def _unused(name: str, taken: set[str]) -> str:
    names = itertools.chain([name], (f"{name} ({number})" for number in itertools.count(2)))
    free = next(each for each in names if each not in taken)
    taken.add(free)
    return free
