"""An imported message in Anthropic's content blocks, with its pictures and documents read back."""

import base64
from collections.abc import Collection
from typing import Any

from deskhand.events.task_events import MessageImported
from deskhand.events.values import Blob, Piece
from deskhand.store.blobs import Blobs

Block = dict[str, Any]


async def blocks_of(blobs: Blobs, message: MessageImported, dropped: Collection[str]) -> list[Block]:
    """What a person did during a take-over is one block, of the type `take_over`, around its own."""
    blocks = []
    for passage in message.passages:
        inner = [await _block(blobs, piece, dropped) for piece in passage.pieces]
        if passage.kind == "result":
            error = {"is_error": True} if passage.failed else {}
            blocks.append({"type": "tool_result", "tool_use_id": passage.call_id, "content": inner} | error)
        elif passage.kind == "take_over":
            blocks.append({"type": "take_over", "content": inner})
        else:
            blocks += inner
    return blocks


async def _block(blobs: Blobs, piece: Piece, dropped: Collection[str]) -> Block:
    if call := piece.call:
        return {"type": "tool_use", "id": call.id, "name": call.name, "input": call.input}
    if file := piece.file:
        source = await _source(blobs, file.blob, piece.media_type)
        return {"type": "document", "source": source, "name": file.name, "size": file.blob.size}
    if piece.image and piece.image.sha256 not in dropped:
        return {"type": "image", "source": await _source(blobs, piece.image, piece.media_type)}
    if piece.kind == "thinking":
        return {"type": "thinking", "thinking": piece.text, "signature": piece.signature}
    if piece.kind == "sealed_thinking":
        return {"type": "redacted_thinking", "data": piece.signature}
    return {"type": "text", "text": "[Picture left out.]" if piece.image else piece.text}


async def _source(blobs: Blobs, blob: Blob, media_type: str) -> Block:
    data = base64.b64encode(await blobs.get(blob)).decode()
    return {"type": "base64", "media_type": media_type, "data": data}
