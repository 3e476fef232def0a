"""Each event in one line."""

import json

from deskhand.cli.wording import moment, one_line
from deskhand.events import task_events as e
from deskhand.events.evolve_play import MARK_WORDS
from deskhand.events.script import ROUTINE_CALL
from deskhand.events.values import Call, Gesture, Result

_PLAIN = {
    e.TaskAdmitted: "running",
    e.TaskPaused: "paused",
    e.TaskTakenOver: "taken over by a person",
    e.TaskReopened: "reopened for a follow-up",
    e.ApprovalGiven: "approved",
    e.ReviewRequested: "the result waits for review",
    e.ResultApproved: "the result is approved",
    e.TaskCompleted: "completed",
    e.TaskDeleted: "deleted",
    e.TaskPurged: "erased",
    e.TaskRestored: "restored from a backup",
    e.ScreenshotsDropped: "its screenshots are dropped",
    e.DesktopRestarted: "the desktop restarted",
    e.ComputerExpired: "the computer can be kept no longer",
    e.ComputerReleased: "the computer is released",
    e.ComputerPassedOn: "its desktop goes to the next row",
}
_RECOURSES = {
    "again": "the step comes again",
    "start_over": "it starts over on a new desktop",
    "verify": "the application is asked",
    "model": "the step goes to the model",
    "person": "the step needs a person",
    "doubt": "it may have been submitted",
    "stop": "it stops",
}


def tell_call(call: Call) -> str:
    if call.name == ROUTINE_CALL:
        return one_line(str(call.input.get("does")))
    shown = call.input.get("command") if call.name == "bash" else None
    return one_line(
        f"{call.name} {shown or (json.dumps(call.input, ensure_ascii=False) if call.input else '')}"
    )


def tell(event: e.Event) -> str:
    if isinstance(event, e.FamilyEvent | e.MemoryEvent):
        return one_line(_teamwork(event), 300)
    if isinstance(event, e.ImportEvent):
        return one_line(_imported(event), 300)
    if isinstance(event, e.PlayEvent):
        return one_line(_play(event), 300)
    told = _PLAIN.get(type(event)) or (_work(event) if isinstance(event, e.WorkEvent) else _course(event))
    return one_line(told, 300)


def _imported(event: e.ImportEvent) -> str:
    match event:
        case e.MessageImported(role, passages):
            pieces = (piece for passage in passages for piece in passage.pieces)
            return f"{role}: " + "; ".join(piece.text or piece.kind.replace("_", " ") for piece in pieces)
        case e.SummaryImported(text):
            return text
        case e.TaskImported(source, status):
            return f"imported from {source}, as {status}"


def _play(event: e.PlayEvent) -> str:
    match event:
        case e.PlayStarted(_, reused):
            return "the routine starts" + (", on a desktop that is set up" if reused else "")
        case e.StepBegun(step, _, call):
            return f"step {step + 1}: {tell_call(call)}"
        case e.StepPlayed(step, mark, read):
            return f"step {step + 1}: {MARK_WORDS[mark]}" + ("" if read is None else f" It read: {read}")
        case e.PlayStumbled(_, reason, then):
            return f"{_RECOURSES[then]}. {reason}"
        case e.RepairFiled(version, problem):
            return problem or f"the repair is version {version} of the routine"


def _teamwork(event: e.FamilyEvent | e.MemoryEvent) -> str:
    match event:
        case e.ChildOrdered(child, brief):
            bot = brief.bot.name if brief.bot else "the default bot"
            return f"handed to {bot}, as {child}: {brief.title or brief.description}"
        case e.ChildStarted(child):
            return f"task {child} has been created"
        case e.ChildDismissed(child):
            return f"task {child} has been cancelled with it"
        case e.ChildEnded(child, status, report):
            return f"task {child} is {status}: {report}"
        case e.ParentTold():
            return "the task that handed it over has its report"
        case e.CarryOverMade(text):
            return f"for its session: {text}"
        case e.LessonsDrawn(lessons):
            return f"lessons: {' '.join(lessons)}" if lessons else "it taught nothing new"
        case e.LessonsFiled(problem):
            return problem or "its lessons are in the workspace"
        case e.MemoryFailed(subject, reason, retry_at):
            again = ", and will be tried again" if retry_at else ""
            return f"its {subject.replace('_', '-')} could not be made{again}. {reason}"


def _work(event: e.WorkEvent) -> str:
    match event:
        case e.PlanMade(intent, steps):
            return f"{intent}: " + "; ".join(step.goal for step in steps)
        case e.ModelReplied(role=role, flaw=e.Flaw(message=message)):
            return f"the {role}'s reply is unusable. {message}"
        case e.ModelReplied(role=role, usage=usage):
            names = ", ".join(call.name for call in event.calls)
            return f"{role}, {event.request.model}, ${usage.usd:.4f}" + (f": {names}" if names else "")
        case e.ModelCallFailed(role=role, message=message, retry_at=retry_at):
            return f"the {role}'s call failed{', and will be tried again' if retry_at else ''}. {message}"
        case e.ModelCallAborted(role, model, usage):
            return f"the {role}'s call to {model} was stopped, at ${usage.usd:.4f}"
        case e.ModelCallDeferred(role, model, until):
            return f"the {role} waits until {moment(until)}: {model} is at its rate limit"
        case e.CallBegun(_, index):
            return f"call {index + 1} of the reply begins"
        case e.CallAnswered(_, index, result):
            return f"call {index + 1} of the reply → {result.outcome}"
        case e.ActionFinished(call=call, result=result):
            said = f": {result.text}" if result.text not in ("", "OK") else ""
            return f"{tell_call(call)} → {result.outcome}{said}"
        case e.AttemptEnded(stuck=str(stuck)):
            return f"the executor is stuck, and was stopped. {stuck}"
        case e.AttemptEnded(result_problem=str(problem)):
            return f"the result does not fit the schema. {problem}"
        case e.AttemptEnded(text) | e.SummaryMade(text):
            return text
        case e.VerifyRan(result):
            return _verification(result)
        case e.LooksRequested(looks):
            return "the reflector looks at: " + "; ".join(
                f"{look.kind} {look.target}".strip() for look in looks
            )
        case e.StepJudged(step, verdict, reason):
            return f"step {step + 1}, {verdict}: {reason}"


def _course(event: e.Event) -> str:
    match event:
        case e.TaskCreated(text) | e.MessageSent(text):
            return text
        case e.TaskForked(task, at):
            return f"forked from {task}, at version {at}"
        case e.HelpNeeded(reason) | e.TaskFailed(reason) | e.TaskCancelled(reason) | e.ComputerLost(reason):
            return reason
        case e.TaskResumed(budget, models):
            more = (
                [f"${budget.usd:g}, {budget.turns} turns and {budget.seconds:g} s in all"] if budget else []
            )
            changes = "; ".join([*more, *(f"{model} as {role}" for role, model in models.items())])
            return f"resumed, with {changes}" if changes else "resumed"
        case e.ApprovalRequested(reason=reason):
            return reason
        case e.ApprovalRefused(note) | e.ResultRejected(note):
            return f"rejected: {note}" if note else "rejected"
        case e.PersonActed(gestures=gestures, whole=whole):
            did = f"the person did: {', '.join(map(_gesture, gestures))}" if gestures else ""
            unrecorded = "not all that the person did was recorded"
            return (
                (did or "the person gave no input") if whole else "; ".join(filter(None, [unrecorded, did]))
            )
        case e.NoticeTried():
            return _notice(event)
        case e.TaskMoved(priority=priority) if priority:
            return f"given the priority {priority}"
        case e.TaskMoved(workspace):
            return f"placed in the workspace {workspace}"
        case e.ComputerLeased(machine):
            return f"on machine {machine}"
        case e.ComputerOpened(width, height):
            return f"a {width}x{height} desktop is ready"
        case e.ComputerFenced(epoch):
            return f"epoch {epoch}"
        case e.OutputsCollected(files, left_out):
            return " ".join([", ".join(file.name for file in files) or "no files", *left_out])
        case _:
            return ""


def _verification(result: Result) -> str:
    if result.outcome == "ok" and result.exit_code == 0:
        return "the verify command passed"
    ending = f"exited {result.exit_code}" if result.exit_code else "did not run to its end"
    return f"the verify command {ending}. {result.text[-200:]}"


def _gesture(gesture: Gesture) -> str:
    if gesture.action == "type":
        return f"type ({gesture.count} character{'' if gesture.count == 1 else 's'})"
    place = f"at {gesture.coordinate[0]},{gesture.coordinate[1]}" if gesture.coordinate else None
    return " ".join(filter(None, [gesture.action.replace("_", " "), gesture.key, place]))


def _notice(tried: e.NoticeTried) -> str:
    parts = [f"a notice went to {', '.join(tried.delivered)}"] if tried.delivered else []
    if tried.failures:
        again = f"is tried again at {moment(tried.retry_at)}" if tried.retry_at else "is given up"
        parts.append(f"a notice failed, and {again}: {' '.join(tried.failures)}")
    return "; ".join(parts) or "a notice had nowhere to go"
