"""A completed task, as a routine."""

import re
from collections.abc import Iterator, Mapping, Sequence

import msgspec

from deskhand.events import task_events as e
from deskhand.events.envelope import Recorded
from deskhand.events.script import OFF_SCREEN, Param, Script
from deskhand.events.values import Blob
from deskhand.routines import preparing
from deskhand.routines.compiling import parts, steps
from deskhand.routines.compiling.deeds import approvals_in
from deskhand.routines.compiling.fields import may_send
from deskhand.routines.compiling.finding import MASKED
from deskhand.routines.compiling.holes import Holes
from deskhand.routines.compiling.lesson import Lesson, lesson_in
from deskhand.routines.compiling.outputs import place_of
from deskhand.routines.compiling.pictures import Album
from deskhand.routines.compiling.proposing import proposed_for
from deskhand.routines.compiling.terms import Compiled, Frames, Uncompilable, Wishes, quoted
from deskhand.routines.compiling.writing import command_of
from deskhand.routines.templates import NAME, Hole, Unfit, holes_in, parts_of, spotted, template_of


def compile_task(history: Sequence[Recorded], frames: Frames, wishes: Wishes) -> Compiled:
    try:
        return _compiled(history, frames, wishes)
    except Unfit as unfit:
        raise Uncompilable(
            f"The routine could not take the values that it was taught with. {unfit}"
        ) from None


def frames_needed(history: Sequence[Recorded]) -> list[Blob]:
    events = [each.event for each in history]
    results = [
        each.result for each in events if isinstance(each, e.ActionFinished) and not each.result.played
    ]
    results += [spot for each in events if isinstance(each, e.PersonActed) for spot in each.spots]
    return list(dict.fromkeys(each.before for each in results if each.before))


def propose_params(history: Sequence[Recorded]) -> list[Param]:
    brief = _brief_of(history)
    try:
        return proposed_for(brief, lesson_in(history, {}))
    except Unfit as unfit:
        raise Uncompilable(str(unfit)) from None


def _compiled(history: Sequence[Recorded], frames: Frames, wishes: Wishes) -> Compiled:
    brief = _brief_of(history)
    given = {name: value for name, value in wishes.params.items() if value}
    lesson = lesson_in(history, given)
    _check(wishes, lesson.unknown)
    outputs = _results_on_page(history, lesson, wishes) | wishes.outputs
    moves, notes, params = lesson.needed(outputs), lesson.notes, lesson.params
    if not moves:
        raise Uncompilable(
            "The task only looked, or answered in words, so a routine would have nothing to do."
        )
    album, approvals = Album(frames, lesson.moves, notes), list(approvals_in(history))
    moves = steps.without_blank_clicks(moves, album, notes)
    holes = Holes(moves, params | outputs, notes)
    _refuse_unused(params, holes)
    made = steps.steps_of(moves, holes, album)
    approved = [move for reply, _ in approvals if (move := steps.approved_by(reply, moves, may_send))]
    start = parts.start_of_repeating(moves, approved)
    setup, repeating = moves[:start], moves[start:]
    steps.with_commits(made, repeating)
    steps.with_optional_login(made, setup, repeating)
    steps.with_approvals(made, approvals, holes)
    makes_files = any(isinstance(each.event, e.OutputsCollected) and each.event.files for each in history)
    script = Script(
        description=template_of(holes.loosely(brief.description)),
        params=tuple(Param(name, given.get(name)) for name in params),
        key=wishes.key,
        computer=brief.computer.name if brief.computer else "",
        setup=tuple(steps.with_pauses(made, setup, repeating, holes)),
        between=parts.between_of(setup, repeating, makes_files),
        steps=tuple(steps.with_pauses(made, repeating, (), holes)),
        verify=_verify(wishes.verify if wishes.verify is not None else brief.verify, wishes, holes, notes),
        makes_files=makes_files,
    )
    if script.key and script.key not in params:
        raise Uncompilable(
            f"The key {script.key} is no parameter. Choose one of: {', '.join(params) or 'none'}."
        )
    notes += _still_fixed(script, given)
    preparing.try_values(script, params | dict.fromkeys(lesson.unknown, "0"))
    last = [each for each in script.steps if each.commits][-1:]
    if not script.verify and any(not each.check and each.do not in OFF_SCREEN for each in last):
        notes.append(
            "Nothing on the screen shows that the last step worked. Give it a check, or a verify command."
        )
    return Compiled(script, album.pictures, list(dict.fromkeys(notes)))


def _brief_of(history: Sequence[Recorded]) -> e.TaskCreated:
    events = [each.event for each in history]
    if not events or not isinstance(brief := events[0], e.TaskCreated):
        raise Uncompilable("The task's log has been erased. Do the task again, and save that run.")
    if brief.play:
        raise Uncompilable(f"The task played the routine {brief.play.name}. Save the task that taught it.")
    if any(isinstance(each, e.TaskForked) and "Call (" in each.text for each in events):
        raise Uncompilable(
            "The task is a fork, so its first actions are in another task's log. Do it whole, and "
            "save that run."
        )
    if not any(isinstance(each, e.TaskCompleted) for each in events):
        raise Uncompilable("Only a completed task can become a routine. Finish it first.")
    return brief


def _check(wishes: Wishes, unknown: Sequence[str]) -> None:
    for name, value in (*wishes.params.items(), *wishes.outputs.items()):
        if not re.fullmatch(NAME, name):
            raise Uncompilable(
                f"{quoted(name)} cannot name a value. Use up to 64 letters, digits, spaces or _ . -"
            )
        if not value.strip() and name not in unknown:
            raise Uncompilable(
                f"The value of {name} is empty, so it cannot be found. Give what the task used."
            )
        if MASKED.search(value) or "{{secret:" in value:
            raise Uncompilable(
                f"The value of {name} is a secret, which stays a placeholder. Leave {name} out."
            )
    if both := wishes.params.keys() & wishes.outputs.keys():
        raise Uncompilable(f"{', '.join(sorted(both))} names both a parameter and an output. Rename one.")


def _results_on_page(history: Sequence[Recorded], lesson: Lesson, wishes: Wishes) -> dict[str, str]:
    result = [each.event.result for each in history if isinstance(each.event, e.TaskCompleted)][-1]
    fields = result if isinstance(result, dict) else {} if result is None else {"result": result}
    taken, outputs = lesson.params | wishes.outputs, dict[str, str]()
    for name, value in fields.items():
        text = value if isinstance(value, str) else msgspec.json.encode(value).decode()
        if name in taken or text in taken.values():
            continue
        if re.fullmatch(NAME, name) and place_of(lesson.moves, name, text, lesson.params):
            outputs[name] = text
        else:
            lesson.notes.append(f"The result's {name} was on no page, so the routine does not give it.")
    return outputs


def _still_fixed(script: Script, params: Mapping[str, str]) -> Iterator[str]:
    """A value in other letters, or inside a longer word, is not taken for the parameter."""
    for step in (*script.setup, *script.steps):
        for text in (step.text, *step.arguments.values()):
            fixed = spotted(parts_of(text)).casefold()
            for name in (
                name for name, value in params.items() if len(value) > 3 and value.casefold() in fixed
            ):
                yield f"{quoted(text)} has what looks like {name}, but stays the same for every row."


def _refuse_unused(params: Mapping[str, str], holes: Holes) -> None:
    for name in (name for name in params if name not in holes.used):
        raise Uncompilable(
            f"The value {quoted(params[name])} of {name} is in nothing that the task typed, chose, clicked, "
            "opened or ran. Give it exactly as the task used it, or leave the parameter out."
        )


def _verify(command: str | None, wishes: Wishes, holes: Holes, notes: list[str]) -> str:
    """One that is given may have holes already, as well as values."""
    if not command:
        return ""
    given = parts_of(command) if wishes.verify is not None else [command]
    found = [
        it for each in given for it in ([each] if isinstance(each, Hole) else holes.loosely(each, "code"))
    ]
    verify = command_of(found)
    for hole in holes_in(verify):
        if hole.name not in holes.values:
            raise Uncompilable(f"The verify command uses {hole.name}, which is no parameter or output.")
        if holes.is_shared(hole.name) and wishes.verify is None:
            notes.append(
                f"In the verify command, a value that two parameters share is taken for {hole.name}."
            )
    if holes.values and not holes_in(verify):
        notes.append("The verify command holds no value, so it cannot tell one row from another.")
    return verify
