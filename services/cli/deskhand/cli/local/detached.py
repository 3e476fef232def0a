"""Starting a stack that belongs to no terminal, and stopping a stack from outside."""

import os
import signal
from contextlib import suppress
from pathlib import Path

from deskhand.cli.local.child import Child, Command
from deskhand.cli.local.output import notice
from deskhand.cli.local.record import Mode, Record, StackFiles
from deskhand.cli.local.services import DESKHAND, environment_for
from deskhand.cli.local.waiting import holds_within
from deskhand.runtime.errors import SetupError
from deskhand.runtime.settings import Settings

_STOP_S = 60.0


class DetachedUp(Child):
    """Outlives the command that starts it, because other commands may have joined by then."""

    def __init__(self, settings: Settings, mode: Mode) -> None:
        super().__init__("up", settings.data_dir / "logs")
        self._settings = settings
        self._mode = mode

    def start(self) -> None:
        """Does nothing while the last attempt runs. One that lost to a rival is followed by another."""
        if self.pid is not None:
            return
        if self.exit_code:
            refusal = f"\n{self.log.last_words(lines=30)}".partition("\nError: ")[2]
            raise SetupError(refusal or self.obituary("ended"))
        if self._mode is Mode.LASTING:
            notice("Starting deskhand in the background. `deskhand down` stops it.")
        elif self._mode is Mode.WORKING:
            notice("Starting deskhand for this command. `deskhand up` keeps it running.")
        argv = [*DESKHAND, "up", "--detached", self._mode.name.lower()]
        self.spawn(Command(argv, environment_for(self._settings), when_orphaned=None))


def stop_stack(files: StackFiles) -> Record | None:
    """Returns once it has gone. Call it inside the gate, so that no other stack takes its place meanwhile."""
    record = files.running()
    for number in (signal.SIGTERM, signal.SIGKILL):
        if record is None or files.running() is None:  # Only the lock proves that the pid is still the stack.
            break
        try:
            os.kill(record.pid, number)
        except ProcessLookupError:
            break
        except PermissionError:
            raise SetupError(
                f"The stack (pid {record.pid}) belongs to another user. Stop it as them."
            ) from None
        holds_within(_STOP_S, lambda: _has_exited(record.pid))
    return record


def _has_exited(pid: int) -> bool:
    with suppress(FileNotFoundError, ProcessLookupError):
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2].startswith("Z")
    return True
