"""desktopd with simulated desktops: `python -m tests.support.simulated_machine`.

Its leases, epochs, journal and bus are the real ones. Only the sandbox is left out, so that one machine can
hold hundreds of computers. A shell command is not run: one made by `effect` does what it would have done,
and any other prints nothing. With the argument `journal` or `epoch`, this process does without that defence.
"""

import asyncio
import io
import re
import sys

from PIL import Image

from deskhand.desktopd import results, service
from deskhand.desktopd.computer import Computer
from deskhand.desktopd.driver import Driver
from deskhand.desktopd.journal import Journal
from deskhand.desktopd.offer import Offer
from deskhand.desktopd.results import Picture, Result
from deskhand.desktopd.terminal import Terminal
from deskhand.events.actions import Screenshot
from deskhand.events.desk import Listing
from deskhand.runtime.process import run_service
from deskhand.runtime.settings import load_settings

DEFENCES = {"journal": (Journal, "find"), "epoch": (Driver, "raise_epoch")}
_POST = re.compile(r"exec 3<>/dev/tcp/([\d.]+)/(\d+) && printf 'POST (\S+) ")
_LINGER = re.compile(r" && sleep ([\d.]+)$")


def effect(address, *paths, linger_s=0.0):
    """A command that posts to each path in turn and then takes its time. It works in a real sandbox too."""
    connect = f"exec 3<>/dev/tcp/{address.replace(':', '/')}"
    posts = [rf"{connect} && printf 'POST {path} HTTP/1.0\r\n\r\n' >&3 && cat <&3" for path in paths]
    return " && ".join([*posts, f"sleep {linger_s}"])


def _blank_screen():
    with io.BytesIO() as png:
        Image.new("RGB", (1280, 800), "white").save(png, "PNG")
        return Picture(png.getvalue(), 1280, 800)


async def _do_nothing(*_):
    pass


class SimulatedDesktop:
    abilities, is_lost, screen = ("shell",), False, _blank_screen()

    def __init__(self):
        self.terminal = Terminal()

    async def answers(self):
        return True

    async def look(self):
        return self.screen

    async def perform(self, act, stop, _):
        if isinstance(act.action, Screenshot):
            return Result("ok", "", self.screen.png)
        if not _POST.match(command := getattr(act.action, "command", None) or ""):
            return Result("ok", "OK", exit_code=0)
        running, stopped = asyncio.create_task(_run(command)), asyncio.create_task(stop.wait())
        try:
            await asyncio.wait([running, stopped], return_when=asyncio.FIRST_COMPLETED)
            return running.result() if running.done() else Result("failed", results.INTERRUPTED)
        finally:
            running.cancel()
            stopped.cancel()

    async def list_outputs(self):
        return Listing({})

    async def ports(self):
        return []

    start = wind_down = stop = let_go = put_file = load = _do_nothing


async def _run(command):
    try:
        answers = [await _post(host, int(port), path) for host, port, path in _POST.findall(command)]
    except OSError as error:
        return Result("failed", str(error), exit_code=1)
    await asyncio.sleep(float(_LINGER.search(command)[1]))
    return Result("ok", "".join(answers), exit_code=0)


async def _post(host, port, path):
    reader, writer = await asyncio.open_connection(host, port)
    try:
        writer.write(f"POST {path} HTTP/1.0\r\n\r\n".encode())
        return (await reader.read()).decode()
    finally:
        writer.close()


def serve(switched_off=None):
    if switched_off:
        setattr(*DEFENCES[switched_off], _do_nothing)
    Computer._new_desktop = lambda _: SimulatedDesktop()
    service.examine = lambda _: Offer()
    run_service("desktopd", service.serve, load_settings({"warm_desktops": 0}))


if __name__ == "__main__":
    serve(*sys.argv[1:])
