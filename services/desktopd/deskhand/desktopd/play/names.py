"""Finds a page's control by its role and name."""

import asyncio
import re
from dataclasses import dataclass

from msgspec import Struct

from deskhand.desktopd.devtools.controls import PageControl, Placement, control_of, controls_in
from deskhand.desktopd.devtools.frame import Frame, Picked, View
from deskhand.desktopd.play.elements import Element, Scope, scopes_in
from deskhand.desktopd.play.stage import NotYet, one_line, quoted
from deskhand.events.script import Target

_NAME_LENGTH, _NEAR_LENGTH = 100, 60  # Where a recording cuts them.
_MOST_LISTED = 15
_ANYWHERE = Placement(0, 0, 1, (0, 0, 0, 0))


class _Candidate(Struct, frozen=True):
    key: str
    near: str
    handles: tuple[str, ...]


@dataclass(frozen=True)
class Named:
    element: Element
    control: PageControl
    is_near: bool
    has_handle: bool


class Missing(NotYet):
    """No control answers to a target."""


def words_for(target: Target) -> str:
    if not target.role:
        return f"the place in the picture {target.picture}"
    near = f" near {quoted(target.near)}" if target.near else ""
    return f"the {target.role} {quoted(target.name)}{near}"


async def find_one(page: Frame, target: Target) -> Named:
    namesakes = await find_all(page, target)
    fitting = [each for each in namesakes if each.is_near]
    if not fitting:
        raise Missing(f"The page does not have {words_for(target)}.")
    if any(each.has_handle for each in namesakes):
        fitting = [each for each in fitting if each.has_handle]
    if not fitting:
        raise NotYet(f"The page has {words_for(target)}, but a namesake of it has the id {target.handle}.")
    if len(fitting) > 1:
        raise NotYet(f"{len(fitting)} controls could be {words_for(target)}, and nothing tells them apart.")
    return fitting[0]


async def find_all(page: Frame, target: Target) -> list[Named]:
    """Its namesakes, less those that neither `near` nor `handle` speaks for."""
    return [each async for scope in scopes_in(Scope(page)) for each in await _named_in(scope, target)]


async def what_is_there(page: Frame) -> str:
    controls = await controls_in(page, Placement.of(await page.run("view", View)))
    listed = ", ".join(f"{each.role} {quoted(each.name, 40)}" for each in controls[:_MOST_LISTED])
    more = ", and more" if len(controls) > _MOST_LISTED else ""
    modal = page.mask.text(await Scope(page).run("modal", str), is_cut=True)
    over = f"A dialog lies over it, which says {quoted(modal)}. " if modal else ""
    return over + (f"In view: {listed}{more}." if controls else "No control is in view.")


async def _named_in(scope: Scope, target: Target) -> list[Named]:
    found = await scope.run("candidates", list[_Candidate], target.name)
    near = {each.key for each in found if _is_near(scope.frame.mask.text(each.near), target.near)}
    handled = {each.key for each in found if target.handle in each.handles}
    if not (keys := [each.key for each in found if each.key in near | handled]):
        return []
    picked = await scope.run("pickKeys", list[Picked], keys)
    asked = (control_of(scope.frame, index, each, _ANYWHERE) for index, each in enumerate(picked))
    return [
        Named(Element(scope, key), control, key in near, key in handled)
        for key, control in zip(keys, await asyncio.gather(*asked), strict=False)
        if control.role == target.role.lower() and _plain(control.name) == _plain(target.name)
    ]


def _plain(name: str) -> str:
    return one_line(name)[:_NAME_LENGTH].strip().casefold()


def _is_near(around: str, near: str) -> bool:
    if not (wanted := one_line(near)):
        return True
    end = "" if len(near.encode("utf-16-le")) // 2 == _NEAR_LENGTH else r"(?!\w)"
    return re.search(rf"(?<!\w){re.escape(wanted)}{end}", around, re.IGNORECASE) is not None
