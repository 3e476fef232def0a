"""Runs the actions of a sandbox's screen and browser."""

from deskhand.desktopd.clock import Clock
from deskhand.desktopd.door import Door
from deskhand.desktopd.guest.wire import Failure
from deskhand.desktopd.line import PATIENCE_S, Line
from deskhand.desktopd.performance import Performance
from deskhand.desktopd.results import INTERRUPTED, Picture, Result
from deskhand.events import actions
from deskhand.runtime.settings import Settings


class ScreenActions:
    def __init__(self, settings: Settings, clock: Clock, hands: Line, guest: Line, door: Door) -> None:
        self._settings, self._clock, self._hands = settings, clock, hands

    async def await_first_window(self) -> None:
        await self._hands.call("await_window", {}, object)

    async def look(self) -> Picture:
        return Picture(await self._hands.call("look", {}, bytes), *self._settings.screen_size)

    async def perform(self, on: Performance, action: actions.ScreenAction | actions.BrowserAction) -> Result:
        if isinstance(action, actions.BrowserAction):
            raise Failure("This computer has no browser tools. Use xdg-open.")
        if isinstance(action, actions.Wait):
            await self._clock.wait(action.duration, on.stop)
            return Result("failed", INTERRUPTED) if on.stop.is_set() else Result("ok", "OK")
        limit_s = PATIENCE_S + (action.duration if isinstance(action, actions.HoldKey) else 0)
        return await self._hands.call("act", action, Result, limit_s, on.stop)

    async def close_browser(self) -> None:
        """Return once it has saved its cookies and gone."""

    async def close(self) -> None:
        """The desktop is stopping."""
