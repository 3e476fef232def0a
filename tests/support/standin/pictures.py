"""Decoding and measuring images."""

import base64
import hashlib
import io
from dataclasses import dataclass
from math import ceil

from PIL import Image

PATCH_PX = 28
FORMATS = ("JPEG", "PNG", "GIF", "WEBP")


@dataclass(frozen=True)
class Picture:
    media_type: str
    width: int
    height: int

    @property
    def long_edge_px(self) -> int:
        return max(self.width, self.height)

    @property
    def tokens(self) -> int:
        return ceil(self.width / PATCH_PX) * ceil(self.height / PATCH_PX)


# Every turn resends every earlier screenshot. Keyed by hash, so that no pixels are kept.
_measured: dict[bytes, Picture | None] = {}


def measure(data: str) -> Picture | None:
    """The image that the base64 `data` holds, or None if it does not decode."""
    key = hashlib.sha256(data.encode()).digest()
    if key not in _measured:
        _measured[key] = decode(data)
    return _measured[key]


def decode(data: str) -> Picture | None:
    try:
        with Image.open(io.BytesIO(base64.b64decode(data, validate=True)), formats=FORMATS) as image:
            image.load()  # Opening reads only the header.
            return Picture(Image.MIME[image.format or ""], *image.size)
    except (ValueError, OSError, SyntaxError, Image.DecompressionBombError):
        return None
