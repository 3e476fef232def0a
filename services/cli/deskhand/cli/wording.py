"""Text, times and costs as lines for a terminal."""

import re
from datetime import datetime, timedelta

from deskhand.client import Status, TaskView
from deskhand.events.values import Usage

_MARKS = {Status.COMPLETED: "✓", Status.IN_PROGRESS: "▶", Status.PENDING: "·"}
# Controls, and what turns the direction of the text that follows.
_OBEYED = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """Text from a model or a page must not move the cursor, set the title or reach the clipboard."""
    return _OBEYED.sub("\ufffd", text.replace("\r\n", "\n"))


def one_line(text: str, width: int = 160) -> str:
    line = printable(" ".join(text.split()))
    return line if len(line) <= width else line[: width - 1] + "…"


def clock(elapsed: timedelta) -> str:
    minutes, seconds = divmod(max(int(elapsed.total_seconds()), 0), 60)
    return f"{minutes}:{seconds:02}"


def moment(at: datetime) -> str:
    return f"{at.astimezone():%Y-%m-%d %H:%M:%S %Z}"


def spending(usage: Usage) -> str:
    calls = f"{usage.model_calls} model call{'' if usage.model_calls == 1 else 's'}"
    return f"{calls} · {usage.input_tokens + usage.output_tokens:,} tokens · ${usage.usd:.4f}"


def checklist(task: TaskView) -> list[str]:
    return [
        f"{_MARKS.get(step.status, '✗')} {n}. {one_line(step.goal)}" for n, step in enumerate(task.plan, 1)
    ]
