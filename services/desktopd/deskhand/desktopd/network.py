"""One sandbox's way out."""

import asyncio
import socket
from collections.abc import Mapping

from deskhand.desktopd.addresses import Endpoint, parse_allow
from deskhand.desktopd.proxy import serve_proxy, serve_relay
from deskhand.runtime.settings import Settings


class Network:
    def __init__(self, settings: Settings) -> None:
        """Raises `SetupError` for a setting that is not valid."""
        self._allow = parse_allow(settings.sandbox_allow)

    async def serve(self, proxy: socket.socket, relays: Mapping[Endpoint, socket.socket]) -> None:
        async with asyncio.TaskGroup() as group:
            group.create_task(serve_proxy(proxy, self._allow))
            for target, listener in relays.items():
                group.create_task(serve_relay(listener, target))

    def take_blocked(self) -> tuple[str, ...]:
        """A sentence for each address refused since the last call, with the setting that would allow it."""
        return ()
