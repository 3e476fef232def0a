"""An action through Bytebot's POST /computer-use, against the same command sent to desktopd on the bus."""

import asyncio
import secrets
import time
from datetime import UTC, datetime
from statistics import median

import httpx2
from msgspec.structs import replace

from benchmarks.report import report
from deskhand.bus import desks
from deskhand.bytebot.desktop.computer import NAME
from deskhand.bytebot.desktop.requests import request_in
from deskhand.bytebot.desktop.strokes import operation_for
from deskhand.events import desk
from deskhand.runtime.process import new_event_loop
from deskhand.store import fleet
from deskhand.worker.computer import DEADLINE
from deskhand.worker.tasks import open_tasks
from tests.stack.harness import running_stack

ROUNDS = 41
ACTIONS = (
    {"action": "move_mouse", "coordinates": {"x": 100, "y": 200}},
    {"action": "click_mouse", "coordinates": {"x": 1200, "y": 900}},
    {"action": "type_text", "text": "x"},
    {"action": "cursor_position"},
    {"action": "screenshot"},
)


def command_for(body, computer, boot):
    if body["action"] == "screenshot":
        return desk.Capture(computer.id), desk.Sight
    if body["action"] == "cursor_position":
        return desk.FindPointer(computer.id), desk.Pointer
    deadline, action = datetime.now(UTC) + DEADLINE, operation_for(request_in(body))
    return desk.Act(computer.id, secrets.token_hex(8), computer.epoch, boot, deadline, action), desk.Acted


async def timed(call):
    began = time.perf_counter()
    answer = await call
    return 1000 * (time.perf_counter() - began), answer


async def measure(site, headers):
    urls = site.record.urls
    settings = replace(site.settings, database_url=urls.database, nats_url=urls.nats)
    async with (
        open_tasks(settings, actor="benchmark") as tasks,
        httpx2.AsyncClient(base_url=settings.server_url, headers=headers, timeout=60) as http,
    ):
        (await http.post("/computer-use", json={"action": "screenshot"})).raise_for_status()
        computer = await fleet.find(tasks.database, NAME)
        sight = await desks.send(tasks.bus, computer.machine, desk.Look(computer.id), desk.Sight)
        for body in ACTIONS:
            through, straight = [], []
            for _ in range(ROUNDS):
                took, reply = await timed(http.post("/computer-use", json=body))
                assert reply.json()["success"], reply.text
                through.append(took)
                command, kind = command_for(body, computer, sight.boot)
                took, answer = await timed(desks.send(tasks.bus, computer.machine, command, kind))
                assert getattr(answer, "outcome", "ok") == "ok", answer.text
                straight.append(took)
            ours, baseline = median(through), median(straight)
            report(body["action"], ours, baseline, "ms", "10 ms more", ours - baseline <= 10)


def run(folder):
    with (
        running_stack(folder, DESKHAND_BYTEBOT="1") as stack,
        asyncio.Runner(loop_factory=new_event_loop) as runner,
    ):
        runner.run(measure(stack.site, stack.http.headers))
