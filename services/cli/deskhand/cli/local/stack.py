"""How a command gets a server: it uses the one that is up, or starts one."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from msgspec.structs import replace

from deskhand.cli.local.detached import DetachedUp, stop_stack
from deskhand.cli.local.gateway import live_processes, why_not_ready
from deskhand.cli.local.ports import LOOPBACK
from deskhand.cli.local.record import Mode, Record, StackFiles
from deskhand.cli.local.waiting import POLL_S, holds_within
from deskhand.runtime.errors import SetupError
from deskhand.runtime.settings import Settings

_READY_S = 30.0
_DEFAULTS = Settings()


@dataclass(frozen=True)
class Stack:
    settings: Settings
    borrowed: bool  # True if it goes on running when no command is using it.


def with_local_servers(settings: Settings) -> Settings:
    """`settings` with what it leaves open filled in from its data folder's stack, if that is running."""
    record = StackFiles(settings.data_dir).running()
    if record is None:
        return settings
    if settings.url is None and settings.port in (_DEFAULTS.port, record.port):
        host = record.host if settings.host == _DEFAULTS.host else settings.host
        settings = replace(settings, host=host, port=record.port)
    if (urls := record.urls) and settings.database_url is None:
        settings = replace(settings, database_url=urls.database, database_owner_url=urls.database_owner)
    return replace(settings, nats_url=settings.nats_url or (urls.nats if urls else None))


@contextmanager
def ensure_stack(settings: Settings, *, workers: bool = True) -> Iterator[Stack]:
    """A temporary stack lives while any command is inside this block. Without workers no task advances."""
    with _using(settings, Mode.WORKING if workers else Mode.READING) as stack:
        yield stack


def start_in_background(settings: Settings) -> Settings:
    """A stack that lasts until `deskhand down`. A temporary one that is running becomes lasting."""
    with _using(settings, Mode.LASTING) as stack:
        return stack.settings


@contextmanager
def _using(settings: Settings, mode: Mode) -> Iterator[Stack]:
    files = StackFiles(settings.data_dir)
    if settings.url and not _names_local_stack(settings.url, files.running()):
        if why := why_not_ready(settings, workers=False):
            raise SetupError(
                f"No deskhand answers at {settings.url}: {why}. "
                "Start it there, correct DESKHAND_URL, or unset that to use a local stack."
            )
        yield Stack(_once_ready(settings, mode), borrowed=True)
    elif files.running() is None and is_served_by_a_fleet(settings):
        yield Stack(_once_ready(settings, mode), borrowed=True)
    else:
        up = DetachedUp(settings, mode)
        with _as_user(files, up):
            record = _await_stack(files, up, mode)
            _require_same_port(settings, record)
            yield Stack(_once_ready(with_local_servers(settings), mode), borrowed=record.mode is Mode.LASTING)


def _names_local_stack(url: str, record: Record | None) -> bool:
    if record is None:
        return False
    return url.rstrip("/") in (
        f"http://{host}:{record.port}" for host in (record.host, LOOPBACK, "localhost")
    )


def is_served_by_a_fleet(settings: Settings) -> bool:
    """`deskhand serve api` leaves no record, but it takes our token, as another folder's stack would not."""
    return bool(settings.token or settings.database_url) and live_processes(settings) is not None


@contextmanager
def _as_user(files: StackFiles, up: DetachedUp) -> Iterator[None]:
    with files.lock("users") as users:
        with files.gate():
            users.take(shared=True)
        try:
            yield
        finally:
            with files.gate():
                users.release()
                record = files.running()
                if users.try_take() and not (record and files.wanted(record) is Mode.LASTING):
                    stop_stack(files)
                if not (record and record.pid == up.pid):
                    up.stop()  # Not the stack: it was interrupted early, or lost to a rival.
                users.release()


def _await_stack(files: StackFiles, up: DetachedUp, mode: Mode) -> Record:
    """Has no deadline of its own: a stack that cannot become ready ends, and says why."""
    while True:
        record = files.running()
        if record is None:
            up.start()
        elif record.mode < mode:
            files.ask_for(mode)
        elif record.phase == "ready":
            return record
        time.sleep(POLL_S)


def _require_same_port(settings: Settings, record: Record) -> None:
    if settings.url is None and settings.port not in (_DEFAULTS.port, record.port):
        raise SetupError(
            f"The stack of {settings.data_dir} is on port {record.port}, not {settings.port}. "
            "Unset DESKHAND_PORT, or stop that stack with `deskhand down`."
        )


def _once_ready(settings: Settings, mode: Mode) -> Settings:
    workers = mode is not Mode.READING
    if not holds_within(_READY_S, lambda: why_not_ready(settings, workers=workers) is None, poll_s=0.2):
        why = why_not_ready(settings, workers=workers)
        raise SetupError(f"{settings.server_url} is not ready: {why}. Run `deskhand doctor`.")
    return settings
