"""Tells an executor that is stuck from one that waits.

An action's mark is the call, what was on the screen and what came of it. An action that is made for
the third time with the same mark has changed nothing. So a loop of any short length is noticed, and
one in which anything moves, such as a progress bar, is not.
"""

import hashlib
import re
from datetime import datetime

import msgspec
from msgspec import Struct

from deskhand.events.task_events import ActionFinished
from deskhand.events.values import Call

_MARKS_KEPT = 24
_IDLE_ACTIONS = 3
# Waiting changes nothing by its nature, so it gets much longer.
_IDLE_WAITS, _IDLE_WAIT_S = 50, 300.0
_SHORTEST_HONEST_WAIT_S = 3.0
_WATCHING = ("wait", "screenshot", "zoom", "cursor_position", "browser_text", "browser_controls")
_SLEEP = re.compile(r"\bsleep[ (]+(\d{1,9})")


class Rut(Struct, frozen=True):
    marks: tuple[str, ...] = ()
    idle: tuple[str, ...] = ()  # The names of the latest actions, as long as each changed nothing.
    since: datetime | None = None
    idle_s: float = 0.0
    paces_itself: bool = False

    def after(self, action: ActionFinished, screen: str, at: datetime) -> "Rut":
        """`screen` names the last picture that the model saw."""
        if action.result.outcome == "not_run":
            return self
        mark = _mark(action, screen)
        marks, times = (*self.marks, mark)[-_MARKS_KEPT:], self.marks.count(mark)
        if times == 0:
            return Rut(marks)
        idle = (*self.idle, action.call.name) if times >= 2 else self.idle
        since = self.since or at
        return Rut(
            marks, idle, since, (at - since).total_seconds(), self.paces_itself or _sleeps(action.call)
        )

    def stuck(self) -> str | None:
        """A sentence on what is being repeated, once that has gone on too long."""
        names = ", ".join(name[:64] for name in dict.fromkeys(self.idle))
        if not self.paces_itself and sum(name not in _WATCHING for name in self.idle) >= _IDLE_ACTIONS:
            return f"It repeated the same actions ({names}), and nothing changed."
        if len(self.idle) >= _IDLE_WAITS or (len(self.idle) >= _IDLE_ACTIONS and self.idle_s >= _IDLE_WAIT_S):
            return f"It waited and looked ({names}) for {self.idle_s:.0f} s, and nothing changed."
        return None


def _mark(action: ActionFinished, screen: str) -> str:
    call, result = action.call, action.result
    picture = result.before or result.image
    seen = picture.sha256 if picture else screen if call.toolset else ""
    parts = (call.name, call.input, result.outcome, result.text, seen)
    return hashlib.sha256(msgspec.json.encode(parts, order="sorted")).hexdigest()[:16]


def _sleeps(call: Call) -> bool:
    if call.name == "wait":
        duration = call.input.get("duration")
        return isinstance(duration, int | float) and duration >= _SHORTEST_HONEST_WAIT_S
    program = str(call.input.get("command") or call.input.get("code") or "")
    return any(int(seconds) >= _SHORTEST_HONEST_WAIT_S for seconds in _SLEEP.findall(program))
