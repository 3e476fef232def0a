"""Plays a routine's steps at a seat, as the executor would."""

from msgspec.structs import replace

from deskhand.events.script import RoutineStep, Sign, Target
from deskhand.routines.preparing import on_screen
from tests.support.ledger_app import FIELDS

ROW = {"name": "Zoë 東京 😀", "email": "zoe@example.com", "code": "007", "city": "Київ", "note": "a b"}
SAVE = Target("button", "Save", handle="save")


def field(name):
    return Target("textbox", name)


def ledger_steps(url):
    fills = [RoutineStep("fill", field(label), f"{{{{{name}}}}}") for name, label in FIELDS.items()]
    save = RoutineStep("click", SAVE, commits=True, check=(Sign(text="Customer saved"),))
    return [RoutineStep("open", text=url), *fills, save]


async def play(seat, *steps, values=None, secrets=(), **options):
    """The answer to the first step that fails, or else to the last."""
    for number in range(len(steps)):
        action = replace(on_screen(steps, number, values or {}), **options)
        acted = await seat.act(action, secrets=secrets)
        if acted.outcome != "ok":
            break
    return acted


async def must_play(seat, *steps, **options):
    acted = await play(seat, *steps, **options)
    assert (acted.outcome, acted.played.reached) == ("ok", "end"), acted.text
    return acted


async def stops(seat, *steps, patience_s=0.2, **options):
    """How far it came, and why it stopped."""
    acted = await play(seat, *steps, patience_s=patience_s, **options)
    assert (acted.outcome, bool(acted.png)) == ("failed", True), acted.text
    return acted.played.reached, acted.text
