"""A test's place at one computer: it sends commands as the executor would."""

import asyncio
import inspect
import io
import secrets
from contextlib import asynccontextmanager
from datetime import UTC, datetime, timedelta

from PIL import Image

from deskhand.desktopd.machine import open_machine
from deskhand.events.actions import Bash
from deskhand.events.desk import Act, Look, Open, Sight
from deskhand.runtime.settings import Settings


class Seat:
    def __init__(self, send, data_dir, name="c-1"):
        self.send, self.name, self.epoch, self.boot = send, name, 1, 1
        self.home = data_dir / "desktopd" / "computers" / name / "home"

    async def open(self):
        sight = await self.send(Open(self.name, self.epoch))
        assert isinstance(sight, Sight), sight
        self.boot = sight.boot
        return self

    def command(self, action, **changes):
        deadline = datetime.now(UTC) + timedelta(minutes=2)
        usual = {"id": secrets.token_hex(8), "epoch": self.epoch, "boot": self.boot, "deadline": deadline}
        return Act(self.name, action=action, **usual | changes)

    async def act(self, action, **changes):
        return await self.send(self.command(action, **changes))

    async def do(self, action):
        acted = await self.act(action)
        assert acted.outcome == "ok", acted.text
        return acted

    async def bash(self, command):
        return (await self.do(Bash(command))).text

    async def look(self):
        return picture((await self.send(Look(self.name))).png)

    def read(self, name):
        path = self.home / name
        return path.read_bytes().decode(errors="replace") if path.exists() else ""

    async def until_file(self, name):
        await eventually((self.home / name).exists)


@asynccontextmanager
async def machine_on(data_dir, **settings):
    async with open_machine(Settings(data_dir=data_dir, **settings)) as machine:
        machine.clock.thaw()
        yield machine


@asynccontextmanager
async def seat_on(data_dir, **settings):
    async with machine_on(data_dir, **settings) as machine:
        yield await Seat(machine.handle, data_dir).open()


def picture(png):
    return Image.open(io.BytesIO(png)).convert("RGB")


async def eventually(observe, expected=True):
    for _ in range(1500):
        seen = observe()
        seen = await seen if inspect.isawaitable(seen) else seen
        if seen == expected:
            return
        await asyncio.sleep(0.02)
    raise AssertionError(f"Still {seen!r}, not {expected!r}.")
