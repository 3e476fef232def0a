"""After a task: its session's carry-over and its workspace's lessons."""

import re
import uuid
from datetime import UTC, datetime, timedelta

from deskhand.events import commands as c
from deskhand.events import task_events as e
from deskhand.events.owed import Work, owed_to_memory
from deskhand.events.task import Chore, Task
from deskhand.events.team.notebooks import (
    MAX_LESSON_CHARS,
    MAX_LESSONS_OF_TASK,
    NOTEBOOKS,
    LessonLearnt,
    decide_lessons,
)
from deskhand.events.team.workspaces import WORKSPACES
from deskhand.events.values import Role
from deskhand.llm import briefing
from deskhand.llm.ask import Question, ask
from deskhand.llm.background import CARRY_OVER_CHARS, the_lessons, the_session
from deskhand.llm.prompts import system_prompt
from deskhand.llm.transcript import text_block
from deskhand.runtime.errors import SetupError
from deskhand.runtime.settings import load_settings
from deskhand.runtime.text import shorten
from deskhand.store import records
from deskhand.worker.tasks import Tasks

_TRIES, _LEAST_DELAY_S = 3, 5.0
_LESSONS = uuid.UUID("7d1c2b9e-3f64-4d0a-b7c5-92e8a4f0c613")
_BULLET = re.compile(r"^\s*([-*•]|\d+[.)])\s+")
_NO_LESSON = re.compile(r"\W*(none|nothing( new)?|no (new |lasting )?lessons?)?\W*|#.*|.*:\W*", re.IGNORECASE)


async def remember(tasks: Tasks, task: Task) -> c.RecordMemory:
    chore = task.chores[0]
    try:
        outcome = await ask(tasks, task, await _question(tasks, task, chore))
    except SetupError as error:
        outcome = c.Obstruct(str(error))
    return _recorded(_work_of(task), chore, outcome)


async def file_lessons(tasks: Tasks, task: Task) -> c.RecordMemory:
    assert task.unfiled is not None, "Filing is only owed for lessons that were drawn."
    if not (await records.get(tasks.database, WORKSPACES, task.workspace)).learns:
        return c.RecordMemory(_work_of(task), e.LessonsFiled("Its workspace no longer keeps lessons."))
    cause = f"lessons:{task.id}.{task.unfiled.version}"
    learnt = [
        LessonLearnt(str(uuid.uuid5(_LESSONS, f"{cause}.{index}")), text, task.id)
        for index, text in enumerate(task.unfiled.lessons)
    ]
    await records.change(
        tasks.database, NOTEBOOKS, task.workspace, lambda now: decide_lessons(now, learnt), tasks.actor, cause
    )
    return c.RecordMemory(_work_of(task), e.LessonsFiled())


def lessons_in(text: str) -> tuple[str, ...]:
    lines = (" ".join(_BULLET.sub("", line).split()) for line in text.splitlines())
    lessons = {line.casefold(): line for line in lines if not _NO_LESSON.fullmatch(line)}.values()
    cut = (each if len(each) <= MAX_LESSON_CHARS else f"{each[: MAX_LESSON_CHARS - 1]}…" for each in lessons)
    return tuple(cut)[:MAX_LESSONS_OF_TASK]


def _work_of(task: Task) -> Work:
    work = owed_to_memory(task)
    assert work is not None
    return work


async def _question(tasks: Tasks, task: Task, chore: Chore) -> Question:
    settings, database = load_settings(), tasks.database
    room = briefing.room_of(task, Role.SUMMARIZER, settings)
    is_lessons = chore.subject == "lessons"
    prompt = briefing.joined(
        await (the_lessons(database, task, room // 8) if is_lessons else the_session(database, task)),
        briefing.the_request(task),
        briefing.the_plan(task),
        briefing.the_summary(task),
        briefing.the_setbacks(task),
        briefing.the_actions(task.deeds, briefing.share(room // 8, len(task.deeds), most=600)),
        briefing.section("the_ending", briefing.quoted(f"{task.status}. {shorten(task.report or '', 8000)}")),
    )
    return Question(
        role=Role.SUMMARIZER, system=system_prompt(settings, chore.subject), prompt=[text_block(prompt)]
    )


def _recorded(work: Work, chore: Chore, outcome: c.WorkerCommand) -> c.RecordMemory:
    def failed(reason: str, retry_in_s: float | None = None) -> e.MemoryFailed:
        if retry_in_s is None or chore.tries + 1 >= _TRIES:
            return e.MemoryFailed(chore.subject, reason)
        delay = timedelta(seconds=max(retry_in_s, _LEAST_DELAY_S * 4**chore.tries))
        return e.MemoryFailed(chore.subject, reason, datetime.now(UTC) + delay)

    match outcome:
        case c.RecordReply(reply) if reply.flaw:
            return c.RecordMemory(work, failed(reply.flaw.message), reply)
        case c.RecordReply(reply) if chore.subject == "lessons":
            return c.RecordMemory(work, e.LessonsDrawn(lessons_in(reply.text)), reply)
        case c.RecordReply(reply):
            return c.RecordMemory(work, e.CarryOverMade(shorten(reply.text, CARRY_OVER_CHARS)), reply)
        case c.RecordFailure(failure, delay_s):
            is_passing = failure.fault == "transient"
            return c.RecordMemory(work, failed(failure.message, delay_s if is_passing else None), failure)
        case c.Defer(deferral):
            wait_s = (deferral.until - datetime.now(UTC)).total_seconds()
            return c.RecordMemory(work, failed(f"{deferral.model} is at its rate limit.", wait_s))
        case c.RecordAbort(abort):
            return c.RecordMemory(work, failed("It was interrupted.", 0), abort)
        case _:
            assert isinstance(outcome, c.Obstruct), "`ask` gives nothing else."
            return c.RecordMemory(work, failed(outcome.reason))
