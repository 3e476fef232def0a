"""A page's elements, in whichever frame they lie."""

from collections.abc import AsyncIterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from msgspec import Struct

from deskhand.desktopd import devtools
from deskhand.desktopd.devtools.frame import Frame
from deskhand.desktopd.devtools.link import Rejected

T = TypeVar("T")

_SCRIPT = Path(devtools.__file__).with_name("find.js").read_text(encoding="utf-8")
_DEEPEST_FRAME, _MOST_FRAMES = 4, 20


class State(Struct, frozen=True):
    kind: str  # line, lines, password, date, time, datetime-local, menu, list, box or other.
    value: str  # Stars for a password, and yes or no for a box.
    is_enabled: bool
    is_writable: bool
    has_keyboard: bool
    is_hovered: bool
    is_open: bool
    is_button: bool
    options: tuple[str, ...]
    segments: tuple[str, ...]
    origin: str


@dataclass(frozen=True)
class Scope:
    """A frame, and the element that holds it in the frame around it."""

    frame: Frame
    holder: "Element | None" = None

    async def run(self, function: str, expect: type[T], *args: object) -> T:
        return await self.frame.run_extension(_SCRIPT, function, expect, *args)


@dataclass(frozen=True)
class Element:
    scope: Scope
    key: str

    async def run(self, function: str, expect: type[T], *args: object) -> T:
        return await self.scope.run(function, expect, self.key, *args)

    async def state(self) -> State:
        return await self.run("state", State)


async def scopes_in(scope: Scope, depth: int = _DEEPEST_FRAME) -> AsyncIterator[Scope]:
    """Itself, and then each frame within it that shows."""
    yield scope
    inner = list[Scope]()
    for index, key in enumerate((await scope.run("frames", list[str]))[:_MOST_FRAMES] if depth else ()):
        with suppress(Rejected):
            inner.append(Scope(await scope.frame.inner(index), Element(scope, key)))
    for each in inner:
        async for found in scopes_in(each, depth - 1):
            yield found


async def with_keyboard(page: Frame) -> Element | None:
    found = None
    async for scope in scopes_in(Scope(page)):
        for key in await scope.run("withKeyboard", list[str]):
            found = Element(scope, key)
    return found


async def text_of(page: Frame) -> str:
    return page.mask.text("\n".join([await each.run("text", str) async for each in scopes_in(Scope(page))]))
