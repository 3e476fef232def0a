"""From the names of keys, and from characters, to X keysyms."""

import unicodedata

from Xlib import XK

from deskhand.desktopd.guest.wire import Failure

XK.load_keysym_group("xkb")
XK.load_keysym_group("xf86")

_NAMED: dict[str, int] = {name[3:]: keysym for name, keysym in vars(XK).items() if name.startswith("XK_")}
_ALIASES = {
    "Control_L": ("ctrl", "control", "ctl"),
    "Shift_L": ("shift",),
    "Alt_L": ("alt", "option"),
    "Super_L": ("super", "win", "windows", "cmd", "command", "meta"),
    "ISO_Level3_Shift": ("altgr",),
    "Return": ("enter",),
    "Escape": ("esc",),
    "Delete": ("del",),
    "Insert": ("ins",),
    "Prior": ("pgup",),
    "Next": ("pgdn",),
    "Print": ("printscreen",),
    "space": ("spacebar",),
    **{name: (f"arrow{name.lower()}",) for name in ("Up", "Down", "Left", "Right")},
}
_CONTROLS = {"\n": "Return", "\t": "Tab", "\b": "BackSpace", "\x1b": "Escape", "\x7f": "Delete"}


def _fold(name: str) -> str:
    return name.lower().replace("_", "")


_FOLDED = {_fold(name): keysym for name, keysym in _NAMED.items()} | {
    alias: _NAMED[name] for name, aliases in _ALIASES.items() for alias in aliases
}


def keysym_of(character: str) -> int:
    if character in _CONTROLS:
        return _NAMED[_CONTROLS[character]]
    if unicodedata.category(character) == "Cc":
        raise Failure(f"Cannot type the control character U+{ord(character):04X}. Use the key action for it.")
    return ord(character) + (0x1000000 if ord(character) > 0xFF else 0)


def parse_chords(text: str) -> list[list[int]]:
    """`ctrl+a Delete` is two chords. A `+` that ends a chord is the key itself."""
    chords = text.replace(" + ", "+").split() or [text]
    return [_chord(chord) for chord in chords]


def _chord(text: str) -> list[int]:
    names = [*text[:-1].split("+")[:-1], "+"] if text == "+" or text.endswith("++") else text.split("+")
    # In ctrl+S the capital is only spelling; alone, it is the letter wanted.
    return [keysym_named(name.lower() if len(names) > 1 and name.isascii() else name) for name in names]


def keysym_named(name: str) -> int:
    if len(name) == 1:
        return keysym_of(name)
    if keysym := _NAMED.get(name) or _FOLDED.get(_fold(name)):
        return keysym
    raise Failure(
        f"There is no key named {name!r}. Use names such as Return, Tab, Page_Down, F5 or ctrl+s; "
        "to enter text, use the type action."
    )
