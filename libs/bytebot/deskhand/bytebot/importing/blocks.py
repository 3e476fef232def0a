"""A message's content blocks as passages. A damaged block costs only itself, and leaves a mark."""

from collections.abc import Callable
from typing import Any

from msgspec.structs import replace

from deskhand.bytebot.importing.calls import HIDDEN, words_for
from deskhand.bytebot.importing.contents import (
    MAX_CHARS,
    Keeper,
    from_base64,
    from_json,
    plain_name,
    require_fit,
)
from deskhand.bytebot.importing.source import Damaged
from deskhand.events.values import Call, Passage, Piece
from deskhand.runtime.prose import masked
from deskhand.runtime.text import clean, is_clean

_MAX_BLOCKS, _NAME_CHARS = 1000, 200


class BlockReader:
    def __init__(self, keeper: Keeper, complain: Callable[[str], None]) -> None:
        self._keeper, self._complain = keeper, complain

    async def passages(self, content: str | None) -> tuple[Passage, ...]:
        """Raises `Damaged` if there are no blocks to go through."""
        passages: list[Passage] = []
        for number, block in enumerate(_listed(from_json(content)), start=1):
            passage = await self._passage(block, f"Block {number}")
            if passages and passages[-1].kind == passage.kind == "own":
                passage = Passage("own", passages.pop().pieces + passage.pieces)
            passages.append(passage)
        return tuple(passages)

    async def _passage(self, block: Any, place: str) -> Passage:
        try:
            match block:
                case {"type": "tool_result", "tool_use_id": str(call_id)}:
                    pieces = await self._inside(block, place)
                    return Passage("result", pieces, self._name(call_id), block.get("is_error") is True)
                case {"type": "user_action"}:
                    return Passage("take_over", await self._inside(block, place))
        except Damaged as damage:
            return Passage("own", self._missing(place, damage))
        return Passage("own", await self._pieces(block, place))

    async def _inside(self, block: dict[str, Any], place: str) -> tuple[Piece, ...]:
        pieces: list[Piece] = []
        for number, inner in enumerate(_listed(block.get("content") or []), start=1):
            pieces += await self._pieces(inner, f"{place}.{number}")
        return tuple(pieces)

    async def _pieces(self, block: Any, place: str) -> tuple[Piece, ...]:
        try:
            match block:
                case {"type": "text", "text": str(text)}:
                    return await self._with_whole(Piece("text", self._clean(text)))
                case {"type": "thinking", "thinking": str(text)}:
                    signature = self._signature(block.get("signature"))
                    return await self._with_whole(Piece("thinking", self._clean(text), signature=signature))
                case {"type": "redacted_thinking", "data": str(data)}:
                    return (Piece("sealed_thinking", signature=self._signature(data)),)
                case {"type": "image", "source": {"data": str(data)}}:
                    return (await self._keeper.picture(from_base64(data)),)
                case {"type": "document", "source": {"data": str(data)} as source}:
                    name = plain_name(self._clean(str(block.get("name") or "document")), set())
                    file = await self._keeper.file(name, from_base64(data))
                    media_type = self._name(str(source.get("media_type") or "application/octet-stream"))
                    return (Piece("document", file=file, media_type=media_type),)
                case {"type": "tool_use", "id": str(call_id), "name": str(name), "input": dict(given)}:
                    return (self._call(call_id, name, given),)
                case _:
                    raise Damaged("has an unknown type, or lacks a field of its type")
        except Damaged as damage:
            return self._missing(place, damage)

    def _call(self, call_id: str, name: str, given: dict[str, Any]) -> Piece:
        require_fit(given)
        if given.get("isSensitive") and "text" in given:  # Bytebot hid it in its page, and stored it.
            given = given | {"text": HIDDEN}
        call = masked(Call(self._name(call_id), self._name(name), self._clean(given)), self._keeper.mask)
        return Piece("call", words_for(call), call)

    async def _with_whole(self, piece: Piece) -> tuple[Piece, ...]:
        """A text that is too long for an event is cut there, and follows whole as a document."""
        fitted = replace(piece, text=self._keeper.text(piece.text))
        if len(piece.text) <= MAX_CHARS:
            return (fitted,)
        whole = await self._keeper.file("whole text.txt", piece.text.encode())
        return fitted, Piece("document", file=whole, media_type="text/plain")

    def _missing(self, place: str, damage: Damaged) -> tuple[Piece]:
        self._complain(f"{place} {damage}, and is left out.")
        return (Piece("missing", f"[Left out by the import: something that {damage}.]"),)

    def _signature(self, value: object) -> str:
        return self._keeper.text(self._clean(value)) if isinstance(value, str) else ""

    def _name(self, text: str) -> str:
        return self._keeper.mask.text(self._clean(text))[:_NAME_CHARS]

    def _clean(self, value: Any) -> Any:
        if isinstance(value, str) and is_clean(value):
            return value
        if (cleaned := clean(value)) != value:
            self._complain("It holds a NUL or half a character, which is now U+FFFD.")
        return cleaned


def _listed(content: Any) -> list[Any]:
    if isinstance(content, str):  # As Anthropic's API allows.
        return [{"type": "text", "text": content}]
    if not isinstance(content, list):
        raise Damaged("holds no list of blocks")
    if len(content) > _MAX_BLOCKS:
        raise Damaged(f"holds over {_MAX_BLOCKS} blocks")
    return content
