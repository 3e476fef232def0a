"""A long task with words, thoughts, commands and screenshots, put straight into a stack's log."""

import io
import itertools
import uuid
from datetime import UTC, datetime, timedelta

from msgspec.structs import replace
from PIL import Image, ImageDraw

from deskhand.events import commands as c
from deskhand.events import task_events as e
from deskhand.events.values import Budget, Call, Control, Result, Role
from deskhand.runtime.settings import Settings
from deskhand.store import log
from deskhand.worker.tasks import open_tasks
from tests.rules.story import BLOB, Story, reply

STEPS, SCREENS = 10, 200
WORDS = "Invoice **{0}** is open. I will:\n\n- copy its total into `ledger.csv`\n- mark it as checked"
THOUGHT = "The list has moved since the last screenshot, so row {0} is lower than it was. " * 4


def screens():
    picture = Image.new("RGB", (1280, 800), "white")
    pen = ImageDraw.Draw(picture)
    for number in range(SCREENS):
        pen.text((20 + number // 40 * 250, number % 40 * 20), f"Invoice {number}: 17.00 EUR, paid", "black")
        picture.save(png := io.BytesIO(), "PNG", compress_level=1)
        yield png.getvalue()


def take_turn(story, number, shot):
    button = Control("button", f"Invoice {number}", (0, 0, 80, 24))
    deeds = {
        "left_click": ({"coordinate": [400, 300]}, Result("ok", "OK", before=shot, control=button)),
        "screenshot": ({}, Result("ok", "", image=shot)),
        "bash": ({"command": f"grep {number} ledger.csv"}, Result("ok", f"{number},paid\n" * 30)),
    }
    calls = tuple(
        Call(f"toolu_{name}", name, given, None if name == "bash" else "computer")
        for name, (given, _) in deeds.items()
    )
    said = {"text": WORDS.format(number), "thinking": THOUGHT.format(number)}
    story.do(reply(story.task, Role.EXECUTOR, calls=calls, **said))
    story.do(c.RecordResults(story.task.pending.reply, tuple(result for _, result in deeds.values())))


def tell_story(events, shots):
    """It ends paused and with no computer, so that no worker touches it and it still hears messages."""
    story = Story(str(uuid.uuid4()), budget=Budget(1000, 10**6, 10**6))
    story.now = datetime.now(UTC) - timedelta(hours=1)
    story.log = [replace(each, at=story.now) for each in story.log]
    story.at_work(steps=STEPS)
    turns = enumerate(itertools.cycle(shots))
    for step in range(1, STEPS + 1):
        while story.task.version < events * step / STEPS:
            take_turn(story, *next(turns))
        story.attempt("success")
    story.computer(e.OutputsCollected(()))
    story.computer(e.ComputerFenced(story.task.lease.epoch))
    story.computer(e.ComputerReleased())
    story.do(c.Say("Now the credit notes."))
    story.do(c.Pause())
    assert (story.task.version >= events, story.duties) == (True, set())
    return story


async def store_tasks(stack, *lengths):
    urls, site = stack.site.record.urls, stack.site.settings
    settings = Settings(database_url=urls.database, nats_url=urls.nats, data_dir=site.data_dir)
    async with open_tasks(settings, "benchmark") as tasks:
        await tasks.database.query(f"INSERT INTO blobs VALUES ('{BLOB.sha256}', 1) ON CONFLICT DO NOTHING")
        shots = [await tasks.blobs.put(png) for png in screens()]
        stories = [tell_story(length, shots) for length in lengths]
        for story in stories:
            await log.append(tasks.database, story.log, story.task)
    return [story.task.id for story in stories]
