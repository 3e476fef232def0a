"""A row's text, JSON and base64, made fit to be stored: checked, masked, and put away as blobs."""

import binascii
import io
import json
import re
from collections.abc import Awaitable, Callable
from pathlib import PurePosixPath
from typing import Any

from PIL import Image

from deskhand.bytebot.importing.source import Damaged
from deskhand.events.values import Blob, File, Piece
from deskhand.runtime.masked_files import HoldsSecret, masked_file
from deskhand.runtime.masking import Mask
from deskhand.runtime.storable import Unstorable, require_storable
from deskhand.runtime.text import shorten

MAX_CHARS = 200_000
_PICTURE_FORMATS = ("PNG", "JPEG", "GIF", "WEBP")


class Keeper:
    def __init__(self, put: Callable[[bytes], Awaitable[Blob]], mask: Mask) -> None:
        self._put, self.mask = put, mask

    def text(self, text: str) -> str:
        """Masked before it is cut, which could leave half of a secret."""
        return shorten(self.mask.text(text), MAX_CHARS)

    async def file(self, name: str, data: bytes) -> File:
        try:
            return File(self.mask.text(name), await self._put(masked_file(data, self.mask)))
        except HoldsSecret:
            raise Damaged("holds a secret's value, and is not text in which that could be masked") from None

    async def picture(self, data: bytes) -> Piece:
        try:
            with Image.open(io.BytesIO(data), formats=_PICTURE_FORMATS) as image:
                pixels, media_type = image.size, image.get_format_mimetype() or ""
        except (OSError, ValueError, Image.DecompressionBombError):
            raise Damaged("is not a picture") from None
        return Piece("image", image=await self._put(data), pixels=pixels, media_type=media_type)


def from_base64(text: str) -> bytes:
    """As Bytebot took it: after any `data:` prefix, wrapped or not, padded or not, in either alphabet."""
    bare = text.rpartition("base64,")[2].encode(errors="replace")
    bare = bare.translate(bytes.maketrans(b"-_", b"+/"), b" \t\r\n").rstrip(b"=")
    try:
        return binascii.a2b_base64(bare + b"=" * (-len(bare) % 4), strict_mode=True)
    except binascii.Error:
        raise Damaged("is not base64") from None


def from_json(text: str | None) -> Any:
    try:
        return json.loads(text or "null")
    except (ValueError, RecursionError):
        raise Damaged("is not JSON that can be read") from None


def require_fit(value: object) -> None:
    """For JSON that goes into an event as it is."""
    try:
        require_storable(value, as_it_is=False)
    except Unstorable as error:
        raise Damaged(f"cannot be stored, since {error}") from None
    if len(json.dumps(value, ensure_ascii=False)) > MAX_CHARS:
        raise Damaged(f"is over {MAX_CHARS:,} characters")


def plain_name(name: str, taken: set[str]) -> str:
    """With no folder, short enough for a file system, and none of `taken`."""
    last = re.sub(r"[\x00-\x1f]", "_", re.split(r"[/\\]", name)[-1])
    path = PurePosixPath(last if last.strip(". ") else "file")
    stem, suffix = path.stem.encode()[:200].decode(errors="ignore"), path.suffix[:10]
    plain, number = last if last == path.name and len(last.encode()) <= 255 else stem + suffix, 1
    while plain in taken:
        number += 1
        plain = f"{stem} ({number}){suffix}"
    return plain
