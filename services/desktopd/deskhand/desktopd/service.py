"""desktopd: answers a machine's commands, and keeps its leases."""

import asyncio
import os
import socket
from contextlib import suppress

import structlog
from nats.aio.client import Client

from deskhand.bus.connection import connect
from deskhand.bus.desks import answering, hears, renew
from deskhand.desktopd.live import serve_views
from deskhand.desktopd.machine import Machine, open_machine
from deskhand.desktopd.requirements import browser_problem, sandbox_problem
from deskhand.events.desk import FREEZE_AFTER_S, HEARTBEAT_S, Heartbeat
from deskhand.runtime.errors import Unavailable
from deskhand.runtime.kept import machine_id
from deskhand.runtime.settings import Settings

_RETRY_S = 0.2
_RECHECK_S = 5.0
log = structlog.get_logger()


async def serve(settings: Settings, freeze_after_s: float = FREEZE_AFTER_S) -> None:
    name = machine_id(settings)
    async with (
        open_machine(settings) as machine,
        connect(settings.nats_url, inbox_prefix=hears(name)) as client,
        answering(client, name, machine.handle),
        serve_views(client, name, machine),
    ):
        log.info("desktopd_started", machine=name, computers=len(machine.computers))
        if problem := browser_problem(settings):
            log.warning("no_browser", problem=problem)
        await _Leases(settings, machine, freeze_after_s).keep(client, name)


class _Leases:
    def __init__(self, settings: Settings, machine: Machine, freeze_after_s: float) -> None:
        self._settings, self._machine, self._freeze_after_s = settings, machine, freeze_after_s
        self._problem: str | None = None
        self._freezing: asyncio.TimerHandle | None = None

    async def keep(self, client: Client, name: str) -> None:
        await self._check_sandbox()
        rechecking = asyncio.create_task(self._recheck_sandbox())
        try:
            while True:
                with suppress(Unavailable):
                    await self._renew(client, name)
                await asyncio.sleep(_RETRY_S if self._machine.clock.is_frozen else HEARTBEAT_S)
        finally:
            rechecking.cancel()
            if self._freezing:
                self._freezing.cancel()

    async def _renew(self, client: Client, name: str) -> None:
        loop, listed = asyncio.get_running_loop(), self._machine.computers
        heartbeat = Heartbeat(
            socket.gethostname(), os.getpid(), self._settings.desktops, listed, self._problem
        )
        sent_at = loop.time()  # The scheduler counts from no earlier than this.
        await self._machine.renewed(listed, await renew(client, name, heartbeat))
        if self._freezing:
            self._freezing.cancel()
        self._freezing = loop.call_at(sent_at + self._freeze_after_s, self._freeze)

    def _freeze(self) -> None:
        log.warning("sandboxes_frozen", cause="No scheduler renews this machine's leases.")
        self._machine.clock.freeze()

    async def _recheck_sandbox(self) -> None:
        while self._problem:
            await asyncio.sleep(_RECHECK_S)
            await self._check_sandbox()

    async def _check_sandbox(self) -> None:
        problem = await asyncio.to_thread(sandbox_problem, self._settings)
        if problem and problem != self._problem:
            log.error("no_sandbox", problem=problem)
        self._problem = problem
