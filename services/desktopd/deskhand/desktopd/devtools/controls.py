"""A page's controls, named as Chromium's accessibility tree names them, and placed on the screen."""

import asyncio
import json
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from msgspec import Struct, field, structs

from deskhand.desktopd.devtools.frame import Frame, Picked, Rectangle, View
from deskhand.desktopd.devtools.link import Rejected
from deskhand.desktopd.hands.scale import Box
from deskhand.events.actions import Point
from deskhand.runtime.masking import Mask

MOST_CONTROLS = 300
_DEEPEST_FRAME = 4
_NAME_LENGTH, _URL_LENGTH, _MOST_OPTIONS = 100, 200, 30
_CUT_AT = (60, 200)  # By page.js.
_STATES = {
    ("checked", "true"): "checked",
    ("checked", "false"): "unchecked",
    ("checked", "mixed"): "partly checked",
    ("pressed", "true"): "pressed",
    ("expanded", "true"): "expanded",
    ("expanded", "false"): "collapsed",
    ("invalid", "true"): "invalid",
    **{(name, "true"): name for name in ("selected", "disabled", "readonly", "required", "focused")},
}


class _Value(Struct):
    value: Any = ""


class _Property(Struct):
    name: str
    value: _Value


class _Node(Struct):
    role: _Value = field(default_factory=_Value)
    name: _Value = field(default_factory=_Value)
    properties: list[_Property] = []


class _Tree(Struct):
    nodes: list[_Node]


@dataclass(frozen=True)
class PageControl:
    role: str
    name: str
    states: tuple[str, ...]
    box: Box  # In the screen's pixels.
    near: str
    handle: str


@dataclass(frozen=True)
class Placement:
    """Where a frame lies on the screen, and the part of the screen in which it can show."""

    x: float
    y: float
    zoom: float
    clip: Rectangle

    @classmethod
    def of(cls, view: View) -> "Placement":
        return cls(view.box[0], view.box[1], view.zoom or 1, view.box)

    def place(self, box: Rectangle) -> Box:
        x, y = self.x + box[0] * self.zoom, self.y + box[1] * self.zoom
        left, top = max(x, self.clip[0]), max(y, self.clip[1])
        right = min(x + box[2] * self.zoom, self.clip[0] + self.clip[2])
        bottom = min(y + box[3] * self.zoom, self.clip[1] + self.clip[3])
        return round(left), round(top), round(right - left), round(bottom - top)

    def inner(self, box: Rectangle) -> "Placement":
        return Placement(self.x + box[0] * self.zoom, self.y + box[1] * self.zoom, self.zoom, self.place(box))


async def controls_in(frame: Frame, at: Placement, depth: int = _DEEPEST_FRAME) -> list[PageControl]:
    """Those that are in view and not covered, in the page's order."""

    async def expand(index: int, picked: Picked) -> list[PageControl]:
        with suppress(Rejected):  # It has gone meanwhile.
            if not picked.is_frame:
                return [await control_of(frame, index, picked, at)]
            if depth:
                return await controls_in(await frame.inner(index), at.inner(picked.box), depth - 1)
        return []

    found = (await frame.run("pickControls", list[Picked]))[: MOST_CONTROLS + 1]
    shown = [(index, each) for index, each in enumerate(found) if min(at.place(each.box)[2:]) > 0]
    controls = [each for part in await asyncio.gather(*(expand(*each) for each in shown)) for each in part]
    return _told_apart(controls) if depth == _DEEPEST_FRAME else controls


def _told_apart(controls: list[PageControl]) -> list[PageControl]:
    """A column of like buttons is no use without their rows, nor a field with no name without its label."""
    counts = Counter((each.role, each.name) for each in controls)
    return [
        replace(each, states=(*each.states, f"near={_json(each.near)}"))
        if each.near and (counts[each.role, each.name] > 1 or not each.name)
        else each
        for each in controls
    ]


async def picked_at(
    frame: Frame, at: Placement, point: Point | None
) -> tuple[Frame, Placement, Picked] | None:
    """What lies under `point`, or else has the keyboard. It is the first of its frame's picked elements."""
    for _ in range(_DEEPEST_FRAME):
        place = ((point[0] - at.x) / at.zoom, (point[1] - at.y) / at.zoom) if point else ()
        if not (found := await frame.run("pickAt" if point else "pickFocused", list[Picked], *place)):
            break
        if not found[0].is_frame:
            return frame, at, found[0]
        frame, at = await frame.inner(0), at.inner(found[0].box)
    return None


async def control_of(frame: Frame, index: int, picked: Picked, at: Placement) -> PageControl:
    tree = await frame.ask_about(index, "Accessibility.getPartialAXTree", {"fetchRelatives": False}, _Tree)
    node = next(iter(tree.nodes), _Node())
    picked = _masked(picked, frame.mask)
    role = "password" if picked.is_password else str(node.role.value).lower()
    name = frame.mask.text(" ".join(str(node.name.value or picked.text).split()))[:_NAME_LENGTH]
    stated = (_STATES.get((each.name, str(each.value.value).lower())) for each in node.properties)
    value = [] if picked.value is None else [f"value={_json(picked.value)}"]
    role = "clickable" if role in ("", "none", "generic") else role
    states = (*value, *filter(None, stated), *_leads_to(picked))
    return PageControl(role, name, states, at.place(picked.box), picked.near, picked.handle)


def _masked(picked: Picked, mask: Mask) -> Picked:
    def hide(text: str) -> str:
        return mask.text(text, is_cut=len(text.encode("utf-16-le")) // 2 in _CUT_AT)

    value, options = picked.value and hide(picked.value), tuple(map(hide, picked.options))
    text, near, handle = map(hide, (picked.text, picked.near, picked.handle))
    return structs.replace(picked, text=text, near=near, handle=handle, value=value, options=options)


def _leads_to(picked: Picked) -> list[str]:
    if picked.options:
        more = " and more" if len(picked.options) > _MOST_OPTIONS else ""
        return [f"options={_json(picked.options[:_MOST_OPTIONS])}{more}"]
    return [f"url={_json(picked.url)}"] if 0 < len(picked.url) <= _URL_LENGTH else []


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
