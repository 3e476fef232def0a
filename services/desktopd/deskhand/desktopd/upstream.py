"""The proxy that the host itself has been told to use."""

import base64
from contextlib import suppress
from dataclasses import dataclass, field
from ipaddress import ip_network
from urllib.parse import unquote_to_bytes, urlsplit
from urllib.request import getproxies_environment

from deskhand.desktopd.addresses import Address, Endpoint, as_address


@dataclass(frozen=True)
class Upstream:
    variable: str
    endpoint: Endpoint | None  # None if the variable is not an http:// or https:// address.
    is_tls: bool = False
    login: bytes = field(default=b"", repr=False)  # A whole header line, or nothing.


class HostProxies:
    def __init__(self) -> None:
        values = getproxies_environment()
        self._upstreams = {name: _parse(name, values[name]) for name in ("http", "https") if name in values}
        self._exempt = values.get("no", "").lower().replace(",", " ").split()

    def for_request(self, asked: Endpoint, addresses: list[Address], *, tunnel: bool) -> Upstream | None:
        if any(_exempts(entry, asked, addresses) for entry in self._exempt):
            return None
        return self._upstreams.get("https" if tunnel else "http")


def _parse(scheme: str, value: str) -> Upstream:
    with suppress(ValueError):
        url = urlsplit(value if "://" in value else f"http://{value}")
        if url.scheme in ("http", "https") and url.hostname:
            is_tls = url.scheme == "https"
            login = base64.b64encode(unquote_to_bytes(f"{url.username}:{url.password or ''}"))
            header = b"Proxy-Authorization: Basic " + login + b"\r\n" if url.username else b""
            endpoint = Endpoint(url.hostname, url.port or (443 if is_tls else 80))
            return Upstream(f"{scheme}_proxy", endpoint, is_tls, header)
    return Upstream(f"{scheme}_proxy", None)


def _exempts(entry: str, asked: Endpoint, addresses: list[Address]) -> bool:
    if "/" in entry or as_address(entry):
        with suppress(ValueError):
            return any(address in ip_network(entry, strict=False) for address in addresses)
    suffix = "." + entry.lstrip("*.")
    return entry == "*" or f".{asked.host}".endswith(suffix) or f".{asked}".endswith(suffix)
