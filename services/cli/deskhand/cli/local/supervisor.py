"""Keeps children running, and stops them in the reverse of the order that they started in."""

import select
import signal
import socket
import time
from dataclasses import dataclass, field
from typing import Self

from deskhand.cli.local.child import STOP_S, Child
from deskhand.cli.local.output import notice
from deskhand.runtime.errors import SetupError

_STEADY_S = 10.0  # A child that lived this long was not crash-looping.
_FREE_RESTARTS = 3
_LONGEST_BACK_OFF_S = 30.0
_SETUP_EXIT_CODE = 2


class Stopped(Exception):
    """A signal asked the stack to stop, or nobody needs it any more."""


def back_off_s(early_deaths: int) -> float:
    if early_deaths <= _FREE_RESTARTS:
        return 0.0
    return min(_LONGEST_BACK_OFF_S, 2.0 ** min(early_deaths - _FREE_RESTARTS - 1, 10))


@dataclass
class _Watched:
    child: Child
    started_at: float = field(default_factory=time.monotonic)
    early_deaths: int = 0
    restart_at: float | None = None

    def tend(self, *, starting: bool) -> None:
        self.child.log.trim()
        if self.child.pid is not None:
            self.child.refresh()
            return
        if self.restart_at is None:
            self.restart_at = self._note_death(starting=starting)
        if time.monotonic() >= self.restart_at:
            self._restart()

    def _note_death(self, *, starting: bool) -> float:
        now = time.monotonic()
        self.early_deaths = self.early_deaths + 1 if now - self.started_at < _STEADY_S else 0
        delay_s = back_off_s(self.early_deaths)
        if starting and (delay_s or self.child.exit_code == _SETUP_EXIT_CODE):
            raise SetupError(self.child.obituary("cannot start"))
        notice(self.child.obituary("ended"))
        notice(f"Starting {self.child.name} again" + (f" in {delay_s:.0f} s." if delay_s else "."))
        return now + delay_s

    def _restart(self) -> None:
        try:
            self.child.start()
        except SetupError as error:
            notice(str(error))
            self.child.stop()
        self.started_at, self.restart_at = time.monotonic(), None


class Supervisor:
    def __init__(self) -> None:
        self._groups: list[list[_Watched]] = []
        self._signalled = False
        self._woken, self._waker = socket.socketpair()

    def __enter__(self) -> Self:
        self._waker.setblocking(False)
        signal.set_wakeup_fd(self._waker.fileno(), warn_on_full_buffer=False)
        signal.signal(signal.SIGCHLD, lambda *_: None)  # Only a handled signal wakes `tend`.
        signal.signal(signal.SIGINT, self._note_signal)
        signal.signal(signal.SIGTERM, self._note_signal)
        if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # Under nohup, outlive the terminal.
            signal.signal(signal.SIGHUP, self._note_signal)
        return self

    def start(self, *children: Child) -> None:
        """Children that start together also stop together."""
        self._stop_if_signalled()
        self._groups.append([_Watched(child) for child in children])
        for child in children:
            child.start()

    def tend(self, timeout_s: float, *, starting: bool) -> None:
        """Wait for a death or a signal. While the stack is starting, a child that cannot run is fatal."""
        if select.select([self._woken], [], [], timeout_s)[0]:
            self._woken.recv(4096)
        for group in self._groups:
            for watched in group:
                self._stop_if_signalled()
                watched.tend(starting=starting)

    def __exit__(self, *_: object) -> None:
        for group in reversed(self._groups):
            for watched in group:
                watched.child.ask_to_stop()
            deadline = time.monotonic() + STOP_S
            for watched in group:
                watched.child.wait_or_kill(deadline - time.monotonic())
        signal.set_wakeup_fd(-1)
        self._woken.close()
        self._waker.close()

    def _note_signal(self, *_: object) -> None:
        self._signalled = True

    def _stop_if_signalled(self) -> None:
        if self._signalled:
            raise Stopped
