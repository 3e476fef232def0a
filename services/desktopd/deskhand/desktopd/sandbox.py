"""One run of bubblewrap on a home folder.

No socket has a path on the host. The guest makes each one inside and passes it out, open, before
any of the task's code runs; so there is nothing to plant a link on, to leave behind or to be too long.
"""

import itertools
import json
import os
import socket
import subprocess
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import AsyncExitStack, ExitStack, asynccontextmanager
from dataclasses import dataclass
from pathlib import Path

from deskhand.desktopd import browser, bubblewrap, furnishing
from deskhand.desktopd.addresses import Endpoint, relayed_endpoints
from deskhand.desktopd.children import Child, end_process, readable
from deskhand.desktopd.requirements import explain_failure, find_browser, missing_programs
from deskhand.desktopd.results import Result
from deskhand.events.values import Ability, Load
from deskhand.runtime.errors import SetupError
from deskhand.runtime.settings import Settings

_X_CONNECTIONS = 3
# Under this name a task's `pkill python` does not end its own desktop.
_GUEST_PYTHON = "/run/deskhand/guest"


@dataclass(frozen=True)
class Sandbox:
    """What any back end hands to a `Desktop`."""

    guest: socket.socket
    door: socket.socket  # See `Door`.
    x_connections: Sequence[socket.socket]
    proxy: socket.socket  # Listens on the sandbox's loopback, as each of the relays does.
    relays: dict[Endpoint, socket.socket]
    abilities: tuple[Ability, ...] = ("shell", "browser")
    load: Callable[[], Load | None] = lambda: None  # May block briefly.


@asynccontextmanager
async def run_sandbox(
    settings: Settings, home: Path, folder: str | None, wants_root: bool = False
) -> AsyncIterator[Sandbox]:
    """Raises `SetupError` if it cannot start. On leaving, all of its processes are gone."""
    relayed = {_inside(entry): entry for entry in relayed_endpoints(settings)}
    taken = {entry.port for entry in relayed}
    proxy = Endpoint("127.0.0.1", next(port for port in itertools.count(3128) if port not in taken))
    async with AsyncExitStack() as stack:
        child = _start(settings, home, f"http://{proxy}", _plan(settings, [proxy, *relayed], folder))
        stack.push_async_callback(child.end)
        first_process, *fds = await _receive_sockets(child, 2 + _X_CONNECTIONS + 1 + len(relayed))
        stack.push_async_callback(end_process, first_process)
        door, *sockets = [stack.enter_context(socket.socket(fileno=fd)) for fd in fds]
        listener, *relays = sockets[_X_CONNECTIONS:]
        relay_of = dict(zip(relayed.values(), relays, strict=True))
        yield Sandbox(child.socket, door, sockets[:_X_CONNECTIONS], listener, relay_of)


def offers_root(settings: Settings) -> bool:
    return False


async def clear_leftovers(settings: Settings) -> None:
    """Remove whatever a desktopd that crashed has left of its sandboxes, other than their homes."""


async def run_read_only(settings: Settings, home: Path, command: str) -> Result:
    raise SetupError("This machine cannot run a read-only command.")


def _inside(entry: Endpoint) -> Endpoint:
    return Endpoint("127.0.0.1", entry.port) if entry.host == "localhost" else entry


def _plan(settings: Settings, listen: list[Endpoint], folder: str | None) -> bytes:
    uid, gid = bubblewrap.sandbox_ids()
    width, height = settings.screen_size
    screen = {"width": width, "height": height, "x_connections": _X_CONNECTIONS}
    return json.dumps({"uid": uid, "gid": gid, "listen": listen, "folder": folder, **screen}).encode()


def _start(settings: Settings, home: Path, proxy_url: str, plan: bytes) -> Child:
    program, *options = bubblewrap.isolation(settings.data_dir)
    options += ["--dir", "/home", "--bind", str(home), furnishing.HOME, *_browser_mount(settings)]
    for name, value in furnishing.variables(proxy_url).items():
        options += ["--setenv", name, value]
    files = furnishing.files(settings, proxy_url) | {"/run/deskhand/plan.json": plan}
    with ExitStack() as stack:
        fds = {path: _in_memory(stack, data) for path, data in files.items()}
        for path, fd in fds.items():
            options += ["--perms", "0755", "--file", str(fd), path]
        options += ["--symlink", bubblewrap.PYTHON, _GUEST_PYTHON, "--remount-ro", "/"]
        # bubblewrap stays on inside as process 1, where its own arguments and variables can be read.
        hidden = _in_memory(stack, b"".join(os.fsencode(option) + b"\0" for option in options))
        command = [program, "--args", str(hidden), _GUEST_PYTHON, "-IS", furnishing.GUEST]
        try:
            return Child(command, {}, [hidden, *fds.values()], stderr=subprocess.PIPE)
        except OSError as error:
            raise SetupError(_why_not(str(error))) from None


def _browser_mount(settings: Settings) -> list[str]:
    program = find_browser(settings)
    if program is None or browser.path_inside(program) == program:
        return []
    return ["--dir", "/opt", "--ro-bind", str(program.parent), str(browser.path_inside(program).parent)]


def _in_memory(stack: ExitStack, data: bytes) -> int:
    fd = os.memfd_create("furnishing")
    stack.callback(os.close, fd)
    os.pwrite(fd, data, 0)
    return fd


async def _receive_sockets(child: Child, count: int) -> list[int]:
    await readable(child.socket.fileno())
    _, fds, _, _ = socket.recv_fds(child.socket, 1, count)
    if not fds:
        assert child.process.stderr
        await readable(child.process.stderr.fileno())
        raise SetupError(_why_not(os.read(child.process.stderr.fileno(), 65536).decode(errors="replace")))
    return fds


def _why_not(stderr: str) -> str:
    if missing := missing_programs():
        return " ".join(missing)
    if stderr.startswith("bwrap:"):
        return explain_failure(stderr)
    last_line = stderr.strip().rpartition("\n")[2]
    return f"The desktop did not start ({last_line}). Run `deskhand doctor`, and check the free disk space."
