"""A computer's screen, as VNC over a WebSocket. desktopd holds back the input of all but its driver."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import msgspec
from litestar import WebSocket
from litestar.exceptions import NotFoundException, WebSocketDisconnect

from deskhand.api.live.watched import RECHECK_S, Watched
from deskhand.api.seats import Seat
from deskhand.bus import desks
from deskhand.bus.tunnels import MESSAGE_BYTES, Broken, Declined, Tunnel, open_tunnel, until_first_ends
from deskhand.bus.views import FromViewer, Screen
from deskhand.events.desk import Look, Sight
from deskhand.events.team.rights import Caller
from deskhand.runtime.errors import Unavailable
from deskhand.worker.tasks import Tasks

_OVER, _COME_BACK, _DECLINED = 1000, 1012, 4000
_REASON_BYTES = 123
_INPUT_BYTES = MESSAGE_BYTES // 2
_INPUT_TYPES = (
    4,
    5,
    6,
    255,
)  # VNC's first byte for a key, the pointer, the clipboard, and a key by its place.


class ScreenView:
    def __init__(
        self,
        tasks: Tasks,
        caller: Caller,
        watched: Watched,
        socket: WebSocket[Any, Any, Any],
        acts_for: Callable[[str], bool] = lambda client: False,
    ) -> None:
        """`acts_for` says whether the viewer may drive under an API client's hold."""
        self._acts_for = acts_for
        self._tasks, self._caller, self._watched, self._socket = tasks, caller, watched, socket
        self._joined: tuple[Seat, Tunnel] | None = None
        self._farewell = _COME_BACK, "The desktop has stopped or moved. Connect again."

    async def serve(self) -> None:
        offered = self._socket.scope["subprotocols"]
        # A browser gives up unless one of its offers is chosen, even if the token is its only one.
        await self._socket.accept("binary" if "binary" in offered else next(iter(offered), None))
        with suppress(WebSocketDisconnect, OSError):
            try:
                await until_first_ends(self._pass_input(), self._show())
            except Declined as error:
                self._farewell = _DECLINED, str(error)
            except NotFoundException:
                self._farewell = _OVER, "There is no such task or computer."
            except (Broken, Unavailable):
                self._farewell = _COME_BACK, "The connection to the desktop was cut. Connect again."
            code, reason = self._farewell
            await self._socket.close(code, reason.encode()[:_REASON_BYTES].decode(errors="ignore"))

    async def _show(self) -> None:
        if await self._join():
            return
        # Text, which noVNC passes over: VNC itself has no way to say this.
        await self._socket.send_text('{"state":"waiting"}')
        while not await self._join():  # noqa: ASYNC110
            await asyncio.sleep(RECHECK_S)

    async def _join(self) -> bool:
        """False if there is no desktop yet. Otherwise it returns when the view is over."""
        seat = await self._watched.seat(self._tasks, self._caller)
        if seat is None:
            return await self._is_over()
        try:
            async with open_tunnel(self._tasks.bus, seat.machine, Screen(seat.computer)) as tunnel:
                self._joined = seat, tunnel
                await until_first_ends(self._pass_pictures(tunnel), self._follow_seat(seat, tunnel))
        except Broken:
            if self._joined:
                raise
            await self._wake(seat)
        return self._joined is not None

    async def _is_over(self) -> bool:
        if is_over := await self._watched.is_over(self._tasks, self._caller):
            self._farewell = _OVER, "The task has ended."
        return is_over

    async def _wake(self, seat: Seat) -> None:
        """A desktop that has crashed starts with the next command, and a person sends none."""
        if self._drives(seat):
            with suppress(Unavailable, desks.Refused):
                await desks.send(self._tasks.bus, seat.machine, Look(seat.computer), Sight)

    def _drives(self, seat: Seat) -> bool:
        return self._is_for_people(seat) and self._caller.may("operator", seat.workspace)

    def _is_for_people(self, seat: Seat) -> bool:
        return seat.person_drives or (seat.client is not None and self._acts_for(seat.client))

    async def _pass_pictures(self, tunnel: Tunnel) -> None:
        while data := await tunnel.receive():
            await self._socket.send_bytes(data)
        await self._is_over()

    async def _follow_seat(self, first: Seat, tunnel: Tunnel) -> None:
        while True:
            await asyncio.sleep(RECHECK_S)
            if not await self._renew_seat(first, tunnel):
                await self._is_over()
                return

    async def _renew_seat(self, known: Seat, tunnel: Tunnel) -> Seat | None:
        """None if it is no longer at this computer."""
        seat = await self._watched.seat(self._tasks, self._caller)
        if seat is None or (seat.machine, seat.computer) != (known.machine, known.computer):
            return None
        self._joined = seat, tunnel
        return seat

    async def _pass_input(self) -> None:
        while (event := await self._socket.receive())["type"] == "websocket.receive":
            data = event.get("bytes")
            if data and self._joined:  # In VNC the server speaks first.
                seat, tunnel = self._joined
                if not self._is_for_people(seat) and data[0] in _INPUT_TYPES:  # It may have heard first.
                    seat = await self._renew_seat(seat, tunnel) or seat
                epoch = seat.epoch if self._drives(seat) else None
                for start in range(0, len(data), _INPUT_BYTES):
                    part = FromViewer(data[start : start + _INPUT_BYTES], epoch)
                    await tunnel.send(msgspec.msgpack.encode(part))
        raise WebSocketDisconnect(detail="The viewer has left.")
