"""What a task's log compiles to, in the many ways that a job can be taught."""

import io
import random
from collections import Counter

import pytest
from msgspec.structs import replace
from PIL import Image

from deskhand.events import task_events as e
from deskhand.events.script import Param, RoutineStep, Sign, Target
from deskhand.events.values import Blob, Control, File, Gesture, PageSeen, Result, Trace, Window
from deskhand.routines.checking import check_script
from deskhand.routines.compiling import Uncompilable, Wishes, compile_task, propose_params
from deskhand.routines.preparing import on_screen, try_values
from deskhand.routines.templates import Unfit
from tests.rules.lessons import (
    CITY,
    EMAIL,
    NAME,
    NEWS,
    PASSWORD,
    SAVE,
    SAVED,
    TERMINAL,
    URL,
    VALUES,
    Lesson,
    frames,
    holding,
    words,
)

FILLS = ["Fill the textbox “Full name” with “{{name}}”", "Fill the textbox “Email” with “{{email}}”"]
FORM = [*FILLS, "Click the button “Save”!"]
NAMED, MAILED = holding(NAME, "Ann Lee"), holding(EMAIL, "ann@x.test")
RETRY = e.StepJudged(0, "retry", "Not yet.")
LINK = Control("link", "Help", (400, 200, 40, 20))
STYLES = {
    "click then type": lambda: Lesson().open().form().save(),
    "xdg-open": lambda: Lesson().bash(f"nohup xdg-open '{URL}' >/dev/null 2>&1 & sleep 3").form().save(),
    "address bar": lambda: Lesson().key("ctrl+l").type(f"{URL}\n", None, None).form().save(),
    "a click on the address bar": lambda: (
        Lesson().click(at=(500, 60)).key("ctrl+a").type(URL).key("Return").form().save()
    ),
    "tab keys": lambda: (
        (Lesson().open().key("Tab").type("Ann Lee", NAMED).key("Tab", NAMED).type("ann@x.test", MAILED))
        .key("Tab", MAILED)
        .key("Return", SAVE, appeared=SAVED, sent=True)
    ),
    "one type": lambda: Lesson().open().type("Ann Lee\tann@x.test", NAMED, MAILED).save(),
    "in two halves": lambda: (
        Lesson().open().fill(NAME, "Ann").type(" Lee", NAMED).fill(EMAIL, "ann@x.test").save()
    ),
    "select all": lambda: (
        (Lesson().open().fill(NAME, "Bob").key("ctrl+a", NAME).type("Ann Lee", NAMED))
        .fill(EMAIL, "ann@x.test")
        .save()
    ),
    "backspace": lambda: (
        Lesson().open().fill(NAME, "Ann Leee").key("BackSpace", NAMED).fill(EMAIL, "ann@x.test").save()
    ),
    "triple click": lambda: (
        Lesson().open().form(email="no").click(EMAIL, "triple_click").type("ann@x.test", MAILED).save()
    ),
    "looks and waits": lambda: (
        (
            Lesson()
            .bash("ls ~ | head; cat a 2>&1")
            .open()
            .wait(2)
            .call("screenshot", toolset="computer")
            .form()
        )
        .call("scroll", Lesson().spot(), "computer", scroll_direction="down", scroll_amount=5)
        .save()
        .wait(3)
    ),
    "failed calls": lambda: (
        (Lesson().bash("firefox", 127).open().call("key", Result("failed", "No."), "computer", text="x"))
        .call("bash", Result("not_run", ""), command="rm a")
        .form()
        .save()
    ),
    "abandoned": lambda: Lesson().open().fill(NAME, "Bob").click(LINK).then(RETRY).open().form().save(),
    "restarted": lambda: Lesson().open().fill(EMAIL, "b").then(e.DesktopRestarted(2)).open().form().save(),
    "refused, put right": lambda: (
        Lesson().open().form(email="ann").save("That is no email address.").then(RETRY).open().form().save()
    ),
    "refused, and back by a link": lambda: (
        Lesson().open().form(email="ann").save("That is no email address.").click(LINK, url=URL).form().save()
    ),
    "held back by the page": lambda: (
        Lesson().open().fill(NAME, "Ann Lee").click(SAVE).fill(EMAIL, "ann@x.test").save()
    ),
    "a look at the end": lambda: Lesson().open().form().save().open(f"{URL}customers/17"),
}


@pytest.mark.parametrize("style", STYLES)
def test_every_way_of_teaching_a_form_gives_the_same_routine(style):
    script = STYLES[style]().compile().script
    assert (words(script.setup), words(script.between), words(script.steps)) == (
        [f"Open {URL}"],
        [f"Open {URL}"],
        FORM,
    )
    assert script.steps[-1].check == (Sign(text="Customer saved"),)


def test_a_log_of_an_earlier_release_compiles():
    lesson = Lesson(traced=False).open().click(NAME).type("Ann Lee\tann@x.test").click(SAVE).wait(2)
    script = lesson.compile().script
    assert words(script.steps) == [FILLS[0], "Press Tab", "Type “{{email}}”", FORM[2], "Wait 2 s"]
    assert script.steps[2].guard == (Sign(window="Chromium", title="Customers"),)


def test_lists_boxes_and_a_text_of_several_lines():
    note = Control("textbox", "Note", (0, 0, 9, 9), kind="text")
    lesson = (
        Lesson().open().click(holding(CITY, "Rome")).click(holding(CITY, "Oslo")).click(holding(NEWS, "yes"))
    )
    lesson.type("One\nTwo", holding(note, "One"), holding(note, "One\nTwo")).save()
    assert words(lesson.compile({"city": "Oslo", "news": "yes", "note": "One\nTwo"}).script.steps)[:3] == [
        "Choose “{{city}}” in the combobox “City”",
        "Set the checkbox “Newsletter” to {{news}}",
        "Fill the textbox “Note” with “{{note}}”",
    ]


def test_typing_after_what_a_field_came_with_does_not_replace_it():
    lesson = Lesson().open().click(NAME).type("Ann Lee", holding(NAME, "Dr Ann Lee")).save()
    assert words(lesson.compile({"name": "Ann Lee"}).script.steps)[:2] == [
        "Click the textbox “Full name”",
        "Type “{{name}}”",
    ]


def test_a_login_is_set_up_and_its_secret_a_placeholder():
    sign_in = Control("button", "Sign in", (0, 0, 9, 9))
    lesson = (
        Lesson().open(f"{URL}login").fill(replace(NAME, name="User"), "clerk").fill(PASSWORD, "{{secret:PW}}")
    )
    lesson.click(sign_in, sent=True, url=URL, appeared=["New customer"]).form().save()
    assert propose_params(lesson.completed()) == [Param("full_name", "Ann Lee"), Param("email", "ann@x.test")]
    script = lesson.compile(VALUES | {"name": "Ann Lee"}).script
    assert words(script.setup)[2:] == [
        "Fill the password “Password” with “{{secret:PW}}”?",
        "Click the button “Sign in”?",
    ]
    assert all(Sign(control=script.setup[2].target) in step.guard for step in script.setup[1:])
    assert (words(script.between), words(script.steps)) == ([f"Open {URL}"], FORM)
    assert all(step.picture for step in script.steps)


def test_no_picture_follows_a_secret_that_shows():
    compiled = Lesson().open().fill(replace(NAME, name="Token"), "{{secret:KEY}}").form().save().compile()
    assert [bool(step.picture) for step in compiled.script.steps] == [True, False, False, False]
    assert [Image.open(io.BytesIO(png)).size for png in compiled.pictures.values()] == [(360, 140)]


@pytest.mark.parametrize(
    ("appeared", "check"),
    [
        (["Saved Ann Lee as no. 17 on 3 May 2030"], Sign(text="Saved")),
        (["Kunde angelegt", "Ann Lee"], Sign(text="Kunde angelegt")),
        (["New customer", "17 customers"], Sign(url="/save")),
        (["Ticket 9f3a2c was created for ann@x.test"], Sign(text="was created for")),
    ],
)
def test_a_check_is_new_and_holds_nothing_generated(appeared, check):
    script = Lesson().open(URL, "New customer", "16 customers").form().save(*appeared).compile().script
    assert script.steps[-1].check == (check,)


def test_the_row_of_a_value_is_found_by_that_value():
    edit = Control(
        "button", "Delete", (0, 0, 9, 9), near="Ann Lee 2030-01-01 Oslo", handle="row_7", namesakes=4
    )
    lesson = Lesson().open(f"{URL}?q=Ann+Lee").click(edit, sent=True, appeared=["It is gone"])
    script = lesson.compile({"name": "Ann Lee"}).script
    assert (script.setup, script.between, script.steps[0].text) == ((), (), f"{URL}?q={{{{name|url}}}}")
    assert (script.steps[1].target.near, script.steps[1].target.handle) == ("{{name}}", "")


def test_a_browsers_dialog_is_answered_only_while_it_shows():
    lesson = Lesson().open().form().click(SAVE, dialog="Really save Ann Lee?")
    click, answer = lesson.key("Return", sent=True, appeared=SAVED).compile().script.steps[-2:]
    assert click.check == answer.guard == (Sign(text="Really save"),)


def test_a_terminal_is_read_line_after_line():
    lesson = Lesson().bash("xterm &")
    lesson.window = TERMINAL
    lesson.type("ls\n").type("ask\n").type("Ann Lee\n").type("cat >a <<E\nTo ann@x.test\nE\n")
    typed = [step.text for step in lesson.compile().script.steps if step.do == "type"]
    assert typed == ["ask", "{{name|words}}", "cat >a <<E", "To {{email|typed|words}}", "E"]


@pytest.mark.parametrize(
    ("params", "command", "template"),
    [
        (
            {"n": "1"},
            "add http://127.0.0.1:8001/ 1 2>&1 | head -1",
            "add http://127.0.0.1:8001/ {{n}} 2>&1 | head -1",
        ),
        ({"a": "ann", "b": "ann@x.test"}, "add ann@x.test ann anna", "add {{b}} {{a}} anna"),
        ({"a": "O'Neil"}, "add 'O'\\''Neil' \"O'Neil\"", "add '{{a}}' \"{{a}}\""),
        ({"a": "A B"}, "add -d n=A%20B '{{b}}'", "add -d n={{a|url}} '{{'{{'}}b}}'"),
        ({"to": "007", "of": "007"}, "add --of 007 --to 007", "add --of {{of}} --to {{to}}"),
        ({"a": "007", "b": "007"}, "add 007 007", "add {{a}} {{b}}"),
        ({"a": "KEY"}, "add KEY -u '[masked:KEY]'", "add {{a}} -u ''\"${KEY}\"''"),
    ],
)
def test_values_are_found_in_commands(params, command, template):
    script = Lesson().bash(command).compile(params).script
    assert ([(step.text, step.commits) for step in script.steps], script.between) == ([(template, True)], ())


def test_code_and_files_get_the_filter_of_their_place_and_results_are_kept():
    lesson = (
        Lesson(verify="grep -q 'Ann Lee' outputs/a.json").bash("mkdir -p work").bash("date > outputs/when")
    )
    lesson.call("run_python", code="print(open('a').read())").call("run_python", code="save('Ann Lee', 250)")
    lesson.call(
        "str_replace_based_edit_tool", command="create", path="outputs/a.json", file_text='{"n": "Ann Lee"}'
    )
    lesson.then(e.OutputsCollected((File("a.json", Blob("a", 1)),)))
    script = lesson.compile({"name": "Ann Lee", "sum": "250"}).script
    assert words(script.setup) == ["Run: mkdir -p work"]
    assert [step.text for step in script.steps[:2]] == [
        "date > outputs/when",
        "save('{{name}}', {{sum|number}})",
    ]
    assert script.steps[2].arguments["file_text"] == '{"n": "{{name|json}}"}'
    assert (script.makes_files, script.between) == (True, None)
    assert (script.verify, script.description) == ("grep -q '{{name}}' outputs/a.json", "Add {{name}}.")


def test_a_command_that_failed_halfway_is_kept_unless_it_was_done_again():
    kept = Lesson().bash("add 'Ann Lee' && nope", 127).bash("finish").compile({"name": "Ann Lee"})
    assert [step.text for step in kept.script.steps] == ["add '{{name}}' && nope\ntrue", "finish"]
    redone = Lesson().bash("add 'Ann Lee' && nope", 127).bash("add 'Ann Lee'").compile({"name": "Ann Lee"})
    assert [step.text for step in redone.script.steps] == ["add '{{name}}'"]


def test_a_terminal_and_a_native_program_are_guarded_by_their_windows():
    lesson = Lesson().bash("xterm & sleep 2")
    lesson.window = TERMINAL
    script = lesson.click(at=(300, 300)).type("add 'Ann Lee'\n").wait(2).compile({"name": "Ann Lee"}).script
    assert (words(script.setup), script.between) == (["Run: xterm &", "Wait 3 s"], None)
    assert words(script.steps) == ["Type “add '{{name|typed|shell_single}}'”", "Press Return!", "Wait 2 s"]
    assert script.steps[0].guard == (Sign(window="XTerm"),)

    lesson, saved = Lesson().bash("mousepad a &"), Window("a - Mousepad", "Mousepad", (0, 0, 640, 480))
    lesson.window = replace(saved, title="*a - Mousepad")
    compiled = lesson.type("Ann Lee").click(at=(100, 95), to=saved).compile({"name": "Ann Lee"})
    click = compiled.script.steps[1]
    assert (click.commits, click.check) == (True, (Sign(title="*", absent=True),))
    assert click.target.picture in compiled.pictures


def test_a_click_on_nothing_is_left_out_only_before_keys():
    def in_an_editor():
        lesson = Lesson().bash("mousepad &")
        lesson.window = Window("Mousepad", "Mousepad", (0, 0, 1280, 800))
        return lesson

    aimed = in_an_editor().click(at=(1100, 700)).type("Ann Lee").compile({"name": "Ann Lee"})
    assert words(aimed.script.steps) == ["Type “{{name}}”!"]
    with pytest.raises(Uncompilable, match="nothing near it"):
        in_an_editor().type("Ann Lee").click(at=(1100, 700)).compile({"name": "Ann Lee"})


def test_an_approval_goes_to_the_step_that_sends():
    lesson = Lesson().open().form().call("request_approval", reply=50, reason="Save Ann Lee").save(reply=50)
    assert [step.approval for step in lesson.compile().script.steps] == ["", "", "Save {{name}}"]


@pytest.mark.parametrize("how", [{"outputs": {"ref": "R-00001"}}, {"result": {"ref": "R-00001", "ok": True}}])
def test_an_output_is_read_from_its_line_and_can_be_used_later(how):
    lesson = Lesson().open().form().save().bash("note R-00001")
    read, run = lesson.compile(**how).script.steps[-2:]
    assert (read.do, read.into, read.text, run.text) == ("read", "ref", "Reference: {{ref}}", "note {{ref}}")


def test_what_a_person_typed_becomes_parameters_and_a_secret():
    lesson, other = Lesson().open(), Control("textbox", "Town", (0, 0, 9, 9), kind="text")
    typed = [(NAME, 7), (replace(EMAIL, name="Write to", handle=""), 12), (other, 4), (PASSWORD, 9)]
    gestures = [*(Gesture("type", count=count) for _, count in typed), Gesture("click", (1, 1))]
    spots = [
        *(lesson.spot(fields=[field]) for field, _ in typed),
        lesson.spot(SAVE, sent=True, appeared=SAVED),
    ]
    compiled = lesson.then(e.PersonActed(1, tuple(gestures), spots=tuple(spots))).compile()
    texts = [step.text for step in compiled.script.steps]
    assert texts == ["{{name}}", "{{email}}", "{{town}}", "{{secret:PASSWORD}}", ""]
    assert compiled.script.params[-1] == Param("town")
    assert any("secrets set PASSWORD" in note for note in compiled.notes)


def test_a_late_request_and_late_text_belong_to_the_click_before():
    late = Trace(after=PageSeen(URL, "Customers", SAVED), sent=True)
    lesson = Lesson().open().click(LINK).call("wait", Result("ok", "", trace=late), "computer", duration=3)
    step = lesson.form().save("Thanks").compile().script.steps[0]
    assert (step.commits, step.check) == (True, (Sign(text="Customer saved"),))


@pytest.mark.parametrize(
    ("lesson", "wishes", "cause"),
    [
        (Lesson().open().form().save(), {"params": {"city": "Oslo"}}, "“Oslo” of city is in nothing"),
        (
            Lesson().open().form().save(),
            {"params": {"a": "Ann Lee", "b": "Ann Lee"}},
            "a and b have the same",
        ),
        (Lesson().open().form().save(), {"params": {"a": ""}}, "a is empty"),
        (Lesson().open().form().save(), {"key": "code"}, "key code is no parameter"),
        (Lesson().open().form().save(), {"outputs": {"ref": "X-1"}}, "output ref cannot be read"),
        (Lesson().open().form().save(), {"verify": "has {{code}}"}, "uses code"),
        (Lesson().open().form().save().open().form("Bob", "b@x").save(), {}, "sent the form twice"),
        (Lesson().open().call("crm_add", name_="Ann"), {}, "tool crm_add"),
        (Lesson().bash("ls"), {"params": {}}, "only looked"),
        (Lesson().bash("add 7 7"), {"params": {"n": "7"}}, "too short to tell"),
        (Lesson().bash("add Ann Lee"), {"params": {"n": "Ann Lee"}}, "spans several arguments"),
        (Lesson().call("run_python", code="go('[masked:PW]')"), {"params": {}}, "secret PW is written out"),
        (Lesson().open().then(e.PersonActed(1, (Gesture("click", (1, 1)),))), {}, "not all that they did"),
    ],
)
def test_what_cannot_be_a_routine_is_refused_with_the_cause(lesson, wishes, cause):
    with pytest.raises(Uncompilable, match=cause):
        lesson.compile(**wishes)


def test_an_unfinished_task_and_a_dropped_screenshot_are_refused():
    with pytest.raises(Uncompilable, match="Only a completed task"):
        compile_task(Lesson().open().form().history, frames, Wishes())
    with pytest.raises(Uncompilable, match="no longer kept"):
        compile_task(Lesson().open().click(at=(300, 300)).completed(), lambda _: None, Wishes())


def test_the_tasks_own_params_name_what_is_proposed():
    lesson = (
        Lesson('Add "Oslo".', params={"who": "Ann Lee", "idle": "x"}).open().form().save().bash("tag Oslo")
    )
    proposed = {each.name: each.example for each in propose_params(lesson.completed())}
    assert proposed == {"who": "Ann Lee", "email": "ann@x.test", "value": "Oslo"}


def test_a_value_in_other_letters_is_pointed_out():
    notes = Lesson().open().form().fill(replace(NAME, name="Sort as"), "ANN LEE").save().compile().notes
    assert notes == ["“ANN LEE” has what looks like name, but stays the same for every row."]


def test_any_run_gives_a_routine_that_can_be_played_or_a_cause():
    fields, outcomes = (
        [NAMED, MAILED, holding(CITY, "Oslo"), holding(NEWS, "no"), SAVE, LINK, PASSWORD],
        Counter(),
    )
    texts = ["Ann Lee", "ann@x.test\n", "\t", "\n\n", "{{a}}", "{{secret:PW}}", URL, "a\tb", ""]
    lines = [
        "add 'Ann Lee'",
        f"xdg-open {URL} &",
        "sleep 1",
        "xterm &",
        "'",
        "cd a; ls",
        "# no",
        "a <<E",
        "x=1",
    ]
    for seed in range(150):
        pick, lesson = random.Random(seed).choice, Lesson(traced=seed % 4 > 0)
        for _ in range(8):
            seen = pick([{}, {}, {"sent": True, "appeared": SAVED}, {"to": TERMINAL}, {"dialog": "17"}])
            method, *given = pick(
                [
                    ("click", pick(fields)),
                    ("type", pick(texts), pick([*fields, None])),
                    (
                        "key",
                        pick(["Tab", "Return", "ctrl+a Delete", "BackSpace", "ctrl+l", " "]),
                        pick(fields),
                    ),
                    pick([("bash", pick(lines), pick([0, 0, 1])), ("open",), ("wait", 999)]),
                    ("then", pick([RETRY, e.DesktopRestarted(2)])),
                ]
            )
            getattr(lesson, method)(*given, **seen if method in ("click", "type", "key") else {})
        try:
            proposed = propose_params(lesson.completed())
            wishes = Wishes({each.name: each.example for each in proposed})
            check_script(compile_task(lesson.history, lambda _: None, wishes).script, {})
            outcomes["compiled"] += 1
        except Uncompilable:
            outcomes["refused"] += 1
    assert outcomes["compiled"] > 3 * outcomes["refused"] > 0


@pytest.mark.parametrize(
    ("role", "name"), [("canvas", ""), ("image", "Floor plan"), ("clickable", "word " * 20)]
)
def test_places_on_a_surface_are_found_by_picture(role, name):
    surface = Control(role, name, (0, 0, 900, 600), handle="board")
    lesson = Lesson().open().click(surface, at=(90, 95)).type("Ann Lee").click(surface, at=(250, 185))
    steps = lesson.type("ann@x.test").click(surface, at=(410, 305), sent=True).compile().script.steps
    clicks = [step for step in steps if step.do == "click"]
    assert len({step.target.picture for step in clicks} - {""}) == 3
    assert [step.commits for step in clicks] == [False, False, True]


def test_a_field_with_no_label_does_not_depend_on_a_count_beside_it():
    name, email = (replace(each, name="", near="3 entries Name Email", namesakes=1) for each in (NAME, EMAIL))
    steps = Lesson().open().fill(name, "Ann Lee").fill(email, "ann@x.test").save().compile().script.steps
    assert [(step.target.near, step.target.handle) for step in steps[:2]] == [
        ("Name Email", "name"),
        ("Name Email", "email"),
    ]


def test_a_last_step_with_nothing_to_show_is_noted_though_a_wait_follows():
    compiled = Lesson().open().form().click(SAVE, sent=True).wait(1).compile()
    assert any("Nothing on the screen shows" in note for note in compiled.notes)


def test_a_silent_native_program_must_end_with_no_dialog_over_it():
    lesson = Lesson().bash("depot &")
    lesson.window = Window("Depot entry", "Depot", (0, 0, 800, 600))
    script = lesson.type("Ann Lee").click(at=(250, 185)).compile({"name": "Ann Lee"}).script
    assert script.steps[-1].check == (Sign(window="Depot", title="Depot entry"),)


def test_a_button_is_not_tied_to_the_options_of_a_list_beside_it():
    lesson = Lesson().open().type("Leeds", holding(CITY, "Leeds"))
    script = lesson.click(replace(SAVE, near="Bath Leeds York"), sent=True).compile({"city": "Leeds"}).script
    assert script.steps[1].target == Target("button", "Save", handle="save")


def test_an_empty_value_cannot_pick_a_record():
    delete = Control("button", "Delete", (0, 0, 9, 9), near="Ann Lee Leeds")
    script = Lesson().open().click(delete, sent=True).compile({"name": "Ann Lee"}).script
    try_values(script, {"name": "Bo"})
    with pytest.raises(Unfit, match="name cannot be empty"):
        try_values(script, {"name": " "})


def test_an_empty_value_replaces_what_a_native_field_came_with():
    lesson = Lesson().bash("depot &")
    lesson.window = Window("Depot entry", "Depot", (0, 0, 800, 600))
    steps = lesson.key("ctrl+a").type("Ann Lee").key("Return").compile({"name": "Ann Lee"}).script.steps
    played = [on_screen(steps, 1, {"name": name}).step for name in ("", "Bo")]
    assert [(step.do, step.text) for step in played] == [("press", "Delete"), ("type", "Bo")]


@pytest.mark.parametrize(("value", "typed"), [("", "\x7f"), ("a\nb", "\x7fa\nb"), ("Bo", "Bo")])
def test_a_value_after_a_tab_replaces_what_the_tab_selected(value, typed):
    steps = [RoutineStep("type", text="{{it}}\t{{it}}\n")]
    assert on_screen(steps, 0, {"it": value}).step.text == f"{value}\t{typed}\n"
