"""Puts the repairs of a played task into its routine."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from deskhand.events import task_events as e
from deskhand.events.actions import Screenshot
from deskhand.events.desk import PLACEHOLDER
from deskhand.events.envelope import Recorded
from deskhand.events.playing import route_of
from deskhand.events.script import OFF_SCREEN, ROUTINE_CALL, Play, RoutineStep, Script, Sign
from deskhand.events.values import Result, Trace
from deskhand.routines import preparing
from deskhand.routines.checking import pictures_used
from deskhand.routines.compiling import signs, steps
from deskhand.routines.compiling.deeds import approvals_in
from deskhand.routines.compiling.fields import may_send
from deskhand.routines.compiling.holes import Holes
from deskhand.routines.compiling.lesson import lesson_in
from deskhand.routines.compiling.pictures import Album
from deskhand.routines.compiling.terms import (
    CLICKS,
    ENTRIES,
    Compiled,
    Deed,
    Frames,
    Move,
    Uncompilable,
    quoted,
)
from deskhand.routines.templates import Unfit, holes_in, literal, parts_of, spotted

_Steps = list[RoutineStep]


class _Repair(NamedTuple):
    step: int
    failure: Result  # The answer to the routine's own try.
    history: Sequence[Recorded]
    values: dict[str, str]

    @property
    def was_done(self) -> bool:
        return self.failure.played is not None and self.failure.played.reached in ("check", "end")


def mend(
    history: Sequence[Recorded], frames: Frames, script: Script, pictures: Mapping[str, bytes]
) -> Compiled:
    brief = history[0].event if history else None
    starts = [number for number, each in enumerate(history) if isinstance(each.event, e.PlayStarted)]
    if not (isinstance(brief, e.TaskCreated) and brief.play and starts):
        raise Uncompilable("The task played no routine, so it has no repair.")
    started, play = history[starts[-1]].event, brief.play
    assert isinstance(started, e.PlayStarted)
    repairs = list(_repairs(history[starts[-1] :], play))
    if not repairs:
        raise Uncompilable("No step of the task was repaired by the model.")
    route, notes, pictures = route_of(play, started.reused), list[str](), dict(pictures)
    try:
        for repair in reversed(repairs):  # So that the earlier steps keep their places.
            new = _mended(repair, route, frames, pictures, notes)
            script = _replaced(script, play, started.reused, repair.step, new)
        preparing.try_values(script, play.values)
    except Unfit as unfit:
        raise Uncompilable(f"The repair could not take this run's values. {unfit}") from None
    used = pictures_used(script)
    return Compiled(script, {name: png for name, png in pictures.items() if name in used}, notes)


def _repairs(history: Sequence[Recorded], play: Play) -> Iterator[_Repair]:
    began, failure, aim, values = None, Result("failed", ""), "", dict(play.values)
    started = history[0].event
    route = route_of(play, isinstance(started, e.PlayStarted) and started.reused)
    for number, recorded in enumerate(history):
        match recorded.event:
            case e.StepBegun(aim=aim):
                pass
            case e.ActionFinished(call=call, result=result) if call.name == ROUTINE_CALL and aim == "step":
                failure = result
            case e.StepPlayed(step, _, read):
                began = None
                values |= {} if read is None else {route[step].into: read}
            case e.PlayStumbled(then="model") if began is None:
                began = number
            case e.StepJudged(step, "success") if began is not None:
                yield _Repair(step, failure, history[began:number], dict(values))
                began = None


def _mended(
    repair: _Repair,
    route: Sequence[RoutineStep],
    frames: Frames,
    pictures: dict[str, bytes],
    notes: list[str],
) -> _Steps:
    old, lesson = route[repair.step], lesson_in(repair.history, repair.values)
    if lesson.unknown:
        raise Uncompilable(f"A person typed something to repair step {repair.step + 1}. Add it to the file.")
    album = Album(frames, lesson.moves, notes)
    moves = steps.without_blank_clicks(lesson.needed({}), album, notes)
    wanted = {hole.name for hole in holes_in(old.text)}
    holes = Holes(moves, _told_apart(repair.values, wanted), lesson.notes)
    made = steps.steps_of(moves, holes, album)
    for move in moves:
        is_sending = move.sent or (may_send(move) and not move.is_traced)
        made[move] = replace(made[move], commits=is_sending)
    steps.with_approvals(made, approvals_in(repair.history), holes)
    has_shown_secret = any(
        preparing.secrets_in(Script(steps=(each,))) and _shows(each) for each in route[: repair.step]
    )
    new = [replace(each, picture="") if has_shown_secret else each for each in made.values()]
    pictures |= album.pictures
    new = _own_part(new, old, route[: repair.step], route[repair.step + 1 :], repair.was_done)
    mended = _after_doing(old, new, repair, holes) if repair.was_done else _instead(old, new)
    if lost := wanted - {hole.name for each in mended for text in _texts(each) for hole in holes_in(text)}:
        raise Uncompilable(f"The repair of step {repair.step + 1} does not use {', '.join(sorted(lost))}.")
    _refuse_this_rows_text(mended, old, repair)
    notes += [*lesson.notes, f"Step {repair.step + 1} was repaired."]
    return mended


def _refuse_this_rows_text(mended: _Steps, old: RoutineStep, repair: _Repair) -> None:
    """Nobody reads a repair before the next row plays it, and new text may come from this row."""
    known, rows = _fixed_words(_texts(old)), _fixed_words(map(literal, repair.values.values()))
    for step in mended:
        entered = _fixed_words([step.text]) if step.do in ("fill", "choose", "type") else set()
        elsewhere = _fixed_words(
            [step.text, *step.arguments.values(), step.target.near if step.target else ""]
        )
        if words := (entered | {each for each in elsewhere & rows if len(each) > 2}) - known:
            raise Uncompilable(
                f"The repair of step {repair.step + 1} has the text {quoted(min(words))}, which is no "
                "value and "
                "may be right for this row alone. Add the step to the routine's file yourself."
            )


def _fixed_words(templates: Iterable[str]) -> set[str]:
    texts = (PLACEHOLDER.sub("", spotted(parts_of(each))) for each in templates)
    return {word for text in texts for word in re.findall(r"[^\W_]+", text.casefold())}


def _shows(step: RoutineStep) -> bool:
    return not (step.target and step.target.role == "password")


def _told_apart(values: Mapping[str, str], wanted: set[str]) -> dict[str, str]:
    """A row's values may be alike, or too short to find. Those that the old step used come first."""
    ranked = sorted(values, key=lambda name: name not in wanted)
    first = {values[name]: name for name in reversed(ranked) if name in wanted or len(values[name]) > 2}
    return {name: value for name, value in values.items() if name in wanted or first.get(value) == name}


def _own_part(
    new: _Steps, old: RoutineStep, before: Sequence[RoutineStep], after: Sequence[RoutineStep], was_done: bool
) -> _Steps:
    """Less what other steps of the routine do: a model may go over them again, or run ahead."""
    others = [*after, *(each for each in before if each.do in (*ENTRIES, "open"))]
    return [each for each in new if _is_alike(each, old) or not any(_is_alike(each, it) for it in others)]


def _instead(old: RoutineStep, new: _Steps) -> _Steps:
    """The old step never acted."""
    if not new:
        if old.commits or old.do in (*ENTRIES, "type", *OFF_SCREEN):
            raise Uncompilable("The repair did nothing that a routine could do in the step's place.")
        return [replace(old, optional=True)]
    same = [at for at, each in enumerate(new) if _is_alike(each, old)]
    same = same or [
        at for at, each in enumerate(new) if each.do in (*ENTRIES, "type") and each.text == old.text
    ]
    if not same and old.do in ENTRIES and all(each.do in (*CLICKS, "press") for each in new):
        return [*map(_clearing, new), old]
    at = same[0] if same else len(new) - 1
    if _is_alike(new[at], old):
        doing = old
    else:
        doing = replace(new[at], check=new[at].check or old.check, optional=old.optional, note=old.note)
        doing = replace(doing, commits=old.commits or doing.commits, approval=old.approval or doing.approval)
    ahead = [
        each for each in new[at + 1 :] if old.commits or not (each.commits or each.do in (*ENTRIES, *CLICKS))
    ]
    leading = [_clearing(each) for each in new[:at]]
    for first in [number for number, each in enumerate(leading) if each.commits][:1]:
        leading[first] = replace(leading[first], approval=leading[first].approval or old.approval)
    return [*leading, doing, *(replace(each, commits=each.do not in ENTRIES) for each in ahead)]


def _after_doing(old: RoutineStep, new: _Steps, repair: _Repair, holes: Holes) -> _Steps:
    """The old step acted, and its check did not hold."""
    if not new:
        return [replace(old, check=_renewed(old, repair, holes))]
    if any(_is_alike(each, old) for each in new) or old.do in (*ENTRIES, "open", *OFF_SCREEN):
        return _instead(old, new)
    added = [replace(each, commits=each.commits or (old.commits and each.do not in ENTRIES)) for each in new]
    return [replace(old, check=()), *added[:-1], replace(added[-1], check=added[-1].check or old.check)]


def _renewed(old: RoutineStep, repair: _Repair, holes: Holes) -> tuple[Sign, ...]:
    trace = repair.failure.trace or Trace()
    move = Move(
        old.do, Deed(Screenshot(), repair.failure, 0), old.text, before=trace.before, after=trace.after
    )
    move.appeared, move.window_after = list(trace.after.appeared if trace.after else ()), trace.window_after
    move.sent = trace.sent or old.commits
    if check := signs.check_of(move, None, holes):
        return check
    raise Uncompilable(
        f"Nothing steady on the screen shows that step {repair.step + 1} worked. Change its check."
    )


def _clearing(step: RoutineStep) -> RoutineStep:
    """What was in the way may be gone the next time. Keys have no target that would tell."""
    is_passing = step.do in CLICKS and step.target and not any(map(holes_in, _texts(step)))
    return replace(step, optional=True, check=()) if is_passing else step


def _is_alike(one: RoutineStep, other: RoutineStep) -> bool:
    aims = [
        each.target and (each.target.role, each.target.name, each.target.near, each.target.picture)
        for each in (one, other)
    ]
    return (one.do, one.text, one.arguments, aims[0]) == (other.do, other.text, other.arguments, aims[1])


def _texts(step: RoutineStep) -> list[str]:
    return [
        step.text,
        *step.arguments.values(),
        *((step.target.name, step.target.near) if step.target else ()),
    ]


def _replaced(script: Script, play: Play, reused: bool, number: int, new: _Steps) -> Script:
    leading = len(route_of(play, reused)) - len(play.script.steps)
    part = "steps" if number >= leading else "between" if reused else "setup"
    at, old = number - leading if part == "steps" else number, route_of(play, reused)[number]
    current: tuple[RoutineStep, ...] = getattr(script, part) or ()
    places = [place for place, each in enumerate(current) if each == old]
    if at not in places and len(places) != 1:
        raise Uncompilable(
            f"Step {number + 1} has been changed since this run began, so its repair is not kept."
        )
    at = at if at in places else places[0]
    return replace(script, **{part: (*current[:at], *new, *current[at + 1 :])})
