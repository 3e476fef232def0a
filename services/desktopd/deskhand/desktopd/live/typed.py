"""The text of a person's keys and clipboard. It is read only so that it can be kept out of the log."""

import struct
import zlib
from contextlib import suppress

_UNICODE = 0x1000000
_KEYPAD = range(0xFFAA, 0xFFBA)
_PROVIDE = 1 << 28
_MOST_BYTES = 16_000


def character_of(keysym: int) -> str:
    """A blank for one that cannot be told, so that the words on both sides of it are known."""
    if keysym in _KEYPAD:
        return chr(keysym & 0x7F)
    point = keysym - _UNICODE if _UNICODE <= keysym < _UNICODE + 0x110000 else keysym if keysym < 0x100 else 0
    return chr(point) if chr(point).isprintable() else " "


def clipboard_of(message: bytes) -> str:
    if struct.unpack_from("!4xi", message)[0] >= 0:
        return message[8 : 8 + _MOST_BYTES].decode("latin-1")
    with suppress(struct.error, zlib.error):  # The extended form: flags, then a packed size and text.
        if struct.unpack_from("!8xI", message)[0] & _PROVIDE:
            text = zlib.decompressobj().decompress(message[12:], _MOST_BYTES)[4:]
            return text.partition(b"\0")[0].decode(errors="replace")
    return ""
