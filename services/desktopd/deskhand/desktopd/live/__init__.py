"""The screen, the terminal and previews, for viewers at the gateway."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from nats.aio.client import Client

from deskhand.desktopd.machine import Machine


@asynccontextmanager
async def serve_views(client: Client, name: str, machine: Machine) -> AsyncIterator[None]:
    yield
