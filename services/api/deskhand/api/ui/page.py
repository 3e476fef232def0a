"""The built page and its assets. They hold nothing private, so they need no credentials."""

import asyncio
import gzip
import re
from functools import lru_cache
from pathlib import Path

from msgspec import Struct

BUILT = Path(__file__).parent / "built"

_FILE = re.compile(r"/ui/((?:assets/)?[\w-][\w.-]{0,200}\.(\w+))", re.ASCII)
_HTML, _PLAIN = "text/html; charset=utf-8", "text/plain; charset=utf-8"
_TEXTS = {
    "js": "text/javascript; charset=utf-8",
    "css": "text/css; charset=utf-8",
    "svg": "image/svg+xml",
    "webmanifest": "application/manifest+json",
}
_TYPES = _TEXTS | {"woff2": "font/woff2", "woff": "font/woff", "png": "image/png", "ico": "image/x-icon"}
_NOT_BUILT = b"""<!doctype html>
<html lang="en"><meta name="color-scheme" content="light dark"><title>deskhand</title>
<body style="font: 16px/1.5 system-ui; max-width: 34em; margin: 20vh auto; padding: 1em">
<h1>The page is not built</h1>
<p>deskhand is running, and its commands and API work.
Run <code>make setup</code> in its source folder, and then reload.</p>
"""


class Answer(Struct, frozen=True):
    status: int
    headers: dict[str, str]
    body: bytes = b""


def is_page(path: str) -> bool:
    return re.fullmatch(r"/|/ui(?!/(api|live)(/|$))(/.*)?", path, re.DOTALL) is not None


class WebPage:
    def __init__(self, preview_origins: str) -> None:
        self._policy = "; ".join(
            [
                "default-src 'none'",
                "script-src 'self'",
                "style-src 'self' 'unsafe-inline'",  # xterm.js writes its own style elements.
                "img-src 'self' data: blob:",  # noVNC draws the pointer and JPEG tiles from these.
                "font-src 'self'",
                "connect-src 'self'",
                "manifest-src 'self'",
                f"frame-src {preview_origins}",
                "frame-ancestors 'none'",
                "base-uri 'none'",
                "form-action 'none'",
            ]
        )

    async def answer(self, method: str, path: str, accepted_encodings: str) -> Answer:
        if method not in ("GET", "HEAD"):
            return Answer(405, {"allow": "GET, HEAD"})
        if path in ("/", "/ui"):
            return Answer(307, {"location": "/ui/"})
        # From disk each time, so that a new build needs no restart.
        return await asyncio.to_thread(self._read, path, "gzip" in accepted_encodings)

    def _read(self, path: str, takes_gzip: bool) -> Answer:
        is_hashed = path.startswith("/ui/assets/")
        if (named := _FILE.fullmatch(path)) and named[2] in _TYPES and (body := _contents(named[1])):
            caching = "public, max-age=31536000, immutable" if is_hashed else "no-cache"
            headers = {"content-type": _TYPES[named[2]], "cache-control": caching, "vary": "accept-encoding"}
            if takes_gzip and named[2] in _TEXTS:
                return Answer(200, headers | {"content-encoding": "gzip"}, _gzipped(body))
            return Answer(200, headers, body)
        if is_hashed:
            return Answer(404, {"content-type": _PLAIN}, b"There is no such file. Reload the page.\n")
        index = _contents("index.html")
        headers = {
            "content-type": _HTML,
            "cache-control": "no-cache",
            "content-security-policy": self._policy,
            "cross-origin-opener-policy": "same-origin",
        }
        return Answer(200 if index else 503, headers, index or _NOT_BUILT)


def _contents(name: str) -> bytes | None:
    try:
        return (BUILT / name).read_bytes()
    except OSError:
        return None


@lru_cache(maxsize=64)
def _gzipped(body: bytes) -> bytes:
    return gzip.compress(body, mtime=0)
