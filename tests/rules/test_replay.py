"""Forking at every version of seeded histories, and putting those histories to the rules again."""

from datetime import timedelta

import pytest
from msgspec.structs import replace

from deskhand.events import commands as c
from deskhand.events import decide, decide_workers
from deskhand.events import task_events as e
from deskhand.events.forks import opening_of_fork, what_comes_along
from deskhand.events.redecide import disagreements
from deskhand.events.values import Call, File, Result, Role, Usage, Wanted
from deskhand.llm import briefing
from tests.rules.chance import Chance
from tests.rules.story import BLOB, NEEDS_APPROVAL, Story, reply


class WithCauses(Story):
    """Its appends can be told apart, as real ones can."""

    def do(self, command):
        self.now += timedelta(microseconds=1)
        before, types = len(self.log), super().do(command)
        self.log[before:] = [replace(each, cause=f"request:{before}") for each in self.log[before:]]
        return types


def lived(seed):
    chance = Chance(seed)
    chance.story.__class__ = WithCauses
    return chance.live().log


@pytest.fixture(scope="module")
def logs():
    return [lived(seed) for seed in range(40)]


def fork_of(story, instruction=None, **brief):
    return Story("fork", opening_of_fork(story.task, story.log, instruction), **brief)


@pytest.mark.parametrize("one_in", [25, pytest.param(1, marks=pytest.mark.thorough)])
def test_a_fork_from_any_version_ends_and_runs_and_pays_for_only_what_is_its_own(logs, one_in):
    moments = set()
    for log in logs[:20]:
        for at in range(1, len(log) + 1):
            chance = Chance(at).fork(log, at)
            born = chance.story.task
            assert (born.pending, born.held, born.lease, born.children) == (None, None, None, ())
            assert (born.usage, born.turns, chance.story.duties) == (Usage(), 0, {"admit"})
            own = chance.live().log if at % one_in == 0 else []
            for each in own:
                if isinstance(each.event, e.ActionFinished | e.CallBegun):
                    assert isinstance(own[each.event.reply - 1].event, e.ModelReplied)
            moments.add(type(log[at - 1].event))
    assert {e.ApprovalRequested, e.CallBegun, e.ChildStarted, e.TaskCompleted, e.SummaryMade} <= moments


def test_a_fork_is_told_of_calls_without_a_result_and_of_what_the_original_did_later():
    story = Story().at_work(steps=2)
    story.attempt("success")
    story.do(reply(story.task, Role.EXECUTOR, None, NEEDS_APPROVAL, calls=(Call("1", "pay", {}),)))
    then = story.task
    for command in (c.Approve(), c.Admit()):
        story.do(command)
    story.clicked()

    fork = Story("fork", opening_of_fork(then, story.log, "Pay less.")).task

    assert (fork.step, fork.step_reports, fork.phase) == (1, ("I did it.",), "working")
    assert "Call (unknown): pay {} -> It had not been run" in briefing.the_summary(fork)
    told = briefing.the_request(fork)
    assert told.index("It went on to run 1 more action.") < told.index("Pay less.")


def test_a_fork_of_a_completed_task_has_its_files_and_takes_an_instruction_as_a_follow_up():
    story = Story().at_work()
    story.attempt("success")
    story.computer(e.OutputsCollected((File("a", BLOB),)))

    plain, told = fork_of(story).task, fork_of(story, "More.").task

    assert (plain.phase, plain.step_reports, plain.outputs) == ("working", (), story.task.outputs)
    assert (told.phase, told.planning_for, told.step_reports) == ("planning", "follow_up", ("I did it.",))
    named = replace(plain.brief, computer=Wanted("1", "desk", "persistent"))
    assert "~/outputs with 1 result file:" in what_comes_along(named, plain.fork)[1]
    assert "desk is not rewound" in what_comes_along(named, plain.fork)[2]


def test_a_plan_that_was_never_approved_is_not_run_by_a_fork():
    story = Story(approve_plan=True).at_work("answer")
    story.do(c.Cancel())

    assert fork_of(story, approve_plan=True).do(c.Admit()) == ["task_admitted", "approval_requested"]


def test_the_account_of_a_long_task_is_bounded_and_ends_with_its_latest_work():
    story = Story(budget=e.Budget(100, 1000)).at_work()
    for number in range(300):
        story.do(reply(story.task, Role.EXECUTOR, calls=(Call("1", "bash", {"command": number}),)))
        story.do(c.RecordResults(story.task.pending.reply, (Result("ok", f"{'x' * 9000} end {number}"),)))

    text = fork_of(story).task.fork.text

    assert (len(text) < 26_000, text.endswith("end 299"), "left out" in text[:50]) == (True, True, True)


@pytest.mark.thorough
def test_todays_rules_agree_with_many_more_histories():
    assert [found for seed in range(50, 600) for found in disagreements(lived(seed))] == []


def test_todays_rules_agree_with_their_own_histories(logs):
    plain = [Chance(seed).live().log for seed in range(40, 50)]
    plain += [Chance(seed).imported().live().log for seed in range(10)]
    forks = [Chance(1).fork(log, len(log) // 2).live().log for log in logs[:10]]
    kept = [Chance(seed).look_after().log[:-1] for seed in range(10)]  # A purge is no decision.

    assert [found for log in (*logs, *plain, *forks, *kept) for found in disagreements(log)] == []


@pytest.mark.parametrize(
    ("module", "rule", "changed", "stored", "today"),
    [
        (decide_workers, "_after_verdict", lambda *_: [], e.TaskFailed, type(None)),
        (decide_workers, "_ask_for_help", lambda *_: [], e.HelpNeeded, type(None)),
        (decide_workers, "_is_late", lambda *_: False, e.ModelReplied, e.ModelReplied),
        (decide_workers, "_intent_for", lambda *_: "research", e.PlanMade, e.PlanMade),
        (decide, "spent_limit", lambda *_: "Spent.", type(None), e.HelpNeeded),
    ],
)
def test_a_changed_rule_is_caught(logs, monkeypatch, module, rule, changed, stored, today):
    monkeypatch.setattr(module, rule, changed)

    found = {(type(each.stored), type(each.today)) for log in logs for each in disagreements(log)}

    assert (stored, today) in found
