"""What a sandbox may reach. Pure: each rule gives None, or a sentence that says why not and what to set."""

from dataclasses import dataclass
from typing import Literal

from deskhand.desktopd.addresses import Address, Endpoint, Entry, Scope, as_address

_KINDS: dict[Scope, str] = {
    "private": "a private address",
    "host": "an address of the machine that runs this computer",
    "loopback": "an address of the machine that runs this computer",
    "special": "a link-local or reserved address",
}
_LOCAL_DOMAINS = ("localhost", "localdomain", "local", "internal", "lan", "home", "corp", "arpa")


@dataclass(frozen=True)
class Reach:
    mode: Literal["public", "listed", "off"]
    allow: tuple[Entry, ...]

    def before_lookup(self, asked: Endpoint) -> str | None:
        """A lookup carries the name out, so none is made that could not end in a connection."""
        if self.mode == "off":
            fix = "set DESKHAND_SANDBOX_NETWORK to public or listed"
            return _blocked(asked, "this computer's network is off", fix)
        if self.mode == "public" or as_address(asked.host) or self._is_named(asked):
            return None
        may_lead_to_an_entry = any(_is_remote_address(entry) for entry in self._for(asked.port))
        return None if may_lead_to_an_entry else _not_listed(asked)

    def at_address(self, asked: Endpoint, address: Address, scope: Scope) -> str | None:
        """`asked` is that address, or resolved to it."""
        if self.mode == "off":
            return self.before_lookup(asked)
        entries = self._for(asked.port)
        if any(_opens(entry, asked.host, address, scope) for entry in entries):
            return None
        if scope == "public":
            return None if self.mode == "public" else _not_listed(asked)
        needed = Endpoint(str(address), asked.port) if scope == "special" else asked
        return _blocked(asked, f"it is {_KINDS[scope]}", _add(needed))

    def unresolved(self, asked: Endpoint) -> str | None:
        """For a name that only the host's proxy could look up."""
        if self._is_named(asked):
            return self.before_lookup(asked)
        if self.mode != "public":
            return self.before_lookup(asked) or _not_listed(asked)
        domain = asked.host.rpartition(".")[2]
        if "." not in asked.host or domain in _LOCAL_DOMAINS or domain[0].isdigit():
            return _blocked(asked, "it is a local name", _add(asked))
        return None

    def _for(self, port: int) -> list[Entry]:
        return [entry for entry in self.allow if entry.port in (None, port)]

    def _is_named(self, asked: Endpoint) -> bool:
        return any(_names(entry, asked.host) for entry in self._for(asked.port))


def _opens(entry: Entry, host: str, address: Address, scope: Scope) -> bool:
    """The nearer an address is to the host, the more exactly it has to be listed."""
    if entry.hosts == str(address):
        return True
    match scope:
        case "special":
            return False
        case "loopback":
            return entry.hosts == host and entry.port is not None
        case "host":
            return entry.hosts == host
        case "private" | "public":
            return _names(entry, host) if isinstance(entry.hosts, str) else address in entry.hosts


def _names(entry: Entry, host: str) -> bool:
    if isinstance(entry.hosts, str) and entry.hosts.startswith("*."):
        return host.endswith(entry.hosts[1:])
    return entry.hosts == host


def _is_remote_address(entry: Entry) -> bool:
    if not isinstance(entry.hosts, str):
        return True
    address = as_address(entry.hosts)
    return address is not None and not address.is_loopback


def _not_listed(asked: Endpoint) -> str:
    return _blocked(asked, "this computer reaches only listed addresses", _add(asked))


def _add(entry: Endpoint) -> str:
    return f"add {entry} to DESKHAND_SANDBOX_ALLOW"


def _blocked(asked: Endpoint, why: str, fix: str) -> str:
    return f"{asked} was blocked: {why}. To allow it, the operator can {fix}."
