"""Puts a streamed reply together.

The SDK's own reader completes half a tool input into something plausible, and raises on half an
emoji. Here an input is parsed whole or not at all, and its text is cleaned later with the rest.
"""

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from deskhand.runtime.storable import require_storable

_MAX_DIGITS, _MAX_DEPTH = 1000, 64
_TEXT_OF_DELTA = {"text_delta": "text", "thinking_delta": "thinking", "signature_delta": "signature"}


@dataclass
class Streamed:
    blocks: list[dict[str, Any]] = field(default_factory=list)
    tokens: dict[str, Any] = field(default_factory=dict)
    estimated: bool = False  # The server gave no count of the prompt.
    stop_reason: str = ""
    stop_details: dict[str, Any] = field(default_factory=dict)
    whole: bool = False
    broken_input: bool = False
    words: Callable[[], tuple[str, str]] | None = None  # From a reader that fills `blocks` only at the end.
    _inputs: dict[int, str] = field(default_factory=dict)

    def add(self, event: dict[str, Any]) -> None:
        match event["type"]:
            case "message_start":
                self._count(event["message"].get("usage"))
            case "content_block_start":
                self.blocks.append(dict(event["content_block"]))
            case "content_block_delta":
                self._extend(event["index"], event["delta"])
            case "message_delta":
                self.stop_reason = str(event["delta"].get("stop_reason") or "")
                self.stop_details = dict(event["delta"].get("stop_details") or {})
                self._count(event.get("usage"))
            case "message_stop":
                self._finish()

    def so_far(self) -> tuple[str, str]:
        """Its text and its thinking."""
        return self.words() if self.words else (self._joined("text"), self._joined("thinking"))

    def _joined(self, kind: str) -> str:
        return "\n\n".join(str(block[kind]) for block in self.blocks if block.get(kind))

    def _count(self, usage: dict[str, Any] | None) -> None:
        self.tokens |= {name: count for name, count in (usage or {}).items() if isinstance(count, int)}

    def _extend(self, index: int, delta: dict[str, Any]) -> None:
        if name := _TEXT_OF_DELTA.get(delta["type"]):
            self.blocks[index][name] = self.blocks[index].get(name, "") + delta[name]
        elif delta["type"] == "input_json_delta":
            self._inputs[index] = self._inputs.get(index, "") + delta["partial_json"]

    def _finish(self) -> None:
        for index, source in self._inputs.items():
            try:
                self.blocks[index]["input"] = parse_input(source or "{}")
            except ValueError:
                self.broken_input = True
        # The API refuses blank text when it is sent back.
        self.blocks = [block for block in self.blocks if block["type"] != "text" or block["text"].strip()]
        self.whole = True


def parse_input(source: str) -> Any:
    """Raises `ValueError` unless it is JSON that can be stored and sent back."""
    try:
        value = json.loads(source, parse_int=_short_integer, strict=False)
    except RecursionError:
        raise ValueError("It is nested too deeply.") from None
    require_storable(value, max_depth=_MAX_DEPTH, as_it_is=False)
    return value


def _short_integer(digits: str) -> int:
    if len(digits) > _MAX_DIGITS:
        raise ValueError("An integer this long could be stored, but not read again.")
    return int(digits)
