"""Puts a parameter's hole wherever the teaching run used its value."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from deskhand.events.script import Target
from deskhand.routines.compiling.finding import MASKED, Form, Found, values_in
from deskhand.routines.compiling.names import likeness
from deskhand.routines.compiling.terms import ENTRIES, Move, Uncompilable, quoted
from deskhand.routines.compiling.writing import written
from deskhand.routines.templates import Hole, holes_in, template_of

_SHORT = 2  # A value of no more characters turns up by chance.
_EDITOR_TEXTS = ("path", "file_text", "old_str", "new_str", "insert_text")


@dataclass(eq=False)
class _Use:
    move: Move
    part: str  # Which of its texts.
    found: Found
    label: str  # The field's name, or what stands before it.
    is_whole: bool
    name: str = ""


class Holes:
    def __init__(self, moves: Sequence[Move], values: Mapping[str, str], notes: list[str]) -> None:
        """`values` has the outputs as well. Each counts from the move that reads it."""
        self.values, self._notes = dict(values), notes
        self._uses = list(_uses_in(moves, values))
        for value in dict.fromkeys(use.found.value for use in self._uses):
            names = [name for name in values if values[name] == value]
            self._name([use for use in self._uses if use.found.value == value], names)
        self._uses = [use for use in self._uses if use.name]
        for use in self._uses:
            use.move.has_value = True

    @property
    def used(self) -> set[str]:
        return {use.name for use in self._uses}

    def text(self, move: Move, part: str = "text") -> str:
        text = _texts_of(move).get(part, "")
        spans = [(use.found, use.name) for use in self._uses if use.move is move and use.part == part]
        return written(move, part, _parts(text, spans))

    def target(self, move: Move) -> Target | None:
        if (control := move.control) is None:
            return None
        name = self.text(move, "name") if "name" in _texts_of(move) else template_of([control.name])
        row = [use for use in self._uses if use.move is move and use.part == "near"]
        if holes_in(name) or row:  # Its handle and the rest of its row are those of the teaching run's value.
            longest = max(row, key=lambda use: len(use.found.value), default=None)
            return Target(control.role, name, template_of([Hole(longest.name)] if longest else []))
        is_nameless = not control.name or control.namesakes
        near = control.near if is_nameless and not MASKED.search(control.near) else ""
        return Target(control.role, name, template_of([near]), control.handle)

    def loosely(self, text: str, form: Form = "text") -> list[str | Hole]:
        """For a text that no move holds. Of parameters with one value, the likeliest is taken."""
        spans = []
        for found in values_in(text, self.values, form):
            names = [name for name, value in self.values.items() if value == found.value]
            label = _label(text, found)
            spans.append((found, max(names, key=lambda name: likeness(name, label))))
        return _parts(text, spans)

    def is_shared(self, name: str) -> bool:
        return list(self.values.values()).count(self.values[name]) > 1

    def _name(self, uses: list[_Use], names: list[str]) -> None:
        value = uses[0].found.value
        if any(use.move.do != "tick" and use.part != "near" for use in uses):
            uses = [use for use in uses if use.move.do != "tick" or _best(use, names) or len(names) > 1]
        for use in uses:
            use.name = _best(use, names)
        if len(names) > 1:
            _by_order([use for use in uses if not use.name], [*names], uses)
            return
        is_short = len(value) <= _SHORT and value.isascii()
        named, whole = [use for use in uses if use.name], [use for use in uses if use.is_whole]
        chosen = (named or whole or uses) if is_short else uses
        if is_short and len(chosen) > 1 and not named:
            raise Uncompilable(
                f"The value {quoted(value)} of {names[0]} is in {len(chosen)} places, and is too "
                "short to tell "
                "which are meant. Name the parameter after its field, or teach it with a longer value."
            )
        for use in chosen:
            use.name = names[0]
        if len({use.move.place for use in chosen if use.move.do in ENTRIES and use.part == "text"}) > 1:
            self._notes.append(f"The value of {names[0]} goes into more than one field.")


def _best(use: _Use, names: list[str]) -> str:
    scores = sorted((likeness(name, use.label), name) for name in names)
    is_clear = scores[-1][0] > (scores[-2][0] if len(scores) > 1 else 0)
    return scores[-1][1] if is_clear else ""


def _by_order(unnamed: list[_Use], names: list[str], uses: list[_Use]) -> None:
    left = [name for name in names if all(use.name != name for use in uses)]
    unnamed = [use for use in unnamed if use.part != "near"]
    if len(left) != len(unnamed):
        raise Uncompilable(
            f"{' and '.join(names)} have the same value, {quoted(uses[0].found.value)}, and where "
            "each was used "
            "cannot be told. Name them after their fields, or teach it with different values."
        )
    for use, name in zip(unnamed, left, strict=True):
        use.name = name


def _uses_in(moves: Sequence[Move], values: Mapping[str, str]) -> Iterator[_Use]:
    unread, labels = {move.into for move in moves}, set[str]()
    for move in moves:
        known = {name: value for name, value in values.items() if name not in unread}
        texts = _texts_of(move)
        if move.control and not move.control.namesakes and any(each in move.control.near for each in labels):
            texts.pop("near", None)  # That is the form around it, and no row.
        labels |= {move.control.name} - {""} if move.control and move.do in ENTRIES else set()
        labels |= (
            {move.text} - {""} if move.do == "choose" else set()
        )  # A list's options are text of its form.
        for part, text in texts.items():
            for found in values_in(text, known, _form_of(move, part)):
                control, is_whole = move.control, found.end - found.start == len(text)
                label = (
                    f"{control.name} {control.handle}" if control and part == "text" else _label(text, found)
                )
                if is_whole or move.do != "tick" or part != "text":
                    yield _Use(move, part, found, label, is_whole)
        unread.discard(move.into)


def _texts_of(move: Move) -> dict[str, str]:
    if move.do == "edit":
        return {name: text for name, text in move.arguments.items() if name in _EDITOR_TEXTS}
    texts = {} if move.do in ("press", "scroll", "read", "pause") else {"text": move.text}
    if (control := move.control) and move.do not in ("type", "press", "scroll"):
        texts |= {} if move.kind in ("text", "list") else {"name": control.name}
        texts |= {"near": control.near} if control.namesakes or not move.kind else {}
    return texts


def _form_of(move: Move, part: str) -> Form:
    if move.do == "open":
        return "address"
    return "code" if move.is_off_screen or (move.in_terminal and part == "text") else "text"


def _label(text: str, found: Found) -> str:
    return "".join(re.findall(r"[\w-]+", text[max(0, found.start - 40) : found.start])[-1:])


def _parts(text: str, spans: Sequence[tuple[Found, str]]) -> list[str | Hole]:
    parts, end = list[str | Hole](), 0
    for found, name in spans:
        parts += [text[end : found.start], Hole(name, found.filter)]
        end = found.end
    return [part for part in (*parts, text[end:]) if part != ""]
