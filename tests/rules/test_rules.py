"""One rule a test: given, when, then."""

from datetime import timedelta

import pytest

from deskhand.events import commands as c
from deskhand.events import task_events as e
from deskhand.events.owed import addressees, owed, queue_rank
from deskhand.events.values import Budget, Priority, Result, Role, Wanted
from deskhand.events.views import view_task
from tests.rules.story import CLICK, OK, Story, failed, judged, planned, reply


def test_a_claim_of_success_completes_nothing():
    story = Story().at_work("answer")

    story.do(reply(story.task, Role.EXECUTOR, text="All done."))

    assert (story.task.status, story.task.report, story.duties) == ("IN_PROGRESS", None, {"judge"})


def test_files_are_stored_before_the_task_completes_and_the_computer_goes_after():
    story = Story().at_work()
    story.click()
    story.clicked()

    story.attempt("success")

    assert (story.task.status, story.duties) == ("IN_PROGRESS", {"collect"})
    assert story.computer(e.OutputsCollected(())) == ["outputs_collected", "task_completed"]
    assert story.duties == {"release"}


def test_a_step_gets_three_attempts_and_each_step_its_own():
    story = Story().at_work("answer", steps=2)
    for verdict in ("retry", "retry", "success", "retry", "retry"):
        story.attempt(verdict)
    assert story.duties == {"turn"}

    story.attempt("retry")

    assert (story.task.status, story.task.reason) == ("FAILED", "Step 2 used all 3 of its attempts. Because.")


def test_a_task_gets_two_replans():
    story = Story().at_work("answer")
    for _ in range(2):
        story.attempt("replan")
        story.do(planned(story.task, "answer"))

    story.attempt("replan")

    assert (story.task.status, story.task.reason) == (
        "FAILED",
        "The task used all 2 of its replans. Because.",
    )


def test_a_verdict_that_needs_help_waits_and_then_goes_back_to_the_executor():
    story = Story().at_work("answer")

    story.attempt("needs_help")

    assert (story.task.status, story.task.reason, story.duties) == ("NEEDS_HELP", "Because.", set())
    story.do(c.Resume())
    story.do(c.Admit())
    assert story.duties == {"turn"}


def test_a_failing_model_is_retried_for_fifteen_minutes():
    story = Story()
    for _ in range(15):
        story.do(c.Admit())
        story.do(failed(story.task, Role.PLANNER, delay_s=60))
        assert story.do(c.Admit()) == []
        story.later(60)
    story.do(c.Admit())

    story.do(failed(story.task, Role.PLANNER, delay_s=60))

    assert (story.task.status, "900 s" in story.task.reason) == ("NEEDS_HELP", True)


def test_stale_thinking_is_retried_only_once():
    story = Story().at_work("answer")

    assert story.do(failed(story.task, Role.EXECUTOR, "stale_thinking")) == ["model_call_failed"]
    assert story.do(failed(story.task, Role.EXECUTOR, "stale_thinking"))[-1] == "help_needed"


@pytest.mark.parametrize(
    ("budget", "named"), [({"usd": 0.02}, "$0.02"), ({"seconds": 5}, "5 seconds"), ({"turns": 1}, "1 turns")]
)
def test_a_spent_budget_names_its_limit_once_the_running_calls_are_answered(budget, named):
    story = Story(budget=Budget(**budget)).at_work()
    story.later(6)

    assert story.click() == ["model_replied"]
    assert story.clicked() == ["action_finished", "help_needed"]
    assert named in story.task.reason


def test_waiting_for_a_person_costs_no_budgeted_time():
    story = Story(budget=Budget(seconds=5)).at_work("answer")
    story.do(c.Pause())

    story.later(100)
    story.do(c.Resume())
    story.do(c.Admit())

    assert story.duties == {"turn"}


def test_of_two_replies_to_one_request_both_are_paid_and_one_is_used():
    story = Story().at_work()
    twice = reply(story.task, Role.EXECUTOR, calls=(CLICK,))
    story.do(twice)
    first = story.task.pending

    story.do(twice)

    assert (story.task.pending, story.task.usage.model_calls, story.task.turns) == (first, 3, 1)


def test_results_are_recorded_once_even_after_a_cancel():
    story = Story().at_work()
    story.click()
    results = c.RecordResults(story.task.pending.reply, (OK,))
    story.do(c.Cancel())

    assert story.duties == {"act", "fence"}
    assert (story.do(results), story.do(results)) == (["action_finished"], [])


@pytest.mark.parametrize("command", [c.Pause(), c.TakeOver(), c.Cancel()])
def test_an_interruption_raises_the_epoch_and_leaves_calls_bound_to_the_old_one(command):
    story = Story().at_work()
    story.click()

    story.do(command)

    assert (story.task.lease.epoch, story.task.pending.lease.epoch) == (2, 1)


def test_no_turn_is_taken_until_desktopd_has_the_new_epoch():
    story = Story().at_work()
    story.do(c.Pause())
    story.do(c.Resume())

    assert (story.duties, story.do(c.Admit())) == ({"fence"}, [])
    story.computer(e.ComputerFenced(2))
    assert story.duties == {"admit"}


def test_calls_sent_to_a_lost_machine_are_unknown_and_never_sent_to_the_next():
    story = Story().at_work()
    story.click()

    story.computer(e.ComputerLost("It went silent."))

    assert story.log[-2].event.result.outcome == "unknown"
    story.do(c.Admit("another"))
    assert (story.duties, story.task.lease.machine) == ({"open"}, "another")


def test_a_task_does_not_complete_on_files_that_were_lost():
    story = Story().at_work()
    story.click()
    story.clicked()
    story.do(reply(story.task, Role.EXECUTOR, text="Written."))
    verdict = judged(story.task, "success")

    story.computer(e.ComputerLost("It went silent."))
    story.do(verdict)

    assert (story.task.status, story.task.phase) == ("IN_PROGRESS", "working")


def test_work_that_crashes_after_the_end_is_struck_out():
    story = Story().at_work()
    story.click()
    story.do(c.Cancel())

    for _ in range(3):
        for work in sorted(owed(story.task), key=lambda work: work.key)[:1]:
            story.do(c.RecordCrash(work, "Boom."))

    assert (story.task.status, story.duties, story.task.lease) == ("CANCELLED", set(), None)


def test_a_task_that_has_waited_long_enough_goes_before_a_higher_priority():
    low, medium = Story(priority=Priority.LOW).task, Story(priority=Priority.MEDIUM)
    much_later = Story(priority=Priority.MEDIUM, run_at=medium.now + timedelta(minutes=31))

    assert queue_rank(medium.task) < queue_rank(low) < queue_rank(much_later.task)


def test_the_scheduler_hears_when_a_slot_is_freed():
    story = Story().at_work("answer")
    before = story.task

    story.attempt("success")

    assert addressees(before, story.task) == {Role.SCHEDULER}


@pytest.mark.parametrize("verdict", ["success", "fail"])
def test_a_verdict_from_before_a_take_over_is_paid_for_and_asked_for_again(verdict):
    story = Story().at_work()
    story.do(reply(story.task, Role.EXECUTOR, text="Done."))
    stale = judged(story.task, verdict)
    story.do(c.TakeOver())

    assert story.do(stale) == ["model_replied"]
    assert (story.task.status, story.task.phase, story.task.usage.model_calls) == ("PAUSED", "judging", 3)


def test_a_question_that_a_pause_kept_from_the_person_is_answered_as_not_run():
    story = Story().at_work()
    story.click()
    story.do(c.Pause())

    story.do(c.RecordResults(story.task.pending.reply, (OK,), question=c.Question(0, "May I pay?")))

    assert (story.task.status, story.log[-1].event.result.outcome) == ("PAUSED", "not_run")


def test_a_replan_on_the_same_computer_keeps_the_conversation():
    story = Story().at_work("desktop")
    story.attempt("replan")

    story.do(planned(story.task, "research"))

    assert len(story.task.conversation.exchanges) == 1


def test_files_are_collected_after_the_last_verdict_even_with_no_action_since():
    story = Story().at_work()

    story.attempt("success")

    assert story.duties == {"collect"}


def test_resuming_ends_the_wait_for_a_retry_but_not_for_the_start():
    retrying, scheduled = Story(), Story(run_at=Story().now + timedelta(days=1))
    retrying.do(c.Admit())
    retrying.do(failed(retrying.task, Role.PLANNER, delay_s=600))
    for story in (retrying, scheduled):
        story.do(c.Pause())
        story.do(c.Resume())

    assert (retrying.do(c.Admit()), scheduled.do(c.Admit())) == (["task_admitted"], [])


def test_one_roles_bad_replies_do_not_count_against_another():
    story, flaw = Story().at_work("answer"), e.Flaw("malformed", "Not JSON.")
    story.do(reply(story.task, Role.EXECUTOR, text="Done."))
    for _ in range(2):
        story.do(reply(story.task, Role.REFLECTOR, flaw=flaw))
    story.do(c.Say("One more thing."))

    assert story.do(reply(story.task, Role.EXECUTOR, flaw=flaw)) == ["model_replied"]


def test_a_task_on_a_named_computer_is_leased_before_it_is_planned_and_waits_for_that_one_if_it_is_lost():
    story = Story(computer=Wanted("id", "office", "persistent"))
    assert story.do(c.Admit()) == []
    story.do(c.Admit("machine", epoch=7))
    assert story.duties == {"open"}
    story.computer(e.ComputerOpened(1280, 800, 1))
    story.do(planned(story.task, "answer"))

    story.computer(e.ComputerLost("It went silent."))

    assert (story.task.intent, story.duties) == ("desktop", {"admit"})
    assert "the computer office" in view_task(story.task).reason


def test_a_task_cut_off_from_its_files_gets_its_named_computer_back_before_any_other():
    office = Wanted("id", "office", "persistent")
    story, urgent = (
        Story(computer=office, priority=Priority.LOW),
        Story(computer=office, priority=Priority.URGENT),
    )
    story.do(c.Admit("machine"))
    story.computer(e.ComputerOpened(1280, 800, 1))
    story.do(planned(story.task))
    story.click()

    story.computer(e.ComputerLost("It went silent."))

    assert queue_rank(story.task) < queue_rank(urgent.task)


def test_a_refusal_does_not_end_the_task_before_a_newer_message_is_heard():
    story = Story().at_work()
    refusal = reply(story.task, Role.EXECUTOR, flaw=e.Flaw("refused", "No."))
    story.do(c.Say("It is my own account."))

    assert (story.do(refusal), story.duties) == (["model_replied"], {"turn"})


def test_a_verify_that_restarts_cut_short_runs_again_but_not_for_ever():
    story = Story(verify="true").at_work()
    story.do(reply(story.task, Role.EXECUTOR, text="Done."))

    duties = []
    for boot in (2, 3, 4):
        story.do(c.RecordVerification(story.task.version, Result("unknown", "Restarted."), boot))
        duties += story.duties

    assert duties == ["verify", "verify", "judge"]
