"""Tells Socket.IO clients what people do on the computer's live screen. Nothing of it is stored."""

import asyncio
import base64
import math
import time
from contextlib import suppress
from typing import Any

import msgspec

from deskhand.bus import desks
from deskhand.bus.tunnels import Broken, Declined, Tunnel, open_tunnel
from deskhand.bus.views import InputEvent, Inputs, PointerEvent
from deskhand.bytebot.desktop.computer import SharedComputer
from deskhand.bytebot.desktop.merging import Action, Merger
from deskhand.bytebot.sockets import Client
from deskhand.events import desk
from deskhand.events.fleet import Named
from deskhand.events.team.rights import Caller
from deskhand.runtime.errors import Unavailable
from deskhand.runtime.stopping import stop

_REST_S, _AGAIN_S, _TO_JOIN_S = 0.25, 1.0, 10.0
_MOST_UNSENT = 200
_events: msgspec.msgpack.Decoder[InputEvent] = msgspec.msgpack.Decoder(InputEvent)


class Tracking:
    def __init__(self, shared: SharedComputer) -> None:
        self._shared, self._switching = shared, asyncio.Lock()
        self._following: asyncio.Task[None] | None = None
        self._listeners: dict[asyncio.Queue[tuple[Any, ...]], Caller] = {}

    @property
    def is_on(self) -> bool:
        return self._following is not None

    async def start(self, caller: Caller) -> None:
        computer, joined = await self._shared.started(caller), asyncio.Event()
        caller.require("operator", computer.workspace)
        async with self._switching:
            await self._stop()
            self._following = asyncio.create_task(self._follow(computer, joined))
            try:
                await asyncio.wait_for(joined.wait(), _TO_JOIN_S)
            except TimeoutError:
                await self._stop()
                raise Unavailable("The computer's machine does not pass input on. Upgrade it.") from None

    async def stop(self, caller: Caller) -> None:
        caller.require("operator", (await self._shared.find(caller)).workspace)
        async with self._switching:
            await self._stop()

    async def serve(self, client: Client) -> None:
        unsent: asyncio.Queue[tuple[Any, ...]] = asyncio.Queue()
        self._listeners[unsent] = client.caller
        try:
            while unsent.qsize() < _MOST_UNSENT:  # One that lags so far is cut off, and knows it.
                await client.emit(*await unsent.get())
        finally:
            del self._listeners[unsent]

    async def _stop(self) -> None:
        following, self._following = self._following, None
        if following:
            await stop(following)

    async def _follow(self, computer: Named, joined: asyncio.Event) -> None:
        while True:
            with suppress(Broken, Declined):
                async with open_tunnel(
                    self._shared.tasks.bus, computer.machine, Inputs(computer.id)
                ) as tunnel:
                    joined.set()
                    await self._read(computer, tunnel)
            await asyncio.sleep(_AGAIN_S)

    async def _read(self, computer: Named, tunnel: Tunnel) -> None:
        """A picture is taken whenever the pointer comes to rest, to go with the click that may follow."""
        merger, image, rests_at = Merger(), None, math.inf
        try:
            while True:
                wait_s = min(merger.due_s, rests_at) - time.monotonic()
                if await tunnel.has_news(min(wait_s, 3600)):
                    if not (message := await tunnel.receive()):
                        return
                    event = _events.decode(message)
                    self._tell(computer, merger.hear(event, time.monotonic()), image)
                    if isinstance(event, PointerEvent):
                        rests_at = math.inf if event.buttons else time.monotonic() + _REST_S
                elif merger.due_s <= rests_at:
                    self._tell(computer, merger.flush(), image)
                else:
                    image, rests_at = await self._picture(computer), math.inf
        finally:
            self._tell(computer, merger.flush(), image)

    async def _picture(self, computer: Named) -> str | None:
        with suppress(Unavailable, desks.Refused):
            sight = await self._shared.ask(computer, desk.Capture(computer.id), desk.Sight)
            return base64.b64encode(sight.png).decode()
        return None

    def _tell(self, computer: Named, actions: list[Action], image: str | None) -> None:
        for action in actions:
            is_shown = image and action["action"] in ("click_mouse", "drag_mouse")
            event = ("screenshotAndAction", {"image": image}, action) if is_shown else ("action", action)
            for unsent, caller in self._listeners.items():
                if caller.may("operator", computer.workspace) and unsent.qsize() < 2 * _MOST_UNSENT:
                    unsent.put_nowait(event)
                    unsent.put_nowait(("input_action", action))
