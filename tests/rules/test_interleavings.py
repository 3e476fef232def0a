"""People, workers, duplicates and late reports, in seeded random orders."""

import random
from collections import Counter
from contextlib import suppress

import msgspec
import pytest

from deskhand.events import commands as c
from deskhand.events import task_events as e
from deskhand.events.envelope import EVENT_TYPES, data_of, decode_event, type_of
from deskhand.events.evolve import fold
from deskhand.events.owed import MODEL_DUTIES, owed
from deskhand.events.task import Task
from deskhand.events.values import Role
from deskhand.events.views import view_task
from tests.rules.story import CLICK, OK, Story, failed, judged, planned, reply

PEOPLE = [c.Say("Also this."), c.Pause(), c.TakeOver(), c.Approve(), c.Reject("No."), *[c.Resume()] * 3]


def report_on(task, work, rng):
    """Something that a worker might report for this work."""
    lease, luck = task.lease, rng.random()
    if luck < 0.01:
        return c.RecordCrash(work, "Boom.")
    if luck < 0.05 and lease:
        return c.RecordComputer(
            lease.computer, rng.choice([e.ComputerLost("Gone."), e.DesktopRestarted(lease.boot + 1)])
        )
    if luck < 0.15 and work.duty in MODEL_DUTIES:
        return failed(task, work.role, rng.choice(["transient", "rejected", "too_long", "stale_thinking"]))
    if luck < 0.2 and work.duty in MODEL_DUTIES:
        return reply(task, work.role, flaw=e.Flaw(rng.choice(["empty", "too_long"]), "Bad."))
    news = {
        "open": e.ComputerOpened(1280, 800, 1),
        "collect": e.OutputsCollected(()),
        "fence": e.ComputerFenced(lease.epoch if lease else 0),
        "expire": e.ComputerExpired(),
        "release": e.ComputerReleased(),
    }
    match work.duty:
        case "admit":
            return c.Admit("machine")
        case "plan":
            return planned(task, rng.choice(["answer", "desktop", "desktop"]), rng.randint(1, 2))
        case "turn":
            return reply(task, Role.EXECUTOR, calls=(CLICK,) * rng.randint(0, 2), text="Done.")
        case "act":
            question = c.Question(0, "Help.") if luck > 0.9 else None
            return c.RecordResults(task.pending.reply, (OK,) * len(task.pending.calls), 0, question)
        case "summarize":
            return reply(task, Role.SUMMARIZER, e.SummaryMade("So far.", task.last_reply))
        case "judge":
            return judged(task, rng.choice([*["success"] * 5, "retry", "replan", "needs_help", "fail"]))
    return c.RecordComputer(lease.computer, news[work.duty])


def start_work(story, rng):
    work = rng.choice(sorted(owed(story.task), key=lambda work: work.key))
    story.now = max(story.now, work.not_before or story.now)
    return report_on(story.task, work, rng)


def live(seed):
    rng, in_flight = random.Random(seed), []
    story = Story(review=seed % 3 == 0)
    for _ in range(rng.randint(10, 150)):
        luck = rng.random()
        if luck < 0.2:
            with suppress(c.Forbidden):
                story.do(rng.choice([c.Cancel(), c.Delete()] if luck < 0.004 else PEOPLE))
        elif luck < 0.6 and owed(story.task):
            in_flight.append(start_work(story, rng))
        elif in_flight:
            story.do(in_flight.pop(rng.randrange(len(in_flight))))
        check_now(story.task)
    while not story.task.status.ended or owed(story.task):
        if story.task.status.waits_for_person:
            story.do(c.Approve() if story.task.status == "NEEDS_REVIEW" else c.Resume())
        else:
            assert story.do(start_work(story, rng)), "Owed work that changes nothing would spin for ever."
        check_now(story.task)
        assert story.task.version < 2000
    return story


def check_now(task):
    work = owed(task)
    assert work or task.status.ended or (task.status.waits_for_person and view_task(task).reason)
    assert len({piece.role for piece in work}) == len(work)
    if task.status != "IN_PROGRESS":
        assert not task.has_slot
        assert not {piece.duty for piece in work} & set(MODEL_DUTIES)
    if task.status == "COMPLETED":
        assert len(task.step_reports) == len(task.plan)


@pytest.fixture(scope="module")
def stories():
    return [live(seed) for seed in range(600)]


def test_every_task_ends_once_and_holds_nothing_after(stories):
    for story in stories:
        endings = (e.TaskCompleted, e.TaskFailed, e.TaskCancelled)
        assert sum(isinstance(each.event, endings) for each in story.log) == 1
        assert (story.task.lease, story.task.pending) == (None, None)


def test_every_call_gets_exactly_one_result(stories):
    for story in stories:
        replies = [
            each for each in story.log if isinstance(each.event, e.ModelReplied) and not each.event.late
        ]
        calls = Counter((each.version, index) for each in replies for index in range(len(each.event.calls)))
        results = [each.event for each in story.log if isinstance(each.event, e.ActionFinished)]
        assert Counter((result.reply, result.index) for result in results) == calls


def test_a_completed_task_has_heard_every_message(stories):
    for story in stories:
        unheard = [news for news in story.task.untold if isinstance(news.event, e.MessageSent)]
        assert not (unheard and story.task.status == "COMPLETED")


def test_every_event_type_survives_being_stored(stories):
    def stored(event):
        return decode_event(type_of(event), msgspec.json.decode(msgspec.json.encode(data_of(event))))

    assert {type_of(each.event) for story in stories for each in story.log} == set(EVENT_TYPES)
    for story in stories:
        log = [msgspec.structs.replace(each, event=stored(each.event)) for each in story.log]
        assert fold(Task("t"), log) == story.task
