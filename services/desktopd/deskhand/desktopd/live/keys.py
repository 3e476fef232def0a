"""Tells keys and chords, which are named, from text, which is only counted. In doubt, a key is text."""

from deskhand.events.values import Gesture

_COMMANDS = {
    **dict.fromkeys((0xFFE3, 0xFFE4), "ctrl"),
    **dict.fromkeys((0xFFE7, 0xFFE8, 0xFFE9, 0xFFEA), "alt"),
    **dict.fromkeys((0xFFEB, 0xFFEC, 0xFFED, 0xFFEE), "super"),
}
_MODIFIERS = _COMMANDS | dict.fromkeys((0xFFE1, 0xFFE2), "shift")
_ALT_GR = {0xFE03, 0xFE11, 0xFF7E, 0xFFEA}  # Some clients send it as the right Alt.
# Caps Lock, Num Lock and changes of layout would say something about the text.
_SILENT = {*_MODIFIERS, *_ALT_GR, 0xFFE5, 0xFFE6, 0xFF7F, *range(0xFE01, 0xFE14)}
_NAMES = {
    **dict(enumerate(("Home", "Left", "Up", "Right", "Down", "Page_Up", "Page_Down", "End"), 0xFF50)),
    **{0xFFBE + index: f"F{index + 1}" for index in range(12)},
    **dict.fromkeys((0xFF0D, 0xFF8D), "Return"),
    **dict.fromkeys((0xFF09, 0xFE20), "Tab"),
    0xFF08: "BackSpace",
    0xFF1B: "Escape",
    0xFF61: "Print",
    0xFF63: "Insert",
    0xFF67: "Menu",
    0xFFFF: "Delete",
}
_PASTES = {"ctrl+v", "ctrl+shift+v", "shift+Insert"}
_COPIES = {"ctrl+c", "ctrl+shift+c", "ctrl+x", "ctrl+Insert"}
# Someone who types on, unaware that Ctrl is stuck, must not spell out their text in chords.
_NAMED_IN_ONE_HOLD = 2
_UNNAMED = "(a key)"


class Keys:
    def __init__(self) -> None:
        self._held: set[int] = set()
        self._chords_in_hold = 0
        self.clipboard_length = 0  # Unknown.

    def release(self, keysym: int) -> None:
        self._held.discard(keysym)
        if self._held.isdisjoint(_COMMANDS):
            self._chords_in_hold = 0

    def press(self, keysym: int) -> Gesture | None:
        if keysym in _SILENT:
            self._held.add(keysym)
            return None
        held = {_MODIFIERS.get(each) for each in self._held}
        modifiers: list[str] = [name for name in ("ctrl", "alt", "super", "shift") if name in held]
        if not (name := _NAMES.get(keysym) or self._name_in_chord(keysym, modifiers)):
            return Gesture("type")
        chord = "BackSpace" if [*modifiers, name] == ["shift", "BackSpace"] else "+".join([*modifiers, name])
        if chord in _COPIES:
            self.clipboard_length = 0
        return (
            Gesture("paste", count=self.clipboard_length) if chord in _PASTES else Gesture("key", key=chord)
        )

    def _name_in_chord(self, keysym: int, modifiers: list[str]) -> str | None:
        character = chr(keysym).lower() if 0x20 <= keysym < 0x7F else ""
        # Alt makes characters too: as Option on a Mac, and with Ctrl or the keypad on Windows.
        makes_text = self._held & _ALT_GR or ("alt" in modifiers and not character.isalpha())
        if makes_text or self._held.isdisjoint(_COMMANDS):
            return None
        self._chords_in_hold += 1
        is_named = character and self._chords_in_hold <= _NAMED_IN_ONE_HOLD
        return character.replace(" ", "space") if is_named else _UNNAMED
