"""write_file and read_file. A failure with the file itself is an answer, as Bytebot has it."""

import asyncio
import base64
import re
import secrets
from pathlib import PurePosixPath
from typing import Any

from deskhand.bus import desks
from deskhand.bytebot.desktop.computer import FOLDER, SharedComputer
from deskhand.bytebot.errors import Refusal
from deskhand.events.desk import CHUNK_BYTES, Chunk, ReadBytes
from deskhand.events.direct import WriteBytes
from deskhand.events.team.rights import Caller
from deskhand.runtime.masked_files import HoldsSecret, masked_file
from deskhand.store import vault

_MOST_MB = 50
_MEDIA_TYPES = {
    **{kind: f"application/{kind}" for kind in ("pdf", "json", "xml", "rtf")},
    **{kind: f"image/{kind}" for kind in ("png", "jpeg", "webp", "gif")},
    **{kind: f"text/{kind}" for kind in ("html", "csv")},
    "doc": "application/msword",
    "docx": "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
    "epub": "application/epub+zip",
    "jpg": "image/jpeg",
    "odt": "application/vnd.oasis.opendocument.text",
    "svg": "image/svg+xml",
    "txt": "text/plain",
}


async def write_file(shared: SharedComputer, caller: Caller, path: str, encoded: str) -> dict[str, Any]:
    target, upload = str(PurePosixPath(FOLDER, path)), secrets.token_hex(8)
    data = await asyncio.to_thread(decoded, encoded)
    for offset in range(0, max(len(data), 1), CHUNK_BYTES):
        end = offset + CHUNK_BYTES
        acted = await shared.act(
            caller, WriteBytes(target, upload, offset, data[offset:end], end >= len(data))
        )
        if acted.outcome != "ok":
            return _failure(f"Error writing file: {acted.text}")
    return {"message": f"File written successfully to: {target}"}


async def read_file(shared: SharedComputer, caller: Caller, path: str) -> dict[str, Any]:
    target, computer, data = PurePosixPath(FOLDER, path), await shared.running(caller), bytearray()
    caller.require("operator", computer.workspace)
    try:
        while True:
            chunk = await shared.ask(computer, ReadBytes(computer.id, str(target), len(data)), Chunk)
            data += chunk.data
            if len(data) > _MOST_MB * 2**20:
                return _failure(f"Error reading file: it has more than {_MOST_MB} MB. Split it first.")
            if len(chunk.data) < CHUNK_BYTES:
                break
        mask = await vault.mask_in(shared.tasks.database, computer.workspace)
        shown = await asyncio.to_thread(masked_file, bytes(data), mask)
    except (desks.Refused, HoldsSecret) as error:
        return _failure(f"Error reading file: {error}")
    return {
        "data": base64.b64encode(shown).decode(),
        "name": target.name,
        "size": len(shown),
        "mediaType": _MEDIA_TYPES.get(target.suffix[1:].lower(), "application/octet-stream"),
    }


def decoded(text: str) -> bytes:
    """As Node takes it: wrapped, unpadded or for a URL. But what is not base64 is refused, not skipped."""
    bare = re.sub(r"\s+", "", text.rpartition("base64,")[2]).rstrip("=")
    try:
        return base64.b64decode(bare + "=" * (-len(bare) % 4), altchars=b"-_", validate=True)
    except ValueError:
        raise Refusal(400, "data: it is not base64. Encode the file's bytes first.") from None


def _failure(message: str) -> dict[str, Any]:
    return {"success": False, "message": message, "error": message}
