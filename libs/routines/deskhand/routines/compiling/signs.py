"""Guards and checks: what the screen showed, less whatever may differ from one run to the next."""

import re
from collections.abc import Iterator, Sequence
from urllib.parse import urlsplit

from deskhand.events.script import Sign
from deskhand.events.values import PageSeen, Window
from deskhand.routines.compiling.holes import Holes
from deskhand.routines.compiling.terms import CLICKS, Move
from deskhand.routines.templates import SPOT, Hole, spotted, template_of

_DATES = (
    r"(Mon|Tues?|Wed(nes)?|Thu(rs)?|Fri|Sat(ur)?|Sun)(day)?|Jan(uary)?|Feb(ruary)?|Mar(ch)?|Apr(il)?|May|June?|"
    r"July?|Aug(ust)?|Sep(tember)?|Oct(ober)?|Nov(ember)?|Dec(ember)?|[AP]M|[Tt]oday|[Yy]esterday"
)
# The word after a count changes with it: 1 entry, 2 entries.
_GENERATED = re.compile(
    rf"(?<!\S)\d+ \w+|[^\s/]*[\d@…][^\s/]*|\[masked:\w+\]|\b({_DATES})\b|\b[a-f]{{8,}}\b|\b[A-Z]{{6,}}\b|\t"
    r"|\b[a-zA-Z]*(?:[a-z][A-Z][a-zA-Z]*){3,}\b"
)
_OUTCOME = re.compile(
    r"\b(saved|thanks?|success\w*|added|created|done|sent|submitted|updated|deleted|removed|complete[d]?|"
    r"received|recorded|registered|confirmed|welcome|signed in|logged in|booked|placed|accepted)\b",
    re.IGNORECASE,
)
_EDGES = " \t*•-–—:;,.|/()[]#\"'“”"
_LEAST_LETTERS = 3


def check_of(move: Move, following: Move | None, holes: Holes) -> tuple[Sign, ...]:
    """The best that the trace offers. Entries, addresses and commands are their own check."""
    if move.is_off_screen or move.do == "read":
        return ()
    if (asked := _dialog_of(move.after, holes)) and asked != _dialog_of(move.before, holes):
        return asked
    if move.do not in (*CLICKS, "press", "type", "drag") or (move.kind and move.do != "press"):
        return ()
    if move.do == "type" and "\n" not in move.text:
        return ()
    signs = _in_page(move, following, holes) if move.in_browser else iter(())
    return tuple([*signs, *_in_window(move, holes)][:1])


def guard_of(move: Move, holes: Holes) -> tuple[Sign, ...]:
    """Keys have no target to find, so they must know that the right window has the keyboard."""
    if asked := _dialog_of(move.before, holes):
        return asked
    if move.do not in ("type", "press") or move.window is None:
        return ()
    title = (
        "" if move.in_terminal or move.control else _stable(_title_of(move.window), holes, with_holes=False)
    )
    return (Sign(window=template_of([move.window.application]), title=title),)


def still_in_front(move: Move, holes: Holes) -> tuple[Sign, ...]:
    """A native program that says nothing when all is well puts up a dialog when it is not."""
    window = move.window_after
    if window is None or move.in_browser or move.in_terminal or not window.application:
        return ()
    return (Sign(window=template_of([window.application]), title=stable_text(window.title, holes)),)


def stable_text(text: str, holes: Holes) -> str:
    return _stable(text, holes, with_holes=False)


def _dialog_of(page: PageSeen | None, holes: Holes) -> tuple[Sign, ...]:
    """A browser's own dialog has no controls to find, so only its message says what a step would answer."""
    message = page.dialog if page else ""
    text = _stable(message, holes, with_holes=False) or template_of(holes.loosely(message))
    return (Sign(text=text),) if text else ()


def _in_page(move: Move, following: Move | None, holes: Holes) -> Iterator[Sign]:
    before, after = move.before, move.after
    has_moved = bool(before and after and before.url != after.url)
    lines = list(_new_lines(move, move.appeared, has_moved or move.sent, holes))
    read = list(_new_lines(move, move.looked_at, True, holes)) if move.known or move.appeared else []
    if not move.is_traced and not move.known:  # Only a line that the form cannot have had is known to be new.
        read = [line for line in move.looked_at if len(line) < 40 and line == _stable(line, holes, False)][:1]
    yield from (Sign(text=line) for line in (*lines, *read) if _OUTCOME.search(line))
    whole = [line for line in lines if line in move.appeared]
    if move.sent:  # An address is often the same for a refusal.
        yield from (Sign(text=line) for line in whole)
    if before and after:
        pieces = _pieces(urlsplit(after.url).path, holes, with_holes=False)
        yield from (
            Sign(url=f"/{each}") for each in pieces if each not in before.url and f"/{each}" in after.url
        )
        if (title := _stable(after.title, holes, with_holes=False)) not in before.title:
            yield Sign(title=title)
    yield from (Sign(text=line) for line in lines if "{{" in line)
    name = following.control.name if following and following.control and following.do != "press" else ""
    if following and name and name in "\n".join(move.appeared) and name not in "\n".join(move.known):
        yield Sign(control=holes.target(following))
    if not move.has_value:  # Otherwise the lines may be those of one record.
        yield from (Sign(text=line) for line in whole if not move.presses("Return|Enter"))


def _new_lines(move: Move, lines: Sequence[str], is_new_page: bool, holes: Holes) -> Iterator[str]:
    """Each is looked for as a part, so none that was part of the page before will do."""
    known = "\n".join([*move.known, move.control.name if move.control else ""]).casefold()
    for line in lines:
        for with_holes in (False, True):
            for piece, taught in _spelt_pieces(line, holes, with_holes):
                is_known = taught.casefold() in known or (
                    taught in holes.values.values() and move.known == ()
                )
                is_whole = taught == line.strip(_EDGES) or is_new_page or _OUTCOME.search(taught)
                if is_whole and not is_known and with_holes == ("{{" in piece):
                    yield piece


def _in_window(move: Move, holes: Holes) -> Iterator[Sign]:
    before, after = move.window, move.window_after
    if before is None or after is None or (move.in_terminal and after.application == before.application):
        return
    if after.application != before.application:
        if after.application:
            yield Sign(window=template_of([after.application]))
        return
    old, new = _title_of(before), _title_of(after)
    yield from (Sign(title=each) for each in _pieces(new, holes, with_holes=False) if each not in old)
    if move.in_browser or old == new:
        return
    yield from (Sign(title=each) for each, taught in _spelt_pieces(new, holes, True) if taught not in old)
    if old.startswith("*") and not new.startswith("*"):
        yield Sign(title="*", absent=True)
    yield from (Sign(title=each, absent=True) for each in _pieces(old, holes, False) if each not in new)


def _title_of(window: Window) -> str:
    return re.sub(r" - (Chromium|Google Chrome)$", "", window.title)


def _stable(text: str, holes: Holes, with_holes: bool) -> str:
    return next(iter(_pieces(text, holes, with_holes)), "")


def _pieces(text: str, holes: Holes, with_holes: bool) -> list[str]:
    return [piece for piece, _ in _spelt_pieces(text, holes, with_holes)]


def _spelt_pieces(text: str, holes: Holes, with_holes: bool) -> list[tuple[str, str]]:
    """The stretches between what is generated, longest first: each as a template, and as it was taught."""
    parts = holes.loosely(text, "text")
    parts = [
        "\t"
        if isinstance(part, Hole) and (not with_holes or part.filter or holes.is_shared(part.name))
        else part
        for part in parts
    ]
    names, pieces = [part for part in parts if isinstance(part, Hole)], list[tuple[str, str]]()
    # A word that runs into a generated one goes with it, and so may a hole.
    marked = _GENERATED.sub(lambda found: "\n" + "\x01" * found[0].count(SPOT) + "\n", spotted(parts))
    for stretch in marked.split("\n"):
        own, names = names[: stretch.count(SPOT)], names[stretch.count(SPOT) + stretch.count("\x01") :]
        words = stretch.strip(_EDGES).split(SPOT)
        if own or sum(map(str.isalpha, stretch)) >= _LEAST_LETTERS:
            piece: list[str | Hole] = [words[0]]
            for hole, after in zip(own, words[1:], strict=True):
                piece += [hole, after]
            taught = "".join(part if isinstance(part, str) else holes.values[part.name] for part in piece)
            pieces.append((template_of(piece), taught))
    return sorted(pieces, key=lambda piece: -len(piece[1]))
