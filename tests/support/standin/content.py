"""Reading the blocks of a request, and telling when two are the same."""

import hashlib
import json
from collections.abc import Iterator
from typing import Any

Json = dict[str, Any]

THINKING_TYPES = ("thinking", "redacted_thinking")


def as_blocks(content: str | list[Json] | None) -> list[Json]:
    """A string is shorthand for one text block."""
    if not content:
        return []
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


def inner_blocks(block: Json) -> list[Json]:
    return as_blocks(block.get("content")) if block.get("type") == "tool_result" else []


def walk(content: str | list[Json] | None, path: str = "") -> Iterator[tuple[str, Json]]:
    """Each block with its path, those inside tool results included."""
    for index, block in enumerate(as_blocks(content)):
        yield f"{path}.{index}", block
        yield from walk(inner_blocks(block), f"{path}.{index}.content")


def walk_messages(messages: list[Json]) -> Iterator[tuple[str, Json]]:
    for index, message in enumerate(messages):
        yield from walk(message["content"], f"messages.{index}.content")


def output_schema(body: Json) -> Json | None:
    return (body.get("output_config", {}).get("format") or {}).get("schema")


def without_cache_marker(block: Json) -> Json:
    # Not a blind recursion: a tool's input or schema may have a key of the same name.
    bare = {key: value for key, value in block.items() if key != "cache_control"}
    if inner := inner_blocks(block):
        bare["content"] = [without_cache_marker(each) for each in inner]
    return bare


def digest(*parts: object) -> str:
    """A hash of JSON values that ignores the order of keys."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:24]
