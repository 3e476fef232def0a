"""Signing thinking blocks, and checking them when they are replayed.

A signature carries all that is needed to check it, so one stand-in honours another's.
"""

import base64
from typing import NamedTuple

from .content import THINKING_TYPES, Json, as_blocks, digest, walk, without_cache_marker
from .rejection import Rejection, require

NO_PREDECESSOR = "none"


class Signature(NamedTuple):
    prefix: str  # Digest of the system prompt, the tools and the earlier messages.
    predecessor: str  # The seal of the thinking block before this one.
    seal: str  # Digest of the two above and the block's text.

    @classmethod
    def over(cls, block: Json, prefix: str, predecessor: str) -> "Signature":
        return cls(prefix, predecessor, digest(prefix, predecessor, block.get("thinking")))


class ThinkingChain:
    """Checks the thinking in a request's history, then signs the thinking of its reply."""

    def __init__(self, body: Json) -> None:
        self._prefix = digest(bound_blocks(body.get("system")), bound_blocks(body.get("tools")))
        self._last_seal = NO_PREDECESSOR
        for index, message in enumerate(body["messages"]):
            self._follow(message, f"messages.{index}.content")

    def sign(self, block: Json) -> Json:
        signature = Signature.over(block, self._prefix, self._last_seal)
        self._last_seal = signature.seal
        return {**block, signature_field(block): base64.b64encode(".".join(signature).encode()).decode()}

    def _follow(self, message: Json, path: str) -> None:
        for block_path, block in walk(message["content"], path):
            if block["type"] in THINKING_TYPES:
                self._verify(block, f"{block_path}: Invalid `signature` in `{block['type']}` block.")
        # A message of nothing but thinking disappears when thinking is stripped.
        if bound := bound_blocks(message["content"]):
            self._prefix = digest(self._prefix, message["role"], bound)

    def _verify(self, block: Json, invalid: str) -> None:
        signature = read_signature(block, invalid)
        require(
            signature == Signature.over(block, signature.prefix, signature.predecessor),
            f"{invalid} The block was modified.",
        )
        require(
            signature.prefix == self._prefix, f"{invalid} The block is bound to a different conversation."
        )
        require(
            self._last_seal in (NO_PREDECESSOR, signature.predecessor),
            f"{invalid} It does not follow the thinking block that it was written after.",
        )
        self._last_seal = signature.seal


def bound_blocks(content: str | list[Json] | None) -> list[Json]:
    return [without_cache_marker(b) for b in as_blocks(content) if b.get("type") not in THINKING_TYPES]


def signature_field(block: Json) -> str:
    return "signature" if block["type"] == "thinking" else "data"


def read_signature(block: Json, invalid: str) -> Signature:
    try:
        prefix, predecessor, seal = base64.b64decode(block[signature_field(block)]).decode().split(".")
    except ValueError:
        raise Rejection(f"{invalid} The block is not signed.") from None
    return Signature(prefix, predecessor, seal)
