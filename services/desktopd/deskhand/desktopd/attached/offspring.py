"""Ends the processes that a command started, and none of the person's own."""

from contextlib import suppress
from typing import Any

import psutil

# Every command gets a value of its own, which its processes inherit even if they leave its family.
MARK = "ATTACHED_COMMAND"
_ROUNDS = 20


def end_marked(prefix: str, leader: int | None = None) -> None:
    """`leader` is a child that has not been waited for, and may have dropped its mark."""
    for _ in range(_ROUNDS):  # One may start another while this runs.
        found = [each for each in psutil.process_iter() if _is_ours(each, prefix, leader)]
        if not found:
            return
        for process in [member for each in found for member in _family(each)]:
            with suppress(psutil.Error):
                process.kill()  # psutil checks that the id has not passed to another process.


def _is_ours(process: Any, prefix: str, leader: int | None) -> bool:
    with suppress(psutil.Error, OSError):
        if process.pid == leader:
            return bool(process.status() != psutil.STATUS_ZOMBIE)
        return bool(process.environ().get(MARK, "").startswith(prefix))
    return False


def _family(process: Any) -> list[Any]:
    with suppress(psutil.Error):
        return [process, *process.children(recursive=True)]
    return []
