"""People, workers, duplicates and late reports, in seeded random orders."""

from collections import Counter
from itertools import pairwise

import msgspec
import pytest

from deskhand.events import task_events as e
from deskhand.events.envelope import EVENT_TYPES, data_of, decode_event, type_of
from deskhand.events.evolve import fold
from deskhand.events.task import Task
from tests.rules.chance import Chance
from tests.rules.play_chance import PlayChance


@pytest.fixture(scope="module")
def stories():
    lived = [Chance(seed).live() for seed in range(550)]
    return lived + [Chance(-n).fork(each.log, len(each.log) // 2).live() for n, each in enumerate(lived[:50])]


def test_every_task_ends_once_for_each_start_and_holds_nothing_after(stories):
    for story in stories:
        endings = (e.TaskCompleted, e.TaskFailed, e.TaskCancelled)
        starts = sum(isinstance(each.event, e.TaskCreated | e.TaskReopened) for each in story.log)
        assert sum(isinstance(each.event, endings) for each in story.log) == starts
        assert (story.task.lease, story.task.pending, story.task.held, story.task.notices) == (
            None,
            None,
            None,
            (),
        )


def test_calls_that_need_approval_never_run_without_it(stories):
    ran = 0
    for story in stories:
        waiting, approved = {}, set()
        for before, each in pairwise(story.log):
            match each.event:
                case e.ApprovalRequested("actions"):
                    waiting[before.version] = latest = before.version
                case e.ApprovalRequested():
                    latest = None
                case e.ApprovalGiven():
                    approved.add(latest)
                case e.ActionFinished(reply, result=result) if (
                    reply in waiting and result.outcome != "not_run"
                ):
                    assert reply in approved
                    ran += 1
    assert ran > 20


def test_no_task_completes_unless_its_last_verify_passed(stories):
    completions = 0
    for story in (story for story in stories if story.task.brief.verify):
        for each in story.log:
            match each.event:
                case e.AttemptEnded():
                    exit_code = None
                case e.VerifyRan(result):
                    exit_code = result.exit_code
                case e.TaskCompleted():
                    assert exit_code == 0
                    completions += 1
    assert completions > 20


def test_every_call_gets_exactly_one_result(stories):
    for story in stories:
        replies = [
            each for each in story.log if isinstance(each.event, e.ModelReplied) and not each.event.late
        ]
        calls = Counter((each.version, index) for each in replies for index in range(len(each.event.calls)))
        results = [each.event for each in story.log if isinstance(each.event, e.ActionFinished)]
        assert Counter((result.reply, result.index) for result in results) == calls


def test_no_child_outlives_its_parent_and_each_parent_is_told_once(stories):
    for story in stories:
        kinds = Counter(type(each.event) for each in story.log)
        assert story.task.awaited == []
        assert kinds[e.ParentTold] == (story.task.brief.parent is not None)
    assert sum(len(story.task.children) for story in stories) > 100


def test_an_outside_call_begins_once_and_never_after_an_interruption(stories):
    begun = 0
    for story in stories:
        task, calls = Task("t"), set()
        for each in story.log:
            if isinstance(each.event, e.CallBegun):
                assert each.event not in calls
                assert task.interrupted_at < each.event.reply
                calls.add(each.event)
            task = fold(task, [each])
        begun += len(calls)
    assert begun > 100


def test_every_event_type_survives_being_stored(stories):
    def stored(event):
        return decode_event(type_of(event), msgspec.json.decode(msgspec.json.encode(data_of(event))))

    stories = [*stories, *(Chance(seed).look_after() for seed in range(30))]
    stories += [PlayChance(seed).live() for seed in range(100)]
    stories += [Chance(seed).imported().live() for seed in range(20)]
    assert {type_of(each.event) for story in stories for each in story.log} == set(EVENT_TYPES)
    for story in stories:
        log = [msgspec.structs.replace(each, event=stored(each.event)) for each in story.log]
        assert fold(Task("t"), log) == story.task
