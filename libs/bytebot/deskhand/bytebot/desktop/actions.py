"""Carries out a request, for the REST route and the MCP tools alike."""

import asyncio
import base64
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from deskhand.bus import desks
from deskhand.bytebot.desktop import files, requests
from deskhand.bytebot.desktop.computer import FOLDER, SharedComputer
from deskhand.bytebot.desktop.strokes import operation_for
from deskhand.bytebot.errors import Refusal
from deskhand.events import desk
from deskhand.events.commands import Forbidden
from deskhand.events.direct import DirectAction, ShowBackground, ShowProgram
from deskhand.events.team.rights import Caller, Denied
from deskhand.runtime.errors import Unavailable

_FAILED = "Failed to execute computer action:"
_APPLICATIONS: dict[str, DirectAction] = {
    "firefox": ShowProgram(("xdg-open",), "chrom"),  # The browser that has the sandbox's proxy.
    "1password": ShowProgram(("1password", "--no-sandbox"), "1password"),
    "thunderbird": ShowProgram(("thunderbird",), "thunderbird"),
    "vscode": ShowProgram(("code", "--no-sandbox"), "code"),
    "terminal": ShowProgram(("xterm",), "xterm"),
    "directory": ShowProgram(("pcmanfm", FOLDER), "pcmanfm"),
    "desktop": ShowBackground(),
}


async def carry_out(shared: SharedComputer, caller: Caller, request: requests.Request) -> dict[str, Any]:
    """The reply has both what Bytebot's code sends and what its documentation says. Raises `Refusal`."""
    with as_refusals():
        return {"success": True} | await _carry_out(shared, caller, request)


@contextmanager
def as_refusals() -> Iterator[None]:
    try:
        yield
    except Denied as error:
        raise Refusal(403, str(error)) from None
    except Forbidden as error:
        raise Refusal(409, f"{_FAILED} {error}") from None
    except Unavailable as error:
        raise Refusal(503, f"{_FAILED} {error}") from None
    except desks.Refused as error:
        raise Refusal(500, f"{_FAILED} {error}") from None


async def _carry_out(shared: SharedComputer, caller: Caller, request: requests.Request) -> dict[str, Any]:
    match request:
        case requests.Wait(duration):
            await asyncio.sleep(duration / 1000)
            return {}
        case requests.Screenshot():
            computer = await shared.running(caller)
            sight = await shared.ask(computer, desk.Capture(computer.id), desk.Sight)
            return _in_both_places(image=base64.b64encode(sight.png).decode())
        case requests.CursorPosition():
            computer = await shared.running(caller)
            x, y = (await shared.ask(computer, desk.FindPointer(computer.id), desk.Pointer)).at
            return _in_both_places(x=x, y=y)
        case requests.WriteFile(path, data):
            return await files.write_file(shared, caller, path, data)
        case requests.ReadFile(path):
            return await files.read_file(shared, caller, path)
        case requests.Application(name):
            action = _APPLICATIONS[name]
        case _:
            action = operation_for(request)
    if (acted := await shared.act(caller, action)).outcome != "ok":
        raise Refusal(500, f"{_FAILED} {acted.text}")
    return {}


def _in_both_places(**fields: object) -> dict[str, Any]:
    return fields | {"data": fields}
