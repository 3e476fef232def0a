"""A routine's steps on pages in the real browser."""

import asyncio

import pytest
import pytest_asyncio

from deskhand.events.desk import Fence, SecretValue
from deskhand.events.script import RoutineStep as Step
from deskhand.events.script import Sign, Target
from deskhand.routines.preparing import on_screen
from tests.desktopd.playing import ROW, SAVE, field, ledger_steps, must_play, play, stops
from tests.desktopd.seat import eventually, seat_on
from tests.desktopd.site import serving
from tests.support.ledger_app import CHANGES, LedgerApp

pytestmark = pytest.mark.asyncio(loop_scope="module")
thorough = pytest.mark.thorough
SAVED = (Sign(text="Saved"),)
TELL = "<p id=said>Said: nothing</p><script>const say = text => said.textContent = `Said: ${text}`</script>"
BROWSER = "$(readlink .config/browser/SingletonLock | sed s/.*-//)"
PAGES = "$(grep -la -e '--type=rendere[r]' /proc/[0-9]*/cmdline | cut -d/ -f3)"  # Only this sandbox's show.
# Where each changed version stops, and what the application has by then.
STOPS = {
    "renamed_field": ("guard", 'textbox "Town"', 0),
    "renamed_button": ("guard", 'button "Register"', 0),
    "reworded_thanks": ("check", "All done", 1),
    "new_dialog": ("guard", "We have changed our terms", 0),
    "twin_button": ("guard", "2 controls could be", 0),
}


@pytest.fixture(scope="module")
def site():
    with serving() as site:
        yield site


@pytest.fixture(scope="module")
def app():
    with LedgerApp() as app:
        yield app


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def seat(tmp_path_factory, site, app):
    allowed = f"{site.address},localhost:{site.server_port},{app.address}"
    async with seat_on(tmp_path_factory.mktemp("play"), sandbox_allow=allowed) as seat:
        yield seat


@pytest.fixture
def show(seat, site):
    return lambda body: must_play(seat, Step("open", text=site.page(f"<!doctype html>{TELL}{body}")))


async def said(seat):
    return (await must_play(seat, Step("read", text="Said: {{it}}", into="it"))).played.read


async def value(seat, target):
    return (await must_play(seat, Step("read", target, into="it"))).played.read


def button(name, **more):
    return Target("button", name, **more)


async def test_a_row_is_entered_exactly_and_its_reference_read(seat, app):
    app.change, app.entries, row = None, [], ROW | {"note": "one\ttwo\r\nthree {{secret:X}}\n"}

    saved = await must_play(seat, *ledger_steps(app.url), values=row)
    read = await must_play(seat, Step("read", text="Reference: {{ref}}", into="ref"))

    assert app.entries == [row | {"note": "one\ttwo three {{secret:X}}"}]
    assert (saved.control.name, bool(saved.before_png), saved.png) == ("Save", True, None)
    assert "chrom" in saved.window.application.lower()
    assert (read.played.read, read.before_png) == ("R-00001", None)


@pytest.mark.parametrize(
    "change", [pytest.param(each, marks=() if each == "twin_button" else thorough) for each in CHANGES]
)
async def test_a_changed_application_gets_the_row_or_nothing_wrong(seat, app, change):
    app.change, app.entries = change, []

    acted = await play(seat, *ledger_steps(app.url), values=ROW, patience_s=1.5)

    reached, words, count = STOPS.get(change, ("end", "OK", int(change != "silent_refusal")))
    assert (acted.played.reached, app.entries, app.wrong) == (reached, [ROW] * count, []), acted.text
    assert words in acted.text
    if reached == "check":
        assert "All done" in acted.trace.after.appeared


async def test_nothing_is_sent_once_a_field_has_lost_its_value(seat, show):
    await show("""<input aria-label=A id=a><input aria-label=B oninput="a.value = ''">
        <button id=save onclick="say('sent')">Save</button>""")
    fills = [Step("fill", field(name), "x") for name in "AB"]

    reached, why = await stops(seat, *fills, Step("click", SAVE, commits=True), patience_s=1)

    assert (reached, await said(seat)) == ("guard", "nothing")
    assert 'the textbox "A" holds "", and not "x"' in why


@thorough
@pytest.mark.parametrize(
    ("control", "role", "text", "held"),
    [
        ("<input value=old %s>", "textbox", "", ""),
        ("<input value=old %s>", "textbox", "old", "old"),
        ("<input %s>", "textbox", "long 長 " * 90, "long 長 " * 90),
        ("<input %s>", "textbox", "مرحبا नमस्ते 👩‍👩‍👧", "مرحبا नमस्ते 👩‍👩‍👧"),
        ("<textarea %s>old</textarea>", "textbox", "a\tb\r\nc\n", "a\tb\nc\n"),
        ("<div contenteditable role=textbox %s>old</div>", "textbox", "a  b\nc", "a  b\nc"),
        ("<input type=number value=3 %s>", "spinbutton", "007.50", "007.50"),
        ("<input type=date value=2001-01-01 %s>", "date", "2024-03-05", "2024-03-05"),
        ("<input type=date %s>", "date", "3/5/2024", "2024-03-05"),
        ("<input type=date value=2001-01-01 %s>", "date", "", ""),
        ("<input type=time %s>", "inputtime", "13:05", "13:05"),
        ("<input type=datetime-local %s>", "datetime", "2024-12-01 00:30", "2024-12-01T00:30"),
        (
            """<input oninput="value = value.replace(/^(...)(\\d)/, '$1-$2')" %s>""",
            "textbox",
            "55512",
            "555-12",
        ),
    ],
    ids=lambda each: ascii(each[:24]),
)
async def test_a_fill_leaves_exactly_its_value_and_submits_nothing(seat, show, control, role, text, held):
    await show(
        f"""<form onsubmit="say('sent'); return false">{control % "aria-label=It"}<button>Go</button>"""
    )

    await must_play(seat, Step("fill", Target(role, "it"), "{{v}}"), values={"v": text}, patience_s=5)

    assert (await value(seat, Target(role, "It")), await said(seat)) == (held, "nothing")


@thorough
@pytest.mark.parametrize(
    ("attributes", "text", "reached", "words"),
    [
        ("maxlength=3", "abcd", "check", 'holds "abc"'),
        ("oninput='value = value.toUpperCase()'", "ab", "check", 'holds "AB"'),
        ("readonly", "a", "guard", "Nothing can be typed"),
        ("disabled", "a", "guard", "disabled"),
        ("", "a\x1bb", "guard", "U+001B"),
    ],
)
async def test_a_field_that_does_not_take_the_value_fails(seat, show, attributes, text, reached, words):
    await show(f"<input aria-label=It {attributes}>")

    came_to, why = await stops(seat, Step("fill", field("It"), "{{v}}"), values={"v": text}, patience_s=1)

    assert (came_to, words in why) == (reached, True), why


@thorough
async def test_lists_and_boxes_are_set_by_label_and_only_once(seat, show):
    await show("""<script>let all = []; onchange = e => say(all = [...all, e.target.value])</script>
        <select aria-label=Size><option>XL<option disabled>M<optgroup label=G><option>Small<option>S</select>
        <select aria-label=Many size=2><option>a<option>b<option>c<option>d</select>
        <label><input type=checkbox value=box style="opacity:0;
        width:0"> <a href=/>The long terms</a> ok</label>
        <input type=checkbox aria-label=On checked>
        <div role=combobox aria-label=Own tabindex=0 id=own onclick="list.hidden = false">None</div>
        <p id=list role=listbox hidden><b role=option onclick="own.innerText = innerText">Two</b></p>""")
    size, box = Target("combobox", "Size"), Target("checkbox", "On")

    await must_play(
        seat,
        Step("choose", size, "S"),
        Step("choose", Target("listbox", "Many"), "d"),
        Step("choose", Target("combobox", "Own"), "Two"),
        Step("tick", Target("checkbox", "The long terms ok"), "yes"),
        Step("tick", box, "X"),
        Step("tick", box, "false"),
        patience_s=5,
    )

    assert await said(seat) == "S,d,box,on"
    assert (await stops(seat, Step("choose", size, "Sm")))[0] == "guard"
    assert (await stops(seat, Step("tick", box, "maybe")))[0] == "guard"


@thorough
async def test_controls_are_found_in_frames_and_shadow_roots_out_of_view(seat, site, show):
    inner = site.page("""<p style="height:900px"></p><input aria-label=Far id=far>
        <button onclick="parent.postMessage(far.value, '*')">Send</button>""").replace(
        "127.0.0.1", "localhost"
    )
    await show(f"""<p style="height:1500px"></p><iframe src="{inner}"></iframe>
        <p style="height:1500px"></p><x-b id=host>Deep one</x-b><script>onmessage = e => say(e.data);
        host.attachShadow({{mode: "open"}}).innerHTML = `<button onclick="say('deep')"><slot></slot></button>`
        </script>""")

    await must_play(
        seat,
        Step("fill", field("Far"), "there"),
        Step("click", button("Send"), check=(Sign(text="Said: there"),)),
        Step("click", button("deep  ONE"), check=(Sign(text="Said: deep"),)),
        patience_s=5,
    )


async def test_namesakes_are_told_apart_or_left_alone(seat, show):
    rows = (f"<p>{name} <button id={name} onclick='say(id)'>Delete</button></p>" for name in ("Anna", "Ann"))
    await show("".join(rows) + "<p>Bob <button onclick='say(1)'>Edit</button></p>")
    doubtful = [button("Delete"), button("Delete", near="Ann", handle="Anna"), button("Edit", near="Ann")]

    for target in doubtful:
        assert (await stops(seat, Step("click", target), patience_s=0))[0] == "guard"
    assert await said(seat) == "nothing"
    await must_play(seat, Step("click", button("Delete", near="Ann")))
    assert await said(seat) == "Ann"


@thorough
async def test_a_control_that_moves_or_lies_under_another_window_is_not_clicked(seat, show):
    await show("""<style>@keyframes go { to { margin-left: 900px } }</style>
        <p><button style="animation: go 3s linear infinite" onclick="say(1)">Run</button>
        <p><button onclick="say(2)">Sit</button>""")
    assert "keeps moving" in (await stops(seat, Step("click", button("Run"))))[1]

    await seat.bash("xterm -T Over -geometry 80x24+0+60 & echo $! > over")
    try:
        _, why = await stops(seat, Step("click", button("Sit"), guard=(Sign(title="Over"),)), patience_s=3)
    finally:
        await seat.bash("kill $(cat over)")
    assert ('the window "Over" lies over it' in why, await said(seat)) == (True, "nothing")


@thorough
async def test_the_last_rows_message_does_not_pass_for_this_one(seat, site, show):
    slow = site.page("", delay_s=0.7)
    await show(f"""<p id=note>Saved</p><button onclick="this.className = 'x'">Dead</button>
        <button onclick="say('busy'); fetch('{slow}').then(() => note.textContent = 'Refused')">Bad</button>
        <button onclick="setTimeout(() => note.textContent = 'Saved', 300)">Good</button>""")

    def press(name):
        return Step("click", button(name), commits=True, check=SAVED)

    assert (await stops(seat, press("Dead"), patience_s=1))[0] == "check"
    await must_play(seat, press("Good"))
    assert "Refused" in (await stops(seat, press("Bad"), patience_s=2))[1]


@thorough
async def test_a_step_with_no_check_sees_its_answer_through(seat, site, show):
    slow = site.page("<p>Said: arrived", delay_s=1)
    await show(f"<input aria-label=A autofocus><button>Dead</button><a href={slow}>On</a>")

    reached, why = await stops(seat, Step("click", button("Dead"), commits=True), patience_s=0.7)
    await must_play(seat, Step("click", Target("link", "On"), commits=True), patience_s=0.7)

    assert (reached, "nothing changed" in why) == ("check", True)
    await must_play(
        seat, Step("hover", check=(Sign(text="arrived"),), target=SAVE), only_check=True, patience_s=0
    )


@thorough
async def test_a_dialog_is_answered_only_by_a_step_that_expects_its_words(seat, show):
    await show("""<button id=save onclick="say(confirm('Overwrite it?'))">Save</button>""")

    reached, why = await stops(seat, Step("click", SAVE, commits=True), patience_s=1)
    blind = await stops(seat, Step("press", text="Return"))
    await must_play(seat, Step("press", text="Return", guard=(Sign(text="Overwrite"),)))

    assert (reached, "Overwrite it?" in why, blind[0], await said(seat)) == ("check", True, "guard", "true")


async def test_a_secret_goes_only_to_its_site_and_is_never_told(seat, site, show):
    await show("<input aria-label=Word type=password oninput='say(value == `hunter-two`)'>")
    step = Step("fill", Target("password", "Word"), "{{secret:PW}}")

    missing = await stops(seat, step)
    elsewhere = await stops(seat, step, secrets=(SecretValue("PW", "hunter-two", ("example.com",)),))
    assert (missing[0], "PW" in missing[1], elsewhere[0]) == ("guard", True, "guard")
    assert await said(seat) == "nothing"
    await must_play(seat, step, secrets=(SecretValue("PW", "hunter-two", (site.address,)),))
    assert await said(seat) == "true"
    assert "cannot be read" in (await stops(seat, Step("read", step.target, into="it")))[1]


@thorough
async def test_keys_go_to_the_target_and_a_value_presses_nothing(seat, show):
    await show("""<form onsubmit="say(a.value); return false"><input aria-label=A id=a></form>
        <button onclick="say('pressed')">Go</button>""")
    values = {"v": "x y\nz"}

    await must_play(seat, Step("press", text="ctrl+l"), Step("type", field("A"), "{{v}}\n"), values=values)
    await stops(seat, Step("type", field("A"), "\t{{v}}"), values=values)

    assert await said(seat) == "x y z"


@thorough
async def test_the_pointers_other_verbs(seat, show):
    await show("""<button ondblclick="say('twice')" onmouseenter="say('over')"
        onmouseup="say('dropped')">To</button>
        <button oncontextmenu="say(event.shiftKey); return false">From</button>
        <script>onwheel = e => say(e.deltaY > 0 ? "down" : "up")</script>""")
    steps = [
        (Step("hover", button("To")), "over"),
        (Step("double_click", button("To")), "twice"),
        (Step("right_click", button("From"), holding="shift"), "true"),
        (Step("drag", button("From"), to=button("To")), "dropped"),
        (Step("scroll", text="down", times=2), "down"),
    ]
    for step, words in steps:
        await must_play(seat, step)
        assert await said(seat) == words


async def test_optional_steps_reads_and_checks_alone(seat, show):
    await show("<input aria-label=Town value=Oslo><p>No: 1<p>No: 2")
    banner, fill = Step("click", button("Got it"), optional=True), Step("fill", field("City"), "{{v}}")

    skipped = await seat.act(on_screen([banner, Step("fill", field("Town"), "x")], 0, {}))
    await must_play(seat, fill, values={"v": "Oslo"}, only_check=True)

    assert (skipped.outcome, skipped.played.skipped) == ("ok", True)
    assert "no field holds" in (await stops(seat, fill, values={"v": "Os"}, only_check=True, patience_s=0))[1]
    assert "2 lines fit" in (await stops(seat, Step("read", text="No: {{n}}", into="n"), patience_s=0))[1]


async def test_a_fence_ends_a_wait_and_an_older_boot_is_refused(seat, show):
    await show("")
    waiting = on_screen([Step("click", SAVE)], 0, {})
    command = seat.command(waiting)
    acting = asyncio.create_task(seat.send(command))
    journal = seat.home.parent / "journal"
    before = set(journal.iterdir())
    await eventually(lambda: set(journal.iterdir()) > before)
    await seat.look()

    seat.epoch += 1
    await seat.send(Fence(seat.name, seat.epoch))

    acted = await acting
    assert (acted.outcome, acted.played.reached, "interrupted" in acted.text) == ("failed", "guard", True)
    assert (await seat.act(waiting, boot=0)).outcome == "not_run"


@thorough
async def test_a_tab_that_crashes_under_a_step_leaves_its_outcome_unknown(seat, show):
    await show("")
    crash = Step("type", text="chrome://kill\n", commits=True, check=SAVED)

    acted = await play(seat, Step("press", text="ctrl+l"), crash)

    assert (acted.outcome, acted.played.reached) == ("unknown", "check"), acted.text


async def killed_once_asked(seat, site, victims, address, step):
    await seat.bash(f"(until rm go; do sleep 0.05; done; kill -9 {victims}) >/dev/null 2>&1 &")
    acting = asyncio.create_task(play(seat, step))
    await eventually(lambda: any(address.endswith(path) and path != "/" for path, _ in site.requests))
    (seat.home / "go").touch()
    return await acting


@thorough
async def test_a_browser_that_dies_under_a_step_leaves_its_outcome_unknown(seat, site, show):
    asked = site.page("")
    await show(f"<button id=save onclick='fetch(`{asked}`)'>Save</button>")

    acted = await killed_once_asked(
        seat, site, BROWSER, asked, Step("click", SAVE, commits=True, check=SAVED)
    )

    assert (acted.outcome, acted.played.reached != "guard") == ("unknown", True), acted.text
    assert (await play(seat, Step("click", SAVE))).outcome == "unknown"


@thorough
@pytest.mark.parametrize("victims", [BROWSER, PAGES], ids=["browser", "page"])
@pytest.mark.parametrize("has_begun", [False, True])
async def test_a_death_while_an_address_opens_is_not_taken_for_a_changed_page(
    seat, site, show, victims, has_begun
):
    await show("")
    slow = site.page("", delay_s=3)
    address = site.page(f"<script src={slow}></script>") if has_begun else slow

    acted = await killed_once_asked(seat, site, victims, slow, Step("open", text=address))

    # A page that has not begun may simply get a new process.
    assert acted.outcome in ("unknown", *["ok"] * (victims == PAGES and not has_begun)), acted.text


@thorough
async def test_a_browser_that_dies_as_it_starts_is_not_taken_for_a_changed_page(seat, site, show):
    await show("")
    old = (await seat.bash(f"echo {BROWSER}")).strip()
    await seat.bash(f"kill -9 {old}; while [ -s /proc/{old}/exe ]; do sleep 0.05; done")
    is_new = f'new={BROWSER}; [ -n "$new" ] && [ "$new" != {old} ]'
    await seat.bash(f"(until {is_new}; do sleep 0.005; done; kill -9 $new) >/dev/null 2>&1 &")

    acted = await play(seat, Step("open", text=site.page("", delay_s=3)))

    assert acted.outcome == "unknown", acted.text


@thorough
@pytest.mark.parametrize("check", [(), SAVED])
@pytest.mark.parametrize("address", ["/nowhere", "http://127.0.0.1:1/"])
async def test_a_request_that_is_not_taken_fails_its_step(seat, show, address, check):
    await show(f"""<button onclick="say('Saved'); fetch('{address}', {{method: 'PUT'}})">Save</button>""")
    save = Step("click", Target("button", "Save"), commits=True, check=check)
    reached, reason = await stops(seat, save, patience_s=2)
    assert (reached, "The page sent a request, and it" in reason) == ("check", True)


@thorough
async def test_bare_fields_are_known_by_their_order_while_their_number_stays(seat, show):
    second = Target("textbox", handle="2 of 2")
    await show("<input><input oninput='say(value)'>")
    await must_play(seat, Step("fill", second, "here"))
    assert await said(seat) == "here"
    await show("<input><input><input>")
    assert "nothing tells them apart" in (await stops(seat, Step("fill", second, "here")))[1]


@thorough
async def test_an_optional_step_is_not_skipped_while_its_guard_calls_for_it(seat, show):
    await show("<input aria-label=Login><input aria-label=Code>")
    login = Step("fill", field("User"), "clerk", optional=True, guard=(Sign(control=field("Code")),))
    assert 'textbox "User"' in (await stops(seat, login))[1]


@thorough
@pytest.mark.parametrize("canvas", ["<canvas>", "<canvas tabindex=0 autofocus>"])
async def test_a_canvas_is_given_only_what_it_can_hear(seat, show, canvas):
    await show(f"<script>let keys = ''; onkeydown = event => say(keys += event.key)</script>{canvas}")
    assert "U+00E9" in (await stops(seat, Step("type", text="{{it}}"), values={"it": "café"}))[1]
    await must_play(seat, Step("type", text="{{it}}"), values={"it": "cafe"})
    assert await said(seat) == "cafe"
