"""Anthropic's older models take one `computer` tool, with the action as an argument."""

import re
from collections.abc import Sequence

from deskhand.llm.blocks import Block, blocks_in
from deskhand.llm.dialect import Dialect
from deskhand.llm.functions import TOOLSET
from deskhand.tools.catalog import COMPUTER

BETAS = {"computer_20251124": "computer-use-2025-11-24", "computer_20250124": "computer-use-2025-01-24"}


def to_single_tool(dialect: Dialect, tools: list[Block], messages: Sequence[Block]) -> list[Block]:
    """Rewrites the calls and results in `messages`, and gives the tools to declare."""
    assert dialect.screen is not None
    width, height = dialect.screen
    single: Block = {"type": dialect.computer_tool, "name": COMPUTER}
    single |= {"display_width_px": width, "display_height_px": height}
    if dialect.computer_tool == "computer_20251124":
        single["enable_zoom"] = True
    for block in blocks_in(messages):
        if block.pop("toolset_name", None) == COMPUTER and block["type"] == "tool_use":
            block |= {"name": COMPUTER, "input": {"action": block["name"], **block["input"]}}
    return [single if tool.get("type") == TOOLSET else tool for tool in tools]


def from_single_tool(call: Block) -> None:
    if call.get("name") == COMPUTER and isinstance(call.get("input"), dict):
        action = call["input"].pop("action", None)
        call |= {"name": as_tool_name(action), "toolset_name": COMPUTER}


def as_tool_name(name: object) -> str:
    """Whatever a model calls, its name has to be valid when it is sent back."""
    return re.sub(r"[^a-zA-Z0-9_-]", "_", name)[:64] if name and isinstance(name, str) else "unnamed"
