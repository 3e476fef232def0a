"""Guesses which of a task's values will differ from run to run. A person has the last word."""

import re
from collections.abc import Iterator

from deskhand.events.script import Param
from deskhand.events.task_events import TaskCreated
from deskhand.routines.compiling.finding import values_in
from deskhand.routines.compiling.lesson import Lesson
from deskhand.routines.compiling.names import name_for, slug, unused
from deskhand.routines.compiling.terms import Move
from deskhand.routines.templates import NAME

_QUOTED = re.compile(r"(?<!\w)[\"“'`]([^\"”`\n]{1,200}?)[\"”'`](?!\w)")


def proposed_for(brief: TaskCreated, lesson: Lesson) -> list[Param]:
    moves = lesson.needed({})
    given = {
        name if re.fullmatch(NAME, name) else slug(name) or "value": str(value)
        for name, value in brief.params.items()
        if isinstance(value, str | int | float) and not isinstance(value, bool)
    }
    texts = "\n".join(f"{each.text}\n{each.control.name if each.control else ''}" for each in moves)
    texts += "\n".join(text for each in moves for text in each.arguments.values())
    used = {found.value for found in values_in(texts, given, "code")}
    params = {name: value for name, value in given.items() if value in used}
    for name, value in _entered(moves, brief.description):
        if value in lesson.params.values() or not value.strip():
            continue
        if not values_in(value, {name: it for name, it in params.items() if name in given}):
            params[unused(name, [*params, *lesson.unknown])] = value
    for value in _QUOTED.findall(brief.description):
        if value not in params.values() and any(_runs_with(each, value) for each in moves):
            params[unused("value", params)] = value
    return [*(Param(name, value) for name, value in params.items()), *map(Param, lesson.unknown)]


def _entered(moves: list[Move], description: str) -> Iterator[tuple[str, str]]:
    """A login's other fields are the same for every row."""
    login = max((number for number, each in enumerate(moves) if each.types_secret), default=-1)
    is_login = any(each.do in ("fill", "choose", "type") for each in moves[login + 1 :])
    for move in moves[login + 1 if is_login else 0 :]:
        if move.do in ("fill", "choose") and not move.types_secret:
            yield name_for(move.control), move.text
        elif move.do == "type" and not move.in_terminal and not move.types_secret:
            parts = re.split("[\t\n]", move.text)
            yield from (
                (name_for(move.control), part) for part in parts if move.in_browser or part in description
            )


def _runs_with(move: Move, value: str) -> bool:
    texts = (move.text, *move.arguments.values())
    is_command = move.is_off_screen or move.in_terminal
    return is_command and move.text != value and any(values_in(text, {"": value}, "code") for text in texts)
