"""A person's gestures, as the actions that a model would have taken. What they typed was never recorded."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from deskhand.events import actions
from deskhand.events.task_events import PersonActed
from deskhand.events.values import Control, Gesture, Result
from deskhand.routines.compiling.names import is_named_like, name_for, unused
from deskhand.routines.compiling.terms import Uncompilable, kind_of

_CLICKS: dict[str, Callable[[actions.Point | None], actions.Action]] = {
    "click": actions.LeftClick,
    "double_click": actions.DoubleClick,
    "right_click": actions.RightClick,
    "middle_click": actions.MiddleClick,
}
_UNKNOWN = "\ue000{}\ue001"  # Stands for a value that nobody has told.


@dataclass
class Typings:
    """Each thing that people typed. A first reading counts them, and the second is given their texts."""

    found: list[tuple[Control | None, int]] = field(default_factory=list)
    texts: list[str] = field(default_factory=list)
    made: dict[str, str] = field(default_factory=dict)  # The parameters that nobody named.
    notes: list[str] = field(default_factory=list)

    def text_for(self, control: Control | None, length: int) -> str:
        self.found.append((control, length))
        return self.texts[len(self.found) - 1] if self.texts else "?"

    def matched(self, params: Mapping[str, str], elsewhere: set[str]) -> "Typings":
        """`elsewhere` names the parameters that the model's own calls have used."""
        matched, texts, left = Typings(), dict[int, str](), dict(params)
        for number, (control, _) in enumerate(self.found):
            if control and control.role == "password":
                texts[number] = matched._secret(control)
            elif name := next((name for name in params if is_named_like(name, control)), None):
                texts[number] = params[name]
                left.pop(name, None)
        unnamed = [number for number in range(len(self.found)) if number not in texts]
        for slack in (0, 1000):  # A correction adds two presses.
            for number in (each for each in unnamed if each not in texts):
                spare = {name: self.found[number][1] - len(value) for name, value in left.items()}
                fitting = [name for name in spare if 0 <= spare[name] <= slack and spare[name] % 2 == 0]
                name = min(fitting, key=lambda name: (name in elsewhere, spare[name]), default=None)
                if name and not (slack and name in elsewhere):
                    texts[number] = left.pop(name)
                    matched.notes.append(f"By its length, what a person typed is taken for {name}.")
        for number in (each for each in unnamed if each not in texts):
            name = unused(name_for(self.found[number][0]), [*params, *matched.made])
            texts[number] = matched.made[name] = _UNKNOWN.format(number)
            matched.notes.append(f"What a person typed is not recorded, so it is the parameter {name}.")
        matched.texts = [texts[number] for number in sorted(texts)]
        return matched

    def _secret(self, control: Control) -> str:
        name = re.sub("[^A-Z0-9]+", "_", name_for(control).upper()).strip("_0123456789") or "PASSWORD"
        self.notes.append(
            f"A person typed a password, which is not recorded. The routine types the secret {name}: "
            f"set it with `deskhand secrets set {name}`."
        )
        return f"{{{{secret:{name}}}}}"


def gestures_as_actions(acted: PersonActed, typings: Typings) -> Iterator[tuple[actions.Action, Result]]:
    if not acted.whole or len(acted.spots) != len(acted.gestures):
        raise Uncompilable(
            "A person took over, and not all that they did was recorded, with where they did it. "
            "Do the task again, with at most 200 gestures in one take-over, and save that run."
        )
    for gesture, spot in zip(acted.gestures, acted.spots, strict=True):
        yield _action_of(gesture, spot, typings), spot


def _action_of(gesture: Gesture, spot: Result, typings: Typings) -> actions.Action:
    match gesture.action:
        case "type" | "paste":
            control = next(iter(spot.trace.fields), None) if spot.trace else None
            if control and control.kind == "list":
                return actions.Type(control.holds or "")
            if control and kind_of(control) != "text" and gesture.count == 1:
                return actions.Key("space")  # The one character that works a box or a button.
            return actions.Type(typings.text_for(control, gesture.count))
        case "key":
            if "(a key)" in (gesture.key or ""):
                raise Uncompilable(
                    "A person pressed a chord whose key was not recorded. Do the task again, "
                    "letting go of Ctrl between chords, and save that run."
                )
            return actions.Key(gesture.key or "", gesture.count)
        case "scroll":
            direction: Any = gesture.key
            return actions.Scroll(direction, gesture.count, gesture.coordinate)
        case "drag":
            return actions.LeftClickDrag(gesture.coordinate or (0, 0), gesture.end or (0, 0))
        case _:
            return _CLICKS[gesture.action](gesture.coordinate)
