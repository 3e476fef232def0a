"""Where each of a person's gestures goes. Their input waits while that is noted, so it has to be quick."""

import asyncio
import itertools
from contextlib import suppress

from msgspec.structs import replace

from deskhand.desktopd.desktop import Lost
from deskhand.desktopd.devtools.watch import Watch
from deskhand.desktopd.diary import Spot
from deskhand.desktopd.guest.wire import Failure
from deskhand.desktopd.hands.scale import Scale
from deskhand.desktopd.line import Line
from deskhand.desktopd.recording.parts import filled_in
from deskhand.desktopd.recording.recorder import Begun, Recorder
from deskhand.desktopd.secrets import fit_to_keep
from deskhand.events.actions import Point
from deskhand.events.values import Control, PageSeen
from deskhand.runtime.masking import Mask

_LONGEST_HOLD_S = 1.0


class Spotter:
    def __init__(self, recorder: Recorder, watch: Watch, hands: Line, scale: Scale) -> None:
        self._recorder, self._watch, self._hands, self._scale = recorder, watch, hands, scale
        self.withheld = recorder.withheld
        self._open: tuple[Spot, Begun] | None = None  # Its effect is known when the next gesture begins.
        self._one_at_a_time, self._frames = asyncio.Lock(), itertools.count()
        self._encoding: set[asyncio.Task[None]] = set()

    async def spot(self, point: Point | None, mask: Mask) -> Spot:
        """For a gesture that is about to begin at `point` of the picture, or else on the keyboard."""
        spot = Spot()
        try:
            async with asyncio.timeout(_LONGEST_HOLD_S), self._one_at_a_time:
                await self._begin(spot, point and self._scale.to_screen(point), mask)
        except TimeoutError:
            self._recorder.reader.note_silence()
        except (Failure, Lost):
            pass
        return spot

    async def conclude(self, mask: Mask) -> None:
        """The person has finished."""
        async with self._one_at_a_time:
            await self._end(mask)
        if self._encoding:
            await asyncio.wait(self._encoding)

    async def _begin(self, spot: Spot, point: Point | None, mask: Mask) -> None:
        await asyncio.gather(self._watch.connect(), self._hands.call("note_caught_up", {}, object))
        if point is None:  # The key before may have been a tab.
            await self._recorder.reader.catch_up()
        follows_end = self._open is not None
        await asyncio.gather(self._keep_frame(spot), self._end(mask))
        beginning = self._recorder.begin(point, mask, follows_end=follows_end)
        begun, window = await asyncio.gather(beginning, self._recorder.window(point))
        spot.result, self._open = fit_to_keep(replace(spot.result, window=window), mask), (spot, begun)

    async def _keep_frame(self, spot: Spot) -> None:
        async def encode() -> None:
            with suppress(Failure, Lost):
                spot.png = await self._hands.call("kept_png", {"number": number}, bytes)

        await self._hands.call("keep_frame", {"number": (number := next(self._frames))}, object)
        self._encoding.add(encoding := asyncio.create_task(encode()))
        encoding.add_done_callback(self._encoding.discard)

    async def _end(self, mask: Mask) -> None:
        if not self._open:
            return
        spot, begun = self._open
        for field in begun.fields:  # The keys alone do not say what an edit or an input method made of them.
            if field and field.kind == "text" and (now := await self._recorder.reader.again(field)):
                self.withheld.learn(filled_in(now.holds or "", field.holds or ""))
        result = await self._recorder.end(begun, spot.result, mask)
        if trace := result.trace:
            before, after = map(_without_query, (trace.before, trace.after))
            trace = replace(trace, before=before, after=after, fields=tuple(map(self._mute, trace.fields)))
        spot.result = fit_to_keep(replace(result, control=self._mute(result.control), trace=trace), mask)
        self._open = None  # Only now: if this is cut short, it is done again.

    def _mute(self, control: Control | None) -> Control | None:
        if control is None:
            return None
        name, handle = map(self.withheld.unless_in, (control.name, control.handle))
        return replace(
            control, name=name, handle=handle, holds=None if control.kind == "text" else control.holds
        )


def _without_query(page: PageSeen | None) -> PageSeen | None:
    return page and replace(page, url=page.url.partition("?")[0].partition("#")[0])
