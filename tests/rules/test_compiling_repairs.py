"""What a repair changes in a routine, and what it never loses."""

import pytest
from msgspec.structs import replace

from deskhand.events import task_events as e
from deskhand.events.script import ROUTINE_CALL, Play, Sign
from deskhand.events.values import Call, Control, PageSeen, Played, Result, Trace
from deskhand.routines.checking import check_script
from deskhand.routines.compiling import Uncompilable, mend
from tests.rules.lessons import EMAIL, NAME, SAVE, SAVED, URL, Lesson, frames, words

ROW = {"name": "Bo Ek", "email": "bo@x.test"}
TAUGHT = Lesson().open().form().call("request_approval", reply=50, reason="Ask").save(reply=50).compile()
FILL_NAME, FILL_EMAIL, CLICK_SAVE = words(TAUGHT.script.steps)
GOT_IT, REGISTER = Control("button", "Got it", (0, 0, 9, 9)), replace(SAVE, name="Register")
NAME_STEP, EMAIL_STEP, SAVE_STEP = 1, 2, 3


def stumbled(step, reached="guard", *shown, lesson=None):
    lesson = lesson or Lesson(play=Play("r", "add", 1, TAUGHT.script, values=ROW)).then(e.PlayStarted(()))
    trace = Trace(PageSeen(URL, "Customers"), PageSeen(URL, "Customers", shown))
    lesson.then(e.StepBegun(step, "step", Call("", ROUTINE_CALL, {})))
    lesson.call(ROUTINE_CALL, Result("failed", "", trace=trace, played=Played(reached)))
    return lesson.then(e.PlayStumbled(step, "", "model"))


def accepted(lesson):
    step = [each.step for each in lesson.events if isinstance(each, e.PlayStumbled)][-1]
    return lesson.then(e.StepJudged(step, "success", ""))


def mended(lesson):
    compiled = mend(accepted(lesson).history, frames, TAUGHT.script, TAUGHT.pictures)
    check_script(compiled.script, compiled.pictures)
    assert any(step.commits and step.approval == "Ask" for step in compiled.script.steps)
    return compiled.script.steps


def test_each_repaired_step_is_replaced_with_the_rows_values_as_holes():
    lesson = accepted(stumbled(EMAIL_STEP).fill(replace(EMAIL, name="Mail"), "bo@x.test"))
    steps = mended(stumbled(SAVE_STEP, lesson=lesson).click(REGISTER, sent=True))
    assert words(steps) == [
        FILL_NAME,
        "Fill the textbox “Mail” with “{{email}}”",
        "Click the button “Register”!",
    ]
    assert steps[-1].check == (Sign(text="Customer saved"),)


@pytest.mark.parametrize("runs_ahead", [False, True])
def test_what_only_cleared_the_way_is_optional_and_the_old_step_stays(runs_ahead):
    lesson = stumbled(NAME_STEP).click(GOT_IT).fill(NAME, "Bo Ek")
    if runs_ahead:
        lesson.fill(EMAIL, "bo@x.test").click(REGISTER, sent=True, appeared=SAVED)
    steps = mended(lesson)
    assert (words(steps[:1]), steps[1:]) == (["Click the button “Got it”?"], TAUGHT.script.steps)


def test_a_new_question_after_the_step_is_answered_each_time():
    steps = mended(stumbled(SAVE_STEP, "check").click(replace(GOT_IT, name="Yes"), sent=True, appeared=SAVED))
    assert words(steps[2:]) == [CLICK_SAVE, "Click the button “Yes”!"]
    assert [step.check for step in steps[2:]] == [(), (Sign(text="Customer saved"),)]


def test_new_wording_renews_the_check():
    steps = mended(stumbled(SAVE_STEP, "check", "Bo Ek", "All done", "Reference: R-00009"))
    assert steps[-1] == replace(TAUGHT.script.steps[-1], check=(Sign(text="All done"),))


@pytest.mark.parametrize(
    ("lesson", "cause"),
    [
        (stumbled(SAVE_STEP), "did nothing"),
        (stumbled(SAVE_STEP, "check", "R-00009"), "Nothing steady"),
        (stumbled(EMAIL_STEP).fill(replace(EMAIL, name="Mail"), "BO@X.TEST"), "does not use email"),
        (stumbled(SAVE_STEP).fill(replace(NAME, name="Initials"), "BE").save(), "right for this row alone"),
    ],
)
def test_a_repair_that_would_not_serve_another_row_is_not_kept(lesson, cause):
    with pytest.raises(Uncompilable, match=cause):
        mended(lesson)
