"""Whether the screen shows what a guard or a check asks for."""

from collections.abc import Iterable

from deskhand.desktopd.devtools.frame import View
from deskhand.desktopd.play.aiming import matches_of
from deskhand.desktopd.play.contents import holds
from deskhand.desktopd.play.elements import Scope, State, scopes_in, text_of
from deskhand.desktopd.play.names import find_all, words_for
from deskhand.desktopd.play.stage import NotYet, Stage, is_browser, one_line, quoted
from deskhand.events.script import Sign, Target


async def require(stage: Stage, signs: Iterable[Sign]) -> None:
    """A page that cannot be read shows neither that something is there nor that it is absent."""
    for sign in signs:
        instead = (
            await _in_window(stage, sign) or await _in_page(stage, sign) or await _in_control(stage, sign)
        )
        if sign.absent and not instead:
            raise NotYet(f"The screen still shows {_words(stage, sign)}.")
        if instead and not sign.absent:
            raise NotYet(f"Looked for {_words(stage, sign)}, but {instead}.")


async def require_filled(stage: Stage, signs: Iterable[Sign]) -> None:
    """A field that has left the page, or is known only by a picture, cannot be asked."""
    for sign in signs:
        if sign.control is None:
            if is_browser(await stage.window()):
                await require(stage, [sign])
        elif sign.control.role and sign.holds is not None:
            states = await _states(stage, sign.control)
            if states and not any(holds(each, sign.holds) for each in states):
                raise NotYet(f"Nothing was sent: {mismatch(stage, sign.control, states[0], sign.holds)}")


def mismatch(stage: Stage, target: Target | None, state: State, text: str) -> str:
    field = words_for(target) if target else "the field"
    if state.kind == "password":
        return f"{field} does not hold as many characters as were typed."
    return f"{field} holds {shown(stage, state.value)}, and not {shown(stage, text)}."


def shown(stage: Stage, text: str, most: int = 200) -> str:
    """Masked before it is cut."""
    return quoted(stage.on.terminal.mask.text(text), most)


def names_dialog(stage: Stage, signs: Iterable[Sign]) -> bool:
    return any(
        each.text and not each.absent and one_line(each.text) in (stage.dialog or "") for each in signs
    )


async def _in_window(stage: Stage, sign: Sign) -> str:
    if not (sign.window or sign.title):
        return ""
    if (window := await stage.window()) is None:
        return "no window is in front"
    title = one_line(stage.on.terminal.mask.text(window.title))
    if sign.window.casefold() in window.application.casefold() and one_line(sign.title) in title:
        return ""
    return f"{window.application} is in front, with the title {quoted(title)}"


async def _in_page(stage: Stage, sign: Sign) -> str:
    if names_dialog(stage, [sign]):
        return ""
    if sign.url:
        page = await stage.page()
        if sign.url not in (url := page.mask.text((await page.run("view", View)).url)):
            return f"the address is {quoted(url)}"
    if sign.text and one_line(sign.text) not in (text := one_line(await text_of(await stage.page()))):
        return f"the page says {quoted(text, 400)}"
    return ""


async def _in_control(stage: Stage, sign: Sign) -> str:
    if sign.control and not sign.control.role:
        return "" if await matches_of(stage, sign.control) else "it is not on the screen"
    if sign.control is None and sign.holds is None:
        return ""
    states = await _states(stage, sign.control)
    if sign.control and not states:
        return "the page does not have it"
    if sign.holds is None or any(holds(each, sign.holds) for each in states):
        return ""
    return f"it holds {shown(stage, states[0].value)}" if sign.control else "no field holds that"


async def _states(stage: Stage, control: Target | None) -> list[State]:
    page = await stage.page()
    if control is None:
        return [each async for at in scopes_in(Scope(page)) for each in await at.run("fields", list[State])]
    found = [each for each in await find_all(page, control) if each.is_near]
    return [await each.element.state() for each in [each for each in found if each.has_handle] or found]


def _words(stage: Stage, sign: Sign) -> str:
    named = {
        "the program": sign.window,
        "the title": sign.title,
        "the address": sign.url,
        "the text": sign.text,
    }
    parts = [f"{what} {shown(stage, text)}" for what, text in named.items() if text]
    parts += [words_for(sign.control)] if sign.control else []
    parts += [] if sign.holds is None else [f"the value {shown(stage, sign.holds)}"]
    return " with ".join(parts)
