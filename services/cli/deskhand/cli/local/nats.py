"""A private NATS with JetStream: one user for the services, and a narrow one for each machine."""

import json
import os
import signal
import socket
from pathlib import Path

from deskhand.cli.local.child import Child, Command
from deskhand.cli.local.output import notice
from deskhand.cli.local.ports import LOOPBACK, authority, free_port, is_free, is_loopback, require_free
from deskhand.cli.local.programs import fetch_nats, find_nats
from deskhand.cli.local.roster import Roster, user_entry
from deskhand.runtime.kept import kept

SERVICES_USER, DESKTOPD_USER = "services", "desktopd"
_USUAL_PORTS = range(4222, 4322)
_HANDSHAKE_S = 10


class Nats(Child):
    def __init__(self, data_dir: Path, machine: str, host: str = LOOPBACK, port: int | None = None) -> None:
        super().__init__("nats", data_dir / "logs")
        self._folder, self._roster = data_dir / "nats", Roster(data_dir)
        self._machine, self._host = machine, host
        self._near_host = {"0.0.0.0": LOOPBACK, "::": "::1"}.get(host, host)
        self._program = find_nats() or fetch_nats()
        self._admitted: dict[str, str] = {}
        self.port = port or self._roster.promised_port() or self._any_port()
        require_free(host, self.port, "DESKHAND_NATS")
        if not is_loopback(host):
            self._roster.make_certificate()

    def url(self, user: str) -> str:
        return f"nats://{user}:{self._password(user)}@{authority(self._near_host, self.port)}"

    def start(self) -> None:
        self.spawn(Command([self._program, "-c", self._write_config()], {"PATH": os.defpath}, "/"))
        self.wait_until(self._greets)

    def refresh(self) -> None:
        """On a reload the server lets new users in and hangs up on removed ones. Others notice nothing."""
        if self._process and self._roster.passwords() != self._admitted:
            try:
                self._write_config()
            except OSError as error:
                notice(f"Cannot tell the bus which machines may join: {error}")
            else:
                self._process.send_signal(signal.SIGHUP)

    def _any_port(self) -> int:
        # A port that may have to last is not taken from the range that outgoing connections use.
        usual = () if is_loopback(self._host) else _USUAL_PORTS
        return next((port for port in usual if is_free(self._host, port)), None) or free_port()

    def _password(self, user: str) -> str:
        return kept(self._folder / f"{user}.password")

    def _write_config(self) -> Path:
        machines = self._roster.passwords()
        text = json.dumps(self._config(machines), indent=2, ensure_ascii=False)
        draft = self._folder / "server.draft"
        draft.touch(mode=0o600)
        draft.write_bytes(os.fsencode(text))
        self._admitted = machines
        return draft.replace(self._folder / "server.conf")

    def _config(self, machines: dict[str, str]) -> dict[str, object]:
        users = [
            {"user": SERVICES_USER, "password": self._password(SERVICES_USER)},
            user_entry(DESKTOPD_USER, self._password(DESKTOPD_USER), self._machine),
            *(user_entry(name, password, name) for name, password in machines.items()),
        ]
        return {
            "listen": authority(self._host, self.port),
            "jetstream": {"store_dir": str(self._folder)},  # Given as a flag, it would fail each reload.
            "authorization": {"users": users, "timeout": _HANDSHAKE_S},
            **self._tls(),
        }

    def _tls(self) -> dict[str, object]:
        if not self._roster.tls_file.exists():
            return {}
        path = str(self._roster.tls_file)
        # The services on this machine talk in the clear. A machine that joins insists on TLS.
        return {"tls": {"cert_file": path, "key_file": path, "timeout": _HANDSHAKE_S}, "allow_non_tls": True}

    def _greets(self) -> bool:
        try:
            with socket.create_connection((self._near_host, self.port), timeout=1) as connection:
                return connection.recv(4096).startswith(b"INFO")
        except OSError:
            return False
