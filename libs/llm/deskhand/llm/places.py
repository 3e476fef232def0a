"""Between pixels, which deskhand keeps, and the scale of 0 to 1000 that some models point in."""

import re
from collections.abc import Callable, Sequence

from deskhand.llm.blocks import Block, blocks_in
from deskhand.tools.catalog import COMPUTER

Size = tuple[int, int]

_SCALE = (1000, 1000)
_PLACES = ("coordinate", "start_coordinate", "region")
_N = r"-?\d{1,10}"
_CURSOR = re.compile(rf"X={_N},Y={_N}")
_CONTROL = re.compile(rf"at \({_N}, {_N}\) \[{_N}, {_N}, {_N}, {_N}\]$", re.MULTILINE)
_OFF_SCREEN = re.compile(rf"[(\[]{_N}(, {_N})+[)\]]: the screen is {_N}x{_N}")


def to_pixels(call: Block, screen: Size) -> None:
    def convert(value: int, axis: int, is_edge: bool) -> int:
        pixel = round(value * screen[axis] / 1000)
        # As a point, 1000 is the last pixel. As a region's edge, it lies just past that.
        return min(pixel, screen[axis] - 1) if value <= 1000 and not is_edge else pixel

    _convert(call, convert)


def to_thousandths(messages: Sequence[Block], screen: Size) -> None:
    """The model's own calls, and the results that name places. Stored requests rebuild through this."""
    names = {}
    for block in blocks_in(messages):
        if block["type"] == "tool_use":
            names[block["id"]] = block["name"]
            _convert(block, lambda value, axis, _: round(value * _SCALE[axis] / screen[axis]))
        elif block["type"] == "tool_result" and (pattern := _places_in(block, names[block["tool_use_id"]])):
            for part in block["content"]:
                if part["type"] == "text":
                    part["text"] = pattern.sub(lambda found: _rescaled(found[0], screen), part["text"])


def _places_in(result: Block, name: str) -> re.Pattern[str] | None:
    if result.get("is_error"):
        return _OFF_SCREEN if result.get("toolset_name") == COMPUTER else None
    return {"cursor_position": _CURSOR, "browser_controls": _CONTROL}.get(name)


def _rescaled(text: str, screen: Size) -> str:
    """Its numbers are x and y by turns."""
    parts = re.split(f"({_N})", text)
    parts[1::2] = (str(round(int(n) * 1000 / screen[i % 2])) for i, n in enumerate(parts[1::2]))
    return "".join(parts)


def _convert(call: Block, convert: Callable[[int, int, bool], int]) -> None:
    if call.get("toolset_name") != COMPUTER or not isinstance(call["input"], dict):
        return
    for name in _PLACES:
        place = call["input"].get(name)
        if isinstance(place, list) and all(isinstance(n, int) and abs(n) <= 10**9 for n in place):
            call["input"][name] = [convert(n, index % 2, index > 1) for index, n in enumerate(place)]
