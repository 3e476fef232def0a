"""A routine's file: what is written reads back the same, and what is wrong is named with its line."""

import random
import re
from pathlib import Path

import pytest

from deskhand.events.script import Param, RoutineStep, Script, Sign, Target
from deskhand.events.team.routines import MOST_FILE_BYTES
from deskhand.routines.file import BadFile, read_routine, write_routine
from deskhand.runtime.saved import decode_saved
from tests.support.routine_files import GREETING, clicking, png

SAVE = Target("button", "Save")
AWKWARD = [
    *"a é𝒳😀'\"#:-|>&*!%@`[]{},?\\\t\n\r\x1b\x7f\x85\xa0\u2028\ufeff",
    "007",
    "no",
    "null",
    "---",
    "...",
]


def with_steps(*lines, top=""):
    return f"format: 1\n{top}steps:\n" + "".join(f"- {line}\n" for line in lines)


def only_step(line):
    [step] = read_routine(with_steps(line))[0].steps
    return step


def test_a_script_is_written_in_one_short_and_stable_form():
    script = Script(
        "Add {{code}}.",
        (Param("code", "007"),),
        key="code",
        setup=(RoutineStep("open", text="http://crm.example/"),),
        between=(),
        steps=(
            RoutineStep("fill", Target("textbox", "Code"), "{{code}}"),
            RoutineStep("click", Target("link", "More")),
            RoutineStep("click", SAVE, check=(Sign(text="Saved"),), commits=True),
        ),
        verify="grep -q {{code}} list",
    )

    assert write_routine(script, {}).partition("\n")[2] == (
        "format: 1\ndescription: Add {{code}}.\nparams:\n- {name: code, example: '007'}\nkey: code\n"
        "verify: |-\n  grep -q {{code}} list\n\n"
        "setup:\n- do: open\n  text: http://crm.example/\n\nbetween: []\n\n"
        "steps:\n- do: fill\n  target: {role: textbox, name: Code}\n  text: '{{code}}'\n"
        "- do: click\n  target: {role: link, name: More}\n  commits: false\n"
        "- do: click\n  target: {role: button, name: Save}\n  check:\n  - {text: Saved}\n  commits: true\n"
    )


def test_whatever_its_texts_a_script_reads_back_as_it_was():
    chance = random.Random(9)

    def text():
        return "".join(chance.choices(AWKWARD, k=chance.randint(1, 6))).replace("{{", "{ {")

    for _ in range(300):
        sign = Sign(text=text(), control=Target("textbox", text()), holds=chance.choice(["", None, text()]))
        steps = (
            RoutineStep("type", text=text(), guard=(sign,), note=text(), commits=chance.random() < 0.5),
            RoutineStep("click", Target(picture="p", at=(3, -4)), times=2),
            RoutineStep("edit", arguments={"command": "create", "path": text(), text(): text()}),
            RoutineStep("run_python", text=text(), commits=True),
        )
        params = (Param("a b", text(), chance.choice(["", None, text()])),)
        script = Script(text(), params, between=chance.choice([None, (), steps]), steps=steps, patience_s=2.5)

        assert read_routine(decode_saved(write_routine(script, {"p": png()}).encode())) == (
            script,
            {"p": png()},
        )


@pytest.mark.parametrize("value", ["007", "no", "1e3", "0x1F", "null", "~", "12:30", "2026-01-02", "1_000"])
def test_a_value_is_the_text_that_was_written(value):
    assert only_step(f"do: type\n  text: {value}").text == value


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.replace("\n", "\r\n").encode("utf-16"),
        lambda text: text.encode("cp1252"),
        lambda text: f"---\n{text}\n\n".encode(),
    ],
)
def test_a_file_as_editors_save_it_reads_like_a_clean_one(saved):
    text = GREETING.replace("Ada", "Zoë")

    assert read_routine(decode_saved(saved(text))) == read_routine(text)


@pytest.mark.parametrize(
    ("line", "commits"),
    [
        ("{do: click, target: {role: button, name: Save}}", True),
        ("{do: click, target: {name: Save}, commits: }", True),
        ("{do: click, target: {role: button, name: Save}, commits: false}", False),
        ("{do: click, target: {role: textbox, name: City}}", False),
        ("{do: press, text: Return}", True),
        ("{do: press, text: ctrl+enter}", True),
        ("{do: press, text: Tab}", False),
        ('{do: type, text: "yes\\n"}', True),
        ("{do: type, text: yes}", False),
        ("{do: run, text: ./post}", True),
        ("{do: fill, target: {name: City}, text: Rome, commits: yes}", True),
    ],
)
def test_a_step_that_could_submit_counts_as_submitting_unless_it_says_otherwise(line, commits):
    assert only_step(line).commits is commits


ONE = "{do: press, text: Tab}"
LAUGHS = "format: 1\na: &a [x, x]\nb: [*a, *a]\n"


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("", "The file is empty"),
        ("name,city\nAda,Rome\n", "It is not a routine"),
        ("format: 1\nsteps: \x00", "not a text file"),
        ("format: 2\nsteps: []", "Line 1: this deskhand reads format 1 only"),
        ("format: 1\nsteps:\n\t- do: x", "Line 3: it is not YAML"),
        (f"```yaml\n{GREETING}```", "Take the ``` lines out"),
        (GREETING.replace("key: ", "key:\xa0"), "Line 6 has a no-break space"),
        (LAUGHS, "Line 2: anchors, aliases and tags"),
        (with_steps("{do: type, text: !!python/name:os.system }"), "Line 3: anchors, aliases and tags"),
        (with_steps(ONE) + "---\nformat: 1\n", "Line 4: a second document"),
        (with_steps(ONE) + "steps: []\n", "Line 4: `steps` is given twice, first on line 2"),
        (
            with_steps(ONE, "do: type\n  txet: a"),
            "Line 5: there is no field `txet` here. Did you mean `text`?",
        ),
        (with_steps("do: clik"), "Line 3: `do` cannot be “clik”. Did you mean `click`?"),
        (with_steps("text: a"), "Line 3: each of `steps` needs `do`"),
        (with_steps("do: type\n  text: {{name}}"), "Line 4: text that starts with {{ must be in quotes"),
        (with_steps("do: type\n  text: Order #5"), "Line 4: # ends `text` here"),
        (with_steps("do: type\n  text: [a]"), "Line 4: `text` takes one value"),
        (with_steps('{do: type, text: "\\0"}'), "Line 3: `text` holds a NUL"),
        (with_steps("{do: pause, times: 1.5}"), "`times` must be a whole number"),
        (with_steps("{do: pause, times: 0}"), "needs `times` from 1 to 300"),
        (with_steps("{do: pause, optional: maybe}"), "`optional` must be true or false"),
        ("format: 1\nsteps:\n", "at least one step"),
        (with_steps(ONE, "{do: fill, text: a}"), "Line 4: step 2 of `steps` (fill) needs `target`"),
        (with_steps("{do: click, target: {near: Ada}}"), "nothing to find it by"),
        (with_steps("{do: click, target: {}}"), "nothing to find it by"),
        (with_steps("{do: drag, target: {name: a}}"), "needs `to`"),
        (with_steps("{do: type, text: a, into: b}"), "has no use for `into`"),
        (with_steps("{do: tick, target: {name: a}, text: perhaps}"), "one of: yes, no"),
        (with_steps("{do: read, into: ref, text: Reference}"), "a `text` that has {{ref}} once"),
        (with_steps("{do: pause, check: [{}]}"), "an empty guard or check"),
        (with_steps("{do: run, text: ls, check: [{text: a}]}"), "does not look at the screen"),
        (with_steps("{do: type, text: '{{City}}'}", top="params: [{name: city}]\n"), "Did you mean city?"),
        (
            with_steps("{do: pause, guard: [{text: '{{a|upper}}'}]}", top="params: [{name: a}]\n"),
            "filter upper",
        ),
        (
            with_steps("{do: type, text: '{{r}}'}", "{do: read, into: r, text: '{{r}}'}"),
            "not been read before",
        ),
        (
            with_steps(
                "{do: type, text: '{{r}}'}", top="setup: [{do: read, into: r, text: '{{r}}'}]\nbetween: []\n"
            ),
            "not been read before",
        ),
        (with_steps(ONE, top="verify: test {{code}}\n"), "Line 2: `verify` uses {{code}}"),
        (with_steps(ONE, top="key: code\n"), "Line 2: `key` must be one of the parameters"),
        (with_steps(ONE, top="params:\n- name: a b\n- name: A_B\n"), "Line 4: a b and A_B count as one name"),
        (with_steps(ONE, top="params: [{name: a=b}]\n"), "a parameter's name must be"),
        (with_steps(ONE, top="patience_s: 9999\n"), "Line 2: `patience_s` must be from 0.5 to 300"),
        (with_steps(*[ONE] * 501), "may have 500 steps"),
        ("format: 1\nsteps: " + "[" * 20 + "]" * 20, "nested over 10 deep"),
        ("format: 1\nsteps: " + "[" * 100_000, "Line 2: it is "),
        (
            with_steps("{do: click, target: {picture: gone}}"),
            "the picture gone, which is not under `pictures`",
        ),
        (clicking().rstrip() + "?\n", "Line 7: the picture save is not base64"),
        (clicking(picture=png(kind="JPEG")), "Line 7: the picture save is not a whole PNG"),
        (clicking(picture=png()[:-20]), "not a whole PNG"),
        (clicking(picture=png((5000, 1))), "4096 pixels a side"),
    ],
    ids=lambda each: re.sub(r"\W+", " ", each)[-40:],
)
def test_a_fault_is_named_with_its_place(text, said):
    with pytest.raises(BadFile, match=re.escape(said)):
        read_routine(text)


def test_a_file_past_the_limit_is_refused_unread():
    with pytest.raises(BadFile, match="over 16 MiB"):
        read_routine(GREETING + "#" * MOST_FILE_BYTES)


def test_the_manuals_example_is_a_sound_routine():
    manual = (Path(__file__).parents[2] / "docs/routines.md").read_text()

    script, _ = read_routine(re.search(r"```yaml\n(.*?)```", manual, re.DOTALL)[1])

    assert [step.commits for step in script.steps] == [False, False, True, False]
