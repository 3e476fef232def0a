"""From moves to a routine's steps."""

import math
import re
from collections.abc import Callable, Iterable, Iterator, Sequence

from msgspec.structs import replace

from deskhand.events.script import RoutineStep, Sign, Target
from deskhand.routines.checking import MOST_TIMES
from deskhand.routines.compiling import signs
from deskhand.routines.compiling.dropping import is_in_front
from deskhand.routines.compiling.fields import may_send
from deskhand.routines.compiling.holes import Holes
from deskhand.routines.compiling.pictures import Album
from deskhand.routines.compiling.terms import CLICKS, ENTRIES, Move, Uncompilable
from deskhand.routines.templates import holes_in, template_of

_AIMED = (*CLICKS, *ENTRIES, "hover", "drag")
_BY_ORDER = re.compile(r"\d+ of \d+")  # The handle of a field that has none in the source.
_LAUNCH_S = 3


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
        if _only_takes_keyboard(move, repeating[number + 1 :]):
            continue
        may_commit = (is_past_value or is_unseen) and (may_send(move) or (is_last_word and move.has_value))
        if move.sent or move.is_off_screen or may_commit:
            steps[move] = replace(steps[move], commits=True)
    if not any(steps[each].commits for each in repeating):  # It must do its job somehow.
        for move in [each for each in repeating if each.do != "read"][-1:]:
            steps[move] = replace(steps[move], commits=not any(each.do == "read" for each in repeating))


def _only_takes_keyboard(move: Move, later: Sequence[Move]) -> bool:
    is_quiet = move.do == "click" and move.is_on_surface and move.is_traced and not move.sent
    return is_quiet and bool(later) and later[0].do == "type"


def with_optional_login(steps: dict[Move, RoutineStep], setup: Sequence[Move], rest: Sequence[Move]) -> None:
    """A computer that keeps its logins shows the next step's page at once."""
    login, page = dict[Move, RoutineStep](), list[Move]()
    for move, following in zip(setup, [*setup[1:], *rest[:1]], strict=False):
        page = [] if move.do == "open" or move.is_off_screen else [*page, move]
        if not page or move.do in ENTRIES or not may_send(move):
            continue
        secret = next((steps[each].target for each in page if each.types_secret), None)
        if secret is None:
            return
        for each in page:  # The page behind the login may have an Email field too.
            login[each] = replace(
                steps[each], optional=True, guard=(*steps[each].guard, Sign(control=secret))
            )
        page, awaited = [], steps[following].target
        if not any(each.types_secret for each in setup[setup.index(move) + 1 :]):
            steps.update(login if awaited and awaited.role else {})
            return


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
    steps: dict[Move, RoutineStep], moves: Sequence[Move], rest: Sequence[Move], holes: Holes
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
        if move.launches and following and _may_be_older(steps[following], following, list(steps), move):
            yield RoutineStep("pause", times=max(seconds, _LAUNCH_S))
        elif seconds and not is_over and not (following and _awaits(move, steps[following], following)):
            is_last = following is None and step.commits
            yield RoutineStep("pause", times=seconds, check=signs.still_in_front(move, holes) * is_last)


def _may_be_older(step: RoutineStep, keys: Move, moves: Sequence[Move], launch: Move) -> bool:
    """Whether a window that was there before could pass the guard. A desktop comes with a terminal."""
    if step.target or not (step.guard and keys.window):
        return False
    earlier = {each.window.application for each in moves[: moves.index(launch)] if each.window}
    return keys.in_terminal or keys.window.application in earlier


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
    if move.is_on_surface and not (target and holes_in(target.name)):
        return _picture(move, move.point, album)
    if target and move.do != "drag" and (target.name or target.near or target.handle or move.do in ENTRIES):
        has_own_handle = move.kind == "text" and target.handle and not _BY_ORDER.fullmatch(target.handle)
        is_told = move.control and (not move.control.namesakes or (has_own_handle and not target.name))
        is_alone = is_told and not holes_in(target.near)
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
