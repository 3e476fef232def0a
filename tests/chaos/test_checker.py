"""Each rule of the checker, on made-up histories. An event's time is its version."""

import random

import pytest

from tests.chaos.checker import Event, History, check
from tests.chaos.jobs import Job, Stop, plan_jobs

FIRST, SECOND = "7-0-0", "7-0-1"
CREATED = ("task_created", {"description": "Job 7"})
COMPLETED, CANCELLED, PAUSED = ("task_completed", {}), ("task_cancelled", {}), ("task_paused", {})
FENCED, RESUMED = ("computer_fenced", {}), ("task_resumed", {})
INTERRUPTED = "It was interrupted; part of it may have run."


def asked(*effects, late=False):
    return "model_replied", {"calls": [{"input": {"effect": each}} for each in effects], "late": late}


def told(effect, outcome, text=""):
    return "action_finished", {
        "call": {"input": {"effect": effect}},
        "result": {"outcome": outcome, "text": text},
    }


def log(*events):
    return [Event(version, type_, version, data) for version, (type_, data) in enumerate(events, 1)]


def broken(*events, effects=(), turns=(), stopped_at=None, cancels=True, others=None):
    job = Job("7", "simulated", turns, stop=Stop("cancel", FIRST, before=False) if cancels else None)
    tasks = ({"t": log(CREATED, *events)} if events else {}) | (others or {})
    history = History([job], tasks, effects, {"7": "t"}, {"7": stopped_at} if stopped_at else {})
    return [finding.rule for finding in check(history)]


@pytest.mark.parametrize(
    ("outcome", "text", "never", "once"),
    [
        ("ok", "", ["effect missing"], []),
        ("unknown", "", [], []),
        ("failed", INTERRUPTED, [], []),
        ("failed", "Connection refused", [], ["effect denied"]),
        ("not_run", "", [], ["effect denied"]),
    ],
)
def test_an_effect_happens_as_often_as_its_report_allows_and_never_twice(outcome, text, never, once):
    events = asked(FIRST), told(FIRST, outcome, text), COMPLETED

    assert broken(*events) == never
    assert broken(*events, effects=[(FIRST, 2.5)]) == once
    assert broken(*events, effects=[(FIRST, 2.5), (FIRST, 2.6)]) == ["effect twice", *once]


def test_every_effect_of_a_job_is_accounted_for():
    assert broken(asked(FIRST), CANCELLED) == ["effect missing"]
    assert broken(COMPLETED, turns=((FIRST,),)) == ["effect missing"]
    assert broken(asked(FIRST, late=True), COMPLETED) == []
    assert broken(asked(FIRST, late=True), COMPLETED, effects=[(FIRST, 2.5)]) == ["effect denied"]


def test_an_accepted_task_exists_once_and_ends_once_for_a_reason():
    assert broken() == ["task lost"]
    assert broken(PAUSED) == ["task lost"]
    assert broken(COMPLETED, COMPLETED) == ["task lost"]
    assert broken(CANCELLED, cancels=False) == ["task lost"]
    assert broken(("task_failed", {"reason": "KeyError"})) == ["task lost"]
    assert broken(("task_failed", {"reason": "5 executor processes in a row died while doing it."})) == []
    assert broken(COMPLETED, others={"u": log(CREATED, COMPLETED)}) == ["task twice"]
    assert broken(("child_ordered", {"child": "c"}), CANCELLED) == ["task lost"]
    assert broken(COMPLETED, stopped_at=2) == ["stop lost"]


@pytest.mark.parametrize(("stop", "then"), [(CANCELLED, ()), (PAUSED, (RESUMED, COMPLETED))])
def test_after_a_stop_only_the_action_under_way_has_an_effect_and_only_until_the_fence(stop, then):
    def with_effects_at(first, second):
        events = asked(FIRST, SECOND), stop, FENCED, told(FIRST, "ok"), told(SECOND, "ok"), *then
        return broken(*events, effects=[(FIRST, first), (SECOND, second)], stopped_at=3.1)

    assert with_effects_at(2.5, 3.5) == []
    assert with_effects_at(3.2, 3.5) == ["action after a stop"]
    assert with_effects_at(2.5, 4.1) == ["action after a stop"]


def test_nothing_begins_between_a_stop_and_a_resume():
    acts, effects = (asked(FIRST), told(FIRST, "ok")), [(FIRST, 5.5)]

    assert broken(PAUSED, FENCED, RESUMED, *acts, COMPLETED, effects=effects) == []
    assert broken(PAUSED, *acts, RESUMED, COMPLETED, effects=effects) == ["action after a stop"]
    assert broken(asked(), CANCELLED, ("call_begun", {"reply": 2})) == ["action after a stop"]


def test_a_seed_plans_the_same_jobs_each_time_and_as_many_tasks_as_asked():
    one, again, other = (plan_jobs(random.Random(seed), 500) for seed in (1, 1, 2))

    assert one == again != other
    assert sum(len(job.family) for job in one) == 500
