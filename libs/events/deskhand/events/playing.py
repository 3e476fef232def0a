"""What follows from the state of a task that plays a routine."""

from typing import Literal

from deskhand.events.script import OFF_SCREEN, REPEATABLE, Play, RoutineStep
from deskhand.events.task import Playing, Task
from deskhand.events.values import Aim, Result

# `failed` sent nothing, so it is safe to run again. `refused` was sent and, as far as can be seen, not taken.
PlayOutcome = Literal["done", "failed", "refused", "doubtful"]
_NO = (1, 22)  # 22 is curl's for a 404. Any other code is a command that could not ask.


def play_of(task: Task) -> tuple[Play, Playing]:
    assert task.brief.play is not None, "Only for a task that plays a routine."
    assert task.playing is not None
    return task.brief.play, task.playing


def route_of(play: Play, reused: bool) -> tuple[RoutineStep, ...]:
    script = play.script
    return (*((script.between or ()) if reused else script.setup), *script.steps)


def route(task: Task) -> tuple[RoutineStep, ...]:
    """The steps of its plan, less the last, which confirms the whole."""
    play, playing = play_of(task)
    return route_of(play, playing.reused)


def current_step(task: Task) -> RoutineStep | None:
    steps = route(task)
    return steps[task.step] if task.step < len(steps) else None


def committing(task: Task) -> list[int]:
    """Set-up is safe to repeat by its nature, so none of it counts."""
    steps = route(task)
    first = len(steps) - len(play_of(task)[0].script.steps)
    return [number for number, step in enumerate(steps) if step.commits and number >= first]


def says_no(verified: Result) -> bool:
    return verified.exit_code in _NO


def has_check(step: RoutineStep) -> bool:
    """The screen can tell whether somebody has done it."""
    return bool(step.check) or step.do in ("fill", "choose", "tick", "read")


def can_reuse(task: Task) -> bool:
    """Its desktop is still as the last row left it."""
    lease = task.lease
    return lease is not None and lease.boot == lease.inherited_boot > 0 and play_of(task)[1].starts == 0


def is_intact(task: Task) -> bool:
    playing, lease = play_of(task)[1], task.lease
    is_same = lease is not None and not lease.closing and playing.desktop == (lease.computer, lease.boot)
    return is_same and not playing.spoiled


def leaves_desktop_set_up(task: Task) -> bool:
    if task.playing is None:
        return False
    play, playing = play_of(task)
    is_plain = (
        all(mark in ("seen", "verified", "skipped") for mark in playing.marks) and not playing.verify_first
    )
    return bool(play.row) and play.script.between is not None and is_intact(task) and is_plain


def is_past_repeating(task: Task) -> bool:
    """The routine has done the current step, and a second time would not be the same."""
    step = current_step(task)
    is_harmless = (
        step is not None and step.do in (*REPEATABLE, *OFF_SCREEN) and task.step not in committing(task)
    )
    return play_of(task)[1].touched and not is_harmless


def next_aim(task: Task) -> Aim | None:
    """None if it has to start first."""
    (play, playing), step = play_of(task), current_step(task)
    if playing.desktop is None:
        return None
    if playing.recourse == "verify" or (playing.verify_first and play.script.verify):
        return "verify"
    if step is None:
        return "confirm"
    commits = task.step in committing(task)
    if playing.helped or is_past_repeating(task):
        return "check"
    return "verify" if commits and playing.meddled and play.script.verify else "step"


def outcome_of(task: Task) -> PlayOutcome | None:
    playing = play_of(task)[1]
    if not task.status.ended or task.pending:
        return None
    if task.phase == "finishing":
        return "done"
    if playing.sent:
        return "refused" if playing.refused else "doubtful"
    return "doubtful" if playing.verify_first else "failed"
