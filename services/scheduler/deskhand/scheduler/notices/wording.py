"""A notice as plain text for a person."""

import json
import re
from datetime import UTC

from deskhand.events.values import Status
from deskhand.runtime.text import shorten
from deskhand.scheduler.notices.message import Message

_HEADLINES = {
    Status.NEEDS_HELP: "needs help",
    Status.NEEDS_REVIEW: "waits for review",
    Status.COMPLETED: "is completed",
    Status.FAILED: "has failed",
    Status.CANCELLED: "was cancelled",
}
_NAME_CHARACTERS, _QUOTE_CHARACTERS = 80, 1500
_CONTROLS = re.compile(r"[\x00-\x08\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
# The sign that opens a mention in a chat. A mail address is left whole.
_MENTION = re.compile(r"(?<![^\W_])@|@(?=everyone|here)|<(?=[!#@])")


def subject_of(message: Message) -> str:
    name = " ".join((message.title or message.description).split())
    if len(name) > _NAME_CHARACTERS:
        name = name[: _NAME_CHARACTERS - 1] + "…"
    # Mail programs would decode =?utf-8?…?= into any text at all.
    return f"A {message.about} {_HEADLINES[message.status]}: {_inert(name)}".replace("=?", "=\u200b?")


def body_of(message: Message) -> str:
    """Our own lines come first, since a chat cuts a long message off at its end."""
    lines = [message.url]
    if message.commands:
        lines += ["", "Answer it with:", *message.commands]
    if until := message.computer_until:
        kept = "preview" if message.status.ended else "desktop"
        lines += ["", f"Its {kept} is kept until {until.astimezone(UTC):%Y-%m-%d %H:%M:%S} UTC."]
    result = None if message.result is None else json.dumps(message.result, ensure_ascii=False)
    for heading, text in (("Why", message.reason), ("Report", message.report), ("Result", result)):
        if text:
            quoted = shorten(text, _QUOTE_CHARACTERS).splitlines()
            lines += ["", f"{heading}:", *(f"> {_inert(line)}" for line in quoted)]
    return "\n".join(lines)


def _inert(text: str) -> str:
    return _MENTION.sub("\\g<0>\u200b", _CONTROLS.sub("\ufffd", text))
