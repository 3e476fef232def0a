"""What a whole reply says, and whether it can be used."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, TypeVar

import msgspec

from deskhand.events.task_events import Flaw
from deskhand.events.values import Call
from deskhand.llm.blocks import Block
from deskhand.llm.streamed import Streamed
from deskhand.runtime.text import clean

T = TypeVar("T")

_DECODER = json.JSONDecoder(strict=False)  # Small models leave line breaks in their strings.
_OPENING = re.compile(r"\{(?!\{?[\w:.-]+\})")  # Not that of {name} or {{secret:NAME}}.


class Malformed(Exception):
    """The reply is not what its role asked for."""


def text_of(blocks: Sequence[Block]) -> str:
    return "\n\n".join(block["text"] for block in blocks if block["type"] == "text").strip()


def thinking_of(blocks: Sequence[Block]) -> str:
    return "\n\n".join(
        str(block.get("thinking") or "") for block in blocks if block["type"] == "thinking"
    ).strip()


def calls_in(blocks: Sequence[Block]) -> tuple[Call, ...]:
    uses = [block | {"toolset": block.get("toolset_name")} for block in blocks if block["type"] == "tool_use"]
    try:
        calls = msgspec.convert(uses, tuple[Call, ...])
    except msgspec.ValidationError as error:
        raise Malformed(f"A tool call is not valid: {error}.") from None
    if len({call.id for call in calls}) < len(calls):
        raise Malformed("Two tool calls have the same id.")
    return calls


def flaw_of(reply: Streamed, has_tools: bool) -> Flaw | None:
    calls = any(block["type"] == "tool_use" for block in reply.blocks)
    match reply.stop_reason:
        case "max_tokens":
            return Flaw("cut_off", "The reply was cut off at its token limit.")
        case "model_context_window_exceeded":
            return Flaw("too_long", "The conversation is longer than the model's context window.")
        case "schema_enforcement_failed":
            return Flaw("malformed", "The reply did not fit its schema.")
        case "refusal":
            details = (reply.stop_details.get(name) for name in ("category", "explanation"))
            return Flaw(
                "refused", f"It refused: {': '.join(map(str, filter(None, details))) or 'no reason given'}"
            )
        case "tool_use" | "end_turn" | "stop_sequence" if not calls and not text_of(reply.blocks):
            return Flaw("empty", "The reply was empty.")
        case "tool_use" if has_tools and calls:
            return Flaw("malformed", "A tool's input was not valid JSON.") if reply.broken_input else None
        case "end_turn" | "stop_sequence" if not calls:
            return None
        case "tool_use" | "end_turn" | "stop_sequence":
            return Flaw(
                "malformed", f"The reply's content does not fit its stop reason, {reply.stop_reason}."
            )
        case other:
            return Flaw("refused", f"It stopped for a reason that deskhand cannot go on from: {other!r}.")


def object_schema(**properties: dict[str, Any]) -> dict[str, Any]:
    return {
        "type": "object",
        "properties": properties,
        "required": [*properties],
        "additionalProperties": False,
    }


def parse_structured(text: str, kind: type[T], enum_field: str) -> T:
    """Enforcement varies, so validate here; `enum_field` is read in any letter case."""
    try:
        value: Any = clean(json_in(text))
        if isinstance(value, dict) and isinstance(value.get(enum_field), str):
            value[enum_field] = value[enum_field].strip().lower()
        return msgspec.convert(value, kind)
    except (ValueError, RecursionError, msgspec.ValidationError) as error:
        raise Malformed(f"The reply is not the JSON that was asked for: {error}.") from None


def json_in(text: str) -> Any:
    """The whole text as JSON, or else the one object that stands in a fence or among words."""
    with suppress(ValueError):
        return _DECODER.decode(text)
    found, end = [], 0
    while opening := _OPENING.search(text, end):
        value, end = _DECODER.raw_decode(text, opening.start())
        found.append(value)
    # Of two that differ, one may be quoted from a page.
    if not found or any(value != found[0] for value in found):
        raise ValueError("it must hold exactly one JSON object")
    return found[0]
