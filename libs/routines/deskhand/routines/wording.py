"""A routine's steps in words, for the plan, the timeline and a model that repairs one."""

import json

from deskhand.events.playing import route_of
from deskhand.events.script import Play, RoutineStep, Script, Sign, Target
from deskhand.events.values import Step
from deskhand.routines.templates import Hole, Values, parts_of
from deskhand.runtime.text import shorten

_CHARS = 2000


def plan_of(play: Play, reused: bool) -> tuple[Step, ...]:
    steps = (
        Step(shown(goal_of(step), play.values), shown(check_of(step), play.values))
        for step in route_of(play, reused)
    )
    return (*steps, confirmation_of(play.script))


def confirmation_of(script: Script) -> Step:
    if script.verify:
        return Step("Ask the application", "The routine's verify command exits 0.")
    return Step("Keep the last screen", "None: the routine has no verify command.")


def shown(template: str, values: Values) -> str:
    """With each value that is known, as it was given."""
    parts = parts_of(template)
    return "".join(values.get(p.name, f"{{{{{p.name}}}}}") if isinstance(p, Hole) else p for p in parts)


def goal_of(step: RoutineStep) -> str:
    text, target = shorten(step.text, _CHARS), name_of(step.target)
    match step.do:
        case "open":
            return f"Open {text}"
        case "fill":
            return f"Fill {target} with “{text}”"
        case "choose":
            return f"Choose “{text}” in {target}"
        case "tick":
            return f"Set {target} to {text}"
        case "type":
            return f"Type “{text}”"
        case "press":
            return f"Press {text}" + (f" {step.times} times" if step.times > 1 else "")
        case "read":
            return f"Read {step.into} from {target if step.target else 'the page'}"
        case "pause":
            return f"Wait {step.times} s"
        case "scroll":
            return f"Scroll {text}"
        case "drag":
            return f"Drag {target} to {name_of(step.to)}"
        case "hover":
            return f"Point at {target}"
        case "run" | "run_python" | "run_node":
            return f"{step.do.replace('_', ' ').capitalize()}: {text}"
        case "edit":
            return f"Edit a file: {shorten(json.dumps(step.arguments, ensure_ascii=False), _CHARS)}"
        case _:
            return f"{step.do.replace('_', '-').capitalize()} {target}"


def check_of(step: RoutineStep) -> str:
    own = {
        "open": "the page loads",
        "fill": "the field holds exactly that",
        "choose": "that option is chosen",
        "tick": "the box is so",
        "read": "it is there",
        "pause": "the time has passed",
        "run": "it exits 0",
        "run_python": "it exits 0",
        "run_node": "it exits 0",
        "edit": "the file is written",
    }.get(step.do)
    said = "; ".join([*filter(None, [own]), *map(sign_in_words, step.check)]) or "the screen reacts"
    return f"{said[0].upper()}{said[1:]}."


def sign_in_words(sign: Sign) -> str:
    control = name_of(sign.control) if sign.control else "a field"
    parts = [
        sign.window and f"{sign.window} is in front",
        sign.title and f"the window's title has “{sign.title}”",
        sign.url and f"the address has “{sign.url}”",
        sign.text and f"the page says “{sign.text}”",
        "" if sign.holds is None else f"{control} holds “{sign.holds}”",
        f"{control} shows" if sign.control and sign.holds is None else "",
    ]
    said = " and ".join(filter(None, parts))
    return f"it is not so that {said}" if sign.absent else said


def name_of(target: Target | None) -> str:
    if target is None:
        return "the place of the pointer"
    if target.name:
        return f"the {target.role or 'control'} “{target.name}”"
    if target.role:
        return f"the {target.role}" + (f" near “{target.near}”" if target.near else "")
    return "the place in the step's picture"
