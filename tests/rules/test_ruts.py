"""Being stuck goes to the reflector; honest waiting does not."""

from itertools import cycle, islice, repeat

import pytest

from deskhand.events import commands as c
from deskhand.events.values import Blob, Call, Result, Role
from tests.rules.story import CLICK, Story, judged, reply


def screen_call(name, **input):
    return Call("toolu_1", name, input, "computer")


def shell_call(command):
    return Call("toolu_1", "bash", {"command": command})


def on(screen):
    return Result("ok", "OK", before=Blob(screen, 1))


def turns_until_stuck(story, actions, seconds_each=2):
    for number, (call, result) in enumerate(actions, start=1):
        story.do(reply(story.task, Role.EXECUTOR, calls=(call,)))
        story.later(seconds_each)
        if "attempt_ended" in story.do(c.RecordResults(story.task.pending.reply, (result,))):
            return number
    return None


WAIT, ENTER = screen_call("wait", duration=5), screen_call("key", text="Return")


@pytest.mark.parametrize(
    ("loop", "turns"),
    [
        ([(CLICK, on("a"))], 5),
        ([(CLICK, on("caret")), (CLICK, on("no caret"))], 7),
        ([(CLICK, on("closed")), (ENTER, on("open")), (screen_call("type", text="x"), on("closed"))], 9),
        ([(CLICK, on("a")), (screen_call("screenshot"), on("a"))], 9),
        ([(shell_call("make"), Result("failed", "No rule."))], 5),
    ],
)
def test_the_same_actions_with_no_change_go_to_the_reflector(loop, turns):
    story = Story().at_work()

    assert turns_until_stuck(story, islice(cycle(loop), 40)) == turns
    assert story.duties == {"judge"}
    assert loop[0][0].name in story.task.attempt.stuck


@pytest.mark.parametrize(
    "actions",
    [
        [(CLICK, on(f"page {number}")) for number in range(60)],
        [(WAIT, on(f"{percent} %")) for percent in range(100)],
        [(WAIT, on("spinner"))] * 20,
        [(CLICK, on("not yet")), (WAIT, on("not yet"))] * 10,
        [(shell_call("sleep 5; cat status"), Result("ok", "running"))] * 20,
        [
            each
            for n in range(30)
            for each in ((shell_call(f"edit {n}"), on("")), (shell_call("test"), on("")))
        ],
    ],
)
def test_progress_and_waiting_carry_on(actions):
    assert turns_until_stuck(Story().at_work(), actions, seconds_each=5) is None


def test_waiting_for_five_minutes_with_no_change_is_stuck_too():
    assert turns_until_stuck(Story().at_work(), repeat((WAIT, on("frozen")), 40), seconds_each=30) == 12


def test_a_message_gives_the_executor_a_new_start():
    story = Story().at_work()
    turns_until_stuck(story, [(CLICK, on("a"))] * 4)

    story.do(c.Say("Keep clicking."))

    assert turns_until_stuck(story, [(CLICK, on("a"))] * 9) == 5


def test_a_stuck_executor_that_has_in_fact_finished_is_reported_in_the_reflectors_words():
    story = Story().at_work("answer")
    turns_until_stuck(story, [(CLICK, on("a"))] * 9)

    story.do(judged(story.task, "success"))

    assert (story.task.status, story.task.report) == ("COMPLETED", "Because.")


def test_a_message_is_heard_before_the_executor_counts_as_stuck():
    story = Story().at_work()
    story.do(reply(story.task, Role.EXECUTOR, calls=(CLICK,) * 6))
    story.do(c.Say("Try the menu."))

    story.do(c.RecordResults(story.task.pending.reply, (on("a"),) * 6))

    assert story.duties == {"turn"}
