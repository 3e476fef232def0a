"""Postgres, NATS and every service as a process of its own, with a supervisor that only restarts them.

With root, one executor and one scheduler are in one network namespace and a machine is in another, and
Postgres and each machine have a small disk.
"""

import os
import secrets
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

import psycopg

from deskhand.cli.local.nats import SERVICES_USER, Nats
from deskhand.cli.local.ports import LOOPBACK, is_free
from deskhand.cli.local.postgres import OWNER_ROLE, SERVICE_ROLE
from deskhand.cli.local.services import DESKHAND
from deskhand.client import Client
from deskhand.runtime.errors import SetupError
from deskhand.runtime.kept import machine_id
from deskhand.runtime.settings import Settings
from tests.chaos.ground import small_disk
from tests.chaos.members import Member, Service, SharedPostgres

TASKS_AT_ONCE = 48
_RESTART_S = 1.0
_SIMULATED = (sys.executable, "-m", "tests.support.simulated_machine")


class Fleet:
    def __init__(self, folder, held, namespaces, model, application, switched_off=None):
        """`held` is the run's `ExitStack`. Without root there are no `namespaces`."""
        self.folder, self._held, self._has_disks = folder, held, bool(namespaces)
        self.members, self.exits = [], []  # The latter: services that ended by themselves.
        self._started, self._connection, self._asking = {}, None, threading.Lock()
        far, remote = namespaces or (None, None)
        host = far.gateway if far else LOOPBACK
        if remote:
            remote.reach(host)
        self._add_servers(host)
        self.env = self._settings(host, model, application)
        for role in ("api", "scheduler", "planner", "executor", "reflector", "summarizer"):
            self._add_service(role, role)
        for role in ("scheduler", "executor"):
            self._add_service(
                f"{role}-2", role, far, ANTHROPIC_BASE_URL=model.url_in(far, held) if far else model.url
            )
        simulated = (*_SIMULATED, *filter(None, [switched_off]))
        self._add_machine("simulated-1", simulated, TASKS_AT_ONCE)
        self._add_machine("simulated-2", simulated, TASKS_AT_ONCE, remote)
        self._add_machine("sandbox", (*DESKHAND, "serve", "desktopd"), 2)
        url = f"http://{LOOPBACK}:{self.env['DESKHAND_PORT']}"
        self.client = held.enter_context(Client(url, self.env["DESKHAND_TOKEN"], patience_s=0))
        held.callback(self.stop)

    def having(self, *roles):
        return [member for member in self.members if member.role in roles]

    def supervise(self):
        """Only from the main thread: a child dies with the thread that started it."""
        for member in self.members:
            pid, at = self._started.get(member, (None, -_RESTART_S))
            if member.wanted and member.child.pid is None and time.monotonic() - at >= _RESTART_S:
                if pid not in (None, member.struck):
                    self.exits.append((member.name, member.child.log.last_words(1)))
                with suppress(SetupError):  # Postgres cannot recover on a full disk.
                    member.child.start()
                self._started[member] = member.child.pid, time.monotonic()

    def is_up(self, member):
        if (pid := member.child.pid) is None:
            return False
        if member.role in ("postgres", "nats"):
            return member.role == "nats" or self.sql("SELECT 1") is not None
        return bool(self.sql("SELECT 1 FROM heartbeats WHERE pid = %s", pid))

    def sql(self, statement, *params):
        """None while Postgres does not answer, or has no tables yet."""
        for _ in range(2):  # The connection may be to a Postgres that has since been killed.
            with self._asking, suppress(psycopg.OperationalError, psycopg.errors.UndefinedTable):
                if self._connection is None or self._connection.closed:
                    self._connection = psycopg.connect(self._owner_url, autocommit=True, connect_timeout=10)
                return self._connection.execute(statement, params or None).fetchall()
        return None

    def command(self, *arguments):
        subprocess.run(
            [*DESKHAND, *arguments], cwd=self.folder, env=self.env, check=True, capture_output=True
        )

    def stop(self, spared=()):
        members = [member for member in reversed(self.members) if member.role not in spared]
        for member in members:
            member.wanted = False
            member.child.ask_to_stop()
        for member in members:
            member.child.wait_or_kill(60)

    def _add_servers(self, host):
        disk = self._disk(self.folder / "postgres")
        postgres, nats = SharedPostgres(self.folder, host), Nats(self.folder, "m-none", host, _port())
        postgres.port = _port()
        self._owner_url, self.nats_url = postgres.url(OWNER_ROLE), nats.url(SERVICES_USER)
        self._service_url = postgres.url(SERVICE_ROLE)
        self.members += [Member("postgres", postgres, disk=disk), Member("nats", nats)]

    def _settings(self, host, model, application):
        ours = ("DESKHAND_", "ANTHROPIC_", "OPENAI_", "OTEL_")
        return {name: value for name, value in os.environ.items() if not name.startswith(ours)} | {
            "PYTHONPATH": str(Path(__file__).parents[2]),
            "ANTHROPIC_API_KEY": model.key,
            "ANTHROPIC_BASE_URL": model.url,
            "DESKHAND_DATA_DIR": str(self.folder / "data"),
            "DESKHAND_DATABASE_URL": self._service_url.replace(LOOPBACK, host),
            "DESKHAND_DATABASE_OWNER_URL": self._owner_url.replace(LOOPBACK, host),
            "DESKHAND_NATS_URL": self.nats_url,
            "DESKHAND_PORT": str(_port()),
            "DESKHAND_TOKEN": secrets.token_hex(24),
            "DESKHAND_SECRETS_KEY": secrets.token_hex(24),
            "DESKHAND_CONCURRENCY": str(TASKS_AT_ONCE),
            "DESKHAND_DAILY_USD": "1000000",
            "DESKHAND_WARM_DESKTOPS": "0",
            "DESKHAND_SANDBOX_ALLOW": application.address,
        }

    def _add_service(self, name, role, namespace=None, argv=None, **variables):
        argv = [*(namespace.inside if namespace else ()), *(argv or (*DESKHAND, "serve", role))]
        self.members.append(Member(role, Service(name, self.folder, argv, self.env | variables), namespace))
        return self.members[-1]

    def _add_machine(self, name, argv, desktops, namespace=None):
        data_dir = self.folder / "machines" / name
        labels = f"{name},{name.partition('-')[0]}"
        variables = {"DESKHAND_DATA_DIR": str(data_dir), "DESKHAND_DESKTOPS": str(desktops)}
        member = self._add_service(name, "desktopd", namespace, argv, DESKHAND_LABELS=labels, **variables)
        member.disk, member.machine = self._disk(data_dir), machine_id(Settings(data_dir=data_dir))

    def _disk(self, folder):
        if self._has_disks:
            self._held.enter_context(small_disk(folder))
        return folder if self._has_disks else None


def _port():
    """Below those of outgoing connections, one of which could take it while its server is down."""
    while not is_free(LOOPBACK, port := 20_000 + secrets.randbelow(10_000)):
        pass
    return port
