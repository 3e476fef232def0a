"""Ending asyncio tasks for certain."""

import asyncio
from typing import Any

_AGAIN_S = 0.25


async def stop(*tasks: "asyncio.Future[Any]") -> None:
    """Cancels until they end. Once is not enough: nats-py, and `wait_for` on Python 3.11, can swallow it."""
    while running := [task for task in tasks if task.cancel()]:
        await asyncio.wait(running, timeout=_AGAIN_S)
    await asyncio.gather(*tasks, return_exceptions=True)
