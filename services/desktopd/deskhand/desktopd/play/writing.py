"""Turns a step's pieces into typing. A value is only ever text, and a secret goes only to its sites."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import groupby

from deskhand.desktopd.devtools.focus import origin_with_focus
from deskhand.desktopd.devtools.frame import View
from deskhand.desktopd.guest.wire import Failure
from deskhand.desktopd.hands.cues import Cue
from deskhand.desktopd.play.contents import as_pasted
from deskhand.desktopd.play.elements import with_keyboard
from deskhand.desktopd.play.stage import NotYet, Stage, is_browser
from deskhand.desktopd.secrets import Typing, typings_of
from deskhand.events.actions import Piece, Type
from deskhand.events.values import Window, is_terminal

_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]")
_FOCUS_S = 2.0


@dataclass(frozen=True)
class Part:
    typing: Typing
    is_value: bool


def parts_of(stage: Stage) -> list[Part]:
    """Raises `Failure` for a missing secret, and for a value that no field takes."""
    parts = list[Part]()
    pieces = stage.play.pieces or (Piece(stage.play.step.text),)
    for is_value, run in groupby(pieces, lambda piece: piece.kind == "value"):
        text = "".join(piece.text for piece in run)
        if (is_value or stage.play.step.do == "fill") and (found := _CONTROL.search(text)):
            raise Failure(f"Nothing was typed: a value holds the control character U+{ord(found[0]):04X}.")
        typings = [Typing(text)] if is_value else typings_of(text, stage.on.act.secrets)
        parts += [Part(each, is_value) for each in typings if each.text]
    return parts


def require_fit(parts: Sequence[Part], window: Window | None, origin: str | None) -> None:
    for part in parts:
        part.typing.require_site(origin)
        if part.is_value and is_terminal(window) and re.search(r"[\t\r\n]", part.typing.text):
            raise Failure(
                "Nothing was typed: a value holds a tab or a line end, which a terminal would act on. "
                "Take it out, or use a `run` step."
            )


async def origin_for(stage: Stage, parts: Sequence[Part]) -> str | None:
    if not any(part.typing.bound for part in parts):
        return None
    await stage.rig.watch.connect()
    return await origin_with_focus(stage.rig.chromium)


async def type_parts(stage: Stage, parts: Sequence[Part]) -> None:
    for part in parts:
        typing, so_far = part.typing, "Nothing" if stage.reached == "guard" else "Only the text before it"
        if typing.bound:  # What has been typed so far may have moved the focus.
            typing.require_site(await origin_for(stage, [part]), f"{so_far} was typed")
        if part.is_value:
            kind = await stage.until(partial(_kind_of_field, stage, typing.text), _FOCUS_S)
            await stage.send(Cue(insert=as_pasted(typing.text, kind)))
        else:
            await stage.send(Cue(Type(typing.text), is_secret=typing.is_secret))


async def _kind_of_field(stage: Stage, text: str) -> str:
    if stage.dialog or not is_browser(await stage.window()):
        return "lines"
    if (element := await with_keyboard(page := await stage.page())) is None:
        if (await page.run("view", View)).has_focus:
            _require_plain_keys(text)
        return "lines"
    if (state := await element.state()).is_button:
        raise NotYet(
            "A value was not typed: the keyboard is on a button or a box, which a space would press."
        )
    if state.kind == "other":
        _require_plain_keys(text)
    return state.kind


def _require_plain_keys(text: str) -> None:
    """A page that listens to keys, as a canvas does, hears nothing true of those that the keyboard lacks."""
    if found := re.search(r"[^ -~]", text):
        raise NotYet(
            f"A value was not typed: it holds U+{ord(found[0]):04X}, which needs a field, and none is in use."
        )
