"""A step that reads each output, from the line of the page that showed it."""

import re
from collections.abc import Mapping

from deskhand.routines.compiling.finding import values_in
from deskhand.routines.compiling.terms import Move, Uncompilable, quoted
from deskhand.routines.templates import Hole, template_of

_LABEL_WORDS = 4


def with_reads(moves: list[Move], outputs: Mapping[str, str], params: Mapping[str, str]) -> list[Move]:
    for name, value in outputs.items():
        if (found := place_of(moves, name, value, params)) is None:
            raise Uncompilable(
                f"The output {name} cannot be read: no line of a page showed {quoted(value)} with a "
                "label before "
                "or after it. Give the value exactly as the page wrote it."
            )
        at = moves.index(found[0]) + 1
        moves = [
            *moves[:at],
            Move("read", found[0].deed, found[1], into=name, after=found[0].after),
            *moves[at:],
        ]
    return moves


def place_of(moves: list[Move], name: str, value: str, params: Mapping[str, str]) -> tuple[Move, str] | None:
    """The move that brought it, and a template for its line. A label with no other value in it is best."""
    places = list[tuple[bool, int, Move, str]]()
    for number, move in enumerate(moves):
        for line in (*move.appeared, *move.looked_at):
            for found in values_in(line, {name: value}):
                before, after = _label(line[: found.start], params), _tail(line[found.end :], params)
                is_new = line in move.appeared
                if any(isinstance(each, Hole) or re.search(r"[^\W\d]", each) for each in (*before, *after)):
                    places.append(
                        (move.sent or is_new, number, move, template_of([*before, Hole(name), *after]))
                    )
    return max(places, key=lambda place: place[:2])[2:] if places else None


def _label(text: str, params: Mapping[str, str]) -> list[str | Hole]:
    """The words just before it, back to anything that may change."""
    found = values_in(text, params)
    words = re.search(
        rf"(?<!\S)(?:[^\s\d]+\s+){{0,{_LABEL_WORDS}}}[^\s\d]*\Z", text[found[-1].end if found else 0 :]
    )
    label = words[0] if words else ""
    if found and not label.strip() and not text[found[-1].end :].strip():
        name = next(name for name, value in params.items() if value == found[-1].value)
        return [Hole(name), text[found[-1].end :]]
    return [label]


def _tail(text: str, params: Mapping[str, str]) -> list[str | Hole]:
    """Enough to say where it ends."""
    found = values_in(text, params)
    ending = re.match(r"[^\w\s]+|\s+[^\s\d]+(?!\S)|\s", text[: found[0].start] if found else text)
    return [ending[0] if ending else ""]
