"""Which addresses a sandbox may reach."""

import os
import re
from collections.abc import Collection
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from typing import NamedTuple

from deskhand.runtime.errors import SetupError
from deskhand.runtime.settings import Settings

_ENDPOINT = re.compile(r"(?:\[([0-9a-f:.]+)\]|([a-z0-9_](?:[a-z0-9_.-]*))):([0-9]{1,5})")
_GLOBAL_UNICAST, _NAT64 = ip_network("2000::/3"), ip_network("64:ff9b::/96")
# Python calls these global: protocol assignments, and the address of an Azure machine's own host.
_INTERNAL = (ip_network("192.0.0.0/24"), ip_network("168.63.129.16/32"))


class Endpoint(NamedTuple):
    host: str
    port: int

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"

    @property
    def is_loopback(self) -> bool:
        address = _address(self.host)
        return address.is_loopback if address else self.host == "localhost"


def parse_endpoint(text: str) -> Endpoint | None:
    match = _ENDPOINT.fullmatch(text.lower())
    if not match or not 0 < int(match[3]) < 65536:
        return None
    host = (match[1] or match[2]).rstrip(".")
    if address := _address(host):
        return Endpoint(str(address), int(match[3]))
    return None if match[1] else Endpoint(host, int(match[3]))


def parse_allow(value: str) -> tuple[Endpoint, ...]:
    """The entries of DESKHAND_SANDBOX_ALLOW, or a `SetupError`."""
    return tuple(dict.fromkeys(_entry(text.strip()) for text in value.split(",") if text.strip()))


def relayed_endpoints(settings: Settings) -> list[Endpoint]:
    """The loopback addresses that a sandbox finds at the same place as the host does."""
    return [entry for entry in parse_allow(settings.sandbox_allow) if entry.is_loopback]


def _entry(text: str) -> Endpoint:
    endpoint = parse_endpoint(text)
    if endpoint is None:
        raise SetupError(
            f"DESKHAND_SANDBOX_ALLOW is not valid: {text!r} is not host:port. "
            "Write it like 127.0.0.1:8000,intranet.example:443."
        )
    if endpoint.is_loopback and endpoint.port < 1024 and os.geteuid() != 0:
        raise SetupError(
            f"DESKHAND_SANDBOX_ALLOW is not valid: only root can relay {text!r}. "
            "Serve it on a port from 1024 up, or name another of this machine's addresses."
        )
    return endpoint


def is_listed(asked: Endpoint, address: str, allow: Collection[Endpoint]) -> bool:
    """Whether the operator allows `asked`, by its name or by the address that it resolved to."""
    return asked in allow or Endpoint(address, asked.port) in allow


def is_public(text: str) -> bool:
    address = ip_address(text)
    if isinstance(address, IPv6Address):
        embedded = IPv4Address(address.packed[-4:]) if address in _NAT64 else None
        if inner := embedded or address.ipv4_mapped or address.sixtofour:
            return is_public(str(inner))
        return address in _GLOBAL_UNICAST and address.is_global
    return address.is_global and not address.is_multicast and not any(address in net for net in _INTERNAL)


def _address(host: str) -> IPv4Address | IPv6Address | None:
    try:
        return ip_address(host)
    except ValueError:
        return None
