"""The processes of a fleet. Each is signalled only by the id that it was started with."""

import os
import signal
import threading
from contextlib import suppress

from deskhand.cli.local.child import Child, Command
from deskhand.cli.local.ports import LOOPBACK
from deskhand.cli.local.postgres import Postgres, cluster_dir
from tests.local.processes import family


class Service(Child):
    stop_signal = signal.SIGINT

    def __init__(self, name, folder, argv, env):
        super().__init__(name, folder / "logs")
        self.command = Command(argv, env, str(folder))

    def start(self):
        self.spawn(self.command)


class SharedPostgres(Postgres):
    """It also listens where the other namespaces can reach it."""

    def __init__(self, data_dir, host):
        super().__init__(data_dir)
        self._host, self._rules = host, cluster_dir(data_dir) / "pg_hba.conf"

    def _command(self, program, folder_fd, *options):
        if "-h" in options and self._host != LOOPBACK:
            self._rules.write_text("host all all all scram-sha-256\n")
            options = (*options, "-h", f"{LOOPBACK},{self._host}")
        return super()._command(program, folder_fd, *options)


class Member:
    """One place in the fleet, which a process after another fills."""

    def __init__(self, role, child, namespace=None, disk=None):
        self.role, self.child, self.namespace, self.disk = role, child, namespace, disk
        self.machine = None  # Its id, if it is a desktopd.
        self.wanted = True  # While it is, the fleet starts it again when it has ended.
        self.struck = None  # The id of the process that the run itself has ended.
        self.in_use = threading.Lock()  # By a fault.

    @property
    def name(self):
        return self.child.name

    def send(self, number):
        """False if it was not running."""
        if (pid := self.child.pid) is None:
            return False
        if number in (signal.SIGKILL, signal.SIGTERM):
            self.struck = pid
        with suppress(ProcessLookupError, AttributeError):  # It has just ended by itself.
            others = family(pid)[1:] if self.role == "postgres" else []  # As a power cut would.
            os.kill(pid, number)
            for other in others:
                other.send(number)
            return True
        return False
