"""What a script has the model say."""

import json
from typing import Any

from .content import Json


class Reply:
    """One assistant turn, led by a signed thinking block unless `thinking` is None.

    A block may also be a plain dict, such as `{"type": "redacted_thinking"}`; the server signs it.
    With `stop_reason="max_tokens"`, a final tool call arrives with only part of its input.
    """

    def __init__(
        self,
        *blocks: Json,
        stop_reason: str | None = None,
        stop_details: Json | None = None,
        thinking: str | None = "",
        usage: Json | None = None,
    ) -> None:
        has_call = any(block["type"] == "tool_use" for block in blocks)
        self.blocks = blocks
        self.stop_reason = stop_reason or ("tool_use" if has_call else "end_turn")
        self.stop_details = stop_details
        self.thinking = thinking
        self.usage = usage or {}


def say(text: str) -> Reply:
    return Reply({"type": "text", "text": text})


def plan(intent: str, *steps: tuple[str, str]) -> Reply:
    """The planner's reply; each step is a (goal, check) pair."""
    return say(json.dumps({"intent": intent, "steps": [{"goal": g, "check": c} for g, c in steps]}))


def verdict(name: str, reason: str = "That is what the evidence shows.") -> Reply:
    return say(json.dumps({"verdict": name, "reason": reason}))


def text(s: str) -> Json:
    return {"type": "text", "text": s}


def tool(name: str, /, *, id_: str | None = None, **input: Any) -> Json:
    return {"type": "tool_use", "id": id_, "name": name, "input": input}


def computer(member: str, /, **input: Any) -> Json:
    """A toolset call, reshaped for the older single tool when the request declares that one."""
    return {**tool(member, **input), "toolset_name": "computer"}


def bash(command: str, *, id_: str | None = None) -> Json:
    return tool("bash", id_=id_, command=command)


def editor(command: str, **input: Any) -> Json:
    return tool("str_replace_based_edit_tool", command=command, **input)
