"""However a model or a person does the job, its routine does it again with other values, and no model."""

import re
from urllib.parse import quote

import pytest

from tests.local.processes import eventually
from tests.stack.harness import ONE_DESKTOP_STEP
from tests.stack.test_screen import screen_of
from tests.support import ledger_clerk
from tests.support.ledger_app import FIELDS
from tests.support.ledger_clerk import TAUGHT, places
from tests.support.standin import Reply, bash, computer, say, tool
from tests.support.viewer import Viewer, key, line_of_keys, pointer

OTHER = {
    "name": 'Zoë O\'Neil & "Sons" $(id)',
    "email": "zoe+1@x.test",
    "code": "007",
    "city": "東京",
    "note": "50% {{code}} \\n!",
}
TAB = 0xFF09
FILE_MENU, SAVE_ITEM = (20, 12), (42, 178)  # In Mousepad's window.
thorough = pytest.mark.thorough
CONTROLS, TYPED = tool("browser_controls"), "\t".join(TAUGHT.values())
CHOICES = """<title>Order</title><form onsubmit="if (confirm('Place the order?')) post(); return false">
<label>Size <select name=city><option>Small<option>Large<option>Huge</select></label>
<div style="height: 1500px"></div><label>Wrap <input type=checkbox name=code></label>
<label>Card <textarea name=note></textarea></label><button>Order</button></form><script>
async function post() {
  await fetch("ADDRESS", {method: "POST", mode: "no-cors", body: new URLSearchParams(
    [["email", "a@b"], ...new FormData(document.forms[0])])});
  document.body.innerText = "Order 4711 placed";
}</script>"""


def click(request, name, how="left_click"):
    return computer(how, coordinate=places(request, name)[0])


def type_(text):
    return computer("type", text=text)


def press(text):
    return computer("key", text=text)


def opened(app):
    return Reply(tool("browser_open", url=app.url), CONTROLS)


def by_keyboard(app):
    start = bash(f"xdg-open {app.url} >/dev/null 2>&1 & sleep 1")
    return [Reply(start), (tool("browser_text"), "New customer"), Reply(press("Tab"), type_(f"{TYPED}\n"))]


def by_address_bar(app):
    blank = Reply(tool("browser_open", url="about:blank"), press("ctrl+l"), type_(f"{app.url}\n"), CONTROLS)

    def mistaken(request):
        wrong = [click(request, "City"), type_("Leds"), click(request, "Full name"), type_("Acme")]
        return Reply(*wrong, click(request, "Full name", "triple_click"), type_(TYPED), press("Tab"))

    return [blank, mistaken, Reply(press("Return"), computer("wait", duration=0.1))]


def after_a_refusal(app):
    def entering(text):
        return lambda request: Reply(
            click(request, "Full name"), type_(text), click(request, "Save"), CONTROLS
        )

    return [opened(app), entering(TYPED.replace("@", " ")), entering(TYPED)]


def by_curl(app):
    body = "&".join(f"{name}={quote(value)}" for name, value in TAUGHT.items())
    return [Reply(bash("ls; which curl"), bash("culr -V"), bash(f"curl -fsS -d '{body}' {app.url}save"))]


def by_python(app):
    code = "import urllib.request as r, urllib.parse as p\n"
    code += f"r.urlopen('{app.url}save', p.urlencode({TAUGHT}).encode())"
    return [Reply(tool("run_python", code=code))]


def by_terminal(app):
    fields = " ".join(f'--data-urlencode "{name}={value}"' for name, value in TAUGHT.items())
    return [
        Reply(
            computer("left_click", coordinate=[400, 400]),
            type_("ls\n"),
            type_(f"curl -s {fields} {app.url}save\n"),
            computer("wait", duration=1),
        )
    ]


def teach(stack, turns, **brief):
    """A turn that is a pair is a look, which is repeated until it shows that text."""

    def executor(request):
        while turns and isinstance(turns[0], tuple):
            if not re.search(turns[0][1], request.last_text):
                return Reply(turns[0][0])
            turns.pop(0)
        turn = turns.pop(0) if turns else say("Done.")
        return turn(request) if callable(turn) else turn

    stack.script(planner=ONE_DESKTOP_STEP, executor=executor)
    return stack.start(**brief)


def saved(stack, task_id, **wishes):
    task = stack.wait(task_id)
    assert task.status == "COMPLETED", task.reason
    stack.settle(task_id)
    stack.client.routines.save("job", task=task_id, **wishes)


def play(stack, values, repair=False):
    task = stack.wait(stack.client.routines.run("job", values, repair=repair).id)
    assert task.status == "COMPLETED", task.reason
    assert repair or task.usage.model_calls == 0
    stack.settle(task.id)
    return task


@pytest.fixture(autouse=True)
def no_routine_is_left(stack):
    yield
    for routine in list(stack.client.routines.list()):
        stack.client.routines.delete(routine.id)


@pytest.mark.parametrize(
    "style",
    [
        by_terminal,
        *(
            pytest.param(each, marks=thorough)
            for each in (by_keyboard, by_address_bar, after_a_refusal, by_curl, by_python)
        ),
    ],
)
def test_a_routine_enters_other_values_once(stack, ledger, style):
    task_id = teach(stack, style(ledger), verify=ledger.verify.replace("{{code}}", TAUGHT["code"]))
    saved(stack, task_id, params=TAUGHT)

    play(stack, OTHER)

    assert (ledger.entries, ledger.wrong) == ([TAUGHT, OTHER], [])


@thorough
def test_a_list_a_box_a_long_page_and_a_dialog(stack, ledger):
    page = {"order.html": CHOICES.replace("ADDRESS", f"{ledger.url}save").encode()}
    down = computer("scroll", coordinate=[600, 500], scroll_direction="down", scroll_amount=30)
    turns = [
        Reply(tool("browser_open", url="file:///home/user/inputs/order.html"), CONTROLS),
        lambda request: Reply(click(request, "Size"), press("Down"), press("Return"), down, CONTROLS),
        lambda request: Reply(
            click(request, "Wrap"), click(request, "Card"), type_("Best\nwishes"), click(request, "Order")
        ),
        Reply(press("Return"), tool("browser_text")),
        (tool("browser_text"), "placed"),
    ]
    params = {"size": "Large", "wrap": "yes", "card": "Best\nwishes"}
    saved(stack, teach(stack, turns, files=page), params=params, outputs={"number": "4711"})

    task = play(stack, {"size": "Huge", "wrap": "no", "card": "One\n\ttwo"})

    assert ledger.entries[1:] == [{"email": "a@b", "city": "Huge", "note": "One\n\ttwo"}]
    assert task.result == {"number": "4711"}


@thorough
def test_a_native_program(stack):
    start = bash("touch outputs/note.txt; mousepad outputs/note.txt >/dev/null 2>&1 & sleep 3")
    in_the_text = computer("left_click", coordinate=[1100, 650])

    def by_menu(_):
        left, top, *_ = stack.results(task_id)[-1]["window"]["box"]
        return Reply(
            *(computer("left_click", coordinate=[left + x, top + y]) for x, y in (FILE_MENU, SAVE_ITEM))
        )

    task_id = teach(stack, [Reply(start, in_the_text, type_("Dear Acme Tools,\nthank you.")), by_menu])
    saved(stack, task_id, params={"name": "Acme Tools"})

    task = play(stack, {"name": OTHER["name"]})

    assert stack.read(task.id, "note.txt").decode() == f"Dear {OTHER['name']},\nthank you."


@thorough
def test_what_a_person_did_in_a_take_over(stack, ledger):
    helped = Reply(tool("ask_user_to_take_over", reason="Please enter it."))
    task_id = teach(stack, [opened(ledger), helped])
    assert stack.wait(task_id).status == "NEEDS_HELP"
    x, y = places(stack.asked("executor")[-1], FIELDS["name"])[0]
    stack.client.take_over(task_id)
    eventually(lambda: [*stack.client.events(task_id)][-1].type == "computer_fenced")
    with screen_of(stack, task_id) as socket:
        (viewer := Viewer(socket)).picture()
        socket.send(pointer(x, y, buttons=1) + pointer(x, y))
        for value in list(TAUGHT.values())[:-1]:
            socket.send(b"".join(key(each, 1) + key(each, 0) for each in [*value.encode(), TAB]))
        socket.send(line_of_keys(TAUGHT["note"]))
        eventually(lambda: ledger.entries)
        viewer.picture()
    stack.client.resume(task_id)
    saved(stack, task_id, params=TAUGHT)

    play(stack, OTHER)

    assert ledger.entries == [TAUGHT, OTHER]


@thorough
@pytest.mark.parametrize("change", ["renamed_field", "renamed_button", "new_dialog", "reworded_thanks"])
def test_a_repair_serves_the_next_row_with_no_model(stack, ledger, change):
    ledger_clerk.teach(stack, ledger, "job")
    quick = stack.client.routines.file("job") + "\npatience_s: 3\n"
    stack.client.routines.add_version("job", file=quick)
    ledger.change, stack.model.script = change, ledger_clerk.repairer
    repaired = {name: f"{value}x" for name, value in TAUGHT.items()}

    assert stack.data(play(stack, repaired, repair=True).id, "repair_filed") == [
        {"version": 3, "problem": None}
    ]
    play(stack, OTHER)

    assert (ledger.entries, ledger.wrong) == ([TAUGHT, repaired, OTHER], [])
