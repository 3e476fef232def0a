"""Bytebot's names for keys, and X's."""

import string

from deskhand.bytebot.errors import Refusal
from deskhand.runtime.text import shorten

_SIDES = {"Left": "L", "Right": "R"}
_MODIFIERS = {"Shift": "Shift", "Control": "Control", "Alt": "Alt"} | dict.fromkeys(
    ("Super", "Meta", "Win", "Cmd"), "Super"
)
_SAME = (
    "Escape Tab Return Delete Insert Home End Up Down Left Right Print Pause Menu Clear "
    "Caps_Lock Num_Lock Scroll_Lock Page_Up Page_Down bracketleft bracketright apostrophe"
)
_SIGNS = "Space Grave Minus Equal Backslash Semicolon Comma Period Slash"
_KEYPAD = ("Add", "Subtract", "Multiply", "Divide", "Decimal")
_AUDIO = "Mute Play Stop Pause Prev Next Rewind Forward Repeat LowerVolume RaiseVolume RandomPlay"
_TABLE = {
    **{name: name for name in _SAME.split()},
    **{name: name.lower() for name in _SIGNS.split()},
    **{letter: letter for letter in string.ascii_lowercase},
    **{f"{prefix}{digit}": digit for prefix in ("", "Num") for digit in string.digits},
    **{f"{prefix}{key}": f"KP_{key}" for prefix in ("NumPad", "KP_") for key in (*string.digits, "Equal")},
    **{f"{prefix}{key}": f"KP_{key}" for prefix in ("", "KP_") for key in _KEYPAD},
    **{f"F{number}": f"F{number}" for number in range(1, 25)},
    **{f"{side}{name}": f"{x}_{end}" for name, x in _MODIFIERS.items() for side, end in _SIDES.items()},
    **{f"{name}_{end}": f"{x}_{end}" for name, x in _MODIFIERS.items() for end in _SIDES.values()},
    **{name: f"{x}_L" for name, x in _MODIFIERS.items()},
    **{f"{name}Lock": f"{name}_Lock" for name in ("Caps", "Num", "Scroll")},
    **{f"Audio{name}": f"XF86_Audio{name}" for name in _AUDIO.split()},
    "AudioVolDown": "XF86_AudioLowerVolume",
    "AudioVolUp": "XF86_AudioRaiseVolume",
    "AudioRandom": "XF86_AudioRandomPlay",
    "Backspace": "BackSpace",
    "Enter": "Return",
    "PageUp": "Page_Up",
    "PageDown": "Page_Down",
    "LeftBracket": "bracketleft",
    "RightBracket": "bracketright",
    "Quote": "apostrophe",
    "ctrl": "Control_L",
    "esc": "Escape",
    "Fn": "",  # A keyboard keeps it to itself.
    **{sign: sign for sign in string.punctuation},
}
_IN_ANY_CASE = {name.lower(): x for name, x in _TABLE.items()}

# For what a person presses: the keysyms that are no character.
HELD_KEYS = {
    **dict.fromkeys((0xFFE1, 0xFFE2), "Shift"),
    **dict.fromkeys((0xFFE3, 0xFFE4), "Control"),
    **dict.fromkeys((0xFFE9, 0xFFEA), "Alt"),
    **dict.fromkeys((0xFFE7, 0xFFE8, 0xFFEB, 0xFFEC), "Meta"),
}
NAMED_KEYS = {
    **dict(enumerate(("Home", "Left", "Up", "Right", "Down", "PageUp", "PageDown", "End"), 0xFF50)),
    **dict(enumerate((f"F{number}" for number in range(1, 25)), 0xFFBE)),
    0xFF08: "Backspace",
    0xFF09: "Tab",
    0xFE20: "Tab",
    0xFF0D: "Enter",
    0xFF8D: "Enter",
    0xFF13: "Pause",
    0xFF1B: "Escape",
    0xFF61: "Print",
    0xFF63: "Insert",
    0xFF67: "Menu",
    0xFFFF: "Delete",
    0x20: "Space",
}


def x_names(names: list[str]) -> list[str]:
    if unknown := [name for name in names if name.lower() not in _IN_ANY_CASE]:
        raise Refusal(
            400,
            f"There is no key named {shorten(unknown[0], 100)!r}. Use names such as Enter, PageDown, F5 or "
            "LeftControl, one to an item; for text, use type_text.",
        )
    return [x for name in names if (x := _IN_ANY_CASE[name.lower()])]


def is_modifier(x_name: str) -> bool:
    return x_name.endswith(("_L", "_R"))
