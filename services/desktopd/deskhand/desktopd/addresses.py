"""Addresses, and the entries of the allow list."""

import os
import re
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network
from typing import Literal, NamedTuple

from deskhand.runtime.errors import SetupError
from deskhand.runtime.settings import Settings

Address = IPv4Address | IPv6Address
# "host" is one of this machine's own addresses. "special" covers link-local and cloud metadata.
Scope = Literal["public", "private", "host", "loopback", "special"]

_NAME = r"[a-z0-9_][a-z0-9_.-]{0,253}"
_ENDPOINT = re.compile(rf"(?:\[([0-9a-f:.]{{2,45}})\]|({_NAME})):([0-9]{{1,5}})")
_ENTRY = re.compile(rf"(\[[0-9a-f:./]+\]|[0-9a-f:.]+/[0-9]+|(?:\*\.)?{_NAME})(?::([0-9]{{1,5}}))?")
_GLOBAL_UNICAST, _NAT64 = ip_network("2000::/3"), ip_network("64:ff9b::/96")
# Python takes some of these for global or merely private. Clouds keep their hosts' services there.
_SPECIAL = tuple(
    map(
        ip_network,
        ("0.0.0.0/8", "192.0.0.0/24", "168.63.129.16", "100.100.100.200", "fd00:ec2::/32", "::/96"),
    )
)


class Endpoint(NamedTuple):
    host: str
    port: int

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"

    @property
    def is_loopback(self) -> bool:
        return _is_loopback(self.host)


class Entry(NamedTuple):
    hosts: str | IPv4Network | IPv6Network  # A name, `*.name`, an address or a range.
    port: int | None = None  # None is any.


def parse_endpoint(text: str) -> Endpoint | None:
    match = _ENDPOINT.fullmatch(text.lower())
    if not match or not 0 < int(match[3]) < 65536:
        return None
    host = (match[1] or match[2]).rstrip(".")
    if address := as_address(host):
        return Endpoint(str(address), int(match[3]))
    return None if match[1] else Endpoint(host, int(match[3]))


def parse_allow(value: str) -> tuple[Entry, ...]:
    """The entries of DESKHAND_SANDBOX_ALLOW, or a `SetupError`."""
    return tuple(dict.fromkeys(_entry(text.strip()) for text in value.split(",") if text.strip()))


def relayed_endpoints(settings: Settings) -> list[Endpoint]:
    """The loopback addresses that a sandbox finds at the same place as the host does."""
    entries = () if settings.sandbox_network == "off" else parse_allow(settings.sandbox_allow)
    return [Endpoint(str(hosts), port) for hosts, port in entries if port and _is_loopback(str(hosts))]


def as_address(host: str) -> Address | None:
    """An IPv4 address that is written as IPv6 comes back as itself."""
    try:
        address = ip_address(host)
    except ValueError:
        return None
    return (address.ipv4_mapped or address) if isinstance(address, IPv6Address) else address


def scope_of(address: Address) -> Scope:
    """Never "host", which only the machine can know."""
    if isinstance(address, IPv6Address):
        embedded = IPv4Address(address.packed[-4:]) if address in _NAT64 else None
        if inner := embedded or address.ipv4_mapped or address.sixtofour:
            return scope_of(inner)
    if address.is_loopback:
        return "loopback"
    if address.is_link_local or address.is_multicast or any(address in net for net in _SPECIAL):
        return "special"
    is_routed = address.is_global and (address.version == 4 or address in _GLOBAL_UNICAST)
    return "public" if is_routed else "private"


def _entry(text: str) -> Entry:
    match = _ENTRY.fullmatch(text.lower())
    hosts = _hosts(match[1]) if match else None
    if not match or hosts is None or not 0 < int(match[2] or 1) < 65536:
        raise _invalid(
            f"{text!r} is not a name, wildcard, address or range. Write it like "
            "wiki.example,*.corp.example:443,10.0.0.0/8,127.0.0.1:8000,[fd00::5]:80"
        )
    entry = Entry(hosts, int(match[2]) if match[2] else None)
    _require_workable(entry, text)
    return entry


def _hosts(text: str) -> str | IPv4Network | IPv6Network | None:
    bare = text.strip("[]").rstrip(".")
    if address := as_address(bare):
        return str(address)
    if "/" in bare:
        try:
            return ip_network(bare, strict=False)
        except ValueError:
            return None
    is_name = not text.startswith("[") and not bare.rpartition(".")[2].isdigit()
    return bare if is_name else None


def _require_workable(entry: Entry, text: str) -> None:
    if not isinstance(entry.hosts, str):
        ends = {scope_of(entry.hosts[0]), scope_of(entry.hosts[-1])}
        if entry.hosts.prefixlen >= 8 and ends <= {"loopback", "special"}:
            raise _invalid(f"a range such as {text!r} opens no loopback or link-local address. Name each one")
    elif _is_loopback(entry.hosts):
        if entry.port is None:
            raise _invalid(f"{text!r} would open every port of this machine. Add one, as in 127.0.0.1:8000")
        if entry.port < 1024 and os.geteuid() != 0:
            raise _invalid(
                f"only root can relay {text!r}. "
                "Serve it on a port from 1024 up, or name another of this machine's addresses"
            )


def _invalid(why: str) -> SetupError:
    return SetupError(f"DESKHAND_SANDBOX_ALLOW is not valid: {why}.")


def _is_loopback(host: str) -> bool:
    address = as_address(host)
    return address.is_loopback if address else host == "localhost"
