"""What each verb waits for, does, and then expects of its own."""

from collections.abc import Callable

from deskhand.desktopd.devtools.address import url_of
from deskhand.desktopd.guest.wire import Failure
from deskhand.desktopd.hands.cues import Cue
from deskhand.desktopd.hands.keys import parse_chords
from deskhand.desktopd.play import writing
from deskhand.desktopd.play.aiming import Aim, aim_at
from deskhand.desktopd.play.elements import Element
from deskhand.desktopd.play.names import words_for
from deskhand.desktopd.play.stage import NotYet, Stage, quoted
from deskhand.events import actions
from deskhand.events.actions import Point

_CLICKS: dict[str, Callable[..., actions.ScreenAction]] = {
    "click": actions.LeftClick,
    "double_click": actions.DoubleClick,
    "triple_click": actions.TripleClick,
    "right_click": actions.RightClick,
    "middle_click": actions.MiddleClick,
}
_MOST_TIMES = 1000
_ARRIVAL_S = 3.0


class Verb:
    needs_target = False
    proves_itself = False  # `check` shows that it has worked, so no reaction is waited for.

    def __init__(self, stage: Stage) -> None:
        """Raises `Failure` for a step that no wait would make possible."""
        self.stage, self.step = stage, stage.play.step
        self.aim: Aim | None = None
        self.read: str | None = None
        if self.needs_target and not self.step.target:
            raise Failure(f"A {self.step.do} step needs a target.")
        if not 0 <= self.step.times <= _MOST_TIMES:
            raise Failure(f"`times` must be from 0 to {_MOST_TIMES}.")
        if self.step.holding:
            parse_chords(self.step.holding)
        self.validate()

    def validate(self) -> None:
        pass

    async def prepare(self) -> None:
        """Part of the guard, so it may be tried many times, and sends nothing."""
        if self.step.target:
            self.aim = await aim_at(self.stage, self.step.target, must_work=self.step.do != "hover")

    async def act(self) -> None:
        pass

    async def check(self) -> None:
        pass

    async def check_alone(self) -> None:
        """When someone else may have done the step."""

    async def point_at(self, point: Point, element: Element | None) -> None:
        """The page has to say that the pointer is on the element, since a hover can move or cover it."""

        async def arrive() -> None:
            await self.stage.send(Cue(point=point))
            if element and not (await element.state()).is_hovered:
                words = words_for(self.step.target) if self.step.target else "the control"
                raise NotYet(f"Nothing was clicked: the pointer does not reach {words}.")

        await self.stage.until(arrive, _ARRIVAL_S)

    async def click(self, point: Point, element: Element | None) -> None:
        await self.point_at(point, element)
        kind = _CLICKS.get(self.step.do, actions.LeftClick)
        await self.stage.send(Cue(kind(text=self.step.holding or None), point))

    async def take_keyboard(self) -> None:
        """A page's control is not clicked for it, which would press it or move its caret."""
        if self.aim is None:
            return
        if (element := self.aim.element) is None:
            await self.stage.send(Cue(actions.LeftClick(), self.aim.point))
            return

        async def focus() -> None:
            await element.run("focus", bool)
            if not (await element.state()).has_keyboard:
                tab = element.scope.frame.tab
                tab.link.post(tab.channel, "Page.bringToFront")
                raise NotYet("Nothing was typed: the control does not take the keyboard.")

        await self.stage.until(focus, _ARRIVAL_S)


class Pointing(Verb):
    needs_target = True

    async def act(self) -> None:
        assert self.aim is not None
        await (self.point_at if self.step.do == "hover" else self.click)(self.aim.point, self.aim.element)


class Drag(Verb):
    needs_target = True

    def validate(self) -> None:
        if not self.step.to:
            raise Failure("A drag step needs a `to`.")

    async def prepare(self) -> None:
        assert self.step.to is not None
        self.end = await aim_at(self.stage, self.step.to, must_work=False)
        await super().prepare()
        if (await aim_at(self.stage, self.step.to, must_work=False)).point != self.end.point:
            raise NotYet("The two ends of the drag are not in view together.")

    async def act(self) -> None:
        assert self.aim is not None
        await self.point_at(self.aim.point, self.aim.element)
        drag = actions.LeftClickDrag(self.aim.point, self.end.point, self.step.holding or None)
        await self.stage.send(Cue(drag, self.aim.point, self.end.point))


class Scroll(Verb):
    def validate(self) -> None:
        match self.step.text.strip().lower():
            case "up" | "down" | "left" | "right" as way:
                self.scroll = actions.Scroll(way, self.step.times, text=self.step.holding or None)
            case other:
                raise Failure(f"A scroll goes up, down, left or right, and not {quoted(other)}.")

    async def act(self) -> None:
        window = await self.stage.window()
        x, y, width, height = window.box if window else (0, 0, *self.stage.rig.scale.screen)
        point = self.aim.point if self.aim else (x + width // 2, y + height // 2)
        await self.stage.send(Cue(self.scroll, point))


class Press(Verb):
    def validate(self) -> None:
        if any(piece.kind == "value" for piece in self.stage.play.pieces):
            raise Failure("A value cannot name a key. Use a `type` or `fill` step for it.")
        parse_chords(self.step.text)

    async def act(self) -> None:
        await self.take_keyboard()
        for _ in range(self.step.times):
            await self.stage.send(Cue(actions.Key(self.step.text)))


class Type(Verb):
    def validate(self) -> None:
        self.parts = writing.parts_of(self.stage)

    async def prepare(self) -> None:
        await super().prepare()
        window = self.aim.window if self.aim else await self.stage.window()
        if window is None:
            raise NotYet("No window has the keyboard.")
        state = self.aim and self.aim.state
        origin = state.origin if state else await writing.origin_for(self.stage, self.parts)
        writing.require_fit(self.parts, window, origin)

    async def act(self) -> None:
        await self.take_keyboard()
        await writing.type_parts(self.stage, self.parts)


class Open(Verb):
    proves_itself = True

    def validate(self) -> None:
        self.url = url_of(self.step.text)

    async def act(self) -> None:
        stage = self.stage
        stage.reached = "action"
        await stage.rig.tools.perform(actions.BrowserOpen(self.url), stage.on.terminal.mask)

    async def check(self) -> None:
        tab = await self.stage.front_tab()
        if tab and tab.status >= 400 and not any(each.text or each.control for each in self.step.check):
            raise Failure(f"The server answered {quoted(self.url)} with HTTP status {tab.status}.")


class Pause(Verb):
    proves_itself = True

    async def act(self) -> None:
        await self.stage.on.clock.sleep(self.step.times)
