"""A gateway alone. With no worker behind it, nothing that it is sent is ever run or reached."""

import re
import socket
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import httpx2

from deskhand.client import Client
from tests.local.processes import eventually
from tests.local.site import Site

TOKEN = "t" * 40


class Gateway:
    def __init__(self, site):
        self.process, self.url, self.port = site.serve("api"), site.settings.server_url, site.settings.port
        self.http = self.http_as(TOKEN)
        self.client = Client(self.url, TOKEN, patience_s=60)
        eventually(self.answers)

    def http_as(self, token):
        headers = {"Authorization": f"Bearer {token}"}
        return httpx2.Client(base_url=f"{self.url}/api/v1", headers=headers, timeout=90, trust_env=False)

    def answers(self):
        assert self.process.poll() is None
        with suppress(httpx2.TransportError):
            return self.http.get(f"{self.url}/healthz").is_success
        return False

    def new_token(self, name):
        made = self.client._api.post("/tokens", dict, {"name": name, "roles": {"default": "operator"}})
        return made["token"]

    def connect(self):
        return socket.create_connection(("127.0.0.1", self.port), timeout=90)

    def begin(self, line, *headers, token=TOKEN):
        """A connection on which a request's head has been sent."""
        connection = self.connect()
        head = [f"{line} HTTP/1.1", "Host: 127.0.0.1", f"Authorization: Bearer {token}", *headers, "", ""]
        connection.sendall("\r\n".join(head).encode())
        return connection

    @contextmanager
    def growth(self):
        """Gives what tells how far the process's memory has risen, in MiB, at its peak."""
        Path(f"/proc/{self.process.pid}/clear_refs").write_text("5")
        before = self.mib("VmRSS")
        yield lambda: self.mib("VmHWM") - before

    def mib(self, figure):
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(re.search(rf"{figure}:\s*(\d+)", status)[1]) // 1024


def spaces(mib):
    return (b" " * 2**20 for _ in range(mib))


def status_on(connection):
    return int(connection.recv(12, socket.MSG_WAITALL).split()[1])


@contextmanager
def running_gateway(folder, database, nats_url, **variables):
    servers = {
        "DESKHAND_DATABASE_URL": database.url,
        "DESKHAND_DATABASE_OWNER_URL": database.owner_url,
        "DESKHAND_NATS_URL": nats_url,
        "DESKHAND_TOKEN": TOKEN,
        "DESKHAND_SECRETS_KEY": TOKEN,
    }
    with Site(folder, **servers | variables) as site:
        gateway = Gateway(site)
        with closing(gateway.http), gateway.client:
            yield gateway
