"""From a server's result to text and at most one picture."""

import base64
import io
import json
from typing import Any

from PIL import Image

_EDGE_PX, _MAX_PIXELS, _MAX_PNG_BYTES = 1280, 50_000_000, 1_500_000
_FORMATS = ("PNG", "JPEG", "GIF", "WEBP", "BMP")


def read_content(result: dict[str, Any]) -> tuple[str, bytes | None]:
    texts, picture, has_text = [], None, False
    for block in result.get("content", ()):
        part = block.get("resource", block)
        kind, data = part.get("mimeType") or "unknown type", part.get("data") or part.get("blob")
        source = f"[{part['uri']}]\n" if "uri" in part else ""
        if "text" in part:
            texts.append(source + part["text"])
            has_text |= block["type"] == "text" and bool(part["text"].strip())
        elif block["type"] == "resource_link":
            texts.append(f"[A link to {part['name']}: {part['uri']}] {part.get('description', '')}".strip())
        elif block["type"] != "image" and not kind.startswith("image/"):
            texts.append(f"{source}[Data of {kind} is left out: only text and pictures can be shown.]")
        elif picture:
            texts.append(f"{source}[A further picture is left out: a result shows only its first.]")
        elif (picture := _as_png(data or "")) is None:
            texts.append(f"{source}[A picture is left out: it is broken, too large or of an unknown kind.]")
    if (structured := result.get("structuredContent")) is not None:
        texts += (
            [] if has_text and _repeats(structured, texts) else [json.dumps(structured, ensure_ascii=False)]
        )
    return "\n".join(texts), picture


def _repeats(structured: object, texts: list[str]) -> bool:
    """Servers are asked to give their structured content as text too, and most do."""
    spellings = [structured]
    if isinstance(structured, dict) and len(structured) == 1:  # A plain value has to be wrapped.
        spellings += structured.values()
    values = [_parsed(text) for text in texts]
    return any(each in (texts, values) or each in texts or each in values for each in spellings)


def _parsed(text: str) -> object:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text


def _as_png(data: str) -> bytes | None:
    try:
        opened = Image.open(io.BytesIO(base64.b64decode(data)), formats=_FORMATS)
        if opened.width * opened.height > _MAX_PIXELS:
            return None
        picture, edge_px = opened.convert("RGBA" if opened.has_transparency_data else "RGB"), _EDGE_PX
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        return None
    picture.info = {}
    while True:
        picture.thumbnail((edge_px, edge_px))
        picture.save(png := io.BytesIO(), "PNG")
        if png.tell() <= _MAX_PNG_BYTES:
            return png.getvalue()
        edge_px = edge_px * 2 // 3
