"""What a routine does after each result, and that it never sends a row twice."""

from collections import Counter

import pytest

from deskhand.events import commands as c
from deskhand.events import task_events as e
from deskhand.events.playing import next_aim, outcome_of
from deskhand.events.redecide import disagreements
from deskhand.events.values import Gesture, Played, Result, Role
from tests.rules.play_chance import (
    ENDED,
    FILL,
    NO,
    READ,
    SAVE,
    UNKNOWN,
    YES,
    PlayChance,
    missed,
    next_call,
    playing,
)
from tests.rules.story import NEEDS_APPROVAL, judged, reply


def opened(story, inherits=None):
    story.do(c.Admit("machine", inherits=inherits))
    story.computer(e.ComputerOpened(1280, 800, 1))
    if next_aim(story.task) is None:
        story.do(next_call(story.task))
    return story


def answer(story, *results, can_repair=False):
    for result in results:
        story.do(next_call(story.task, can_repair))
        story.do(c.RecordResults(story.task.pending.reply, (result,)))
    if story.task.phase == "finishing" and not story.task.playing.repaired:
        story.computer(e.OutputsCollected(()))
    return story


def lose_while_saving(story):
    answer(opened(story), ENDED, ENDED).do(next_call(story.task))
    story.computer(e.ComputerLost("Gone."))
    return story


@pytest.fixture(scope="module")
def chances():
    chances = [PlayChance(seed) for seed in range(700)]
    for each in chances:
        each.live()
    return chances


def test_no_row_is_sent_twice_and_each_outcome_is_true(chances):
    outcomes = Counter()
    for each in chances:
        task = each.story.task
        outcomes[outcome := outcome_of(task)] += 1
        assert each.entries <= 1
        if outcome == "failed":
            assert each.entries == 0
        if outcome == "done" and (task.brief.play.script.verify or "repaired" not in task.playing.marks):
            assert each.entries == 1
    assert outcomes.keys() == {"done", "failed", "refused", "doubtful"}


def test_no_model_is_called_where_there_is_none(chances):
    calls = Counter()
    for each in chances:
        calls[each.can_repair] += each.story.task.usage.model_calls
    assert calls[False] == 0 < calls[True]


def test_every_history_of_a_routine_is_decided_the_same_again(chances):
    assert [found for each in chances[:150] for found in disagreements(each.story.log)] == []


def test_a_verified_run_completes_with_what_it_read():
    story = opened(playing("ask", steps=(FILL, SAVE, READ)))
    task = answer(story, ENDED, ENDED, ENDED, Result("ok", "", played=Played("end", read="007")), YES).task
    assert (task.status, task.result) == ("COMPLETED", {"number": "007"})
    assert task.playing.marks == ("seen", "seen", "verified", "seen", "verified")


def test_a_screen_that_says_saved_is_not_believed_over_verify():
    task = answer(opened(playing("ask")), ENDED, ENDED, ENDED, NO).task
    assert (task.status, outcome_of(task)) == ("FAILED", "refused")


def test_a_crash_before_anything_is_sent_starts_over_on_a_new_desktop():
    story = answer(opened(playing()), ENDED, UNKNOWN)
    story.computer(e.OutputsCollected(()))
    story.computer(e.ComputerReleased())
    assert answer(opened(story), ENDED, ENDED, ENDED, YES).task.status == "COMPLETED"


@pytest.mark.parametrize(("said", "outcome"), [(YES, "done"), (NO, "doubtful")])
def test_after_a_crash_while_sending_the_application_is_asked(said, outcome):
    story = opened(lose_while_saving(playing("ask", row=True)))
    assert next_aim(story.task) == "verify"
    assert outcome_of(answer(story, said).task) == outcome


def test_with_nothing_to_ask_not_even_a_resume_sends_it_again():
    story = lose_while_saving(playing())
    assert (story.task.status, "may have been submitted" in story.task.reason) == ("NEEDS_HELP", True)
    assert story.do(c.Resume()) == ["task_resumed", "task_failed"]
    assert outcome_of(story.task) == "doubtful"


def test_a_used_desktop_skips_set_up_and_is_given_up_at_the_first_surprise():
    story = opened(playing(row=True), inherits=("left", 1))
    assert story.task.playing.reused
    assert answer(story, missed("guard"), can_repair=True).task.playing.recourse == "start_over"


def test_a_repair_is_judged_and_filed_and_the_application_is_asked_before_the_row_is_sent():
    story = answer(opened(playing("ask")), ENDED, missed("guard"), can_repair=True)
    assert story.duties == {"turn"}
    story.click()
    story.clicked()
    story.attempt("success")
    assert next_aim(story.task) == "verify"
    assert answer(story, NO, ENDED, YES).duties == {"mend"}


def test_the_reflector_cannot_replan_a_routine():
    story = answer(opened(playing()), missed("guard"), can_repair=True)
    story.do(reply(story.task, Role.EXECUTOR, text="I cannot."))
    assert story.do(judged(story.task, "replan"))[-1] == "help_needed"


def test_a_step_that_a_person_has_done_is_only_checked():
    story = answer(opened(playing()), ENDED, ENDED, missed("guard"))
    story.do(c.TakeOver())
    story.do(c.Resume())
    story.computer(e.PersonActed(story.task.lease.epoch, (Gesture("click", (1, 1)),)))
    assert next_aim(story.task) == "check"


def test_a_step_that_is_not_approved_ends_the_run_with_nothing_sent():
    story = answer(opened(playing()), ENDED, ENDED)
    story.do(next_call(story.task, approval=NEEDS_APPROVAL))
    story.do(c.Reject())
    assert (story.task.status, outcome_of(story.task)) == ("CANCELLED", "failed")
