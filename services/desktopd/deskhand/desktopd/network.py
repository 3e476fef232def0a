"""One sandbox's way out."""

import asyncio
import socket
from collections.abc import Mapping
from functools import partial

from deskhand.desktopd.addresses import Endpoint, parse_allow
from deskhand.desktopd.pipes import accept, relay
from deskhand.desktopd.proxy import Proxy
from deskhand.desktopd.reach import Reach
from deskhand.runtime.settings import Settings

_MOST_BLOCKED = 10
_AND_MORE = "More addresses were blocked than are shown here."


class Network:
    def __init__(self, settings: Settings) -> None:
        """Raises `SetupError` for a setting that is not valid."""
        reach = Reach(settings.sandbox_network, parse_allow(settings.sandbox_allow))
        self._proxy = Proxy(reach, self._note_blocked)
        self._blocked: list[str] = []

    async def serve(self, proxy: socket.socket, relays: Mapping[Endpoint, socket.socket]) -> None:
        async with asyncio.TaskGroup() as group:
            group.create_task(accept(proxy, self._proxy.handle))
            for target, listener in relays.items():
                group.create_task(accept(listener, partial(relay, target)))

    def take_blocked(self) -> tuple[str, ...]:
        """A sentence for each address refused since the last call, with the setting that would allow it."""
        blocked, self._blocked = tuple(self._blocked), []
        return blocked

    def _note_blocked(self, sentence: str) -> None:
        if sentence not in self._blocked and len(self._blocked) <= _MOST_BLOCKED:
            self._blocked.append(sentence if len(self._blocked) < _MOST_BLOCKED else _AND_MORE)
