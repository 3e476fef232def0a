"""Reads what a VNC client sends (RFC 6143), so that its input can be held back. No I/O."""

import struct
from collections.abc import Callable, Iterator

_VERSIONS = {b"RFB 003.003\n": 1, b"RFB 003.007\n": 2, b"RFB 003.008\n": 2}  # And the bytes that follow.
_PIXEL_FORMAT, _ENCODINGS, _UPDATE, KEY, POINTER, CLIPBOARD = 0, 2, 3, 4, 5, 6
_CONTINUOUS_UPDATES, _FENCE, _RESIZE = 150, 248, 251
_LOOKING = (_PIXEL_FORMAT, _UPDATE, _CONTINUOUS_UPDATES, _FENCE)
# The fixed part of each message; and where it counts what follows, the count's format and each item's size.
_SHAPES = {
    _PIXEL_FORMAT: (20, "", 0),
    _ENCODINGS: (4, "!2xH", 4),
    _UPDATE: (10, "", 0),
    KEY: (8, "", 0),
    POINTER: (6, "", 0),
    CLIPBOARD: (8, "!4xi", 1),
    _CONTINUOUS_UPDATES: (10, "", 0),
    _FENCE: (9, "!8xB", 1),
    _RESIZE: (8, "!6xB", 16),
}
# Raw key codes and extra mouse buttons would change the shape of input messages, so they are not offered.
_WITHHELD_ENCODINGS = (struct.pack("!i", -258), struct.pack("!i", -316))
_MAX_MESSAGE_BYTES = 2**20
_MAX_KEYS_DOWN = 256


class NotRfb(Exception):
    pass


class InputFilter:
    """Only whole messages pass, so the server never reads the stream differently."""

    def __init__(self, on_input: Callable[[bytes], None] = lambda message: None) -> None:
        self._on_input = on_input
        self._unread = bytearray()
        self._handshake_bytes: int | None = None
        self._keys_down: set[bytes] = set()
        self._pressed_at: bytes | None = None

    def passed(self, data: bytes, drives: bool) -> bytes:
        return self.receive(data) + b"".join(self.judge(message, drives) for message in self.messages())

    def receive(self, data: bytes) -> bytes:
        """Gives what there is of the handshake. The rest waits in `messages`, each of them to be judged."""
        self._unread += data
        return self._handshake()

    def messages(self) -> Iterator[bytes]:
        while self._handshake_bytes == 0 and (message := self._next_message()):
            yield message

    def let_go(self) -> bytes:
        """Messages that release every key and button which the viewer holds."""
        keys = [bytes([KEY, 0, 0, 0]) + key for key in self._keys_down]
        buttons = [bytes([POINTER, 0]) + self._pressed_at] if self._pressed_at else []
        return b"".join(self.judge(message, drives=True) for message in keys + buttons)

    def _handshake(self) -> bytes:
        version = b""
        if self._handshake_bytes is None:
            if not (version := self._take(12)):
                return b""
            if version not in _VERSIONS:
                raise NotRfb("That is not VNC. Use a client that speaks RFB 3.3, 3.7 or 3.8.")
            self._handshake_bytes = _VERSIONS[version]
        count = len(self._take(min(self._handshake_bytes, len(self._unread))))
        self._handshake_bytes -= count
        return version + b"\1" * count  # Whatever it chose: no VNC password, and a shared screen.

    def _next_message(self) -> bytes:
        if not self._unread:
            return b""
        if self._unread[0] not in _SHAPES:
            raise NotRfb(f"VNC messages of type {self._unread[0]} are not supported.")
        size, count_format, item_size = _SHAPES[self._unread[0]]
        if count_format and len(self._unread) >= size:
            size += abs(struct.unpack_from(count_format, self._unread)[0]) * item_size
        if size > _MAX_MESSAGE_BYTES:
            raise NotRfb("The clipboard holds over 1 MB. Copy less.")
        return self._take(size)

    def _take(self, size: int) -> bytes:
        taken = bytes(self._unread[:size]) if len(self._unread) >= size else b""
        del self._unread[: len(taken)]
        return taken

    def judge(self, message: bytes, drives: bool) -> bytes:
        kind = message[0]
        if kind == _ENCODINGS:
            offered = (message[start : start + 4] for start in range(4, len(message), 4))
            kept = [each for each in offered if each not in _WITHHELD_ENCODINGS]
            return struct.pack("!BxH", kind, len(kept)) + b"".join(kept)
        if kind in _LOOKING:
            return message
        if kind == _RESIZE or not drives:
            return b""
        if kind == KEY:
            (self._keys_down.add if message[1] else self._keys_down.discard)(message[4:])
            if len(self._keys_down) > _MAX_KEYS_DOWN:
                raise NotRfb("More keys are down than a keyboard has.")
        if kind == POINTER:
            self._pressed_at = message[2:] if message[1] else None
        self._on_input(message)
        return message
