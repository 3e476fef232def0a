"""desktopd with simulated desktops: `python -m tests.support.simulated_machine`.

Its leases, epochs, journal and bus are the real ones. Only the sandbox is left out, so that one machine can
hold hundreds of computers. A shell command is not run: one made by `effect` does what it would have done,
and any other prints nothing.
"""

import asyncio
import io
import re
from contextlib import suppress

from PIL import Image

from deskhand.desktopd import results, service
from deskhand.desktopd.computer import Computer
from deskhand.desktopd.offer import Offer
from deskhand.desktopd.results import Picture, Result
from deskhand.desktopd.terminal import Terminal
from deskhand.events.actions import Screenshot
from deskhand.events.desk import Listing
from deskhand.runtime.process import run_service
from deskhand.runtime.settings import load_settings

_EFFECT = re.compile(r"exec 3<>/dev/tcp/([\d.]+)/(\d+) && printf 'POST (\S+) .* && sleep ([\d.]+)$")


def effect(address, path, linger_s=0.0):
    """A command that posts to `path` and then takes its time. It works in a real sandbox too."""
    request = rf"POST {path} HTTP/1.0\r\nContent-Length: 0\r\n\r\n"
    place = address.replace(":", "/")
    return f"exec 3<>/dev/tcp/{place} && printf '{request}' >&3 && cat <&3 && sleep {linger_s}"


def _blank_screen():
    with io.BytesIO() as png:
        Image.new("RGB", (1280, 800), "white").save(png, "PNG")
        return Picture(png.getvalue(), 1280, 800)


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
        if not (asked := _EFFECT.match(getattr(act.action, "command", None) or "")):
            return Result("ok", "OK", exit_code=0)
        host, port, path, linger_s = asked.groups()
        try:
            answer = await _post(host, int(port), path)
        except OSError as error:
            return Result("failed", str(error), exit_code=1)
        with suppress(TimeoutError):
            await asyncio.wait_for(stop.wait(), float(linger_s))
        return Result("failed", results.INTERRUPTED) if stop.is_set() else Result("ok", answer, exit_code=0)

    async def list_outputs(self):
        return Listing({})

    async def ports(self):
        return []

    async def _nothing(self, *_):
        pass

    start = wind_down = stop = let_go = put_file = load = _nothing


async def _post(host, port, path):
    reader, writer = await asyncio.open_connection(host, port)
    try:
        writer.write(f"POST {path} HTTP/1.0\r\nContent-Length: 0\r\n\r\n".encode())
        return (await reader.read()).decode()
    finally:
        writer.close()


def serve():
    Computer._new_desktop = lambda _: SimulatedDesktop()
    service.examine = lambda _: Offer()
    run_service("desktopd", service.serve, load_settings({"warm_desktops": 0}))


if __name__ == "__main__":
    serve()
