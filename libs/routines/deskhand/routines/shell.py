"""Values in a shell command. Each goes in a variable, so that the shell never reads one as code."""

import re
import shlex

from deskhand.routines.filters import LAYERS
from deskhand.routines.shell_programs import filters_at
from deskhand.routines.shell_syntax import Document, Syntax
from deskhand.routines.templates import SPOT, Hole, Unfit, Values, parts_of, spotted, value_of

AROUND = {"": '"{}"', "'": "'\"{}\"'", "$'": "'\"{}\"$'", '"': "{}", "<<": "{}", "#": "{}"}


def fill_command(template: str, values: Values) -> str:
    """A hole that names no filter gets the one that its place calls for. Raises `Unfit`."""
    parts = list(parts_of(template))
    holes = [part for part in parts if isinstance(part, Hole)]
    if not holes:
        return "".join(map(str, parts))
    syntax = syntax_of(spotted(parts))
    signs, needs, assignments = list(syntax.text), filters_at(syntax), ""
    for document in syntax.documents:
        if document.is_quoted and document.body.spots:
            _unquote(document, signs)
    for at in syntax.dangling:
        signs[at] = "\\" + signs[at]
    for number, (hole, spot) in enumerate(zip(holes, re.finditer(SPOT, syntax.text), strict=True)):
        value = value_of(with_filter(hole, needs.get(spot.start(), "")), values)
        if "\0" in value:
            raise Unfit(f"The value of {hole.name} holds a NUL character, which no command can. Take it out.")
        assignments += f"deskhand_value_{number}={shlex.quote(value)}\n"
        signs[spot.start()] = AROUND[syntax.quoting.get(spot.start(), "")].format(
            f"${{deskhand_value_{number}}}"
        )
    return assignments + "".join(signs)


def syntax_of(text: str) -> Syntax:
    try:
        return Syntax(text)
    except RecursionError:
        raise Unfit("The command is nested too deeply to be read. Put it in a script.") from None


def with_filter(hole: Hole, needed: str) -> Hole:
    """A filter that is named takes the place of the needed one, but not of the layers around that."""
    if not hole.filter:
        return Hole(hole.name, needed)
    named = hole.filter.split("|")
    layers = [] if LAYERS.keys() & named else [each for each in needed.split("|") if each in LAYERS]
    return Hole(hole.name, "|".join(named + layers))


def _unquote(document: Document, signs: list[str]) -> None:
    """No variable is read in a quoted here-document, so it becomes a plain one that says the same."""
    delimiter = "DESKHAND_END"
    while delimiter in document.body.text:
        delimiter += "_"
    for at in range(*document.body_at):
        if signs[at] in "\\$`":
            signs[at] = "\\" + signs[at]
    for start, end in (document.named_at, (document.body_at[1], document.end)):
        if start < end:
            signs[start:end] = [delimiter, *[""] * (end - start - 1)]
