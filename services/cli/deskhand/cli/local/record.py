"""How the processes that share a data folder find its stack, and agree on when it ends.

stack.json   what the supervisor says of itself, believed only while it holds stack.lock
users.lock   shared by every command that is using the stack
gate.lock    held briefly to start, join, leave or end the stack, so that those never interleave
wants-MODE   asks a temporary stack to do more
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from enum import IntEnum
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct

from deskhand.cli.local.locks import Lock
from deskhand.runtime.errors import SetupError


class Mode(IntEnum):
    """A stack's mode only ever rises."""

    READING = 1  # Temporary, and only the api: no task advances.
    WORKING = 2  # Temporary, with every service.
    LASTING = 3


class Urls(Struct, frozen=True):
    database: str
    database_owner: str | None
    nats: str
    desktopd_nats: str
    nats_host: str | None = None  # Where the bus listens, if it is this stack's own.


class Record(Struct, frozen=True):
    pid: int
    host: str
    port: int
    mode: Mode
    phase: Literal["starting", "ready", "stopping"] = "starting"
    urls: Urls | None = None


class AlreadyUp(SetupError):
    def __init__(self, data_dir: Path, record: Record) -> None:
        kind = "A stack" if record.mode is Mode.LASTING else "Another command's temporary stack"
        super().__init__(
            f"{kind} is already running on {data_dir} (pid {record.pid}, port {record.port}). "
            "Stop it with `deskhand down`, or give this one its own DESKHAND_DATA_DIR and DESKHAND_PORT."
        )


class StackFiles:
    def __init__(self, data_dir: Path) -> None:
        self.data_dir = data_dir
        self._folder = data_dir / "local"
        self._record = self._folder / "stack.json"

    def running(self) -> Record | None:
        if not os.path.exists(self._record):
            return None
        with self.lock("stack") as lock, suppress(FileNotFoundError):
            if not lock.try_take(shared=True):
                return msgspec.json.decode(self._record.read_bytes(), type=Record)
        return None

    def lock(self, name: Literal["stack", "users", "gate"]) -> Lock:
        with suppress(OSError):  # Lock names the fault.
            self.data_dir.mkdir(mode=0o700, parents=True)
        return Lock(self._folder / f"{name}.lock")

    @contextmanager
    def gate(self) -> Iterator[None]:
        with self.lock("gate") as gate:
            gate.take()
            yield

    @contextmanager
    def claimed(self, record: Record) -> Iterator[None]:
        with self.lock("stack") as lock:
            with self.gate():
                if not lock.try_take(shared=True):
                    raise AlreadyUp(self.data_dir, self.running() or record)
                for mode in Mode:
                    self._wish(mode).unlink(missing_ok=True)
                self.publish(record)  # Before the lock vouches for it: the old one may name a reused pid.
                lock.take()
            yield

    def publish(self, record: Record) -> None:
        draft = self._record.with_suffix(".draft")
        draft.touch(mode=0o600)
        draft.write_bytes(msgspec.json.encode(record))
        draft.replace(self._record)

    def ask_for(self, mode: Mode) -> None:
        self._wish(mode).touch()

    def wanted(self, record: Record) -> Mode:
        return max([record.mode, *(mode for mode in Mode if self._wish(mode).exists())])

    def _wish(self, mode: Mode) -> Path:
        return self._folder / f"wants-{mode.name.lower()}"
