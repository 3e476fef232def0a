"""The sites on which a secret may be typed: a host or `*.host`, with or without a port."""

import re
from collections.abc import Iterable
from urllib.parse import urlsplit

_HOST = re.compile(r"(\*\.)?[a-z0-9_-]+(\.[a-z0-9_-]+)*|[0-9a-f:]+")
_PORTS = {"http": 80, "https": 443}


def site_of(given: str) -> str:
    """Also of an address that was pasted whole. Raises `ValueError`."""
    parts = urlsplit(given.strip() if "://" in given else f"//{given.strip()}")
    host = (parts.hostname or "").removesuffix(".").encode("idna").decode()
    if not _HOST.fullmatch(host) or parts.scheme not in ("", *_PORTS) or parts.username is not None:
        raise ValueError(given)
    return (f"[{host}]" if ":" in host else host) + (f":{parts.port}" if parts.port else "")


def is_listed(origin: str, sites: Iterable[str]) -> bool:
    """`origin` is a page's, as the browser gives it."""
    page = urlsplit(origin)
    if page.scheme not in _PORTS or not page.hostname:
        return False
    return any(_covers(site, page.hostname, page.port or _PORTS[page.scheme]) for site in sites)


def _covers(site: str, host: str, port: int) -> bool:
    listed = urlsplit(f"//{site}")
    wanted = listed.hostname or ""
    is_host = host.endswith(wanted[1:]) if wanted.startswith("*.") else host == wanted
    return is_host and listed.port in (None, port)
