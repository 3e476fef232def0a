"""From what a model calls an address to a URL."""

import re
from urllib.parse import quote

from deskhand.desktopd.guest.wire import Failure

_HOME = "/home/user"
_COMPLETE = re.compile(r"(https?://[^/\s]|file:///|about:blank$)", re.IGNORECASE)
_BARE = re.compile(r"(?P<host>[\w.-]+|\[[0-9a-f:]+\])(?P<port>:\d+)?([/?#].*)?", re.IGNORECASE)
_LOCAL = re.compile(r"localhost|[\d.]+|\[.*", re.IGNORECASE)


def url_of(address: str) -> str:
    address = address.strip()
    if _COMPLETE.match(address):
        return address
    if address.startswith(("/", "~/")):
        return "file://" + quote(re.sub("^~", _HOME, address))
    if bare := _BARE.fullmatch(address):
        return f"{'http' if bare['port'] or _LOCAL.fullmatch(bare['host']) else 'https'}://{address}"
    raise Failure(
        f"Cannot open {address[:200]!r}. Give an http, https or file address, such as https://example.com."
    )
