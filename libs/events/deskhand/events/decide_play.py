"""What each result of a routine's call leads to.

One rule stands over the rest: once the application may have got the row, the routine never sends it again
unless `verify` has said that it is not there.
"""

from deskhand.events import commands as c
from deskhand.events import task_events as e
from deskhand.events.owed import Duty, owed
from deskhand.events.playing import (
    committing,
    current_step,
    has_check,
    is_intact,
    is_past_repeating,
    play_of,
    says_no,
)
from deskhand.events.task import Task
from deskhand.events.values import Mark, Played, Recourse, Result, Status

_STARTS, _RETRIES, _REASON_CHARS = 5, 5, 1500
_FOR_A_PERSON = "Take over, do that one step or clear its way, and resume. Or cancel it."
_IF_UNCHECKED = "Take over, do that one step, and resume: it has no check, so it then counts as done."
_OVERTAKEN = "The page sent something while a model or a person had the desktop."
_DOUBT = "It may have been submitted, and is not run again blindly. Look in the application."
_IF_VERIFIABLE = "Resume this task to ask it again, and to play the routine again if it still says no."
_IF_NOT = "Then cancel this task, and run the routine again if it is not there."
_NO_FILES = "Every step was played, but it should make files, and ~/outputs has none."
_SAYING_NO = "To say no, the verify command must exit 1 or 22."
_LOST_FILES = "Its work was done, but its desktop was lost before its files could be stored."


def decide_play(task: Task, command: c.RecordPlay) -> list[e.Event]:
    duties = {work.duty for work in owed(task)}
    if isinstance(command.news, e.RepairFiled):
        return [command.news] if task.playing and task.playing.repaired else []
    if Duty.PLAY not in duties or command.built_from != task.version:
        return []
    return [command.news, *([command.approval] if command.approval else [])]


def play_consequences(task: Task) -> list[e.Event]:
    play, playing = play_of(task)
    if play.row and task.status is Status.NEEDS_HELP:  # Its ledger tells the person, and the others go on.
        return [e.TaskFailed(task.reason or "")]
    if task.status is not Status.IN_PROGRESS or task.pending or task.held:
        return []
    if task.phase == "finishing":
        return _without_files(task)
    if playing.recourse == "stop":
        return [e.TaskFailed(f"{_DOUBT} {playing.trouble}")]
    if playing.answer:
        return _weigh(task, playing.answer)
    if playing.desktop and not is_intact(task) and not (playing.recourse == "verify" and playing.spoiled):
        return _upset(task, "Its desktop was lost, or restarted.")
    if task.phase == "playing" and playing.overtaken and not play.script.verify and _has_more_to_send(task):
        return _doubt(task, _OVERTAKEN)
    return []


def _without_files(task: Task) -> list[e.Event]:
    play, playing = play_of(task)
    if playing.lost_files:
        return [e.TaskFailed(_LOST_FILES)]
    is_collected = task.lease is not None and task.lease.collected
    if task.outputs or not (play.script.makes_files and is_collected) or playing.verify_first:
        return []
    # It only stays done if the application has said so.
    return [*([] if play.script.verify else [_stumble(task, _NO_FILES, "stop")]), e.TaskFailed(_NO_FILES)]


def _has_more_to_send(task: Task) -> bool:
    return any(number >= task.step for number in committing(task))


def _weigh(task: Task, result: Result) -> list[e.Event]:
    playing, step = play_of(task)[1], current_step(task)
    has_passed = result.outcome == "ok" and not result.exit_code
    if playing.aim in ("verify", "confirm"):
        if has_passed:
            return _confirmed(task)
        return _denied(task, result) if says_no(result) else _unanswered(task, result)
    is_unhelped = playing.aim == "check" and playing.recourse == "person" and not playing.helped
    if has_passed and is_unhelped and step and not has_check(step):
        return _to_person(task, playing.trouble, playing.refused)
    if has_passed:
        played = result.played or Played("end")
        mark: Mark = "skipped" if played.skipped else "by_person" if playing.helped else "seen"
        return [e.StepPlayed(task.step, mark, played.read)]
    if result.outcome == "not_run":
        return _again(task, result.text)
    if result.outcome == "unknown" or not is_intact(task):
        return _upset(task, _told(task, result))
    if task.interrupted_at > playing.begun_at:
        is_half_done = playing.aim == "step" and not (result.played and result.played.reached != "action")
        return _upset(task, _told(task, result)) if is_half_done else _again(task, result.text)
    return _failed(task, _told(task, result))


def _failed(task: Task, reason: str) -> list[e.Event]:
    (play, playing), step = play_of(task), current_step(task)
    assert step is not None
    commits = task.step in committing(task)
    was_done = is_past_repeating(task)
    if playing.aim == "check" and not was_done:  # The person has only cleared the way.
        return [_stumble(task, reason, "again")]
    if playing.reused and not playing.sent:  # The last row may have left something behind.
        return _start_over(task, reason)
    if step.do == "read":
        has_entered = playing.sent and not _has_more_to_send(task)
        return [e.StepPlayed(task.step, "missed")] if has_entered else _to_person(task, reason)
    if commits and was_done and play.script.verify:
        return [_stumble(task, reason, "verify", refused=True)]
    return _hand_over(task, reason, refused=commits and was_done and not _broke_off(task))


def _broke_off(task: Task) -> bool:
    """Before the application's answer could be seen, as when a command times out."""
    playing = play_of(task)[1]
    if playing.aim == "check" or (answer := playing.answer) is None:
        return False
    return answer.played.reached == "action" if answer.played else answer.exit_code is None


def _hand_over(task: Task, reason: str, refused: bool) -> list[e.Event]:
    play, playing = play_of(task)
    if play.repair and playing.can_repair:
        return [_stumble(task, reason, "model", refused)]
    return _to_person(task, reason, refused)


def _to_person(task: Task, reason: str, refused: bool = False) -> list[e.Event]:
    step = current_step(task)
    way = _IF_UNCHECKED if step and not has_check(step) else _FOR_A_PERSON
    advice = "" if play_of(task)[0].row else f" {way}"
    return [_stumble(task, reason, "person", refused), e.HelpNeeded(reason + advice)]


def _confirmed(task: Task) -> list[e.Event]:
    (play, playing), last = play_of(task), len(task.plan) - 1
    if playing.aim == "confirm" or playing.verify_first:
        return [e.StepPlayed(last, "verified" if play.script.verify else "seen")]
    if is_intact(task):
        return [e.StepPlayed(task.step, "verified")]
    if any(number > task.step for number in committing(task)):
        return _doubt(task, f"{playing.trouble} The application has it, but later steps were not played.")
    return [e.StepPlayed(last, "verified")]


def _denied(task: Task, result: Result) -> list[e.Event]:
    playing = play_of(task)[1]
    said = f"The verify command exited {result.exit_code}. {result.text[-500:]}".strip()
    if playing.sent and not is_intact(task):
        return _doubt(task, f"{playing.trouble} {said}")
    if playing.aim == "confirm":
        reason = f"The screen looked right, but the application does not confirm it. {said}"
        return [_stumble(task, reason, "stop", refused=True), e.TaskFailed(reason)]
    if playing.recourse == "verify":
        return _hand_over(task, f"{playing.trouble} {said}", refused=True)
    return [_stumble(task, "The application does not have it yet.", "again")]


def _unanswered(task: Task, result: Result) -> list[e.Event]:
    """Asking changes nothing, so it is safe to ask again."""
    playing = play_of(task)[1]
    if playing.retries >= _RETRIES and task.interrupted_at < playing.begun_at:
        return _doubt(task, f"The application could not be asked. {_SAYING_NO} {result.text[-500:]}")
    if playing.recourse == "verify":
        return [_stumble(task, playing.trouble, "verify", playing.refused)]
    return [_stumble(task, result.text, "again")]


def _again(task: Task, reason: str) -> list[e.Event]:
    playing = play_of(task)[1]
    if playing.retries >= _RETRIES and task.interrupted_at < playing.begun_at:
        return _to_person(task, f"Step {task.step + 1} could not begin. {reason}")
    return [_stumble(task, reason, "again")]


def _upset(task: Task, reason: str) -> list[e.Event]:
    """It cannot go on where it was."""
    play, playing = play_of(task)
    if not playing.sent:
        return _start_over(task, reason)
    if play.script.verify:
        return [_stumble(task, reason, "verify")]
    if not _has_more_to_send(task):
        return [e.StepPlayed(len(task.plan) - 1, "seen")]
    return _doubt(task, reason)


def _start_over(task: Task, reason: str) -> list[e.Event]:
    playing, lease = play_of(task)[1], task.lease
    if playing.starts >= _STARTS:
        reason = f"It was started {_STARTS} times, and never got through. {reason}"
        return [_stumble(task, reason, "stop"), e.TaskFailed(reason)]
    return [
        _stumble(task, reason, "start_over"),
        *([e.ComputerExpired()] if lease and not lease.closing else []),
    ]


def _doubt(task: Task, reason: str) -> list[e.Event]:
    play = play_of(task)[0]
    advice = "" if play.row else f" {_IF_VERIFIABLE if play.script.verify else _IF_NOT}"
    return [_stumble(task, reason, "doubt"), e.HelpNeeded(f"{_DOUBT}{advice} {reason}")]


def _stumble(task: Task, reason: str, then: Recourse, refused: bool = False) -> e.PlayStumbled:
    return e.PlayStumbled(task.step, reason, then, refused)


def _told(task: Task, result: Result) -> str:
    return f"Step {task.step + 1} ({task.plan[task.step].goal[:200]}) failed. {result.text[-_REASON_CHARS:]}"
