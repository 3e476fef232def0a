"""A routine's steps, and what the rest of a task's life means for them."""

from typing import assert_never

from msgspec.structs import replace

from deskhand.events import task_events as e
from deskhand.events.changes import with_lease
from deskhand.events.playing import committing, current_step, play_of, route, says_no
from deskhand.events.ruts import Rut
from deskhand.events.task import Pending, Task
from deskhand.events.values import Mark, Result

MARK_WORDS: dict[Mark, str] = {
    "seen": "Seen on the screen only.",
    "verified": "Verified with the application.",
    "repaired": "Repaired by the model.",
    "by_person": "Done by a person.",
    "skipped": "Left out.",
    "missed": "It could not be read.",
}
_NEW_STEP = {"recourse": None, "trouble": "", "retries": 0, "touched": False, "helped": False, "answer": None}


def evolve_play(task: Task, event: e.PlayEvent) -> Task:
    playing = play_of(task)[1]
    match event:
        case e.PlayStarted(steps, reused):
            desktop = task.lease and (task.lease.computer, task.lease.boot)
            task = replace(task, plan=steps, step=0, step_reports=(), deeds=())
            task = _with(task, starts=playing.starts + 1, reused=reused, desktop=desktop, spoiled=False)
            return _with(task, marks=(), outputs={}, repaired=False, **_NEW_STEP)
        case e.StepBegun(_, aim, call, can_repair):
            task = replace(task, pending=Pending(task.version, (call,), task.lease, ()))
            return _with(task, aim=aim, begun_at=task.version, can_repair=can_repair)
        case e.StepPlayed():
            return _played(task, event)
        case e.PlayStumbled():
            return _stumbled(task, event)
        case e.RepairFiled():
            return _with(task, repaired=False)
        case _:
            assert_never(event)


def answered(task: Task, result: Result) -> Task:
    """The routine's own call has its result. No model made that call, so none is told of it."""
    playing = play_of(task)[1]
    is_untouched = result.outcome == "not_run" or (result.played and result.played.reached == "guard")
    if playing.aim == "step" and not is_untouched:
        task = _with(task, touched=True, sent=playing.sent or task.step in committing(task))
    task = replace(task, pending=None, held=None, untold=())
    task = replace(task, blocked=tuple(dict.fromkeys(task.blocked + result.blocked))[:20])
    task = _with(task, answer=result, screenshot=result.image or playing.screenshot)
    return with_lease(task, collected=False)


def beside_play(before: Task, task: Task, event: e.Event) -> Task:
    """For an event that any task may have, after it has had its usual effect."""
    playing = play_of(task)[1]
    match event:
        case e.ActionFinished(result=result) if before.phase != "playing" and result.outcome != "not_run":
            return _noting_sends(_meddled(task), (result,))
        case e.TaskTakenOver():
            return _meddled(task)
        case e.PersonActed(gestures=gestures, whole=whole, spots=spots):
            if playing.recourse == "person":
                task = _with(task, helped=bool(gestures) or not whole)
            return _noting_sends(task, spots)
        case e.StepJudged(verdict="success"):
            task = _with(task, marks=(*playing.marks, "repaired"), repaired=True, **_NEW_STEP)
            return replace(task, phase="playing")
        case e.TaskResumed() if playing.recourse == "doubt":
            if play_of(task)[0].script.verify:
                return _with(task, sent=False, recourse=None, verify_first=True)
            return _with(task, recourse="stop")
        case e.TaskRestored():
            return _restored(task)
        case e.ComputerLost() if task.phase == "finishing" and before.lease and not before.lease.collected:
            return _with(task, lost_files=play_of(task)[0].script.makes_files)
        case _:
            return task


def _meddled(task: Task) -> Task:
    """Whoever has the desktop could send the row themselves."""
    return _with(task, meddled=True, refused=False, sent=play_of(task)[1].sent or bool(committing(task)))


def _noting_sends(task: Task, results: tuple[Result, ...]) -> Task:
    """Set-up may send what it likes, as a login does."""
    play, playing = play_of(task)
    is_set_up = task.step < len(route(task)) - len(play.script.steps)
    is_their_step = task.step in committing(task) and playing.recourse in ("model", "person")
    has_sent = any(result.trace and result.trace.sent for result in results)
    return _with(task, overtaken=True) if has_sent and not (is_set_up or is_their_step) else task


def _restored(task: Task) -> Task:
    """It may have gone on to its end after the backup."""
    play, playing = play_of(task)
    task = _with(task, verify_first=not playing.sent and task.phase != "finishing")
    if play_of(task)[1].verify_first and committing(task) and not play.script.verify:
        return _with(task, recourse="doubt", trouble="It was restored from a backup.")
    return task


def _played(task: Task, played: e.StepPlayed) -> Task:
    playing, step = play_of(task)[1], current_step(task)
    left_out: list[Mark] = ["skipped" for _ in range(task.step, played.step)]
    marks: tuple[Mark, ...] = (*playing.marks, *left_out, played.mark)
    read = {step.into: played.read} if step and played.read is not None else {}
    task = _with(task, outputs=playing.outputs | read, refused=False, **_NEW_STEP)
    if played.step < len(task.plan) - 1:
        task = replace(task, step=played.step + 1, step_reports=(*task.step_reports, MARK_WORDS[played.mark]))
        return _with(task, marks=marks)
    if played.mark == "verified":
        revised = list(marks)
        for number in committing(task):
            if marks[number] == "seen" or number == task.step:
                revised[number] = "verified"
        marks = tuple(revised)
    task = _with(task, marks=marks, lost_files=_lacks_files(task, bool(left_out)))
    task = replace(task, step=played.step, phase="finishing")
    task = replace(task, step_reports=tuple(MARK_WORDS[mark] for mark in marks))
    return with_lease(replace(task, attempt=_closing(task)), collected=False)


def _lacks_files(task: Task, is_cut_short: bool) -> bool:
    play, playing = play_of(task)
    has_moved = not (task.lease and playing.desktop and task.lease.computer == playing.desktop[0])
    return play.script.makes_files and not playing.verify_first and (is_cut_short or has_moved)


def _closing(task: Task) -> e.AttemptEnded:
    play, playing = play_of(task)
    names = dict.fromkeys(step.into for step in route(task) if step.do == "read")
    outputs = {name: playing.outputs.get(name) for name in names}
    if playing.verify_first and playing.marks[-1] == "verified":
        known = "The application had it already, so nothing was entered."
    elif playing.marks[-1] == "verified":
        known = "The application confirms it."
    else:
        known = "It was seen on the screen only: the routine has no verify command."
    lines = [f"{name}: {'could not be read' if value is None else value}" for name, value in outputs.items()]
    report = "\n\n".join([f"Played the routine {play.name}, version {play.version}. {known}", *lines])
    return e.AttemptEnded(report, outputs or None)


def _stumbled(task: Task, stumble: e.PlayStumbled) -> Task:
    playing = play_of(task)[1]
    if playing.aim == "verify" and playing.answer and says_no(playing.answer):
        task = _with(task, verify_first=False, meddled=False)
    retries = playing.retries + 1 if stumble.then == playing.recourse else 0
    task = _with(task, recourse=stumble.then, trouble=stumble.reason, retries=retries, answer=None)
    task = _with(task, refused=stumble.refused, helped=playing.helped and _was_not_seen(playing.answer))
    task = replace(task, phase="playing", setbacks=())
    match stumble.then:
        case "model":
            return replace(task, phase="working", conversation=None, untold=(), deeds=(), rut=Rut())
        case "start_over":
            return _with(task, desktop=None)
        case "verify" | "doubt" if not stumble.refused:
            return _with(task, spoiled=True)
        case _:
            return task


def _was_not_seen(answer: Result | None) -> bool:
    return answer is not None and answer.outcome == "not_run"


def _with(task: Task, **changes: object) -> Task:
    return replace(task, playing=replace(play_of(task)[1], **changes))
