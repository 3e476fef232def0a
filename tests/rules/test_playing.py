"""What a routine does after each result, and that it never sends a row twice."""

from collections import Counter
from datetime import UTC, datetime

import pytest
from msgspec.structs import replace

from deskhand.events import commands as c
from deskhand.events import task_events as e
from deskhand.events.playing import next_aim, outcome_of
from deskhand.events.redecide import disagreements
from deskhand.events.values import Gesture, Played, Result, Role, Trace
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


@pytest.mark.parametrize("code", [None, 2, 7, 28, 126, 127, 137])
def test_a_verify_that_cannot_ask_is_no_leave_to_send_the_row_again(code):
    story = opened(playing("ask", row=True, verify_first=True))
    while not story.task.status.ended:
        assert next_aim(story.task) == "verify"
        answer(story, Result("failed", "It broke.", exit_code=code))
    assert (outcome_of(story.task), "could not be asked" in story.task.reason) == ("doubtful", True)


SENDING = Result("ok", "OK", trace=Trace(sent=True))


@pytest.mark.parametrize(
    ("passed", "verify", "aim"),
    [(1, "", None), (1, "ask", "verify"), (0, "", "step"), (2, "", "confirm")],
    ids=["a field", "a field, with verify", "set-up", "the step that sends"],
)
def test_a_model_that_sends_the_row_before_its_step_is_not_followed_by_a_second(passed, verify, aim):
    story = answer(opened(playing(verify, row=True)), *[ENDED] * passed, missed("guard"), can_repair=True)
    story.click()
    story.do(c.RecordResults(story.task.pending.reply, (SENDING,)))
    story.attempt("success")
    assert next_aim(story.task) == aim if aim else outcome_of(story.task) == "doubtful"


def test_nor_is_a_person_who_takes_over_and_sends_it():
    story = answer(opened(playing()), ENDED, ENDED)
    story.do(c.TakeOver())
    story.do(c.Resume())
    story.computer(e.PersonActed(story.task.lease.epoch, (Gesture("click", (1, 1)),), spots=(SENDING,)))
    assert (story.task.status, "may have been submitted" in story.task.reason) == ("NEEDS_HELP", True)


@pytest.mark.parametrize(
    ("result", "outcome"),
    [
        (missed("check"), "refused"),
        (NO, "refused"),
        (missed("action"), "doubtful"),
        (Result("failed", "The command timed out."), "doubtful"),
    ],
)
def test_a_row_is_only_called_refused_if_the_answer_was_seen(result, outcome):
    assert outcome_of(answer(opened(playing(row=True)), ENDED, ENDED, result).task) == outcome


def test_a_resume_alone_does_not_make_a_step_with_no_check_done():
    story = answer(opened(playing(steps=(replace(SAVE, check=()),))), ENDED, missed("action"))
    story.do(c.Resume())
    story.do(c.Admit())
    task = answer(story, ENDED).task
    assert (task.status, task.playing.marks, "has no check" in task.reason) == ("NEEDS_HELP", ("seen",), True)


def test_a_run_from_a_backup_is_verified_first_or_not_played():
    blind, verified = playing(), playing("ask")
    for story in (blind, verified):
        story.do(c.Restore(datetime(2030, 1, 1, tzinfo=UTC)))
        story.do(c.Resume())
    assert (outcome_of(blind.task), next_aim(opened(verified).task)) == ("doubtful", "verify")


@pytest.mark.parametrize(("makes_files", "status"), [(False, "COMPLETED"), (True, "FAILED")])
def test_a_run_that_is_cut_short_after_sending_does_not_pass_for_one_that_made_its_files(makes_files, status):
    story = answer(opened(playing(steps=(SAVE, FILL), makes_files=makes_files)), ENDED, ENDED)
    story.computer(e.ComputerLost("Gone."))
    assert (story.task.status, outcome_of(story.task)) == (status, "done")


@pytest.mark.parametrize(
    ("verify", "steps", "outcome"),
    [("", (FILL,), "failed"), ("", (SAVE,), "doubtful"), ("ask", (SAVE,), "done")],
)
def test_a_run_that_should_make_files_fails_with_none(verify, steps, outcome):
    task = answer(opened(playing(verify, steps=steps, makes_files=True)), ENDED, ENDED, YES).task
    assert (task.status, outcome_of(task), "has none" in task.reason) == ("FAILED", outcome, True)
