"""Secrets in a real shell and browser."""

import pytest
import pytest_asyncio

from deskhand.events import actions as a
from deskhand.events.desk import Inspect, Open, SecretValue
from tests.desktopd.own_screen import attach, own_screen
from tests.desktopd.seat import Seat, eventually, machine_on
from tests.support.leaks import holds
from tests.support.login_site import KEYS, PASSWORD, SEED, LoginSite

pytestmark = pytest.mark.asyncio(loop_scope="module")
KEY = "first line of a key's $text `x`\nsecond line of a key's text\n"
IN_SHELL = (
    SecretValue("PW", PASSWORD),
    SecretValue("KEY", KEY),
    SecretValue("BOUND", "for-one-site", ("a.example",)),
)


@pytest.fixture(scope="module")
def site():
    with LoginSite() as site:
        yield site


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def seat(tmp_path_factory, site):
    folder, allowed = tmp_path_factory.mktemp("secrets"), f"{site.address},localhost:{site.server_port}"
    async with machine_on(folder, sandbox_allow=allowed) as machine:
        seat = Seat(machine.handle, folder)
        await machine.handle(Open(seat.name, 1, "persistent", task="first"))
        seat.machine = machine
        yield seat


async def has_current_variables(seat):
    async def run(action, secrets=IN_SHELL):
        return (await seat.act(action, secrets=secrets)).text

    await run(a.Bash("export PW=earlier"), ())
    assert await run(a.Bash('printf %s "$KEY" >~/key; echo "$PW ${BOUND-none}"')) == "[masked:PW] none"
    assert seat.read("key") == KEY
    assert await run(a.RunPython("import os; print(len(os.environ['PW']))")) == str(len(PASSWORD))
    assert await run(a.Verify('echo "$PW"')) == "[masked:PW]"
    assert await run(a.Bash('echo ${#PW} "${KEY-gone}"'), (SecretValue("PW", "a-new-one"),)) == "9 gone"
    assert await run(a.Bash("echo ${PW-gone}"), ()) == "gone"


async def test_each_command_has_the_secrets_of_that_moment(seat):
    await has_current_variables(seat)


async def test_so_it_is_on_an_attached_screen_which_cannot_tell_sites(tmp_path, monkeypatch):
    with own_screen(monkeypatch):
        async with machine_on(tmp_path, attach="shell", desktops=0) as machine:
            seat = await attach(machine, tmp_path)
            await has_current_variables(seat)
            assert "cannot tell" in (await seat.act(a.Type("{{secret:BOUND}}"), secrets=IN_SHELL)).text
            assert "no secret named X" in (await seat.act(a.Type("{{secret:X}}"), secrets=IN_SHELL)).text


async def test_no_cut_or_pause_lets_part_of_a_value_into_a_result_the_terminal_or_the_journal(seat):
    many = 'for i in {1..2000}; do printf %s "$PW"; done | tee many'
    slowly = 'printf %s "${PW:0:8}"; sleep 0.2; echo "${PW:8}"; echo "me:$PW" | base64 -w 10'
    cut, split = [await seat.act(a.Bash(each), secrets=IN_SHELL) for each in (many, slowly)]
    viewed = await seat.act(a.ViewFile("many"), secrets=IN_SHELL)
    inspected = await seat.send(Inspect(seat.name, "cat many", IN_SHELL))

    terminal, shown, place = seat.machine._desks[seat.name].computer.running_desktop.terminal, "", ""
    while piece := terminal.next_after(place):
        shown, place = shown + piece.text, piece.id
    journal = b"".join(each.read_bytes() for each in (seat.home.parent / "journal").iterdir())
    assert cut.output == inspected.output == b"[masked:PW]" * 2000
    assert split.text.startswith("[masked:PW]\nbWU6[masked:PW]")
    assert "[masked:PW]\nbWU6[masked:PW]" in shown
    for text in (cut.text, viewed.text, inspected.text, shown, journal.decode(errors="replace")):
        assert "[masked:PW]" in text
        assert not holds(text.encode(), PASSWORD)
        assert PASSWORD[:4] not in text
        assert PASSWORD[-4:] not in text


async def test_a_secret_with_sites_is_typed_only_into_a_field_of_one(seat, site):
    secrets = (SecretValue("SITE_PASSWORD", PASSWORD, (site.address,)), SecretValue("SITE_SEED", SEED))
    elsewhere = f"http://localhost:{site.server_port}/"
    site.pages["/outer"] = f"<iframe src={elsewhere} style='width:95vw;height:90vh'></iframe>"
    site.pages["/inner"] = f"<input autofocus><iframe src={site.url}></iframe>"

    async def type_(text=KEYS):
        return (await seat.act(a.Type(text), secrets=secrets)).text

    assert "no text field" in await type_()  # The terminal.
    await seat.do(a.BrowserOpen(elsewhere))
    assert f"a page of {elsewhere[:-1]}" in await type_()
    await seat.do(a.BrowserOpen(f"{site.url}outer"))
    await seat.do(a.Key("Tab"))
    assert f"a page of {elsewhere[:-1]}" in await type_()
    await seat.do(a.BrowserOpen(site.url))
    assert "no secret named NOPE" in await type_("x{{secret:NOPE}}")
    assert "no seed" in await type_("x{{totp:SITE_PASSWORD}}")
    assert "only a mask" in await type_("[masked:SITE_PASSWORD]")
    assert "Only the text before" in await type_("\t\t{{secret:SITE_PASSWORD}}")
    await seat.do(a.BrowserOpen(site.url))
    await seat.do(a.Key("ctrl+l"))
    assert "no text field" in await type_()
    assert site.attempts == []

    await seat.do(a.BrowserOpen(f"{elsewhere}inner"))
    controls = (await seat.do(a.BrowserControls())).text
    x, y = (
        next(line for line in controls.splitlines() if line.startswith("password"))
        .split("(")[1]
        .split(")")[0]
        .split(",")
    )
    await seat.do(a.LeftClick((int(x), int(y))))
    await type_()
    await eventually(lambda: site.attempts, [True])
    assert "Signed in with [masked:" in (await seat.act(a.BrowserText(), secrets=secrets)).text


async def test_a_controls_text_that_is_cut_within_a_value_shows_none_of_it(seat, site):
    padded = "x" * 190 + PASSWORD.replace("&", "&amp;")
    site.pages["/cut"] = f"<textarea>{padded}</textarea><button>{padded[100:]}</button>"
    await seat.do(a.BrowserOpen(f"{site.url}cut"))

    listed = (await seat.act(a.BrowserControls(), secrets=IN_SHELL)).text

    assert "x" * 190 in listed
    assert PASSWORD[:4] not in listed


async def test_a_secret_that_had_to_be_pasted_does_not_stay_in_the_clipboard(seat, site):
    long = (SecretValue("LONG", "a-long-token-" + "qz" * 100),)
    site.pages["/two"] = "<input aria-label=one autofocus><input aria-label=two>"
    await seat.do(a.BrowserOpen(f"{site.url}two"))

    await seat.act(a.Type("{{secret:LONG}}"), secrets=long)
    await seat.do(a.Key("Tab"))
    await seat.do(a.Key("ctrl+v"))

    listed = (await seat.do(a.BrowserControls())).text
    assert '"one" value="…"' in listed
    assert '"two" value=""' in listed


async def test_a_person_who_gets_the_computer_finds_nothing_running_that_has_them(seat):
    await seat.act(a.Bash("sleep 300 &"), secrets=IN_SHELL)

    seat.epoch = 10
    await seat.send(Open(seat.name, seat.epoch, "persistent"))

    assert await seat.bash("grep -las '[P]W=' /proc/*/environ; echo ${PW-gone}") == "gone"
