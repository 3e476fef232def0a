"""Turns a routine's step and a row's values into what a computer is asked to do."""

import re
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from deskhand.events import actions
from deskhand.events.desk import PLACEHOLDER
from deskhand.events.script import OFF_SCREEN, RoutineStep, Script, Sign, Target
from deskhand.events.values import Call, Mark
from deskhand.routines.shell import fill_command
from deskhand.routines.templates import Hole, Unfit, Values, fill, holes_in, parts_of, value_of
from deskhand.tools.catalog import COMPUTER, EDITOR

_DELETE, _KEYED = "\x7f", re.compile(r"[^\t\r\n]{1,100}")
_TOOLS = {
    "click": "left_click",
    "hover": "mouse_move",
    "drag": "left_click_drag",
    "fill": "type",
    "choose": "type",
    "tick": "left_click",
    "press": "key",
    "pause": "wait",
}


def call_like(step: RoutineStep, values: Values) -> Call:
    """What a model would have called. It runs a step that is off the screen, and rules apply to any."""
    match step.do:
        case "run":
            return Call("", "bash", {"command": fill_command(step.text, values)})
        case "run_python" | "run_node":
            return Call("", step.do, {"code": fill(step.text, values, "string")})
        case "edit":
            return Call("", EDITOR, {name: fill(text, values) for name, text in step.arguments.items()})
        case "open":
            return Call("", "browser_open", {"url": fill(step.text, values, "url")})
        case "read":
            return Call("", "browser_text", {})
        case _:
            return Call("", _TOOLS.get(step.do, step.do), {"text": fill(step.text, values)}, COMPUTER)


def on_screen(
    steps: Sequence[RoutineStep], number: int, values: Values, marks: Sequence[Mark] = ()
) -> actions.PlayStep:
    """Less its pictures. `marks` are those of the steps before it. Raises `Unfit`."""
    step = steps[number]
    pieces = tuple(_pieces(step, values))
    if step.do == "type":
        pieces = tuple(_replacing(pieces, number > 0 and _selects(steps[number - 1])))
        if "".join(piece.text for piece in pieces) == _DELETE:  # As a key, it need not change the screen.
            step, pieces = replace(step, do="press"), (actions.Piece("Delete"),)
    following = next((each for each in steps[number + 1 :] if not each.optional), None)
    return actions.PlayStep(
        replace(_filled(step, values), text="".join(piece.text for piece in pieces)),
        pieces,
        filled=tuple(_fields_filled(steps[:number], values, marks)) if step.commits else (),
        following=_filled(following, values) if step.optional and following else None,
    )


def pictures_in(action: actions.PlayStep) -> set[str]:
    steps = [action.step, *filter(None, [action.following])]
    signs = [*action.filled, *(sign for step in steps for sign in (*step.guard, *step.check))]
    targets = [
        *(each for step in steps for each in (step.target, step.to)),
        *(each.control for each in signs),
    ]
    return {target.picture for target in targets if target and target.picture}


def try_values(script: Script, values: Values) -> None:
    """Raises `Unfit` for a value that some step could not take, so that none has to begin."""
    steps = (*script.setup, *(script.between or ()), *script.steps)
    values = {step.into: "0" for step in steps if step.into} | dict(values)
    fill_command(script.verify, values)
    for number, step in enumerate(steps):
        call_like(step, values) if step.do in OFF_SCREEN else on_screen(steps, number, values)


def secrets_in(script: Script) -> list[str]:
    steps = (*script.setup, *(script.between or ()), *script.steps)
    typed = (step.text for step in steps if step.do in ("fill", "type"))
    return sorted({found[2] for text in typed for found in PLACEHOLDER.finditer(text)})


def _selects(step: RoutineStep) -> bool:
    keys = ("ctrl+a", "control+a", "tab", "shift+tab")
    return step.do == "triple_click" or (step.do == "press" and step.text.lower() in keys)


def _replacing(pieces: Sequence[actions.Piece], is_selected: bool) -> Iterator[actions.Piece]:
    """A key replaces what is selected in a field. An empty value does not, nor in GTK one that is pasted."""
    for piece in pieces:
        if is_selected and piece.kind == "value" and not _KEYED.fullmatch(piece.text):
            yield actions.Piece(_DELETE)
        yield piece
        is_selected = piece.kind != "value" and piece.text.endswith("\t")


def _pieces(step: RoutineStep, values: Values) -> Iterator[actions.Piece]:
    for part in parts_of(step.text):
        if not isinstance(part, Hole):
            yield actions.Piece(part)
        elif step.do == "read" and part.name == step.into:
            yield actions.Piece("", "hole")
        else:
            yield actions.Piece(value_of(part, values, "url" if step.do == "open" else ""), "value")


def _fields_filled(earlier: Sequence[RoutineStep], values: Values, marks: Sequence[Mark]) -> Iterator[Sign]:
    """Since the last step that could have sent them. A secret cannot be read back."""
    seen = set[Target]()
    for number, step in reversed(list(enumerate(earlier))):
        if step.commits or step.do == "open":
            return
        if step.do in ("fill", "choose", "tick") and step.target and step.target not in seen:
            seen.add(step.target)
            if not (step.optional or PLACEHOLDER.search(step.text)):
                # A field that had to be found by someone else is known only by its value.
                is_lost = (
                    step.do == "fill" and number < len(marks) and marks[number] in ("repaired", "by_person")
                )
                yield Sign(
                    control=None if is_lost else _target(step.target, values), holds=fill(step.text, values)
                )


def _filled(step: RoutineStep, values: Values) -> RoutineStep:
    guard, check = (tuple(_sign(each, values) for each in signs) for signs in (step.guard, step.check))
    target, to = _target(step.target, values), _target(step.to, values)
    return replace(step, target=target, to=to, guard=guard, check=check, text="")


def _sign(sign: Sign, values: Values) -> Sign:
    return replace(
        sign,
        title=fill(sign.title, values),
        url=fill(sign.url, values, "url"),
        text=fill(sign.text, values),
        control=_target(sign.control, values),
        holds=None if sign.holds is None else fill(sign.holds, values),
    )


def _target(target: Target | None, values: Values) -> Target | None:
    return target and replace(target, name=_naming(target.name, values), near=_naming(target.near, values))


def _naming(template: str, values: Values) -> str:
    """An empty text would fit any control, such as another record's Delete."""
    text, holes = fill(template, values), holes_in(template)
    if holes and not text.strip():
        raise Unfit(f"The value of {holes[0].name} cannot be empty, since a step finds its target by it.")
    return text
