"""Runs the functions of `page.js` in a page, or in a frame within it."""

import json
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeVar

from msgspec import Struct

from deskhand.desktopd.devtools.link import Rejected, decoded
from deskhand.desktopd.devtools.tab import Tab
from deskhand.runtime.masking import NO_MASK, Mask

T = TypeVar("T")
Rectangle = tuple[float, float, float, float]  # x, y, width, height

_SCRIPT = Path(__file__).with_name("page.js").read_text(encoding="utf-8")
_ABSENT = -1


class View(Struct, frozen=True):
    title: str
    url: str
    is_pdf: bool
    is_visible: bool
    has_focus: bool
    zoom: float
    box: Rectangle  # On the screen.


class Picked(Struct, frozen=True):
    """An element that a `pick` function found. Until the next one, its place in the list names it."""

    box: Rectangle  # In its frame's CSS pixels.
    is_frame: bool
    is_password: bool
    text: str
    value: str | None
    near: str
    url: str
    options: tuple[str, ...]
    handle: str


class _Remote(Struct, rename="camel"):
    value: Any = None
    object_id: str = ""


class _Evaluated(Struct):
    result: _Remote


class _World(Struct, rename="camel"):
    execution_context_id: int


class _Node(Struct, rename="camel"):
    frame_id: str


class _Described(Struct):
    node: _Node


@dataclass(frozen=True)
class Frame:
    tab: Tab
    channel: str
    limit_s: float  # For each call.
    mask: Mask = NO_MASK  # For text that is about to be cut, or has been.
    world: int = 0

    @classmethod
    async def of(cls, tab: Tab, limit_s: float, mask: Mask = NO_MASK) -> "Frame":
        return await cls(tab, tab.channel, limit_s, mask)._enter(tab.frame_id)

    async def run(self, function: str, expect: type[T], *args: object) -> T:
        expression = f"{_SCRIPT}.{function}(...{json.dumps(args)})"
        return decoded((await self._evaluate(expression, by_value=True)).value, expect)

    async def run_extension(self, script: str, function: str, expect: type[T], *args: object) -> T:
        """`script` extends page.js. It is sent once to each document, and stays there."""
        asked = f"'extension' in globalThis ? extension.{function}(...{json.dumps(args)}) : {_ABSENT}"
        if (value := (await self._evaluate(asked, by_value=True)).value) == _ABSENT:
            return await self.run(f"extend({script}).{function}", expect, *args)
        return decoded(value, expect)

    async def ask_about(self, index: int, method: str, params: dict[str, object], expect: type[T]) -> T:
        """Call `method` on a picked element."""
        element = {"objectId": (await self._evaluate(f"picked[{index}]", by_value=False)).object_id}
        try:
            return await self._call(method, params | element, expect)
        finally:
            self.tab.link.post(self.channel, "Runtime.releaseObject", {**element})

    async def inner(self, index: int) -> "Frame":
        frame_id = (await self.ask_about(index, "DOM.describeNode", {}, _Described)).node.frame_id
        try:
            return await self._enter(frame_id)
        except Rejected:  # It is from another site, and so in another process.
            return await replace(self, channel=await self._channel_to(frame_id))._enter(frame_id)

    async def _channel_to(self, frame_id: str) -> str:
        channels = self.tab.frame_channels
        if frame_id not in channels:
            params: dict[str, object] = {"targetId": frame_id, "flatten": True}
            attached = await self.tab.call(
                None, "Target.attachToTarget", params, dict[str, str], self.limit_s
            )
            channels[frame_id] = attached.get("sessionId", "")
        return channels[frame_id]

    async def _enter(self, frame_id: str) -> "Frame":
        world = await self._call(
            "Page.createIsolatedWorld", {"frameId": frame_id, "worldName": "deskhand"}, _World
        )
        return replace(self, world=world.execution_context_id)

    async def _evaluate(self, expression: str, *, by_value: bool) -> _Remote:
        params = {
            "expression": expression,
            "contextId": self.world,
            "returnByValue": by_value,
            "awaitPromise": True,
        }
        return (await self._call("Runtime.evaluate", params, _Evaluated)).result

    async def _call(self, method: str, params: dict[str, object], expect: type[T]) -> T:
        return await self.tab.call(self.channel, method, params, expect, self.limit_s)
