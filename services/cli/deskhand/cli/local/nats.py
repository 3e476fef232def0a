"""A private NATS with JetStream on loopback: one user for the services, a narrow one for desktopd."""

import json
import os
import socket
from pathlib import Path

from deskhand.cli.local.child import Child, Command
from deskhand.cli.local.ports import LOOPBACK, free_port
from deskhand.cli.local.programs import fetch_nats, find_nats
from deskhand.runtime.kept import kept

SERVICES_USER, DESKTOPD_USER = "services", "desktopd"


class Nats(Child):
    def __init__(self, data_dir: Path, machine: str) -> None:
        super().__init__("nats", data_dir / "logs")
        self._folder = data_dir / "nats"
        self._machine = machine
        self._program = find_nats() or fetch_nats()
        self.port = free_port()

    def url(self, user: str) -> str:
        return f"nats://{user}:{self._password(user)}@{LOOPBACK}:{self.port}"

    def start(self) -> None:
        config, text = self._folder / "server.conf", json.dumps(self._config(), indent=2)
        config.touch(mode=0o600)
        config.write_text(text)
        self.spawn(Command([self._program, "-c", config, "-sd", self._folder], {"PATH": os.defpath}, "/"))
        self.wait_until(self._greets)

    def _password(self, user: str) -> str:
        return kept(self._folder / f"{user}.password")

    def _config(self) -> dict[str, object]:
        desk = f"desk.{self._machine}"
        own_subjects = {"subscribe": [f"{desk}.in.>"], "publish": [f"{desk}.out.>"]}
        users = [
            {"user": SERVICES_USER, "password": self._password(SERVICES_USER)},
            {"user": DESKTOPD_USER, "password": self._password(DESKTOPD_USER), "permissions": own_subjects},
        ]
        return {"listen": f"{LOOPBACK}:{self.port}", "jetstream": True, "authorization": {"users": users}}

    def _greets(self) -> bool:
        try:
            with socket.create_connection((LOOPBACK, self.port), timeout=1) as connection:
                return connection.recv(4096).startswith(b"INFO")
        except OSError:
            return False
