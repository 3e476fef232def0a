"""From moves to a routine's steps."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence

from msgspec.structs import replace

from deskhand.events.script import RoutineStep, Target
from deskhand.routines.checking import MOST_TIMES
from deskhand.routines.compiling import signs
from deskhand.routines.compiling.dropping import is_in_front
from deskhand.routines.compiling.fields import may_send
from deskhand.routines.compiling.holes import Holes
from deskhand.routines.compiling.pictures import Album
from deskhand.routines.compiling.terms import CLICKS, ENTRIES, Move, Uncompilable
from deskhand.routines.templates import holes_in, template_of

_AIMED = (*CLICKS, *ENTRIES, "hover", "drag")


def without_blank_clicks(moves: Sequence[Move], album: Album, notes: list[str]) -> list[Move]:
    """A click on an empty part of the window in front, before keys or a named control, only takes aim."""
    kept = list[Move]()
    for move, following in zip(moves, [*moves[1:], None], strict=False):
        is_plain = move.do == "click" and not (move.control or move.sent or move.appeared or move.holding)
        is_aiming = following and (following.control or following.do in ("type", "press"))
        if is_plain and is_aiming and is_in_front(move, kept) and album.is_blank(move):
            notes.append(
                "A click on an empty place is left out. See that the keys after it go where they should."
            )
        else:
            kept.append(move)
    return kept


def steps_of(moves: Sequence[Move], holes: Holes, album: Album) -> dict[Move, RoutineStep]:
    steps = dict[Move, RoutineStep]()
    for move, following in zip(moves, [*moves[1:], None], strict=False):
        target = _target(move, holes, album)
        steps[move] = RoutineStep(
            move.do,
            target,
            holes.text(move) if move.do not in ("press", "scroll", "read") else move.text,
            _picture(move, move.end, album) if move.end else None,
            move.holding,
            move.times,
            move.into,
            {name: holes.text(move, name) or template_of([text]) for name, text in move.arguments.items()},
            guard=signs.guard_of(move, holes),
            check=signs.check_of(move, following, holes),
            picture=album.for_people(move),
        )
    return steps


def with_commits(steps: dict[Move, RoutineStep], repeating: Sequence[Move]) -> None:
    """Before any value is entered, only a request that was seen counts. After it, whatever might send one."""
    is_past_value = not any(each.has_value for each in repeating)
    for number, move in enumerate(repeating):
        is_past_value |= move.has_value
        is_last_word = move.do == "open" and not any(map(may_send, repeating[number + 1 :]))
        is_unseen = not move.is_traced and move.control is not None and move.control.role == "button"
        may_commit = (is_past_value or is_unseen) and (may_send(move) or (is_last_word and move.has_value))
        if move.sent or move.is_off_screen or may_commit:
            steps[move] = replace(steps[move], commits=True)
    if not any(steps[each].commits for each in repeating):  # It must do its job somehow.
        for move in [each for each in repeating if each.do != "read"][-1:]:
            steps[move] = replace(steps[move], commits=not any(each.do == "read" for each in repeating))


def with_approvals(
    steps: dict[Move, RoutineStep], approvals: Iterable[tuple[int, str]], holes: Holes
) -> None:
    for reply, reason in approvals:
        if move := approved_by(reply, list(steps), lambda each: steps[each].commits):
            said = " ".join(filter(None, [steps[move].approval, template_of(holes.loosely(reason))]))
            steps[move] = replace(steps[move], approval=said)


def approved_by(reply: int, moves: Sequence[Move], commits: Callable[[Move], bool]) -> Move | None:
    """The first that could do what was approved."""
    later = [each for each in moves if each.deed.reply >= reply]
    own = [each for each in later if each.deed.reply == reply]
    return next(iter([*filter(commits, own), *own[-1:], *filter(commits, later), *later]), None)


def with_pauses(
    steps: dict[Move, RoutineStep], moves: Sequence[Move], rest: Sequence[Move]
) -> Iterator[RoutineStep]:
    """`rest` follow `moves`. A wait stays only where neither a check nor the next guard takes its place."""
    for move, following in zip(moves, [*moves[1:], next(iter(rest), None)], strict=False):
        yield (step := steps[move])
        is_over = (
            step.check or move.do in (*ENTRIES, "open", "read") or (move.is_off_screen and not move.launches)
        )
        # A model's turn takes a moment too, which a blind step after it may have needed.
        is_blind = following is None or following.is_off_screen or following.do == "open"
        seconds = min(math.ceil(move.waited_s), MOST_TIMES) or int(is_blind and may_send(move))
        if seconds and not is_over and not (following and _awaits(move, steps[following], following)):
            yield RoutineStep("pause", times=seconds)


def _awaits(move: Move, step: RoutineStep, following: Move) -> bool:
    is_new_window = move.launches or (move.window and move.window.title) != (
        following.window and following.window.title
    )
    return bool(step.target) or step.do == "read" or (bool(step.guard) and is_new_window)


def _target(move: Move, holes: Holes, album: Album) -> Target | None:
    if move.do == "scroll" and move.point:
        return holes.target(move) if move.control else album.target_at(move, move.point)
    if move.do not in _AIMED:
        return None
    target = holes.target(move)
    if target and move.do != "drag" and (target.name or target.near or target.handle or move.do in ENTRIES):
        is_alone = move.control and not move.control.namesakes and not holes_in(target.near)
        return replace(target, near=signs.stable_text(target.near, holes)) if is_alone else target
    return _picture(move, move.point, album)


def _picture(move: Move, point: tuple[int, int] | None, album: Album) -> Target:
    if target := album.target_at(move, point):
        return target
    raise Uncompilable(
        f"A {move.do.replace('_', ' ')} at {point} was on a place with nothing near it to know it by, "
        "or that "
        "looks like another. Do the task again with keys or a command in its place, and save that run."
    )
