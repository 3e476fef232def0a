"""What a person does on the live screen, from VNC's bytes to the account that the model gets."""

import struct
import zlib
from types import SimpleNamespace

import pytest

from deskhand.desktopd.diary import MOST_FRAME_BYTES, MOST_GESTURES, Diary, Spot
from deskhand.desktopd.hands.scale import Scale
from deskhand.desktopd.live.gestures import Gestures
from deskhand.desktopd.live.rfb import InputFilter
from deskhand.desktopd.recording.withheld import Withheld
from deskhand.events.desk import Recounted
from deskhand.events.keeping import screenshots_in, shows_picture
from deskhand.events.task_events import PersonActed
from deskhand.events.values import Blob, Gesture, Result
from tests.support.viewer import ENTER, SHIFT, key, pointer

CTRL, ALT, RIGHT_ALT, ALT_GR, CAPS_LOCK = 0xFFE3, 0xFFE9, 0xFFEA, 0xFE03, 0xFFE5
BACKSPACE, TAB, INSERT, DEAD_ACUTE, KEYPAD_7, KEYPAD_HOME = 0xFF08, 0xFF09, 0xFF63, 0xFE51, 0xFFB7, 0xFF95


def taps(*keys):
    symbols = [ord(each) if isinstance(each, str) else each for each in keys]
    return b"".join(key(symbol, 1) + key(symbol, 0) for symbol in symbols)


def holding(modifier, sent):
    return key(modifier, 1) + sent + key(modifier, 0)


def click(x, y, button=1):
    return pointer(x, y, button) + pointer(x, y)


def clipboard(text):
    return struct.pack("!B3xi", 6, len(text)) + text


def recounted(*seconds_apart, screen=(1280, 800), drives=True):
    diary = Diary(0)
    viewer = InputFilter(Gestures(Scale(screen), lambda gesture: diary.note(1, now, gesture)).read)
    viewer.passed(b"RFB 003.008\n\1\1", drives)
    for now, sent in enumerate(seconds_apart):  # noqa: B007
        viewer.passed(sent, drives)
    viewer.let_go()
    return list(diary.recount(1).gestures)


def test_the_pointer_is_told_in_the_models_scale():
    assert recounted(
        pointer(1, 1) + pointer(200, 100, 1) + pointer(204, 102),
        click(200, 100) + click(202, 100),
        click(20, 20) + click(400, 20) + click(0, 0, 4) + click(9999, 9999, 2),
        click(60, 60, 16) * 3 + click(60, 60, 8),
        pointer(10, 10, 1) + pointer(50, 50, 1) + pointer(300, 400, 1),
        screen=(2560, 1600),
    ) == [
        Gesture("click", (100, 50)),
        Gesture("double_click", (100, 50)),
        Gesture("click", (10, 10)),
        Gesture("click", (200, 10)),
        Gesture("right_click", (0, 0)),
        Gesture("middle_click", (1279, 799)),
        Gesture("scroll", (30, 30), key="down", count=3),
        Gesture("scroll", (30, 30), key="up"),
        Gesture("drag", (5, 5), (150, 200)),
    ]


@pytest.mark.parametrize(
    "two_keys",
    [
        taps(" ", "+"),
        holding(SHIFT, taps("A", BACKSPACE)),
        taps(CAPS_LOCK, "A", CAPS_LOCK, BACKSPACE),
        holding(ALT_GR, taps("@", "q")),
        holding(CTRL, holding(RIGHT_ALT, taps("@", "q"))),
        holding(CTRL, holding(ALT, taps("@", 0x20AC))),
        holding(ALT, taps("@", KEYPAD_7)),
        taps(DEAD_ACUTE, "e"),
        taps(KEYPAD_7, KEYPAD_HOME),
        taps(0x6C1, 0x1004E2D),
    ],
)
def test_text_is_only_counted_however_it_is_made(two_keys):
    assert recounted(taps("x") + two_keys + taps("y")) == [Gesture("type", count=4)]


def test_keys_and_chords_are_named_and_pastes_counted():
    assert recounted(
        holding(CTRL, taps("l")) + taps(BACKSPACE, BACKSPACE, "a", TAB, TAB, ENTER),
        holding(CTRL, holding(SHIFT, taps("T"))) + holding(ALT, taps("f")),
        clipboard(b"hunter2") + holding(SHIFT, taps(INSERT)) + holding(CTRL, taps("c", "v")),
    ) == [
        Gesture("key", key="ctrl+l"),
        Gesture("key", key="BackSpace", count=2),
        Gesture("type"),
        Gesture("key", key="Tab", count=2),
        Gesture("key", key="Return"),
        Gesture("key", key="ctrl+shift+t"),
        Gesture("key", key="alt+f"),
        Gesture("paste", count=7),
        Gesture("key", key="ctrl+c"),
        Gesture("paste", count=0),
    ]


def test_a_stuck_ctrl_does_not_spell_the_text_out():
    assert recounted(key(CTRL, 1) + taps(*"hunter2"))[2:] == [Gesture("key", key="ctrl+(a key)", count=5)]


def test_what_a_watcher_sends_is_not_told():
    assert recounted(click(1, 1) + taps("a"), drives=False) == []


def test_the_diary_keeps_epochs_apart_and_says_when_it_has_dropped_something():
    diary, typed = Diary(0), Gesture("type")
    clicks = [Gesture("click", (10 * n, 0)) for n in range(MOST_GESTURES - 1)]
    diary.note(2, 0, typed)
    diary.note(4, 0, typed)
    assert diary.recount(2) == Recounted((typed, typed))

    for each in clicks:
        diary.note(4, 0, each)

    assert diary.recount(2) == Recounted((typed, *clicks), whole=False)
    assert diary.recount(4) == Recounted((typed, *clicks))


def test_the_oldest_frames_make_room_and_each_gesture_keeps_its_first_spot():
    diary, frame = Diary(0), bytes(MOST_FRAME_BYTES // 2)
    for number in range(3):
        diary.note(1, number, Gesture("click", (99 * number, 0)), Spot(png=frame))
    diary.note(1, 5, Gesture("type"), Spot(png=b"first"))
    diary.note(1, 6, Gesture("type"), Spot(png=b"second"))
    diary.note(1, 7, Gesture("paste"))

    assert [spot.before_png for spot in diary.recount(1).spots] == [None, None, frame, b"first", None]


def test_what_is_typed_or_pasted_in_either_form_is_withheld():
    withheld = Withheld()
    viewer = InputFilter(Gestures(Scale((1280, 800)), lambda gesture: None, withheld).read)
    packed = struct.pack("!I", 1 << 28 | 1) + zlib.compress(struct.pack("!I", 7) + "crème\0".encode())
    extended = struct.pack("!B3xi", 6, -len(packed)) + packed
    typed = taps("a", 0x1000416, KEYPAD_7, "x", BACKSPACE, "z", TAB, *"next")

    viewer.passed(b"RFB 003.008\n\1\1" + typed + clipboard(b"plain") + extended, drives=True)

    assert all(map(withheld.occurs_in, ("aЖ7z", "next", "plain", "crème")))
    assert not withheld.occurs_in("aЖ7x")


def test_the_frames_of_a_take_over_are_screenshots_like_any_other():
    acted = PersonActed(1, (Gesture("type"),), spots=(Result("ok", "", before=Blob("9f2c", 4)),))

    assert shows_picture(acted)
    assert screenshots_in([SimpleNamespace(event=acted)]) == ("9f2c",)
