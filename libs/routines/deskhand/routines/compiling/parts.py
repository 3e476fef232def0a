"""Tells set-up from the part that repeats, and finds the way from the end of one row to the next."""

import re
from collections.abc import Collection, Sequence

from deskhand.events.script import RoutineStep
from deskhand.routines.compiling.commands import programs_in
from deskhand.routines.compiling.fields import may_send
from deskhand.routines.compiling.terms import ENTRIES, Move
from deskhand.routines.templates import literal

_TALKS = re.compile(r"\b(curl|wget|psql|mysql|sqlite3|ssh|scp|mail|git push|urllib|requests|fetch)\b|outputs")
_ONE_OFF = re.compile(r"[?#/=][\w-]*\d[\w-]*|\[masked:")  # In an address: a draft's number, or a session.
_CHANGES_TABS = r"ctrl\+(shift\+)?[tnw]"


def start_of_repeating(moves: Sequence[Move], approved: Collection[Move]) -> int:
    valued = [number for number, each in enumerate(moves) if each.has_value or each.do == "read"]
    first = valued[0] if valued else len(moves) - 1
    start = _after_login(moves, first)
    for number in range(start, first + 1):
        move = moves[number]
        if move.sent or move in approved or move.has_value or _is_the_job(move, has_values=bool(valued)):
            return number if move.is_off_screen or move.do == "open" else start
        if move.do == "open" or move.is_off_screen:
            start = number + 1
    return min(start, len(moves) - 1)


def between_of(
    setup: Sequence[Move], repeating: Sequence[Move], makes_files: bool
) -> tuple[RoutineStep, ...] | None:
    """None where something of one row could be left in the way of the next."""
    if makes_files or any(
        each.types_secret or each.launches or each.presses(_CHANGES_TABS) for each in repeating
    ):
        return None
    commands = [each for each in repeating if each.is_off_screen]
    if any(each.do == "edit" and each.arguments["command"] != "create" for each in commands):
        return None
    if any({"cd", "pushd", "mkdir"} & set(programs_in(each.text)) for each in commands if each.do == "run"):
        return None
    on_screen = [each for each in repeating if not each.is_off_screen]
    if not all(each.in_browser for each in on_screen):
        return None
    if not on_screen or on_screen[0].do == "open":
        return ()
    last = next((each for each in reversed(setup) if not each.is_off_screen), None)
    if last and last.do == "open":
        return (RoutineStep("open", text=literal(last.text)),)
    page = on_screen[0].before or (last and last.after)
    if page and page.url.startswith("http") and not _ONE_OFF.search(re.sub(r"\w+://[^/]*", "", page.url)):
        return (RoutineStep("open", text=literal(page.url)),)
    return None


def _after_login(moves: Sequence[Move], first: int) -> int:
    """Just past the move that sends the last secret before the first value."""
    end = 0
    for number, move in enumerate(moves[:first]):
        if move.types_secret:
            sends = (at for at in range(number, first) if may_send(moves[at]) and moves[at].do not in ENTRIES)
            end = next(sends, end - 1) + 1
    return end


def _is_the_job(move: Move, has_values: bool) -> bool:
    """A command that reaches outside or makes a result is not safe to skip, or to repeat."""
    if move.is_off_screen:
        return not move.launches and (not has_values or bool(_TALKS.search(f"{move.text} {move.arguments}")))
    return not has_values and move.do != "open"
