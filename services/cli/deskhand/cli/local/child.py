"""A child process that can be started again, and that dies with its parent."""

import ctypes
import os
import signal
import subprocess
import textwrap
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from deskhand.cli.local.output import LogFile
from deskhand.cli.local.waiting import holds_within
from deskhand.runtime.errors import SetupError

_PR_SET_PDEATHSIG = 1
_START_S = 120.0  # Postgres may have a long recovery to do.
STOP_S = 10.0


@dataclass(frozen=True)
class Account:
    uid: int
    gid: int


@dataclass(frozen=True)
class Command:
    argv: Sequence[str | Path]
    env: Mapping[str, str]
    cwd: str | None = None
    account: Account | None = None
    pass_fds: Sequence[int] = ()
    when_orphaned: signal.Signals | None = signal.SIGKILL

    def run(self, stdin: str = "") -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            self.argv, input=stdin, capture_output=True, text=True, errors="replace", **self.options()
        )

    def options(self) -> dict[str, Any]:
        options: dict[str, Any] = {
            "env": self.env,
            "cwd": self.cwd,
            "pass_fds": self.pass_fds,
            "start_new_session": True,  # Ctrl-C reaches the supervisor alone, which stops things in order.
            "preexec_fn": self.when_orphaned and _signal_when_orphaned(self.when_orphaned),
        }
        if self.account:
            options |= {"user": self.account.uid, "group": self.account.gid, "extra_groups": []}
        return options


def _signal_when_orphaned(number: signal.Signals) -> Callable[[], None]:
    """The kernel watches the thread that forked, so children are started from the main thread."""
    prctl, parent = ctypes.CDLL(None).prctl, os.getpid()

    def ask_kernel() -> None:
        prctl(_PR_SET_PDEATHSIG, ctypes.c_ulong(number))
        if os.getppid() != parent:
            os._exit(1)

    return ask_kernel


class Child:
    stop_signal = signal.SIGTERM

    def __init__(self, name: str, logs: Path) -> None:
        self.name = name
        self.log = LogFile(logs / f"{name}.log")
        self._process: subprocess.Popen[bytes] | None = None

    def start(self) -> None:
        raise NotImplementedError

    def refresh(self) -> None:
        """Called again and again while it runs."""

    @property
    def pid(self) -> int | None:
        """None unless it is running."""
        return self._process.pid if self._process and self._process.poll() is None else None

    @property
    def exit_code(self) -> int | None:
        return self._process.poll() if self._process else None

    def spawn(self, command: Command) -> None:
        try:
            with self.log.begin_run() as log:
                self._process = subprocess.Popen(
                    command.argv, stdin=subprocess.DEVNULL, stdout=log, stderr=log, **command.options()
                )
        except OSError as error:
            raise SetupError(f"Cannot start {self.name}: {error}. Run `deskhand doctor`.") from None

    def wait_until(self, answers: Callable[[], bool]) -> None:
        if not holds_within(_START_S, lambda: self.pid is None or answers()) or self.pid is None:
            raise SetupError(self.obituary("did not start"))

    def obituary(self, what_happened: str) -> str:
        code = self.exit_code
        how = "" if code is None else f" (signal {-code})" if code < 0 else f" (exit code {code})"
        last_words = textwrap.indent(self.log.last_words(), "  ")
        return f"{self.name} {what_happened}{how}. Its log is {self.log.path}\n{last_words}".strip()

    def ask_to_stop(self) -> None:
        if self._process:
            self._process.send_signal(self.stop_signal)

    def wait_or_kill(self, timeout_s: float) -> None:
        if self._process and not holds_within(timeout_s, lambda: self.pid is None):
            self._process.kill()
            self._process.wait()

    def stop(self) -> None:
        self.ask_to_stop()
        self.wait_or_kill(STOP_S)
