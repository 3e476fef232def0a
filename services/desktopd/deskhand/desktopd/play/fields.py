"""The verbs that set a field, and read it back."""

from msgspec import Struct

from deskhand.desktopd.guest.wire import Failure
from deskhand.desktopd.hands.cues import Cue
from deskhand.desktopd.play import signs, writing
from deskhand.desktopd.play.aiming import Aim, aim_at, aim_at_element
from deskhand.desktopd.play.contents import TEMPORAL, as_pasted, holds, keys_for_moment, yes_or_no
from deskhand.desktopd.play.elements import Element, State, with_keyboard
from deskhand.desktopd.play.names import Missing, find_one, words_for
from deskhand.desktopd.play.stage import NotYet, is_browser, one_line, quoted
from deskhand.desktopd.play.verbs import Verb
from deskhand.events.actions import Key, Type
from deskhand.events.script import Sign, Target
from deskhand.events.values import is_terminal

_MARK_S = 1.0


class _Heard(Struct):
    marks: int


class Setting(Verb):
    proves_itself = True
    text: str

    @property
    def element(self) -> Element | None:
        return self.aim.element if self.aim else None

    async def check(self) -> None:
        if self.element:
            self._require(await self._state(self.element))

    async def check_alone(self) -> None:
        if not (target := self.step.target) or not target.role:
            return
        try:
            self._require(await (await find_one(await self.stage.page(), target)).element.state())
        except Missing:
            if self.step.do != "tick":
                await signs.require(self.stage, [Sign(holds=self.text)])

    async def _state(self, element: Element) -> State:
        try:
            return await element.state()
        except Failure:  # A page may put a new element in its place.
            if not self.step.target:
                raise
            return await (await find_one(await self.stage.page(), self.step.target)).element.state()

    def _require(self, state: State) -> None:
        if not holds(state, self.text):
            words = signs.mismatch(self.stage, self.step.target, state, self.text)
            raise NotYet(words[0].upper() + words[1:])

    def _named_state(self) -> State:
        if not (self.aim and self.aim.state):
            raise Failure(
                f"A {self.step.do} step needs a page's control, by its role. Use clicks for a picture."
            )
        return self.aim.state


class Fill(Setting):
    def validate(self) -> None:
        self.parts = writing.parts_of(self.stage)
        self.text = "".join(part.typing.text for part in self.parts)
        self.is_secret = any(part.typing.is_secret for part in self.parts)

    async def prepare(self) -> None:
        await super().prepare()
        window = self.aim.window if self.aim else await self.stage.window()
        if not self.aim and is_browser(window) and (element := await with_keyboard(await self.stage.page())):
            self.aim = Aim((0, 0), (0, 0, 1, 1), window, element, await element.state())
        if window is None or is_terminal(window):
            raise NotYet("There is no field to fill. A terminal takes a `type` step.")
        state = self.aim.state if self.aim else None
        writing.require_fit(self.parts, window, state.origin if state else None)
        if state and not (state.is_writable and state.kind != "other"):
            raise NotYet(f"Nothing can be typed in {words_for(self.step.target or Target('field'))}.")
        self.keys = keys_for_moment(state, self.text) if state and state.kind in TEMPORAL else ""

    async def act(self) -> None:
        stage, element, state = self.stage, self.element, self.aim.state if self.aim else None
        if element and self.keys:
            await element.run("blur", bool)  # So that it begins at its first part.
        await self.take_keyboard()
        writing.require_fit(self.parts, None, await writing.origin_for(stage, self.parts))
        if element:
            await element.run("watch", bool, [])
        if self.keys:
            await stage.send(Cue(Type(self.keys), marks_end=True))
        else:
            text = as_pasted(self.text, state.kind if state else "lines")
            replaces = state is None or bool(state.value)
            await stage.send(
                Cue(insert=text, replaces=replaces, is_secret=self.is_secret, marks_end=bool(state))
            )
        self.typed_at = stage.now
        if element is None:
            await self._read_back()

    async def check(self) -> None:
        await super().check()
        # It may have held this text before, and keys that are still on their way would go to the next field.
        if self.element and self.stage.now - self.typed_at < _MARK_S:
            if not (await self.element.scope.run("news", _Heard)).marks:
                raise NotYet("The page has not taken all the keys yet.")
            await super().check()

    async def _read_back(self) -> None:
        self.stage.reached = "check"
        held = await self.stage.ask("read_field", {"may_be_empty": not self.text}, str)
        is_hidden = len(held) == len(self.text) and set(held) <= set("*•●")
        if held != as_pasted(self.text, "lines") and not is_hidden:
            said = "something else" if self.is_secret else quoted(held)
            raise Failure(f"The field holds {said}, and not {signs.shown(self.stage, self.text)}.")


class Tick(Setting):
    needs_target = True

    def validate(self) -> None:
        self.text = yes_or_no(self.step.text)

    async def prepare(self) -> None:
        await super().prepare()
        if self._named_state().kind != "box":
            raise Failure("Only a checkbox, a radio button or a switch can be ticked.")

    async def act(self) -> None:
        if self.aim and self._named_state().value != self.text:
            await self.click(self.aim.point, self.aim.element)


class Choose(Setting):
    needs_target = True

    def validate(self) -> None:
        self.text = one_line(self.step.text)

    async def prepare(self) -> None:
        await super().prepare()
        state = self._named_state()
        if state.kind in ("menu", "list") and (count := state.options.count(self.text)) != 1:
            offered = quoted(", ".join(state.options), 400)
            raise NotYet(
                f"The list has {count or 'no'} options called {quoted(self.text)}. It offers {offered}."
            )

    async def act(self) -> None:
        state, stage, element = self._named_state(), self.stage, self.element
        if not (self.aim and element) or holds(state, self.text):
            return
        if state.kind == "list":
            option = Element(element.scope, await element.run("option", str, state.options.index(self.text)))
            aim = await stage.until(lambda: aim_at_element(stage, option, f"the option {quoted(self.text)}"))
            await self.click(aim.point, option)
        elif state.kind == "menu":  # In the open list, so that the page hears of no option on the way.
            await self.click(self.aim.point, element)
            await stage.until(lambda: _require_open(element))
            keys = ["Home", *["Down"] * state.options.index(self.text), "Return"]
            await stage.send(Cue(Key(" ".join(keys))))
        else:
            await self.click(self.aim.point, element)
            offered = await stage.until(lambda: aim_at(stage, Target("option", self.text)))
            await self.click(offered.point, offered.element)


async def _require_open(menu: Element) -> None:
    if not (await menu.state()).is_open:
        raise NotYet("The list does not open.")
