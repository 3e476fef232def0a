"""Typed text, as the parts that go to one field each."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from deskhand.events.values import Trace


def parts_of(text: str) -> list[str]:
    """Each but the first begins with its tab or newline."""
    first, *rest = re.split(r"([\t\n])", re.sub(r"\r\n?", "\n", text))
    return [first, *(key + words for key, words in zip(rest[::2], rest[1::2], strict=True))]


def filled_in(typed: str, asked: str) -> str:
    """The words that stand for placeholders. No mask knows a one-time code."""
    return " ".join(word for word in typed.split() if word not in asked)


def joined(traces: Sequence[Trace | None], asked: str) -> Trace | None:
    """Of one action that was typed in several goes."""
    known = [each for each in traces if each]
    if len(known) < len(traces):
        return None
    fields = (*(field for each in known[:-1] for field in each.fields[:-1]), *known[-1].fields)
    if len(fields) != (count := len(parts_of(asked))):  # A secret has a tab or a newline of its own.
        fields = (fields[0], *[None] * (count - 1))
    first, sent = known[0], any(each.sent for each in known)
    return replace(known[-1], before=first.before, fields=fields, sent=sent, sent_before=first.sent_before)
