"""What a computer has begun and what came of it: a file for each action, empty until it has ended."""

import asyncio
import hashlib
import time
from contextlib import suppress
from pathlib import Path

import msgspec

from deskhand.desktopd.reserve import write_with_reserve
from deskhand.desktopd.results import Result, unknown
from deskhand.desktopd.threads import write_in_thread

_KEPT_S, _SWEEP_EVERY_S = 7 * 24 * 3600, 3600


class Journal:
    def __init__(self, folder: Path) -> None:
        self._folder, self._swept_at = folder, time.monotonic()

    async def find(self, action_id: str) -> Result | None:
        """For an action that is not running now."""
        try:
            entry = await asyncio.to_thread(self._path(action_id).read_bytes)
        except FileNotFoundError:
            return None
        return msgspec.msgpack.decode(entry, type=Result) if entry else unknown("the computer restarted")

    async def begin(self, action_id: str) -> None:
        await write_in_thread(self._write, action_id, b"")

    async def finish(self, action_id: str, result: Result) -> Result:
        await write_in_thread(self._write, action_id, msgspec.msgpack.encode(result))
        return result

    async def forget_old(self) -> None:
        """Each new task starts a new journal. This is for a computer that only API clients use."""
        await write_in_thread(self._remove_before, time.time() - _KEPT_S)

    async def forget_old_now_and_then(self) -> None:
        """For a hold that may last for months."""
        if time.monotonic() - self._swept_at > _SWEEP_EVERY_S:
            self._swept_at = time.monotonic()
            await self.forget_old()

    async def forget_all(self) -> None:
        await write_in_thread(self._remove_before, float("inf"))

    def _remove_before(self, moment: float) -> None:
        for entry in self._folder.glob("*"):
            with suppress(FileNotFoundError):
                if entry.stat().st_mtime < moment:
                    entry.unlink()

    def _write(self, action_id: str, entry: bytes) -> None:
        write_with_reserve(self._folder.parent, self._path(action_id), entry)

    def _path(self, action_id: str) -> Path:
        return self._folder / hashlib.sha256(action_id.encode()).hexdigest()
