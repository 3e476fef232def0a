"""The server's side of joining: letting a machine onto the bus, and putting it off."""

import asyncio
import re
import secrets
import socket
from contextlib import suppress
from dataclasses import dataclass
from urllib.parse import urlsplit

from deskhand.cli.join_token import JoinToken
from deskhand.cli.local.ports import authority, is_loopback
from deskhand.cli.local.record import StackFiles, Urls
from deskhand.cli.local.roster import Roster, user_entry
from deskhand.cli.local.waiting import holds_within
from deskhand.cli.standing import is_accepted
from deskhand.runtime.errors import SetupError, Unavailable
from deskhand.runtime.settings import Settings

_RELOAD_S = 30.0
_NATS_PORT = 4222
_ADDRESS = re.compile(r"(?:\[([0-9a-fA-F:.]+)\]|([\w.-]+))(?::([0-9]{1,5}))?", re.ASCII)
_LOOPBACK_ONLY = (
    "The bus listens on loopback only, so no other machine can reach it. To change that, set "
    "DESKHAND_NATS_HOST=0.0.0.0 (and DESKHAND_NATS_PORT, to choose the port), start `deskhand up` again, "
    "and make a new token. This one works only on this machine, or through a tunnel."
)
_IN_THE_CLEAR = (
    "This token does not insist on TLS, and the link carries screens and typed text. "
    "Use a tls:// address in DESKHAND_NATS_URL, or a private network."
)


@dataclass(frozen=True)
class Enrolment:
    token: JoinToken
    warning: str | None = None
    user_entry: dict[str, object] | None = None  # For the operator of an outside bus to add.


def enrol(settings: Settings, address: str | None) -> Enrolment:
    machine, password = f"m-{secrets.token_hex(6)}", secrets.token_hex(24)
    urls = _running_urls(settings)
    if urls and urls.nats_host:
        return _on_own_bus(settings, urls, machine, password, address)
    if outside := urls.nats if urls else settings.nats_url:
        return _on_outside_bus(settings, outside, machine, password, address)
    raise SetupError(f"No stack is running on {settings.data_dir}. Start it with `deskhand up`.")


def expel(settings: Settings, machine: str) -> None:
    """Returns once the bus refuses the machine, if the bus is running."""
    roster, urls = Roster(settings.data_dir), _running_urls(settings)
    if urls.nats_host is None if urls else settings.nats_url:
        raise SetupError(
            f"Nothing was revoked: this bus is not deskhand's own. Remove the user {machine!r} from "
            "`authorization.users` of your NATS servers, and reload them."
        )
    password = roster.passwords().get(machine)
    if password is None:
        known = ", ".join(roster.machines()) or "none"
        raise SetupError(f"There is no token for a machine {machine!r}. Machines with a token: {known}.")
    roster.remove(machine)
    if urls:
        _await_reload(urls, machine, password, accepted=False)


def _on_own_bus(
    settings: Settings, urls: Urls, machine: str, password: str, address: str | None
) -> Enrolment:
    roster, host, port = Roster(settings.data_dir), urls.nats_host or "", urlsplit(urls.nats).port or 0
    certificate = roster.certificate()
    where = _parse(address, port) if address else authority(_name_for(host, settings), port)
    roster.add(machine, password, port)
    _await_reload(urls, machine, password, accepted=True)
    token = JoinToken(machine, password, (f"{'tls' if certificate else 'nats'}://{where}",), certificate)
    return Enrolment(token, _LOOPBACK_ONLY if is_loopback(host) else None)


def _on_outside_bus(
    settings: Settings, url: str, machine: str, password: str, address: str | None
) -> Enrolment:
    scheme = "tls" if url.startswith("tls://") or settings.nats_ca_file else "nats"
    places = [address] if address else [re.sub(r".*(://|@)", "", each).rstrip("/") for each in url.split(",")]
    servers = tuple(f"{scheme}://{_parse(place, _NATS_PORT)}" for place in places)
    warning = None if scheme == "tls" else _IN_THE_CLEAR
    if is_loopback(urlsplit(servers[0]).hostname or ""):
        warning = "The token names a loopback address. For another machine, make one with --address."
    if settings.nats_ca_file:
        advice = f"Copy {settings.nats_ca_file} to that machine, and name it in DESKHAND_NATS_CA_FILE there."
        warning = f"{warning} {advice}" if warning else advice
    return Enrolment(JoinToken(machine, password, servers), warning, user_entry(machine, password, machine))


def _name_for(host: str, settings: Settings) -> str:
    if host not in ("0.0.0.0", "::"):
        return host
    named = urlsplit(settings.url or "").hostname
    return named if named and not is_loopback(named) else socket.gethostname()


def _parse(address: str, default_port: int) -> str:
    match = _ADDRESS.fullmatch(address)
    if not match or not 0 < (port := int(match[3] or default_port)) < 65536:
        raise SetupError("The bus's address is not valid. Give --address as server.example or 10.0.0.5:4222.")
    return authority(match[1] or match[2], port)


def _running_urls(settings: Settings) -> Urls | None:
    record = StackFiles(settings.data_dir).running()
    if record and record.urls is None:
        raise SetupError("The stack is still starting. Try again in a moment.")
    return record.urls if record else None


def _await_reload(urls: Urls, machine: str, password: str, *, accepted: bool) -> None:
    """The supervisor sees the roster change, and tells its bus."""
    nearby = JoinToken(machine, password, (f"nats://{urls.nats.rpartition('@')[2]}",))

    def has_reloaded() -> bool:
        with suppress(Unavailable):
            return asyncio.run(is_accepted(nearby)) == accepted
        return False

    if not holds_within(_RELOAD_S, has_reloaded, poll_s=0.1):
        raise SetupError(f"The bus has not taken the change to {machine}. Start `deskhand up` again.")
