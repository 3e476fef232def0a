"""Connections into a sandbox, whose network the host cannot reach. `guest/door.py` is the other end."""

import asyncio
import itertools
import json
import socket

from deskhand.desktopd.children import readable
from deskhand.desktopd.desktop import Lost
from deskhand.desktopd.guest.wire import Failure


class Door:
    def __init__(self, connection: socket.socket) -> None:
        self._connection = connection
        self._connection.setblocking(False)
        self._numbers = itertools.count()
        self._one_at_a_time = asyncio.Lock()

    async def dial(self, target: int | str) -> socket.socket:
        """To a loopback port or a unix socket's path. Raises `Failure` if nothing listens there."""
        async with self._one_at_a_time:
            number = next(self._numbers)
            try:
                self._connection.send(json.dumps([number, target]).encode())
                fds = await self._answer_to(number)
            except (OSError, ValueError):
                raise Lost from None
        if not fds:
            raise Failure(f"Nothing listens on {'port ' if isinstance(target, int) else ''}{target}.")
        connection = socket.socket(fileno=fds[0])
        connection.setblocking(False)
        return connection

    async def _answer_to(self, number: int) -> list[int]:
        while True:
            await readable(self._connection.fileno())
            answered, fds, _, _ = socket.recv_fds(self._connection, 32, 1)
            if int(answered) == number:
                return fds
            for fd in fds:  # For a caller that was cancelled.
                socket.close(fd)
