"""A task's result files as one zip, made as it is sent."""

import asyncio
import itertools
import re
import stat
import zipfile
from collections.abc import AsyncGenerator, Sequence
from datetime import datetime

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


async def zipped(blobs: Blobs, files: Sequence[File], at: datetime) -> AsyncGenerator[bytes]:
    outbox, taken = _Outbox(), set[str]()
    with zipfile.ZipFile(outbox, "w") as archive:
        for file in files:
            entry = zipfile.ZipInfo(_unused(safe_name(file.name), taken), at.timetuple()[:6])
            entry.compress_type, entry.file_size = zipfile.ZIP_DEFLATED, file.blob.size
            entry.external_attr = (stat.S_IFREG | (0o755 if file.executable else 0o644)) << 16
            with archive.open(entry, "w") as member:
                async for chunk in blobs.stream(file.blob):
                    await asyncio.to_thread(member.write, chunk)
                    if ready := outbox.take():
                        yield ready
    yield outbox.take()


def safe_name(name: str) -> str:
    """One that stays inside the folder where it is unpacked, on Windows too."""
    plain = re.sub(r"[\\:\x00-\x1f\x7f]", "_", name)
    return "/".join(part if part.strip(". ") else "_" for part in plain.split("/"))


def _unused(name: str, taken: set[str]) -> str:
    names = itertools.chain([name], (f"{name} ({number})" for number in itertools.count(2)))
    free = next(each for each in names if each not in taken)
    taken.add(free)
    return free
