"""One step, from its guard to its answer."""

import asyncio
from contextlib import suppress

from msgspec.structs import replace

from deskhand.desktopd.devtools.link import Crashed, Rejected
from deskhand.desktopd.guest.wire import Failure
from deskhand.desktopd.performance import Performance
from deskhand.desktopd.play import fields, reading, signs, tracing, verbs
from deskhand.desktopd.play.aiming import aim_at
from deskhand.desktopd.play.answer import Answer
from deskhand.desktopd.play.names import Missing, what_is_there
from deskhand.desktopd.play.stage import Died, NotYet, Rig, Stage
from deskhand.desktopd.results import INTERRUPTED, Result
from deskhand.events.actions import PlayStep
from deskhand.events.script import OFF_SCREEN
from deskhand.events.values import Played, Window

_VERBS: dict[str, type[verbs.Verb]] = {
    "open": verbs.Open,
    "drag": verbs.Drag,
    "scroll": verbs.Scroll,
    "type": verbs.Type,
    "press": verbs.Press,
    "read": reading.Read,
    "pause": verbs.Pause,
    "fill": fields.Fill,
    "choose": fields.Choose,
    "tick": fields.Tick,
}
_BRIEFLY_S = 2.0
_DIALOG_S = 0.6  # Chromium ignores what reaches a dialog in its first half second.
_DIED = "Outcome unknown: the browser or its tab died during this step."


async def play_step(rig: Rig, on: Performance, play: PlayStep) -> Result:
    return await _Performer(Stage(rig, on, play)).result()


class _Performer:
    def __init__(self, stage: Stage) -> None:
        self._stage, self._play, self._step = stage, stage.play, stage.play.step
        self._known = Result("ok", "OK")
        self._window: Window | None = None
        self._before = tracing.Glimpse()
        self._is_stale = False  # Its check held before it acted, and has not failed since.

    async def result(self) -> Result:
        stage = self._stage
        running, stopped = asyncio.create_task(self._outcome()), asyncio.create_task(stage.on.stop.wait())
        try:
            await asyncio.wait([running, stopped], return_when=asyncio.FIRST_COMPLETED)
            if running.done():
                return running.result()
        finally:
            running.cancel()
            stopped.cancel()
        await asyncio.wait([running])
        await stage.until_hands_rest()
        return replace(self._known, outcome="failed", text=INTERRUPTED, played=Played(stage.reached))

    async def _outcome(self) -> Result:
        try:
            played = await self._perform()
            return replace(self._known, played=played)
        except Died:
            return await self._ended(Result("unknown", _DIED))
        except Failure as failure:
            if self._stage.on.stop.is_set():
                return await self._ended(Result("failed", INTERRUPTED))
            if isinstance(failure, Crashed) or self._has_died():
                return await self._ended(Result("unknown", _DIED))
            return await self._ended(await self._explained(failure))

    async def _perform(self) -> Played:
        stage, step = self._stage, self._step
        if step.do in OFF_SCREEN:
            raise Failure(f"A {step.do} step is not played on the screen.")
        verb = _VERBS.get(step.do, verbs.Pointing)(stage)
        await stage.rig.watch.connect()
        if self._play.only_check:
            await stage.until(lambda: self._check_alone(verb), min(_BRIEFLY_S, self._play.patience_s))
            return Played("end", read=verb.read)
        try:
            return await self._play_once(verb)
        except Rejected:  # The page has drawn its controls anew since the guard.
            if stage.reached != "guard":
                raise
            return await self._play_once(type(verb)(stage))

    async def _play_once(self, verb: verbs.Verb) -> Played:
        if not await self._await_guard(verb):
            return Played("end", skipped=True)
        await self._act_and_check(verb)
        return Played("end", read=verb.read)

    async def _check_alone(self, verb: verbs.Verb) -> None:
        await verb.check_alone()
        await signs.require(self._stage, self._step.check)

    async def _await_guard(self, verb: verbs.Verb) -> bool:
        """False for an optional step that is not needed."""
        stage, step, following = self._stage, self._step, self._play.following

        async def attempt() -> bool:
            try:
                await self._guard(verb)
            except NotYet:
                if not (step.optional and following) or (stage.tab and stage.tab.is_busy):
                    raise
                await signs.require(stage, following.guard)
                if following.target:
                    await aim_at(stage, following.target, must_work=False)
                with suppress(NotYet):  # Both may have come between the two looks.
                    await self._guard(verb)
                    return True
                return False
            return True

        is_last = step.optional and following is None
        try:
            return await stage.until(attempt, min(_BRIEFLY_S, self._play.patience_s) if is_last else None)
        except NotYet:
            if step.optional and not await self._is_called_for():
                return False
            raise

    async def _is_called_for(self) -> bool:
        """An optional step whose guard finds its control is needed, though it cannot be done."""
        try:
            await signs.require(self._stage, self._step.guard)
        except NotYet:
            return False
        return any(sign.control for sign in self._step.guard)

    async def _guard(self, verb: verbs.Verb) -> None:
        stage = self._stage
        if stage.dialog and not signs.names_dialog(stage, self._step.guard):
            raise NotYet(
                f"The page waits on {stage.dialog}, and this step's guard does not expect that text."
            )
        await signs.require(stage, self._step.guard)
        if not stage.dialog:
            await signs.require_filled(stage, self._play.filled)
        await verb.prepare()

    async def _act_and_check(self, verb: verbs.Verb) -> None:
        stage, step = self._stage, self._step
        await self._note_place(verb)
        answer = Answer(stage, verb.aim, self._window)
        is_watched = not verb.proves_itself or (step.commits and step.do != "open")
        self._is_stale = is_watched and bool(step.check) and await self._holds_already()
        if stage.dialog:
            await stage.on.clock.sleep(_DIALOG_S)
        if is_watched:
            self._before = await tracing.glimpse(stage, self._window)
            await answer.begin()
        with answer.listening():
            with stage.rig.watch.during_input():
                await verb.act()
            answer.note_acted()
            has_acted = stage.reached != "guard"
            stage.reached = "check" if has_acted else "guard"
            await stage.until(lambda: self._check(verb, answer if is_watched and has_acted else None))
        if self._has_died() and step.commits:
            raise Died

    async def _check(self, verb: verbs.Verb, answer: Answer | None) -> None:
        stage, step = self._stage, self._step
        if stage.dialog and step.commits and not signs.names_dialog(stage, step.check):
            raise NotYet(f"The page answered with {stage.dialog}, which this step's check does not expect.")
        await verb.check()
        try:
            await signs.require(stage, step.check)
        except NotYet:
            self._is_stale = False
            raise
        if answer is None:
            return
        if self._is_stale:
            await answer.require_own()
        elif step.check:
            await answer.require_delivered()
        else:
            shows = isinstance(verb, verbs.Type) and any(not part.typing.is_secret for part in verb.parts)
            await answer.require_finished(must_react=step.commits or shows)
        if step.commits:
            answer.require_accepted()

    async def _holds_already(self) -> bool:
        try:
            with suppress(Rejected):  # In doubt, the page has to answer.
                await signs.require(self._stage, self._step.check)
        except NotYet:
            return False
        return True

    async def _note_place(self, verb: verbs.Verb) -> None:
        stage, aim = self._stage, verb.aim
        self._window = aim.window if aim else await stage.window()
        window = tracing.in_picture(stage, self._window)
        before_png = await stage.ask("snapshot", {}, bytes) if self._step.commits else None
        self._known = replace(self._known, window=window, control=aim and aim.control, before_png=before_png)

    def _has_died(self) -> bool:
        tab, chromium = self._stage.tab, self._stage.rig.chromium
        return tab is not None and (tab.has_crashed or chromium.link is None)

    async def _explained(self, failure: Failure) -> Result:
        stage, text, trace = self._stage, str(failure), None
        if isinstance(failure, Missing) and self._step.target and self._step.target.role:
            with suppress(Failure, Died):
                text += f" {await what_is_there(await stage.page())}"
        if stage.reached == "check":
            trace = await tracing.trace_since(stage, self._before)
        return Result("failed", text, trace=trace)

    async def _ended(self, end: Result) -> Result:
        png, played = await self._stage.ask("snapshot", {}, bytes), Played(self._stage.reached)
        return replace(
            self._known, outcome=end.outcome, text=end.text, trace=end.trace, png=png, played=played
        )
