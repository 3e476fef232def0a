"""Starting a server's program, or reaching its URL."""

import asyncio
import os
import sys
from contextlib import AsyncExitStack, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx2
from mcp.client import Transport
from mcp.client.stdio import StdioServerParameters, stdio_client
from mcp.client.streamable_http import streamable_http_client

from deskhand.events.team.servers import Connection

_TETHER = Path(__file__).with_name("tether.py")
_KEPT_BYTES, _EVENT_BYTES = 65_536, 32 * 2**20
_CONNECT_S = 10.0


class Clues:
    """What may explain a failure. It can hold secrets, so it stays in memory and out of logs."""

    def __init__(self) -> None:
        self.printed = b""
        self.refused_with: int | None = None  # The HTTP status of the last request, if it was an error.

    def read(self, pipe: int) -> None:
        with suppress(BlockingIOError):
            self.printed = (self.printed + os.read(pipe, _KEPT_BYTES))[-_KEPT_BYTES:]

    async def note(self, response: httpx2.Response) -> None:
        if response.request.method == "POST":
            self.refused_with = response.status_code if response.is_error else None


async def open_transport(stack: AsyncExitStack, connection: Connection, clues: Clues) -> Transport:
    if connection.url is None:
        return _program(stack, connection, clues)
    http = httpx2.AsyncClient(
        headers={name: value.strip() for name, value in connection.headers.items()},
        timeout=httpx2.Timeout(None, connect=_CONNECT_S),
        event_hooks={"response": [clues.note]},
        trust_env=httpx2.URL(connection.url).host not in ("localhost", "127.0.0.1", "::1"),
    )
    return streamable_http_client(
        connection.url,
        http_client=await stack.enter_async_context(http),
        max_sse_event_size=_EVENT_BYTES,
        keep_open_on_network_error=True,
    )


def _program(stack: AsyncExitStack, connection: Connection, clues: Clues) -> Transport:
    """Its environment is its `env` and the package's few safe variables, such as PATH and HOME."""
    loop, (ours, theirs) = asyncio.get_running_loop(), os.pipe()
    stack.callback(os.close, ours)
    errors = stack.enter_context(open(theirs, "w"))  # noqa: SIM115
    os.set_blocking(ours, False)
    loop.add_reader(ours, clues.read, ours)
    stack.callback(loop.remove_reader, ours)
    stack.callback(clues.read, ours)
    # Not the executor's folder: many programs read the .env that they find where they start.
    folder = connection.cwd or stack.enter_context(
        TemporaryDirectory(prefix="deskhand-server-", ignore_cleanup_errors=True)
    )
    args = ["-I", "-S", str(_TETHER), str(os.getpid()), connection.command or "", *connection.args]
    program = StdioServerParameters(command=sys.executable, args=args, env=connection.env, cwd=folder)
    return stdio_client(program, errors)
