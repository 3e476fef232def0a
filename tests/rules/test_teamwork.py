"""Handing over, remembering and moving, by the rules alone."""

from datetime import UTC, datetime

import pytest

from deskhand.events import commands as c
from deskhand.events import task_events as e
from deskhand.events.budget import share_of_budget
from deskhand.events.owed import is_over, owed_to_memory
from deskhand.events.team.notebooks import MAX_LESSONS, NOTEBOOKS, LessonEdited, LessonLearnt
from deskhand.events.values import Budget, Parent, Role, Status
from deskhand.summarizer.memory import lessons_in
from tests.rules.story import OK, Story, planned, reply


def hand_over(story, child="child"):
    story.click()
    order = e.ChildOrdered(child, e.TaskCreated("Help.", budget=share_of_budget(story.task, 1)))
    return story.do(c.RecordResults(story.task.pending.reply, (OK,), orders={0: order}))


def waiting(**brief):
    story = Story(**brief).at_work("answer")
    hand_over(story)
    story.do(c.RecordFamily(e.ChildStarted("child")))
    return story


def test_a_parent_waits_with_no_slot_and_goes_on_at_the_report():
    story = waiting()
    assert (story.duties, story.task.has_slot) == (set(), False)

    story.do(c.RecordFamily(e.ChildEnded("child", Status.COMPLETED, "Done.")))

    assert story.duties == {"admit"}


def test_a_waiting_parent_gives_up_its_computer():
    story = Story().at_work()

    assert hand_over(story) == ["action_finished", "child_ordered", "computer_expired"]


def test_a_waiting_parent_answers_a_message_and_cannot_finish_before_its_child():
    story = waiting()
    story.do(c.Say("How is it going?"))
    story.do(c.Admit())

    assert story.do(reply(story.task, Role.EXECUTOR, text="All done.")) == ["model_replied"]
    assert story.task.waits_for_children


def test_what_a_child_spends_comes_off_its_parents_budget():
    story = waiting(budget=Budget(usd=1))
    assert story.task.children[0].brief.budget.usd == 0.49

    story.do(c.RecordFamily(e.ChildEnded("child", Status.COMPLETED, "Done.", usd=0.99)))
    story.do(c.Admit())

    assert story.task.status == "NEEDS_HELP"
    assert "$1.01 of its budget of $1 (usd), with the tasks that it handed over" in story.task.reason


def test_nothing_is_handed_over_after_a_cancel():
    story = Story().at_work("answer")
    story.click()
    story.do(c.Cancel())

    story.do(
        c.RecordResults(story.task.pending.reply, (OK,), orders={0: e.ChildOrdered("c", e.TaskCreated(""))})
    )

    assert story.task.children == ()
    assert story.log[-1].event.result.outcome == "not_run"


def test_a_cancelled_parent_is_over_only_once_its_children_are_cancelled():
    story = waiting()
    story.do(c.Cancel())
    assert not is_over(story.task)

    story.do(c.RecordFamily(e.ChildDismissed("child")))

    assert is_over(story.task)


def test_a_child_that_is_dismissed_before_it_exists_can_never_start():
    brief, story = e.TaskCreated("Help.", parent=Parent("t", 1)), Story()
    story.task = type(story.task)("child")

    assert story.do(c.Dismiss(brief)) == ["task_created", "task_cancelled"]
    assert story.do(c.Create(brief)) == []
    assert story.duties == {"report"}


def test_a_task_that_needs_a_computer_and_has_none_stops_with_a_report():
    story = Story(computerless=True)
    story.do(c.Admit())

    assert story.do(planned(story.task))[-1] == "task_failed"
    assert "It needs a computer" in story.task.report


def test_memory_that_a_follow_up_has_overtaken_costs_its_money_and_nothing_else():
    story = Story(session="s").at_work("answer")
    story.attempt("success")
    late = c.RecordMemory(
        owed_to_memory(story.task), e.CarryOverMade("Old."), reply(story.task, Role.SUMMARIZER).reply
    )
    story.do(c.Say("One more thing."))
    story.do(c.Admit())
    plan = planned(story.task, "answer")

    assert story.do(late) == ["model_replied"]
    assert story.do(plan) == ["model_replied", "plan_made"]
    assert (story.task.carry_over, story.task.usage_by_role["summarizer"].usd) == (None, 0.01)


def test_a_task_at_work_cannot_change_workspace_but_can_change_place():
    story = Story().at_work()

    with pytest.raises(c.Forbidden, match="at work"):
        story.do(c.Move("other"))
    assert story.do(c.Move("default", 2.0)) == ["task_moved"]


@pytest.mark.parametrize(
    ("text", "lessons"),
    [
        ("none", ()),
        ("**None.**", ()),
        (
            "Lessons:\n\n- Log in  first.\n2) 3 tries lock it.\n* log in first.",
            ("log in first.", "3 tries lock it."),
        ),
        ("None of the forms save by themselves.", ("None of the forms save by themselves.",)),
        ("\n".join("abcdefg"), tuple("abcde")),
        ("x" * 600, ("x" * 499 + "…",)),
    ],
)
def test_lessons_are_read_as_models_write_them(text, lessons):
    assert lessons_in(text) == lessons


def test_a_full_notebook_drops_its_oldest_lesson_but_none_that_a_person_edited():
    events = [LessonLearnt(str(n), f"Lesson {n}", "task") for n in range(MAX_LESSONS + 1)]
    events.insert(1, LessonEdited("0", "Mine"))
    notebook = NOTEBOOKS.empty("w")
    for event in events:
        notebook = NOTEBOOKS.after(notebook, event, datetime(2030, 1, 1, tzinfo=UTC), "someone")

    assert [lesson.text for lesson in notebook.lessons[:2]] == ["Mine", "Lesson 2"]
    assert len(notebook.lessons) == MAX_LESSONS
