"""Plausible token counts, and the prompt cache."""

import json
from collections.abc import Iterator
from math import ceil
from threading import Lock
from typing import NamedTuple

from .content import Json, as_blocks, digest, inner_blocks, without_cache_marker
from .models import MODELS, Model
from .pictures import measure

CHARS_PER_TOKEN = 4
LOOKBACK_BLOCKS = 20


class Prefix(NamedTuple):
    """The prompt up to and including one block."""

    key: str
    tokens: int
    is_breakpoint: bool


class PromptCache:
    """Entries never expire, and no prompt is too short to cache."""

    def __init__(self) -> None:
        self._keys: set[str] = set()
        self._lock = Lock()

    def charge(self, body: Json) -> dict[str, int]:
        """The request's input usage. What it marks is cached from now on."""
        prefixes = list(prefixes_of(body))
        marked = [index for index, prefix in enumerate(prefixes) if prefix.is_breakpoint]
        if body.get("cache_control"):
            marked.append(len(prefixes) - 1)
        in_reach = [p for end in marked for p in prefixes[max(0, end - LOOKBACK_BLOCKS) : end + 1]]
        with self._lock:
            read = max((prefix.tokens for prefix in in_reach if prefix.key in self._keys), default=0)
            self._keys.update(prefixes[index].key for index in marked)
        cached = prefixes[marked[-1]].tokens if marked else 0
        return {
            "input_tokens": prefixes[-1].tokens - cached,
            "cache_creation_input_tokens": cached - read,
            "cache_read_input_tokens": read,
        }


def prompt_blocks(body: Json) -> Iterator[tuple[str, Json]]:
    """Each block with who it is from, in the order the cache sees them."""
    yield from (("tools", tool) for tool in body.get("tools", []))
    yield from (("system", block) for block in as_blocks(body.get("system")))
    for message in body["messages"]:
        yield from ((message["role"], block) for block in as_blocks(message["content"]))


def prefixes_of(body: Json) -> Iterator[Prefix]:
    key, tokens = body["model"], 0
    for source, block in prompt_blocks(body):
        key = digest(key, source, without_cache_marker(block))
        tokens += block_tokens(block, MODELS[body["model"]])
        yield Prefix(key, tokens, cache_markers(block) > 0)


def cache_markers(block: Json) -> int:
    return sum(bool(each.get("cache_control")) for each in [block, *inner_blocks(block)])


def block_tokens(block: Json, model: Model) -> int:
    match block.get("type"):
        case "text" | "thinking" as kind:
            return text_tokens(block[kind])
        case "image":
            picture = measure(block["source"]["data"])
            return min(picture.tokens, model.image_tokens) if picture else 0  # Larger ones are shrunk.
        case "tool_result":
            return sum(block_tokens(inner, model) for inner in inner_blocks(block))
        case _:
            return text_tokens(json.dumps(without_cache_marker(block)))


def text_tokens(text: str) -> int:
    return ceil(len(text) / CHARS_PER_TOKEN)
