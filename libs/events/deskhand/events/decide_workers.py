"""What follows from a worker's report. A fact is recorded even if the task has moved on."""

from datetime import datetime, timedelta
from typing import assert_never

from msgspec.structs import replace

from deskhand.events import commands as c
from deskhand.events import task_events as e
from deskhand.events.decide_play import decide_play
from deskhand.events.family import child_to_dismiss, child_to_start, decide_family, has_unheard_report
from deskhand.events.keeping import pictured_since
from deskhand.events.owed import Duty, next_notice, owed, owed_by
from deskhand.events.reports import unmet_condition
from deskhand.events.task import Pending, Task
from deskhand.events.values import Call, Intent, Result, Role, Status, Wanted

_PHASES = {
    Role.PLANNER: "planning",
    Role.EXECUTOR: "working",
    Role.SUMMARIZER: "working",
    Role.REFLECTOR: "judging",
}
_INTERRUPTED = Result("not_run", "Not executed: the task was interrupted before this call began.")


def decide_for_worker(task: Task, command: c.WorkerCommand, now: datetime) -> list[e.Event]:
    match command:
        case c.Admit():
            return _admit(task, command, now)
        case c.Obstruct(reason):
            return _ask_for_help(task, reason)
        case c.RecordReply(reply) if _is_late(task, reply):
            return [replace(reply, late=True)]
        case c.RecordReply(reply):
            return [reply, *_after_reply(task, command)]
        case c.RecordFailure(failure) if _is_late(task, failure):
            return [replace(failure, late=True)]
        case c.RecordFailure(failure, delay_s):
            return _after_failure(task, failure, now, timedelta(seconds=delay_s))
        case c.RecordAbort(abort):
            return [abort]
        case c.Defer(deferral):
            return [deferral] if task.has_slot and task.phase == _PHASES[deferral.role] else []
        case c.RecordVerification():
            return _after_verification(task, command)
        case c.RecordNotice(tried, earlier_tries):
            is_owed = any(
                (each.version, each.tries) == (tried.notice, earlier_tries) for each in task.notices
            )
            return [tried] if is_owed else []
        case c.Evict():
            return [e.ComputerExpired()] if task.shows_preview else []
        case c.BeginCall() | c.RecordAnswer():
            return _journal(task, command)
        case c.RecordPlay():
            return decide_play(task, command)
        case c.RecordFamily(news):
            return decide_family(task, news)
        case c.Dismiss(brief):
            cancelled = e.TaskCancelled("The task that handed it over has ended.")
            return [brief, cancelled] if task.version == 0 else [] if task.status.ended else [cancelled]
        case c.RecordMemory(work, news, call):
            paid = replace(call, aside=True) if isinstance(call, e.ModelReplied | e.ModelCallFailed) else call
            return [*([paid] if paid else []), *([news] if work in owed(task) else [])]
        case c.RecordResults():
            return _after_actions(task, command)
        case c.RecordComputer(computer, news):
            return _after_computer(task, computer, news, now)
        case c.Restore(backed_up_at):
            return _after_restore(task, backed_up_at)
        case c.DropScreenshots(seen, hashes):
            return [e.ScreenshotsDropped(hashes)] if seen == task.version and pictured_since(task) else []
        case c.RecordCrash(work, error):
            return _after_crash(task, work.duty, error) if work in owed(task) else []
        case _:
            assert_never(command)


def _admit(task: Task, admit: c.Admit, now: datetime) -> list[e.Event]:
    machine, epoch = admit.machine, admit.epoch
    if not _is_owed(task, Duty.ADMIT, now):
        return []
    if not task.lacks_computer:
        return [e.TaskAdmitted()]
    if machine is None:
        return []
    if admit.inherits:
        computer, boot = admit.inherits
        return [e.ComputerLeased(machine, computer, epoch, inherited_boot=boot), e.TaskAdmitted()]
    if wanted := task.brief.computer:
        return [e.ComputerLeased(machine, wanted.id, epoch, wanted.kind), e.TaskAdmitted()]
    return [e.ComputerLeased(machine, f"{task.id}-{task.version + 1}"), e.TaskAdmitted()]


def _is_owed(task: Task, duty: Duty, now: datetime) -> bool:
    work = owed_by(Role.SCHEDULER, task, now)
    return work is not None and work.duty is duty


def _ask_for_help(task: Task, reason: str, computer: Wanted | None = None) -> list[e.Event]:
    # A pause stands. What still needs help when the task resumes will come up again.
    return [e.HelpNeeded(reason, computer)] if task.status in (Status.PENDING, Status.IN_PROGRESS) else []


def _is_late(task: Task, call: e.ModelReplied | e.ModelCallFailed) -> bool:
    overtaken = max(task.last_reply, task.ended_at) > call.built_from
    if overtaken or task.status.ended or task.phase != _PHASES[call.role]:
        return True
    if isinstance(call, e.ModelReplied) and call.flaw and task.has_unheard_message(after=call.built_from):
        return True  # It could fail the task before the message is heard.
    # Neither a verdict on a screen that a person may since have changed, nor a bad reply, may end
    # the task under their hands. Both are asked for again when it resumes.
    can_end_it = isinstance(call, e.ModelReplied) and (call.role is Role.REFLECTOR or call.flaw is not None)
    return can_end_it and task.interrupted_at > call.built_from


def _after_reply(task: Task, record: c.RecordReply) -> list[e.Event]:
    reply, meaning = record.reply, record.meaning
    if reply.flaw:
        return _after_flaw(task, reply.role, reply.flaw)
    match meaning:
        case e.PlanMade(intent):
            return [replace(meaning, intent=_intent_for(task, intent))]
        case e.StepJudged():
            if meaning.verdict == "success" and (unmet := unmet_condition(task)):
                meaning = replace(meaning, verdict="retry", reason=unmet)
            if meaning.verdict == "replan" and task.playing:  # A routine's plan is not the model's to change.
                meaning = replace(meaning, verdict="needs_help")
            return [meaning, *_after_verdict(task, meaning)]
        case e.SummaryMade() | e.LooksRequested():
            return [meaning]
        case e.AttemptEnded() | None:
            return _after_turn(task, record, meaning or e.AttemptEnded(reply.text))


def _intent_for(task: Task, wished: Intent) -> Intent:
    """Once work has begun, a new plan takes away neither a computer nor an app's preview."""
    if (
        task.turns
        and task.intent
        and task.uses_computer
        and (wished == "answer" or task.intent == "app_create")
    ):
        return task.intent
    if task.brief.computerless and task.brief.bot and task.brief.bot.coordinator:
        return "answer"  # The bots that it hands work to have the computers.
    needs_computer = task.brief.files or task.brief.computer or task.brief.verify
    return "desktop" if wished == "answer" and needs_computer else wished


def _after_flaw(task: Task, role: Role, flaw: e.Flaw) -> list[e.Event]:
    if flaw.kind == "refused" or (flaw.kind == "too_long" and not _can_compact(task, role)):
        return [e.TaskFailed(f"The {role}'s model could not answer. {flaw.message}")]
    limit = task.brief.limits.unusable_replies
    if len(task.trouble_of(role).flaws) + 1 >= limit:
        return [e.TaskFailed(f"The {role}'s model gave {limit} unusable replies in a row. {flaw.message}")]
    return []


def _can_compact(task: Task, role: Role) -> bool:
    return role is Role.EXECUTOR and task.conversation is not None


def _after_turn(task: Task, record: c.RecordReply, ending: e.AttemptEnded) -> list[e.Event]:
    reply = record.reply
    if reply.calls and task.interrupted_at > reply.built_from:
        return answer_all(task.version + 1, reply.calls, _INTERRUPTED)
    if reply.calls:
        return [record.approval] if record.approval else []
    has_news = task.has_unheard_message(reply.built_from) or has_unheard_report(task, reply.built_from)
    return [] if has_news or task.awaited else [ending]


def _after_verification(task: Task, done: c.RecordVerification) -> list[e.Event]:
    overtaken = max(task.interrupted_at, task.last_reply) > done.built_from
    if overtaken or task.phase != "judging" or task.evidence.verification:
        return []
    restart = _restart(task, done.boot)
    # A check that a restart cut short is run again. Not for ever, since it may be the cause.
    restarts = sum(isinstance(news.event, e.DesktopRestarted) for news in task.untold)
    if restart and done.result.exit_code is None and restarts < 2:
        return restart
    return [*restart, e.VerifyRan(done.result)]


def _restart(task: Task, boot: int) -> list[e.Event]:
    return [e.DesktopRestarted(boot)] if task.lease and boot > task.lease.boot else []


def _after_verdict(task: Task, judged: e.StepJudged) -> list[e.Event]:
    limits, step = task.brief.limits, f"Step {task.step + 1}"
    match judged.verdict:
        case "retry" if task.failed_attempts + 1 >= limits.attempts:
            return [e.TaskFailed(f"{step} used all {limits.attempts} of its attempts. {judged.reason}")]
        case "replan" if task.replans >= limits.replans:
            return [e.TaskFailed(f"The task used all {limits.replans} of its replans. {judged.reason}")]
        case "needs_help":
            return _ask_for_help(task, judged.reason)
        case "fail":
            return [e.TaskFailed(judged.reason)]
        case _:
            return []


def _after_failure(task: Task, failure: e.ModelCallFailed, now: datetime, delay: timedelta) -> list[e.Event]:
    trouble = task.trouble_of(failure.role)
    limit_s, first_time = task.brief.limits.model_retry_s, failure.fault not in trouble.faults
    match failure.fault:
        case "transient" if (now + delay - (trouble.since or now)).total_seconds() <= limit_s:
            return [replace(failure, retry_at=now + delay)]
        case "transient":
            reason = f"The model is failing for longer than the {limit_s:g} s allowed for retries."
            return [failure, *_ask_for_help(task, f"{reason} {failure.message}")]
        case "too_long" if _can_compact(task, failure.role):
            return [failure]
        case "stale_thinking" | "model_withheld" if first_time:
            return [failure]
        case _:
            return [failure, *_ask_for_help(task, failure.message)]


def _journal(task: Task, command: c.BeginCall | c.RecordAnswer) -> list[e.Event]:
    """A call begins once, and its first answer stands."""
    call, pending = command.answer if isinstance(command, c.RecordAnswer) else command, task.pending
    if pending is None or pending.reply != call.reply or pending.begun.get(call.index):
        return []
    if isinstance(call, e.CallAnswered):
        return [call] if call.index in pending.begun else []
    if call.index in pending.begun:
        return []
    if task.interrupted_at > call.reply:
        return [e.CallAnswered(call.reply, call.index, _INTERRUPTED)]
    return [e.CallBegun(call.reply, call.index)]


def _after_actions(task: Task, done: c.RecordResults) -> list[e.Event]:
    if task.pending is None or task.pending.reply != done.reply:
        return []
    results, asking = list(done.results), list[e.Event]()
    question, orders = done.question, list[e.Event]()
    if question and not (asking := _ask_for_help(task, question.reason, question.computer)):
        results[question.index] = _INTERRUPTED  # Or the model would take a resume for a yes.
    for index, order in done.orders.items():
        if task.interrupted_at > done.reply:
            results[index] = _INTERRUPTED
        else:
            orders.append(order)
    events: list[e.Event] = [
        e.ActionFinished(done.reply, index, call, result)
        for index, (call, result) in enumerate(zip(task.pending.calls, results, strict=True))
    ]
    return events + orders + _restart(task, done.boot) + asking


def _after_computer(task: Task, computer: str, news: e.ComputerEvent, now: datetime) -> list[e.Event]:
    lease = task.lease
    if lease is None or lease.computer != computer:
        return []
    match news:
        case e.ComputerLost(reason):
            return [*_unknown(task.pending, reason), news]
        case e.ComputerOpened():
            is_news = lease.screen is None
        case e.DesktopRestarted(boot):
            is_news = boot > lease.boot
        case e.ComputerFenced(epoch):
            is_news = epoch > lease.fenced_epoch
        case e.PersonActed(epoch):
            is_news = lease.taken_at is not None and epoch == lease.epoch
        case e.OutputsCollected():
            is_news = not lease.collected and not task.taken_over and not task.pending
        case e.ComputerExpired():
            is_news = _is_owed(task, Duty.EXPIRE, now)
        case e.ComputerPassedOn():
            is_news = task.shows_preview
        case e.ComputerReleased():
            is_news = _is_owed(task, Duty.RELEASE, now)
        case _:
            is_news = False
    return [news] if is_news else []


def _after_crash(task: Task, duty: Duty, error: str) -> list[e.Event]:
    """End the task, and strike out the work that crashed so that it cannot crash again."""
    reason = f"deskhand could not {duty} for this task: {error}"
    ending: list[e.Event] = [] if task.status.ended else [e.TaskFailed(reason)]
    match duty:
        case Duty.NOTIFY if notice := next_notice(task):  # It is no fault of the task's.
            return [e.NoticeTried(notice.version, failures=(reason,))]
        case Duty.REMEMBER:
            return [e.MemoryFailed(task.chores[0].subject, reason)]
        case Duty.MEND:
            return [e.RepairFiled(problem=reason)]
        case Duty.FILE:
            return [e.LessonsFiled(reason)]
        case Duty.DELEGATE | Duty.DISMISS if child := child_to_dismiss(task) or child_to_start(task):
            return [e.ChildEnded(child.id, Status.FAILED, reason)]
        case Duty.REPORT:
            return [e.ParentTold()]
        case Duty.ACT:
            return _unknown(task.pending, reason) + ending
        case Duty.COLLECT:
            return [*ending, e.OutputsCollected(task.outputs, left_out=(reason,))]
        case Duty.FENCE | Duty.EXPIRE | Duty.RELEASE:
            return [*_unknown(task.pending, reason), e.ComputerLost(reason), *ending]
        case _:
            return ending


def _after_restore(task: Task, backed_up_at: datetime) -> list[e.Event]:
    """No journal says what ran after the backup. Even calls that waited may have been approved since."""
    reason = "deskhand was restored from a backup."
    lost: list[e.Event] = [e.ComputerLost(reason)] if task.lease else []
    stopped: list[e.Event] = [] if task.status.ended else [e.TaskRestored(backed_up_at)]
    return [*_unknown(task.pending or task.held, reason), *lost, *stopped]


def _unknown(pending: Pending | None, reason: str) -> list[e.Event]:
    if pending is None:
        return []
    unknown = Result("unknown", f"Outcome unknown: this may or may not have run. {reason}")
    return [
        e.ActionFinished(pending.reply, index, call, pending.begun.get(index) or unknown)
        for index, call in enumerate(pending.calls)
    ]


def answer_all(reply: int, calls: tuple[Call, ...], result: Result) -> list[e.Event]:
    return [e.ActionFinished(reply, index, call, result) for index, call in enumerate(calls)]
