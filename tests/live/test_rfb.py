import struct

import pytest

from deskhand.desktopd.live.rfb import InputFilter, NotRfb
from tests.support.viewer import SHIFT, key, pointer

HELLO = b"RFB 003.008\n\1\1"
UPDATE = struct.pack("!BBHHHH", 3, 0, 0, 0, 9, 9)
INPUT = (
    key(97, 1) + pointer(4, 4, 1) + struct.pack("!B3xi", 6, 10) + UPDATE + struct.pack("!B3xi", 6, -1) + b"x"
)
RESIZE = struct.pack("!BxHHBx", 251, 9, 9, 1) + bytes(16)


@pytest.mark.parametrize("size", [1, 5, 1000])
@pytest.mark.parametrize("hello", [HELLO, b"RFB 003.003\n\1"])
@pytest.mark.parametrize("drives", [True, False])
def test_input_passes_only_for_a_driver_however_it_is_split(size, hello, drives):
    sent, watcher = hello + INPUT + RESIZE + UPDATE, InputFilter()

    passed = b"".join(watcher.passed(sent[at : at + size], drives) for at in range(0, len(sent), size))

    assert passed == hello + INPUT * drives + UPDATE


def test_what_is_held_is_let_go_once():
    watcher = InputFilter()
    watcher.passed(HELLO + key(SHIFT, 1) + key(97, 1) + key(97, 0) + pointer(3, 4, 1), drives=True)

    assert (watcher.let_go(), watcher.let_go()) == (key(SHIFT, 0) + pointer(3, 4), b"")


def test_encodings_that_change_the_shape_of_input_are_not_offered():
    offer = struct.pack("!BxHiii", 2, 3, -258, 7, -316)

    assert InputFilter().passed(HELLO + offer, drives=False) == HELLO + struct.pack("!BxHi", 2, 1, 7)


@pytest.mark.parametrize(
    "sent", [b"GET / HTTP/1.1", HELLO + b"\xff\0", HELLO + struct.pack("!B3xi", 6, 2**30)]
)
def test_anything_else_is_refused(sent):
    with pytest.raises(NotRfb):
        InputFilter().passed(sent, drives=True)
