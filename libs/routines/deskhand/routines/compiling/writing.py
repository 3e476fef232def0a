"""Writes a step's text as a template, with the filter that each hole needs where it stands."""

from collections.abc import Iterable

from deskhand.routines.compiling.finding import MASKED
from deskhand.routines.compiling.terms import Move, Uncompilable, quoted
from deskhand.routines.languages import filters_in, language_of_file
from deskhand.routines.shell import AROUND, syntax_of, with_filter
from deskhand.routines.shell_programs import filters_for, filters_in_script
from deskhand.routines.templates import SPOT, Hole, spotted, template_of

Parts = list[str | Hole]


def written(move: Move, part: str, parts: Parts) -> str:
    text = spotted(parts)
    if part not in ("text", *move.arguments):
        return template_of(parts)
    if move.do == "run":
        _refuse_split_values(move.text, text)
        return command_of(parts)
    if move.do in ("fill", "type") and not move.in_terminal:
        return template_of(_with_placeholders(parts))
    if move.do == "type":
        return template_of(_with_placeholders(_filtered(parts, _needs_in_terminal(move, text))))
    if masked := MASKED.search(text):
        raise Uncompilable(
            f"The secret {masked[1]} is written out in {quoted(move.text or str(move.arguments))}, "
            "and a routine "
            f"never holds one. Do the task again so that it reads the variable {masked[1]}, and save "
            "that run."
        )
    return template_of(_filtered(parts, _needs(move, part, text)))


def command_of(parts: Parts) -> str:
    """The filters are chosen each time it is filled. A secret's mask becomes its variable."""
    syntax, at, made = syntax_of(spotted(_masks_as_holes(parts))), 0, Parts()
    for part in _masks_as_holes(parts):
        if isinstance(part, Hole) and part.filter == SPOT:
            if any(each.is_quoted and at in each.body.spots for each in syntax.documents):
                raise Uncompilable(
                    f"The secret {part.name} is written out in a here-document, and a routine never "
                    "holds one. "
                    f"Do the task again so that it reads the variable {part.name}, and save that run."
                )
            made.append(AROUND[syntax.quoting.get(at, "")].format(f"${{{part.name}}}"))
        else:
            made.append(part)
        at += len(part) if isinstance(part, str) else 1
    return template_of(made)


def _needs(move: Move, part: str, text: str) -> list[str]:
    match move.do:
        case "run_python" | "run_node":
            return [
                "" if need == "string" else need for need in filters_in(text, move.do.removeprefix("run_"))
            ]
        case "open":
            return [_in_address(before) for before in _before_each_spot(text)]
        case "edit" if part == "path":
            return ["filename" if before else "" for before in _before_each_spot(text)]
        case "edit":
            return filters_for(text, language_of_file(move.arguments["path"]))
        case _:
            return [""] * text.count(SPOT)


def _needs_in_terminal(move: Move, text: str) -> list[str]:
    if text == SPOT and move.typed_before.endswith("\n"):
        return ["words"]  # A program has asked for it, and would take quotes for part of it.
    _refuse_split_values(move.typed_before + move.text, move.typed_before + text)
    return [f"typed|{need}" for need in filters_in_script(move.typed_before + text)]


def _in_address(before: str) -> str:
    """A value is encoded, unless it is the address or its host."""
    return "raw" if not before else "plain" if before.endswith("://") else ""


def _before_each_spot(text: str) -> list[str]:
    return [text[:at] for at, sign in enumerate(text) if sign == SPOT]


def _filtered(parts: Parts, needs: Iterable[str]) -> Parts:
    left = iter(needs)
    return [part if isinstance(part, str) else with_filter(part, next(left)) for part in parts]


def _with_placeholders(parts: Parts) -> Parts:
    return [MASKED.sub(r"{{secret:\1}}", part) if isinstance(part, str) else part for part in parts]


def _masks_as_holes(parts: Parts) -> Parts:
    pieces = Parts()
    for part in parts:
        split = MASKED.split(part) if isinstance(part, str) else []
        pieces += [Hole(each, SPOT) if number % 2 else each for number, each in enumerate(split)] or [part]
    return pieces


def _refuse_split_values(taught: str, spotted_text: str) -> None:
    """A hole is one argument, so a value that was several would change the command."""
    was, now = (
        [len(each.words) for each in syntax_of(text).commands if each.program != "echo"]
        for text in (taught, spotted_text)
    )
    if was != now:
        raise Uncompilable(
            f"In the command {quoted(taught)}, a value spans several arguments, or is part of its syntax. "
            "Give each argument a parameter of its own."
        )
