"""What a person is asked to approve: whole, and so that the text itself can hide or forge nothing."""

import json
import re
import shutil
import sys
from collections.abc import Iterator

from rich.cells import chop_cells

from deskhand.client import ApprovalView, Status, TaskView

# Python counts these as printable, but they show as nothing: fillers, joiners and variation selectors.
_BLANK = re.compile(
    r"[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u2800\u3164\ufe00-\ufe0f\uffa0\U000e0100-\U000e01ef]"
)
_BAR, _WRAPPED = "     | ", "     + "


def what_waits(task: TaskView) -> str:
    """The plan or the calls. Every line that a model wrote is behind a bar."""
    if task.approval is None or task.approval.subject == "result":
        return ""
    lines = _plan(task) if task.approval.subject == "plan" else _calls(task.reason or "", task.approval)
    return "\n".join(lines)


def visible(text: str) -> str:
    """Each character that a terminal would obey, hide or fail to show is spelled out."""
    encoding = sys.stdout.encoding or "ascii"
    return "".join(
        char
        if char.isprintable() and not _BLANK.match(char) and char.encode(encoding, "ignore")
        else f"<U+{ord(char):04X}>"
        for char in text
    )


def _plan(task: TaskView) -> Iterator[str]:
    yield f"Its plan ({task.intent}) waits for approval."
    for number, step in enumerate(task.plan, 1):
        if step.status is not Status.COMPLETED:
            yield f"\n  Step {number}"
            yield from _quoted(step.goal)
            yield "    is done when"
            yield from _quoted(step.check)


def _calls(reason: str, approval: ApprovalView) -> Iterator[str]:
    yield "It asks for approval, because"
    yield from _quoted(reason)
    yield "\nApproving runs all of these, in order:"
    for index, call in enumerate(approval.calls):
        yield f"\n  Call {index + 1}" + (" (NEEDS APPROVAL)" if index in approval.marked else "")
        yield from _quoted(call.name)
        for name, value in call.input.items():
            plain = re.fullmatch(r"[a-z_]{1,30}", name)
            yield f"    with {name if plain else 'an argument named'}"
            if not plain:
                yield from (*_quoted(name), "    set to")
            yield from _quoted(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False))


def _quoted(text: str) -> Iterator[str]:
    # A terminal would wrap a long line to its left edge, where it could pass for one of ours.
    width = max(shutil.get_terminal_size().columns - len(_BAR) - 1, 10) if sys.stdout.isatty() else None
    for line in map(visible, text.split("\n")):
        first, *rest = chop_cells(line, width) if width and line else [line]
        yield _BAR + first
        yield from (_WRAPPED + piece for piece in rest)
