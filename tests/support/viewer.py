"""Just enough of a VNC client, over the gateway's WebSocket, to see a screen and to type on it."""

import struct

from PIL import Image

SHIFT, ENTER = 0xFFE1, 0xFF0D


def key(symbol, down):
    return struct.pack("!BB2xI", 4, down, symbol)


def pointer(x, y, buttons=0):
    return struct.pack("!BBHH", 5, buttons, x, y)


def line_of_keys(text):
    return b"".join(key(symbol, 1) + key(symbol, 0) for symbol in [*text.encode(), ENTER])


class Viewer:
    def __init__(self, socket):
        self.socket, self._unread = socket, bytearray()
        socket.send(self._read(12))
        self._read(self._read(1)[0])
        socket.send(b"\1")
        assert self._read(4) == bytes(4)
        socket.send(b"\0")  # It asks for the screen to itself, which must not be granted.
        *self.size, name_bytes = struct.unpack("!HH16xI", self._read(24))
        self._read(name_bytes)

    def ask_for_picture(self):
        self.socket.send(struct.pack("!BBHHHH", 3, 0, 0, 0, *self.size))

    def picture(self):
        """Once it has come, the server has read all that was sent before."""
        self.ask_for_picture()
        picture = Image.new("RGB", self.size)
        while (kind := self._read(1)) != b"\0":
            assert kind == b"\2"  # The bell.
        for _ in range(struct.unpack("!xH", self._read(3))[0]):
            x, y, width, height = struct.unpack("!HHHH4x", self._read(12))
            pixels = self._read(4 * width * height)
            picture.paste(Image.frombytes("RGB", (width, height), pixels, "raw", "BGRX"), (x, y))
        return picture

    def _read(self, size):
        while len(self._unread) < size:
            if isinstance(message := self.socket.recv(60), bytes):
                self._unread += message
        data = bytes(self._unread[:size])
        del self._unread[:size]
        return data
