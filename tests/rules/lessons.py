"""Histories of tasks that teach a routine, as a desktop would have recorded them."""

import io
import random
from datetime import UTC, datetime

from msgspec.structs import replace
from PIL import Image, ImageDraw

from deskhand.events import task_events as e
from deskhand.events.envelope import Recorded
from deskhand.events.values import Blob, Call, Control, PageSeen, Result, Trace, Window
from deskhand.routines.checking import check_script
from deskhand.routines.compiling import Wishes, compile_task
from deskhand.routines.wording import goal_of

URL = "http://127.0.0.1:8000/"
BROWSER = Window("Customers - Chromium", "Chromium", (0, 0, 1280, 800))
TERMINAL = Window("user@desk: ~", "XTerm", (0, 0, 800, 600))
NAME = Control("textbox", "Full name", (100, 200, 200, 20), handle="name", kind="text")
EMAIL = Control("textbox", "Email", (100, 240, 200, 20), handle="email", kind="text")
PASSWORD = Control("password", "Password", (100, 280, 200, 20), kind="text")
CITY = Control("combobox", "City", (100, 320, 200, 20), kind="list")
NEWS = Control("checkbox", "Newsletter", (100, 360, 20, 20), kind="box")
SAVE = Control("button", "Save", (100, 400, 60, 20), handle="save")
SAVED = ("Customer saved", "Ann Lee", "Reference: R-00001")
VALUES = {"name": "Ann Lee", "email": "ann@x.test"}


def _frame():
    image, saved, chance = Image.new("RGB", (1280, 800), "white"), io.BytesIO(), random.Random(1)
    for y in range(0, 480, 30):
        for x in range(0, 640, 80):
            ImageDraw.Draw(image).text((x, y), "".join(chance.choices("ABDEGKMRSW", k=6)), "black")
    image.save(saved, "PNG")
    return saved.getvalue()


FRAME = _frame()


def frames(_):
    return FRAME


class Lesson:
    """With `traced` off, it holds only what earlier releases recorded."""

    def __init__(self, description="Add Ann Lee.", traced=True, **brief):
        self.events, self.traced = [e.TaskCreated(description, **brief)], traced
        self.page, self.window = PageSeen(URL, "Customers"), BROWSER

    @property
    def history(self):
        now = datetime(2030, 1, 1, tzinfo=UTC)
        return [Recorded("t", at + 1, now, each, "test", "") for at, each in enumerate(self.events)]

    def then(self, *events):
        self.events += events
        return self

    def call(self, name, result=None, toolset=None, reply=None, **given):
        result = result or Result("ok", "OK")
        return self.then(
            e.ActionFinished(reply or len(self.events), 0, Call("", name, given, toolset), result)
        )

    def spot(self, control=None, fields=(), appeared=(), sent=False, url=None, to=None, dialog=""):
        before, after = self.page, PageSeen(url or self.page.url, self.page.title, tuple(appeared), dialog)
        pages = (before, after) if self.window == BROWSER else (None, None)
        trace = Trace(*pages, to or self.window, tuple(fields), sent) if self.traced else None
        if control and not self.traced:
            control = Control(control.role, control.name, control.box)
        result = Result("ok", "OK", before=Blob("f", 1), window=self.window, control=control, trace=trace)
        self.page, self.window = replace(after, appeared=()), to or self.window
        return result

    def open(self, url=URL, *lines):
        self.page = PageSeen(url, "Customers")
        trace = Trace(after=replace(self.page, appeared=lines)) if self.traced else None
        return self.call(
            "browser_open", Result("ok", f"Title: Customers\nAddress: {url}", trace=trace), url=url
        )

    def bash(self, command, exit_code=0):
        result = Result("failed" if exit_code else "ok", "", exit_code=exit_code)
        return self.call("bash", result, command=command)

    def click(self, control=None, how="left_click", at=None, reply=None, **seen):
        at = at or (control.box[0] + 5, control.box[1] + 5)
        return self.call(how, self.spot(control, **seen), "computer", reply, coordinate=at)

    def type(self, text, *fields, **seen):
        return self.call("type", self.spot(fields=fields or [None], **seen), "computer", text=text)

    def key(self, text, field=None, **seen):
        return self.call("key", self.spot(fields=[field], **seen), "computer", text=text)

    def wait(self, seconds):
        return self.call("wait", toolset="computer", duration=seconds)

    def fill(self, control, text):
        return self.click(control).type(text, holding(control, None if "secret:" in text else text))

    def form(self, name="Ann Lee", email="ann@x.test"):
        return self.fill(NAME, name).fill(EMAIL, email)

    def save(self, *lines, **more):
        return self.click(SAVE, appeared=lines or SAVED, sent=True, url=f"{URL}save", **more)

    def completed(self, result=None):
        return self.then(e.TaskCompleted("Done.", result)).history

    def compile(self, params=VALUES, result=None, **wishes):
        compiled = compile_task(self.completed(result), frames, Wishes(params, **wishes))
        check_script(compiled.script, compiled.pictures)
        return compiled


def holding(control, text):
    return replace(control, holds=text)


def words(steps):
    return [goal_of(step) + "!" * step.commits + "?" * step.optional for step in steps]
