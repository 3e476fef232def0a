"""What a person does on the live screen, from VNC's bytes to the account that the model gets."""

import struct

import pytest

from deskhand.desktopd.diary import MOST_GESTURES, Diary
from deskhand.desktopd.hands.scale import Scale
from deskhand.desktopd.live.gestures import Gestures
from deskhand.desktopd.live.rfb import InputFilter
from deskhand.events.desk import Recounted
from deskhand.events.values import Gesture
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
