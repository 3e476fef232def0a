"""Whether a script can be played at all, so that a slip is found before any row has begun."""

import io
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress

from PIL import Image

from deskhand.events.script import OFF_SCREEN, RoutineStep, Script, Sign, Target
from deskhand.routines.preparing import call_like
from deskhand.routines.shell import fill_command
from deskhand.routines.templates import FILTERS, NAME, Unfit, folded, holes_in

MOST_STEPS, MOST_PARAMS, MOST_TEXT_CHARS = 500, 100, 100_000
MOST_PICTURE_BYTES, MOST_PICTURE_SIDE = 512 * 1024, 4096
LEAST_PATIENCE_S, MOST_PATIENCE_S, MOST_TIMES = 0.5, 300, 300

_CLICKS = ("click", "double_click", "triple_click", "right_click", "middle_click")
_FIELDS = ("textbox", "searchbox", "password", "spinbutton", "combobox")
_NEEDS = {
    "target": (*_CLICKS, "hover", "drag", "fill", "choose", "tick"),
    "to": ("drag",),
    "text": ("open", "scroll", "tick", "type", "press", "run", "run_python", "run_node"),
    "into": ("read",),
    "arguments": ("edit",),
}
_WORDS = {"scroll": ("up", "down", "left", "right"), "tick": ("yes", "no")}
_NAME_RULE = "1 to 64 letters, digits, spaces and . _ -, with a letter or digit at each end"


class Unsound(Exception):
    """`path` leads to the part of the script that the message is about."""

    def __init__(self, why: str, *path: str | int) -> None:
        super().__init__(why)
        self.path = path


def may_commit(step: RoutineStep) -> bool:
    """What a step is taken to do when nobody has said."""
    if step.do in _CLICKS:
        return step.target is None or step.target.role not in _FIELDS
    if step.do == "press":
        return re.search(r"(?i)enter|return|space|ctrl\+s\b|\{\{", step.text) is not None
    return step.do in (*OFF_SCREEN, "drag") or (step.do == "type" and "\n" in step.text)


def pictures_used(script: Script) -> set[str]:
    return {name for step in _all_steps(script) for name in _pictures_of(step)}


def check_script(script: Script, pictures: Mapping[str, bytes]) -> None:
    """Raises `Unsound` for the first fault."""
    if not script.steps:
        raise Unsound("a routine needs at least one step under `steps`.", "steps")
    if len(_all_steps(script)) > MOST_STEPS:
        raise Unsound(f"a routine may have {MOST_STEPS} steps. Split it in two.", "steps")
    if not LEAST_PATIENCE_S <= script.patience_s <= MOST_PATIENCE_S:
        raise Unsound(f"`patience_s` must be from {LEAST_PATIENCE_S} to {MOST_PATIENCE_S}.", "patience_s")
    if script.verify.isspace():
        raise Unsound("`verify` is empty, and would always pass. Give a command, or leave it out.", "verify")
    params = _check_params(script)
    read = [_check_steps("setup", script.setup, params, pictures)]
    if script.between is not None:  # A row that starts there has read nothing in the set-up.
        read.append(_check_steps("between", script.between, params, pictures))
    known = _check_steps("steps", script.steps, set.intersection(*read), pictures)
    if problem := _problem_with_text(script.verify, known) or _problem_with_command(script.verify, known):
        raise Unsound(f"`verify` {problem}", "verify")
    if len(script.description) > MOST_TEXT_CHARS:
        raise Unsound(f"`description` is over {MOST_TEXT_CHARS:,} characters. Shorten it.", "description")
    for name in sorted(pictures_used(script)):
        if problem := _problem_with_picture(name, pictures[name]):
            raise Unsound(f"the picture {name[:80]} {problem}", "pictures", name)


def _check_params(script: Script) -> set[str]:
    if len(script.params) > MOST_PARAMS:
        raise Unsound(f"a routine may have {MOST_PARAMS} parameters. Split it in two.", "params")
    names = dict[str, str]()
    for number, param in enumerate(script.params):
        if not re.fullmatch(NAME, param.name):
            raise Unsound(f"a parameter's name must be {_NAME_RULE}.", "params", number)
        if other := names.get(folded(param.name)):
            raise Unsound(f"{other} and {param.name} count as one name. Rename one.", "params", number)
        if len(param.example or "") + len(param.default or "") > MOST_TEXT_CHARS:
            raise Unsound(
                f"{param.name} has over {MOST_TEXT_CHARS:,} characters of values.", "params", number
            )
        names[folded(param.name)] = param.name
    if script.key and script.key not in names.values():
        raise Unsound(f"`key` must be one of the parameters: {', '.join(names.values()) or 'none'}.", "key")
    for step in _all_steps(script):
        if step.into in names.values():
            raise Unsound(f"{step.into} is both a parameter and an output. Rename one.", "params")
    return {*names.values()}


def _check_steps(
    part: str, steps: Sequence[RoutineStep], known: set[str], pictures: Mapping[str, bytes]
) -> set[str]:
    """Returns the names that have values afterwards."""
    for number, step in enumerate(steps):
        if problem := next(_problems_with(step, known, pictures), None):
            raise Unsound(f"step {number + 1} of `{part}` ({step.do}) {problem}", part, number)
        known = known | {step.into} - {""}
    return known


def _problems_with(step: RoutineStep, known: set[str], pictures: Mapping[str, bytes]) -> Iterator[str]:
    yield from _problems_with_fields(step)
    if any(not (target.role or target.name or target.picture) for target in _targets_of(step)):
        yield "has a target with nothing to find it by. Give its `role` and `name`, or a `picture`."
    if any(sign in (Sign(), Sign(absent=True)) for sign in (*step.guard, *step.check)):
        yield "has an empty guard or check. Say what the screen must show."
    for name in _pictures_of(step):
        if name not in pictures:
            yield f"names the picture {name[:80]}, which is not under `pictures`."
    yield from filter(None, [_problem_with_text(step.text, known | {step.into})])
    yield from filter(None, (_problem_with_text(text, known) for text in _other_texts(step)))
    if step.do in OFF_SCREEN:
        try:
            call_like(step, dict.fromkeys(known, "0"))
        except Unfit as unfit:
            yield f"cannot be run. {unfit}"


def _problems_with_fields(step: RoutineStep) -> Iterator[str]:
    for field, verbs in _NEEDS.items():
        if step.do in verbs and not getattr(step, field):
            yield f"needs `{field}`."
        if step.do not in verbs and getattr(step, field) and field not in ("target", "text"):
            yield f"has no use for `{field}`. Take it out."
    holes = [hole.name for hole in holes_in(step.text)]
    if (words := _WORDS.get(step.do)) and not holes and step.text not in words:
        yield f"takes as `text` one of: {', '.join(words)}."
    if step.do == "read" and not re.fullmatch(NAME, step.into):
        yield f"needs as `into` a name of {_NAME_RULE}."
    if step.do == "read" and not step.target and holes.count(step.into) != 1:
        yield f"needs a `target`, or a `text` that has {{{{{step.into}}}}} once."
    if step.do == "edit" and not {"command", "path"} <= step.arguments.keys():
        yield "needs `command` and `path` among its `arguments`."
    if step.do in OFF_SCREEN and (step.guard or step.check or step.optional):
        yield "does not look at the screen, so it cannot have a `guard` or a `check`, or be `optional`."
    if not 1 <= step.times <= MOST_TIMES:
        yield f"needs `times` from 1 to {MOST_TIMES}."


def _problem_with_text(text: str, known: set[str]) -> str | None:
    if len(text) > MOST_TEXT_CHARS:
        return f"has a text of over {MOST_TEXT_CHARS:,} characters. Attach it as a file."
    for hole in holes_in(text):
        if hole.name not in known:
            near = [name for name in known if folded(name) == folded(hole.name)]
            fix = f"Did you mean {near[0]}?" if near else "Add it to `params`, or correct it."
            return f"uses {{{{{hole.name}}}}}, which is no parameter and has not been read before. {fix}"
        if hole.filter and not FILTERS.keys() >= set(hole.filter.split("|")):
            return f"uses the filter {hole.filter[:80]}. Use one of: {', '.join(FILTERS)}."
    return None


def _problem_with_command(command: str, known: set[str]) -> str | None:
    try:
        fill_command(command, dict.fromkeys(known, "0"))
    except Unfit as unfit:
        return f"cannot be run. {unfit}"
    return None


def _problem_with_picture(name: str, png: bytes) -> str | None:
    if not re.fullmatch(r"\w[\w.-]{0,99}", name):
        return "needs a name of up to 100 letters, digits and . _ -"
    too_large = f"is over {MOST_PICTURE_BYTES // 1024} KiB, or {MOST_PICTURE_SIDE} pixels a side. Crop it."
    if len(png) > MOST_PICTURE_BYTES:
        return too_large
    broken = OSError, SyntaxError, ValueError, Image.DecompressionBombError
    with suppress(*broken), Image.open(io.BytesIO(png), formats=["PNG"]) as image:
        if max(image.size) > MOST_PICTURE_SIDE:
            return too_large
        image.verify()
        return None
    return "is not a whole PNG. Export the file again, or put a PNG's base64 there."


def _all_steps(script: Script) -> tuple[RoutineStep, ...]:
    return (*script.setup, *(script.between or ()), *script.steps)


def _targets_of(step: RoutineStep) -> list[Target]:
    targets = (step.target, step.to, *(sign.control for sign in (*step.guard, *step.check)))
    return [target for target in targets if target is not None]


def _pictures_of(step: RoutineStep) -> list[str]:
    return [*filter(None, [step.picture, *(target.picture for target in _targets_of(step))])]


def _other_texts(step: RoutineStep) -> Iterator[str]:
    yield from step.arguments.values()
    for target in _targets_of(step):
        yield from (target.name, target.near)
    for sign in (*step.guard, *step.check):
        yield from (sign.title, sign.url, sign.text, sign.holds or "")
