"""Joins a viewer to a sandbox's VNC server. Its input passes only under the computer's current epoch."""

import asyncio
import time
from contextlib import suppress

import msgspec

from deskhand.bus.tunnels import MESSAGE_BYTES, Declined, Tunnel, until_first_ends
from deskhand.bus.views import FromViewer
from deskhand.desktopd.computer import Computer
from deskhand.desktopd.desktop import Desktop, Lost
from deskhand.desktopd.diary import Spot
from deskhand.desktopd.guest.wire import Failure
from deskhand.desktopd.hands.scale import Scale
from deskhand.desktopd.live.gestures import Gestures
from deskhand.desktopd.live.rfb import InputFilter, NotRfb
from deskhand.events.values import Gesture

_VNC_SOCKET = "/tmp/.vnc"


async def show_screen(computer: Computer, desktop: Desktop, tunnel: Tunnel) -> None:
    try:
        reader, writer = await asyncio.open_connection(sock=await desktop.dial(_VNC_SOCKET))
    except Failure:
        if desktop.is_lost:
            raise Lost from None
        raise Declined(
            "This computer has no VNC server; an attached screen never has. Use screenshots."
        ) from None
    viewer = _Viewer(computer, desktop, writer)
    computer.epoch_watchers.add(viewer.let_go_unless_driving)
    try:
        await tunnel.accept()
        await until_first_ends(viewer.listen_to(tunnel), _pass_pictures(reader, tunnel))
    except NotRfb as error:
        raise Declined(str(error)) from None
    finally:
        computer.epoch_watchers.discard(viewer.let_go_unless_driving)
        viewer.pass_at_once(tunnel.take_rest())
        viewer.let_go()
        writer.transport.abort()


async def _pass_pictures(reader: asyncio.StreamReader, tunnel: Tunnel) -> None:
    # While this waits for a slow viewer, the VNC server holds its updates back and merges them.
    while data := await reader.read(MESSAGE_BYTES):
        await tunnel.send(data)


class _Viewer:
    def __init__(self, computer: Computer, desktop: Desktop, server: asyncio.StreamWriter) -> None:
        self._computer, self._desktop, self._server = computer, desktop, server
        withheld = desktop.spotter.withheld if desktop.spotter else None
        self._gestures = Gestures(Scale(computer.settings.screen_size), self._note, withheld)
        self._spots: dict[bool, Spot] = {}  # The newest of the keyboard's (True), and of the pointer's.
        self._filter = InputFilter(self._read)
        self._epoch: int | None = None
        self._drove_under = 0  # A button that is let go afterwards still ends a gesture of that epoch.

    async def listen_to(self, tunnel: Tunnel) -> None:
        while message := await tunnel.receive():
            self._write(self._filter.receive(self._open(message)))
            for each in self._filter.messages():
                try:
                    await self._spot(each)
                finally:  # Control may have changed hands meanwhile, or the viewer have left.
                    self._write(self._filter.judge(each, self._drives))
            await self._server.drain()

    def pass_at_once(self, rest: list[bytes]) -> None:
        """The viewer has left. What it sent while a spot was being noted must not be lost."""
        self._spots.clear()
        with suppress(NotRfb):
            self._write(self._filter.passed(b"", self._drives))
            for message in rest:
                self._write(self._filter.passed(self._open(message), self._drives))

    def let_go_unless_driving(self) -> None:
        if not self._drives:
            self.let_go()

    def let_go(self) -> None:
        self._write(self._filter.let_go())

    @property
    def _drives(self) -> bool:
        # Input for a frozen desktop would wait in its socket, and land after a later fence.
        return self._epoch == self._computer.record.epoch and not self._computer.clock.is_frozen

    def _read(self, message: bytes) -> None:
        self._gestures.read(message)
        for tell in self._computer.input_watchers:
            tell(message)

    def _open(self, message: bytes) -> bytes:
        sent = msgspec.msgpack.decode(message, type=FromViewer)
        self._epoch = sent.epoch
        self.let_go_unless_driving()
        if self._drives:
            self._drove_under = self._computer.record.epoch
        return sent.data

    async def _spot(self, message: bytes) -> None:
        spotter, gesture = self._desktop.spotter, self._gestures.foresee(message) if self._drives else None
        if (
            spotter
            and gesture
            and not self._computer.diary.continued(self._drove_under, time.monotonic(), gesture)
        ):
            is_key = gesture.coordinate is None
            self._spots.pop(is_key, None)
            self._spots[is_key] = await spotter.spot(gesture.coordinate, self._desktop.terminal.mask)

    def _note(self, gesture: Gesture) -> None:
        spot = self._spots.get(gesture.coordinate is None)
        self._computer.diary.note(self._drove_under, time.monotonic(), gesture, spot)

    def _write(self, data: bytes) -> None:
        if data and not self._server.is_closing():
            self._server.write(data)
