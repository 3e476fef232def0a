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
from deskhand.desktopd.offer import Offer, examine, labels
from deskhand.events.desk import FREEZE_AFTER_S, HEARTBEAT_S, Heartbeat
from deskhand.events.values import Load
from deskhand.runtime.errors import Unavailable
from deskhand.runtime.kept import machine_id
from deskhand.runtime.settings import Settings

_RETRY_S = 0.2
_RECHECK_S = 3.0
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
        await _Leases(settings, machine, freeze_after_s).keep(client, name)


class _Leases:
    def __init__(self, settings: Settings, machine: Machine, freeze_after_s: float) -> None:
        self._settings, self._machine, self._freeze_after_s = settings, machine, freeze_after_s
        self._offer = Offer()
        self._loads: dict[str, Load] = {}
        self._freezing: asyncio.TimerHandle | None = None

    async def keep(self, client: Client, name: str) -> None:
        await self._examine()
        try:
            async with asyncio.TaskGroup() as group:
                group.create_task(self._look_after_the_machine())
                group.create_task(self._machine.pool.keep_warm())
                while True:
                    with suppress(Unavailable):
                        await self._renew(client, name)
                    await asyncio.sleep(_RETRY_S if self._machine.clock.is_frozen else HEARTBEAT_S)
        finally:
            if self._freezing:
                self._freezing.cancel()

    async def _renew(self, client: Client, name: str) -> None:
        loop, listed = asyncio.get_running_loop(), self._machine.roll_call()
        heartbeat = Heartbeat(
            host=socket.gethostname(),
            pid=os.getpid(),
            capacity=self._settings.desktops,
            computers=listed,
            problem=self._offer.problem,
            labels=labels(self._settings),
            has_root=self._offer.has_root,
            has_screen=self._offer.has_screen,
            loads=self._loads,
            has_shell=self._settings.attach == "shell",
        )
        sent_at = loop.time()  # The scheduler counts from no earlier than this.
        await self._machine.renewed(listed, await renew(client, name, heartbeat))
        if self._freezing:
            self._freezing.cancel()
        self._freezing = loop.call_at(sent_at + self._freeze_after_s, self._freeze)

    def _freeze(self) -> None:
        log.warning("sandboxes_frozen", cause="No scheduler renews this machine's leases.")
        self._machine.clock.freeze()

    async def _look_after_the_machine(self) -> None:
        """Apart from the heartbeats, which nothing slow may hold up."""
        while True:
            await asyncio.sleep(_RECHECK_S)
            self._loads = await self._machine.loads()
            if not self._offer.is_whole:
                await self._examine()

    async def _examine(self) -> None:
        before, self._offer = self._offer, await asyncio.to_thread(examine, self._settings)
        if self._offer.problem not in (None, before.problem):
            log.error("no_sandbox", problem=self._offer.problem)
        for warning in set(self._offer.warnings) - set(before.warnings):
            log.warning("part_missing", problem=warning)
