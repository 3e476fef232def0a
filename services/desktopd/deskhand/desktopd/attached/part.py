"""One of an attached computer's two processes, as desktopd sees it. `pipes.py` is the other end."""

import asyncio
import os
import subprocess
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import cast

from deskhand.desktopd.clock import Clock
from deskhand.desktopd.line import Line

_MAX_REPLY_BYTES = 128 * 2**20
_TIDY_UP_S = 5.0
_SETTINGS = ("DESKHAND_", "ANTHROPIC_")


class _Pipe:
    """As much of a writer as `Line` uses. Unlike a socket, a closed pipe raises when it is aborted."""

    def __init__(self, writer: asyncio.StreamWriter) -> None:
        self.write, self.is_closing, self.abort = writer.write, writer.is_closing, writer.close
        self.transport = self


def command(module: str) -> list[str]:
    return [sys.executable, "-P", "-m", f"{__package__}.{module}"]


def environment() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if not name.upper().startswith(_SETTINGS)}


@asynccontextmanager
async def run_part(module: str, clock: Clock) -> AsyncIterator[Line]:
    process = await asyncio.create_subprocess_exec(
        *command(module),
        env=environment(),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        limit=_MAX_REPLY_BYTES,
        start_new_session=True,  # Ctrl+C is for desktopd, which then stops its children in order.
    )
    assert process.stdout
    assert process.stdin
    line = Line(process.stdout, cast(asyncio.StreamWriter, _Pipe(process.stdin)), clock)
    try:
        yield line
    finally:
        process.stdin.close()  # Its cue to tidy up and go.
        with suppress(TimeoutError):
            await asyncio.wait_for(process.wait(), _TIDY_UP_S)
        with suppress(ProcessLookupError):
            process.kill()
        await process.wait()
