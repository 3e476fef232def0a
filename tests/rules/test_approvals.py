"""Plans and actions that wait for a person, and the operator's rules."""

import pytest

from deskhand.events import commands as c
from deskhand.events import task_events as e
from deskhand.events.values import Budget, Call
from deskhand.events.views import view_task
from deskhand.runtime.errors import SetupError
from deskhand.tools.approvals import approval_for, load_rules
from tests.rules.story import CLICK, NEEDS_APPROVAL, Story, planned

RULES = """
# Für alle.
[[approve]]
tool = "bash"
pattern = '\\brm\\b'
reason = "It löscht."

[[approve]]
tool = "computer"
pattern = '^ctrl\\+enter$'
"""


def waiting_to_click():
    story = Story().at_work()
    story.click(NEEDS_APPROVAL)
    return story


def test_a_plan_gets_no_computer_until_it_is_approved_and_a_rejection_costs_no_replan():
    story = Story(approve_plan=True)
    story.do(c.Admit())
    assert story.do(planned(story.task))[-1] == "approval_requested"
    assert story.duties == set()

    story.do(c.Reject("Ask first."))
    story.do(c.Admit())
    story.do(planned(story.task, "answer", steps=2))
    story.do(c.Approve())
    story.do(c.Admit())

    task = story.task
    assert (story.duties, task.intent, len(task.plan), task.replans) == ({"turn"}, "answer", 2, 0)
    assert task.messages == ("Ask first.",)


def test_held_calls_are_shown_and_run_once_approved_and_admitted():
    story = waiting_to_click()
    assert (story.duties, view_task(story.task).approval.calls) == ({"expire"}, (CLICK,))

    story.do(c.Approve())
    assert story.duties == {"admit"}
    story.do(c.Admit())

    assert story.duties == {"act"}


@pytest.mark.parametrize("answer", [c.Reject("No."), c.Say("Yes, approved."), c.Cancel()])
def test_nothing_but_approval_lets_them_run(answer):
    story = waiting_to_click()

    story.do(answer)

    assert [deed.result.outcome for deed in story.task.deeds] == ["not_run"]


def test_a_message_that_overtakes_an_approval_stops_the_calls():
    story = waiting_to_click()
    story.do(c.Approve())

    story.do(c.Say("No, wait."))
    story.do(c.Admit())

    assert (story.duties, story.task.deeds[0].result.outcome) == ({"turn"}, "not_run")


def test_an_approval_does_not_carry_over_to_another_computer():
    story = waiting_to_click()
    story.later(1800)
    story.computer(e.ComputerExpired())

    assert story.do(c.Approve()) == ["approval_given", "action_finished"]
    assert story.task.deeds[0].result.outcome == "not_run"


@pytest.mark.parametrize("answer", [c.Approve, lambda seen: c.Reject("", seen)])
def test_an_answer_to_an_earlier_request_is_refused(answer):
    story = waiting_to_click()
    seen = story.task.version
    story.do(c.Approve(seen))
    story.do(c.Admit())
    story.clicked()
    story.click(NEEDS_APPROVAL)

    with pytest.raises(c.Forbidden, match="not what you saw"):
        story.do(answer(seen))


def test_a_message_to_a_result_under_review_withdraws_it_even_with_the_budget_spent():
    story = Story(review=True, budget=Budget(turns=1)).at_work("answer")
    story.attempt("success")

    story.do(c.Say("Shorter."))

    with pytest.raises(c.Forbidden):
        story.do(c.Approve())


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_rules_mark_calls_by_tool_and_pattern(tmp_path, encoding):
    (tmp_path / "rules").write_bytes(RULES.replace("\n", "\r\n").encode(encoding))
    calls = [
        Call("1", "bash", {"command": "ls firm"}),
        Call("2", "bash", {"command": "cd x\nRM -r y"}),
        Call("3", "run_python", {"code": "rm = 1"}),
        Call("4", "key", {"text": "Ctrl+Enter"}, "computer"),
        Call("5", "request_approval", {}),
    ]

    rules = load_rules(tmp_path / "rules")

    assert approval_for(calls, rules).marked == (1, 3, 4)
    assert "It löscht." in approval_for(calls, rules).reason
    assert approval_for(calls[:1], rules) is None


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('[[approve]]\ntool = "bsah"', "Use bash"),
        ('[[approve]]\ntool = "bash"\npattern = "("', "not a regular expression"),
        ('[[approve]]\ntool = "bash"\npattern = "\\brm"', "single quotes"),
        ('[[approve]]\ntool = "bash"\npatern = "rm"', "patern"),
        ('[[aprove]]\ntool = "bash"', "aprove"),
        ("tool: bash", r"\[\[approve\]\]"),
    ],
)
def test_a_rule_that_would_guard_nothing_is_refused(tmp_path, text, words):
    (tmp_path / "rules").write_text(text)

    with pytest.raises(SetupError, match=words):
        load_rules(tmp_path / "rules")
