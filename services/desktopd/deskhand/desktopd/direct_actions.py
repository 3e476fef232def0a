"""A program's direct actions and questions, passed to a sandbox's hands and guest."""

from typing import assert_never

from msgspec import structs

from deskhand.desktopd.guest.wire import Failure
from deskhand.desktopd.line import PATIENCE_S, Line
from deskhand.desktopd.performance import Performance
from deskhand.desktopd.results import Picture, Result
from deskhand.events import desk, direct
from deskhand.events.actions import Point

_KEY_S = 0.02  # Allowed for each key or stroke, on a machine that is busy.
_WINDOW_S = 20.0


async def perform(on: Performance, hands: Line, action: direct.DirectAction) -> Result:
    match action:
        case direct.Operate(strokes):
            keys = sum(len(each.text) if isinstance(each, direct.Write) else 1 for each in strokes)
            await hands.call("operate", action, object, PATIENCE_S + action.waits_s + keys * _KEY_S, on.stop)
        case direct.ShowProgram():
            await _show_program(on, hands, action)
        case direct.ShowBackground():
            await hands.call("show_background", {}, object, stop=on.stop)
        case direct.WriteBytes():
            await on.guest.call("write_bytes", structs.asdict(action), object)
        case _:
            assert_never(action)
    return Result("ok", "OK")


async def answer(hands: Line, guest: Line, question: desk.DirectQuestion, boot: int) -> desk.DirectAnswer:
    match question:
        case desk.Capture():
            return desk.Sight(boot=boot, **structs.asdict(await hands.call("capture", {}, Picture)))
        case desk.FindPointer():
            return desk.Pointer(await hands.call("find_pointer", {}, Point))  # type: ignore[arg-type]
        case desk.ReadBytes(_, path, offset):
            asked = {"path": path, "offset": offset, "size": desk.CHUNK_BYTES}
            return desk.Chunk(await guest.call("read_bytes", asked, bytes))
        case _:
            assert_never(question)


async def _show_program(on: Performance, hands: Line, program: direct.ShowProgram) -> None:
    async def is_raised(patience_s: float) -> bool:
        asked = {"application": program.application, "patience_s": patience_s}
        return await hands.call("raise_window", asked, bool, stop=on.stop)

    if not await is_raised(0):
        await on.guest.call("launch", {"command": program.command}, object)
        if not await is_raised(_WINDOW_S):
            raise Failure(f"{program.command[0]} was started, and showed no window in {_WINDOW_S:g} s.")
