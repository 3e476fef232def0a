"""Passes on each key and pointer event that a driver makes through the live screen. None is kept."""

import asyncio
import struct

import msgspec

from deskhand.bus.tunnels import Broken, Tunnel
from deskhand.bus.views import KeyEvent, PointerEvent
from deskhand.desktopd.computer import Computer
from deskhand.desktopd.live.rfb import KEY, POINTER

_MOST_WAITING = 10_000


async def show_inputs(computer: Computer, tunnel: Tunnel) -> None:
    waiting: asyncio.Queue[KeyEvent | PointerEvent] = asyncio.Queue()

    def note(message: bytes) -> None:
        if waiting.qsize() > _MOST_WAITING:
            return
        if message[0] == KEY:
            waiting.put_nowait(KeyEvent(*struct.unpack("!x?2xI", message)))
        elif message[0] == POINTER:
            waiting.put_nowait(PointerEvent(*struct.unpack("!xBHH", message)))

    computer.input_watchers.add(note)
    try:
        await tunnel.accept()
        while waiting.qsize() < _MOST_WAITING:
            await tunnel.send(msgspec.msgpack.encode(await waiting.get()))
        raise Broken("The input came faster than it was taken.")
    finally:
        computer.input_watchers.discard(note)
