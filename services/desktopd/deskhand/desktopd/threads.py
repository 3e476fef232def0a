"""Blocking work on a computer's folder."""

import asyncio
from collections.abc import Callable
from contextlib import suppress


async def write_in_thread(write: Callable[..., None], *arguments: object) -> None:
    """A thread cannot be cancelled, so a cancellation waits for it. Else it could remake a removed folder."""
    writing = asyncio.get_running_loop().run_in_executor(None, write, *arguments)
    try:
        await asyncio.shield(writing)
    finally:
        while not writing.done():
            with suppress(asyncio.CancelledError):  # The first one is still on its way out.
                await asyncio.wait([writing])
