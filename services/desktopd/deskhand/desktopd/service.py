"""desktopd: answers a machine's commands, and keeps its leases."""

import asyncio
import math
import os
import socket
from contextlib import suppress
from functools import partial

import structlog
from nats.aio.client import Client

from deskhand.bus.connection import connect, require_connected
from deskhand.bus.desks import answering, hears, renew
from deskhand.desktopd.live import serve_views
from deskhand.desktopd.machine import Machine, open_machine
from deskhand.desktopd.offer import Offer, examine, labels
from deskhand.events.desk import FREEZE_AFTER_S, HEARTBEAT_S, Heartbeat
from deskhand.events.values import Load
from deskhand.runtime.draining import DRAIN
from deskhand.runtime.errors import Unavailable
from deskhand.runtime.kept import machine_id
from deskhand.runtime.probes import CONNECTIONS
from deskhand.runtime.settings import Settings

_RETRY_S = 0.2
_RECHECK_S = 3.0
_SCHEDULER_AWAY_S = 5.0  # Long enough for one to restart.
log = structlog.get_logger()


async def serve(settings: Settings, freeze_after_s: float = FREEZE_AFTER_S) -> None:
    name = machine_id(settings)
    async with (
        open_machine(settings) as machine,
        connect(settings.nats_url, inbox_prefix=hears(name), ca_file=settings.nats_ca_file) as client,
        answering(client, name, machine.handle),
        serve_views(client, name, machine),
    ):
        log.info("desktopd_started", machine=name, computers=len(machine.computers))
        with CONNECTIONS.including(partial(require_connected, client)):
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
                with DRAIN.holding():
                    await self._renew_until_drained(client, name)
                while True:  # An action may still be running.
                    await asyncio.sleep(HEARTBEAT_S)
                    with suppress(Unavailable):
                        await self._renew(client, name)
        finally:
            if self._freezing:
                self._freezing.cancel()

    async def _renew_until_drained(self, client: Client, name: str) -> None:
        """Without a scheduler no lease can end, so there is nothing to wait for."""
        loop, stirred, heard_at = asyncio.get_running_loop(), asyncio.Event(), -math.inf
        with DRAIN.calling(stirred.set):
            while True:
                stirred.clear()
                is_draining = DRAIN.has_begun
                try:
                    leases, heard_at = await self._renew(client, name), loop.time()
                except Unavailable:
                    leases = len(self._machine.computers) if loop.time() - heard_at < _SCHEDULER_AWAY_S else 0
                if is_draining and not leases:
                    return
                with suppress(TimeoutError):
                    async with asyncio.timeout(_RETRY_S if self._machine.clock.is_frozen else HEARTBEAT_S):
                        await stirred.wait()

    async def _renew(self, client: Client, name: str) -> int:
        """While it drains, how many leases it still has."""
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
            draining=DRAIN.has_begun,
        )
        sent_at = loop.time()  # The scheduler counts from no earlier than this.
        renewal = await renew(client, name, heartbeat)
        await self._machine.renewed(listed, renewal)
        if self._freezing:
            self._freezing.cancel()
        self._freezing = loop.call_at(sent_at + self._freeze_after_s, self._freeze)
        return renewal.leases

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
