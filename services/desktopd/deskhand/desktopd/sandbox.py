"""One run of a sandbox on a home folder, by either back end.

No socket has a path on the host. The guest makes each one inside and passes it out, open, before
any of the task's code runs; so there is nothing to plant a link on, to leave behind or to be too long.
"""

import asyncio
import itertools
import json
import os
import socket
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Protocol

import structlog

from deskhand.desktopd import cgroups, limits
from deskhand.desktopd.addresses import Endpoint, relayed_endpoints
from deskhand.desktopd.bubblewrap_boot import Bubblewrap
from deskhand.desktopd.children import Child, end_process, readable
from deskhand.desktopd.lxc.boot import Container
from deskhand.desktopd.lxc.requirements import container_problem
from deskhand.desktopd.read_only import run_read_only
from deskhand.events.values import Ability, Load
from deskhand.runtime.errors import SetupError
from deskhand.runtime.settings import Settings

__all__ = ["Sandbox", "clear_leftovers", "offers_root", "run_read_only", "run_sandbox"]

_X_CONNECTIONS = 3
log = structlog.get_logger()


@dataclass(frozen=True)
class Sandbox:
    """What any back end hands to a `Desktop`."""

    guest: socket.socket
    door: socket.socket  # See `Door`.
    x_connections: Sequence[socket.socket]
    proxy: socket.socket  # Listens on the sandbox's loopback, as each of the relays does.
    relays: dict[Endpoint, socket.socket]
    abilities: tuple[Ability, ...]
    load: Callable[[], Load | None]  # May block briefly.


class BackEnd(Protocol):
    ids: tuple[int, int]  # The task's user and group, as they are seen inside.
    abilities: tuple[Ability, ...]

    def start(self, group: cgroups.Group, home: Path, proxy_url: str, plan: bytes) -> Child:
        """Run the guest. Killing the child must take all else with it."""

    def explain(self, stderr: str) -> str | None:
        """The cause of a failed start and its fix, if it lies with the back end."""


@asynccontextmanager
async def run_sandbox(
    settings: Settings, home: Path, folder: str | None, wants_root: bool = False
) -> AsyncIterator[Sandbox]:
    """Raises `SetupError` if it cannot start. On leaving, all of its processes are gone."""
    back_end = _back_end(settings, wants_root)
    relayed = {_inside(entry): entry for entry in relayed_endpoints(settings)}
    taken = {entry.port for entry in relayed}
    proxy = Endpoint("127.0.0.1", next(port for port in itertools.count(3128) if port not in taken))
    async with limits.limited(settings) as group, AsyncExitStack() as stack:
        plan = _plan(settings, back_end, group, [proxy, *relayed], folder)
        child = back_end.start(group, home, f"http://{proxy}", plan)
        stack.push_async_callback(child.end)
        first_process, proc, *fds = await _receive(back_end, child, 3 + _X_CONNECTIONS + 1 + len(relayed))
        stack.push_async_callback(end_process, first_process)
        stack.callback(os.close, proc)
        door, *sockets = [stack.enter_context(socket.socket(fileno=fd)) for fd in fds]
        screens, (listener, *relays) = sockets[:_X_CONNECTIONS], sockets[_X_CONNECTIONS:]
        relay_of = dict(zip(relayed.values(), relays, strict=True))
        load = partial(limits.measure, group, proc)
        yield Sandbox(child.socket, door, screens, listener, relay_of, back_end.abilities, load)


def offers_root(settings: Settings) -> bool:
    return settings.lxc_rootfs is not None and container_problem(settings) is None


async def clear_leftovers(settings: Settings) -> None:
    """Remove whatever a desktopd that crashed has left of its sandboxes, other than their homes."""
    # Their mounts and a container's disk went with their processes, so only the groups remain.
    await asyncio.to_thread(cgroups.remove_leftovers, settings)


def _back_end(settings: Settings, wants_root: bool) -> BackEnd:
    if wants_root and settings.lxc_rootfs:
        if not (problem := container_problem(settings)):
            return Container(settings)
        log.warning("container_not_offered", problem=problem)
    return Bubblewrap(settings)


def _inside(entry: Endpoint) -> Endpoint:
    return Endpoint("127.0.0.1", entry.port) if entry.host == "localhost" else entry


def _plan(
    settings: Settings, back_end: BackEnd, group: cgroups.Group, listen: list[Endpoint], folder: str | None
) -> bytes:
    (uid, gid), (width, height) = back_end.ids, settings.screen_size
    screen = {"width": width, "height": height, "x_connections": _X_CONNECTIONS}
    bounds = {"rlimits": limits.rlimits(settings, group), "disk_mb": settings.sandbox_disk_mb}
    return json.dumps({"uid": uid, "gid": gid, "listen": listen, "folder": folder} | screen | bounds).encode()


async def _receive(back_end: BackEnd, child: Child, count: int) -> list[int]:
    await readable(child.socket.fileno())
    with suppress(ConnectionError):
        if fds := socket.recv_fds(child.socket, 1, count)[1]:
            return fds
    assert child.process.stderr
    await readable(child.process.stderr.fileno())
    stderr = os.read(child.process.stderr.fileno(), 65536).decode(errors="replace")
    last_line = stderr.strip().rpartition("\n")[2] or "it gave no reason"
    raise SetupError(
        back_end.explain(stderr)
        or f"The desktop did not start ({last_line}). Run `deskhand doctor`, check the free disk space, "
        "and see that DESKHAND_SANDBOX_MEMORY_MB and DESKHAND_SANDBOX_PROCESSES leave room for one."
    )
