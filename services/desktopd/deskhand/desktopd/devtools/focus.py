"""Which site would get what is typed now."""

from contextlib import suppress

from deskhand.desktopd.devtools.chromium import Chromium
from deskhand.desktopd.devtools.frame import Frame, Picked
from deskhand.desktopd.guest.wire import Failure

_ANSWER_S = 3.0
_DEEPEST_FRAME = 5


async def origin_with_focus(chromium: Chromium) -> str | None:
    """That of the frame whose text field has the keyboard. In any doubt there is none."""
    with suppress(Failure):
        tab = await chromium.visible_tab(_ANSWER_S)
        if tab is None or tab.is_navigating:
            return None
        frame = await Frame.of(tab, _ANSWER_S)
        for _ in range(_DEEPEST_FRAME):
            if not await frame.run("pickFocusedFrame", list[Picked]):
                return await frame.run("originOfFocusedField", str) or None
            frame = await frame.inner(0)
    return None
