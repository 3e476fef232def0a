"""Between the desktop daemon's forms and desktopd's, with no desktop."""

import base64
import io
import random
import string

import pytest
from PIL import Image

from deskhand.bus.views import KeyEvent, PointerEvent
from deskhand.bytebot.desktop.files import decoded
from deskhand.bytebot.desktop.keys import HELD_KEYS, NAMED_KEYS, x_names
from deskhand.bytebot.desktop.merging import Merger
from deskhand.bytebot.desktop.requests import request_in
from deskhand.bytebot.desktop.strokes import operation_for
from deskhand.bytebot.desktop.tools import small_enough
from deskhand.bytebot.errors import Refusal
from deskhand.desktopd.hands.keys import keysym_named
from deskhand.events.direct import MoveTo, Pause, SetButton, SetKey

KEYPAD = ("Add", "Subtract", "Multiply", "Divide", "Decimal")
SIDED = ("Bracket", "Shift", "Control", "Alt", "Super", "Meta", "Win", "Cmd")
AUDIO = "Mute VolDown VolUp Play Stop Pause Prev Next Rewind Forward Repeat Random LowerVolume RaiseVolume"
PLAIN = """NumPadEqual Escape Tab Space Enter Return Backspace Delete Insert Home End PageUp PageDown Up Down
Left Right Print Pause Menu Clear CapsLock NumLock ScrollLock Grave Minus Equal Backslash Semicolon Quote
Comma Period Slash ctrl esc Caps_Lock Num_Lock Scroll_Lock Page_Up Page_Down bracketleft bracketright
apostrophe KP_Equal AudioRandomPlay"""
EVERY_KEY = [
    *string.ascii_uppercase,
    *PLAIN.split(),
    *(start + digit for start in ("", "Num", "NumPad", "KP_") for digit in string.digits),
    *(f"F{number}" for number in range(1, 25)),
    *(start + name for start in ("", "KP_") for name in KEYPAD),
    *(side + name for side in ("Left", "Right") for name in SIDED),
    *(f"Audio{name}" for name in AUDIO.split()),
    *(name + end for name in ("Shift", "Control", "Alt", "Super", "Meta") for end in ("", "_L", "_R")),
]
CLICK = [SetButton(1, True), SetButton(1, False)]


def strokes(action, **fields):
    operation = operation_for(request_in({"action": action} | fields))
    return [each for each in operation.strokes if not isinstance(each, Pause)]


def keys(text):
    return [SetKey(word[1:], word[0] == "+") for word in text.split()]


def test_every_key_that_bytebot_names_is_one_that_the_hands_know_in_any_case():
    for name in [*EVERY_KEY, *HELD_KEYS.values(), *NAMED_KEYS.values()]:
        (x_name,) = {*x_names([name, name.upper(), name.lower()])}
        assert keysym_named(x_name)
    assert x_names(["Fn", "A", "Num1", "NumPad1", "RightCmd"]) == ["a", "1", "KP_1", "Super_R"]


@pytest.mark.parametrize(
    ("action", "fields", "expected"),
    [
        ("click_mouse", {"coordinate": [3, 4], "unknown": 1}, [MoveTo((3, 4)), *CLICK]),
        ("click_mouse", {"coordinates": None, "clickCount": "2"}, CLICK * 2),
        ("click_mouse", {"holdKeys": "ctrl"}, [*keys("+Control_L"), *CLICK, *keys("-Control_L")]),
        ("move_mouse", {"coordinates": {"x": "1279", "y": 4.6}}, [MoveTo((1279, 5))]),
        ("scroll", {"direction": "left", "scrollCount": 1}, [SetButton(6, True), SetButton(6, False)]),
        (
            "type_keys",
            {"keys": ["ctrl", "Shift", "T"]},
            keys("+Control_L +Shift_L +t -t -Shift_L -Control_L"),
        ),
        ("type_keys", {"keys": ["a", "a", "esc"]}, keys("+a -a +a -a +Escape -Escape")),
        ("press_keys", {"key": "c", "modifiers": ["ctrl"]}, keys("+Control_L +c -c -Control_L")),
        ("press_keys", {"keys": ["Alt", "Tab"], "press": "down"}, keys("+Alt_L +Tab")),
    ],
)
def test_the_forms_of_its_code_and_of_its_documentation_are_both_taken(action, fields, expected):
    assert strokes(action, **fields) == expected


@pytest.mark.parametrize(
    ("action", "fields", "named"),
    [
        (None, {}, "Missing action field"),
        (["x"], {}, "Unknown action"),
        ("move_mouse", {}, "coordinates"),
        ("move_mouse", {"coordinate": [1280, 0]}, "coordinates"),
        ("move_mouse", {"coordinate": ["nan", 0]}, "coordinates"),
        ("click_mouse", {"coordinate": [1]}, "coordinates"),
        ("click_mouse", {"clickCount": 0}, "clickCount"),
        ("click_mouse", {"button": "LEFT"}, "button"),
        ("drag_mouse", {"path": []}, "path"),
        ("press_keys", {"keys": ["a"]}, "press"),
        ("press_keys", {"key": "a", "modifiers": 5}, "keys"),
        ("type_keys", {"keys": ["a", "Hyper"]}, "no key named 'Hyper'"),
        ("type_text", {"text": "a\x03"}, "U+0003"),
        ("type_text", {"text": "a" * 100_001}, "text"),
        ("type_text", {"text": "a" * 100, "delay": 60_000}, "more than an hour"),
    ],
)
def test_a_wrong_request_is_refused_by_name_before_anything_is_done(action, fields, named):
    with pytest.raises(Refusal) as refused:
        strokes(action, **fields)

    told = refused.value.message
    assert refused.value.status == 400
    assert named in told if isinstance(told, str) else told[0]["property"] == named


def test_base64_is_read_as_programs_write_it_and_nothing_else_is():
    for text in ("+/8=", "-_8", "+/\r\n8=\n", "data:image/png;base64,+/8="):
        assert decoded(text) == b"\xfb\xff"
    for text in ("hello, world!", "a", "é"):
        with pytest.raises(Refusal):
            decoded(text)


def test_a_screenshot_of_noise_loses_colours_to_fit_a_megabyte_and_keeps_its_size():
    Image.frombytes("RGB", (1280, 960), random.Random(1).randbytes(1280 * 960 * 3)).save(
        png := io.BytesIO(), "PNG", compress_level=0
    )

    small = small_enough(base64.b64encode(png.getvalue()).decode())

    assert len(small) < 1_000_000
    assert Image.open(io.BytesIO(base64.b64decode(small))).size == (1280, 960)


def test_clicks_and_typing_merge_while_they_follow_closely_and_all_can_be_played_back():
    def click(at_s, x, bit=1):
        return [(at_s, PointerEvent(bit, x, 5)), (at_s, PointerEvent(0, x, 5))]

    def tap(at_s, keysym):
        return [(at_s, KeyEvent(True, keysym)), (at_s, KeyEvent(False, keysym))]

    def clicked(x, count, **more):
        at = {"x": x, "y": 5}
        return {"action": "click_mouse", "coordinates": at, "button": "left", "clickCount": count} | more

    events = [
        *(*click(0, 5), *click(0.2, 6), *click(0.5, 6), *click(0.6, 99)),
        *((1, PointerEvent(1, 0, 0)), (1, PointerEvent(1, 50, 0)), (1, PointerEvent(0, 50, 0))),
        *(*click(2, 5, 16), *click(2.1, 5, 16)),
        *(*tap(3, ord("H")), *tap(3.4, 0x10065E5), *tap(4, ord("!"))),
        *((5, KeyEvent(True, 0xFFE3)), *tap(5, ord("c")), *click(5, 7), (5, KeyEvent(False, 0xFFE3))),
    ]
    merger = Merger()

    actions = [action for at_s, event in events for action in merger.hear(event, at_s)] + merger.flush()

    assert actions == [
        *(clicked(5, 2), clicked(6, 1), clicked(99, 1)),
        {"action": "drag_mouse", "path": [{"x": 0, "y": 0}, {"x": 50, "y": 0}], "button": "left"},
        {"action": "scroll", "coordinates": {"x": 5, "y": 5}, "direction": "down", "scrollCount": 2},
        *({"action": "type_text", "text": text} for text in ("H日", "!")),
        {"action": "type_keys", "keys": ["Control", "C"]},
        clicked(7, 1, holdKeys=["Control"]),
    ]
    assert all(strokes(**action) for action in actions)
