"""One stack from start to end: what `deskhand up` does."""

import asyncio
import os
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from msgspec.structs import replace

from deskhand.cli.local.gateway import live_processes, why_not_ready
from deskhand.cli.local.output import LogFile
from deskhand.cli.local.ports import require_free
from deskhand.cli.local.record import Mode, Record, StackFiles, Urls
from deskhand.cli.local.roles import WORKER_ROLES
from deskhand.cli.local.servers import choose_servers
from deskhand.cli.local.services import Service, environment_for, own_metrics_port, service_environment
from deskhand.cli.local.supervisor import Stopped, Supervisor
from deskhand.runtime.errors import SetupError
from deskhand.runtime.kept import owner_token
from deskhand.runtime.settings import Settings
from deskhand.store.migrations import migrate

_READY_S = 120.0
_STARTING_TICK_S, _TEMPORARY_TICK_S, _LASTING_TICK_S = 0.05, 0.2, 1.0


class LocalStack:
    def __init__(self, settings: Settings, mode: Mode) -> None:
        self._environment = environment_for(settings)
        self._settings = replace(settings, url=None)  # DESKHAND_URL may name a proxy in front of us.
        self._files = StackFiles(settings.data_dir)
        self._record = Record(os.getpid(), settings.host, settings.port, mode)
        self._logs = settings.data_dir / "logs"
        self._supervisor = Supervisor()
        self._services: list[Service] = []

    def run(self, on_ready: Callable[[], None]) -> None:
        """Returns when a signal has stopped the stack, or a temporary one has lost its last user."""
        with self._files.claimed(self._record):
            require_free(self._settings.host, self._settings.port)
            owner_token(self._settings)
            servers, urls = choose_servers(self._settings)
            with self._supervisor, suppress(Stopped):
                try:
                    self._supervisor.start(*servers)
                    asyncio.run(migrate(urls.database_owner or urls.database, urls.database))
                    self._publish(urls=urls)
                    self._enter(self._record.mode, urls)
                    on_ready()
                    self._keep_running(urls)
                finally:
                    self._publish(phase="stopping")

    def _keep_running(self, urls: Urls) -> None:
        while True:
            self._tend(_LASTING_TICK_S if self._record.mode is Mode.LASTING else _TEMPORARY_TICK_S)
            LogFile(self._logs / "up.log").trim()
            if (wanted := self._files.wanted(self._record)) > self._record.mode:
                self._enter(wanted, urls)

    def _enter(self, mode: Mode, urls: Urls) -> None:
        self._publish(mode=mode, phase="starting")
        # desktopd is a group of its own, so that it outlives the executors that are talking to it.
        groups = [["api"]] if mode is Mode.READING else [["desktopd"], ["api", *WORKER_ROLES]]
        for roles in groups:
            started = {service.role for service in self._services}
            new = [service for role in roles if role not in started for service in self._copies(role, urls)]
            self._services += new
            self._supervisor.start(*new)
        deadline = time.monotonic() + _READY_S
        while missing := self._what_is_missing():
            if time.monotonic() > deadline:
                raise SetupError(f"The stack did not become ready: {missing}. Its logs are in {self._logs}.")
            self._tend(_STARTING_TICK_S)
        self._publish(phase="ready")

    def _copies(self, role: str, urls: Urls) -> list[Service]:
        count = self._settings.executors if role == "executor" else 1
        env = service_environment(role, self._environment, urls)
        return [
            Service(role, number, self._logs, env | own_metrics_port(self._settings, role, number))
            for number in range(1, count + 1)
        ]

    def _what_is_missing(self) -> str | None:
        workers = self._record.mode is not Mode.READING
        if (why := why_not_ready(self._settings, workers=workers)) or not workers:
            return why
        # After a hard stop, /readyz may still be counting the last stack's heartbeats.
        live = live_processes(self._settings) or set()
        silent = [service.name for service in self._services if (service.role, service.pid) not in live]
        return f"nothing heard from {', '.join(silent)}" if silent else None

    def _tend(self, timeout_s: float) -> None:
        self._supervisor.tend(timeout_s, starting=self._record.phase == "starting")
        if self._record.mode is not Mode.LASTING:
            self._stop_if_abandoned()

    def _stop_if_abandoned(self) -> None:
        """The last user stops the stack as it leaves, unless it was killed."""
        with self._files.lock("gate") as gate, self._files.lock("users") as users:
            if gate.try_take() and users.try_take() and self._files.wanted(self._record) is not Mode.LASTING:
                self._publish(phase="stopping")
                raise Stopped

    def _publish(self, **changes: Any) -> None:
        self._record = replace(self._record, **changes)
        self._files.publish(self._record)
