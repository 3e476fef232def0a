"""Anthropic's content blocks: the one form in which prompts and replies are kept, whatever the model."""

from collections.abc import Iterator, Sequence
from typing import Any

from deskhand.events.values import Blob

Block = dict[str, Any]

THINKING = ("thinking", "redacted_thinking")
_CHARS_PER_TOKEN, _TOKENS_PER_IMAGE = 3.5, 1400


def text_block(text: str) -> Block:
    return {"type": "text", "text": text}


def image_block(png: Blob) -> Block:
    """Stands for the picture in a stored prompt, so that its bytes are kept only once."""
    return {"type": "image", "source": {"type": "blob", "sha256": png.sha256, "size": png.size}}


def image_blocks(blocks: Sequence[Block]) -> list[Block]:
    inner = (block["content"] if block["type"] == "tool_result" else [block] for block in blocks)
    return [block for content in inner for block in content if block["type"] == "image"]


def blocks_in(messages: Sequence[Block]) -> Iterator[Block]:
    return (block for message in messages for block in message["content"])


def estimated_tokens(value: object) -> int:
    """Of a request or a reply, for a model that reports no count."""
    match value:
        case {"type": "image" | "image_url"}:
            return _TOKENS_PER_IMAGE
        case dict():
            return sum(map(estimated_tokens, value.values()))
        case list():
            return sum(map(estimated_tokens, value))
        case _:
            return 1 + int(len(str(value)) / _CHARS_PER_TOKEN)
