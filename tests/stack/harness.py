"""A real `deskhand up` with a stand-in model, and short ways to script and watch it."""

import os
import signal
import threading
from contextlib import contextmanager
from datetime import UTC, datetime

import httpx2
import psycopg

from deskhand.client import Client
from deskhand.runtime.kept import owner_token
from tests.local.processes import eventually
from tests.local.site import Site
from tests.support.guest_book import GuestBook
from tests.support.ledger_app import LedgerApp
from tests.support.login_site import LoginSite
from tests.support.standin import StandIn, plan, say, verdict

ONE_ANSWER = plan("answer", ("Answer", "It is answered"))
ONE_DESKTOP_STEP = plan("desktop", ("Do it", "It is done"))
FAR_OFF = datetime(2999, 1, 1, tzinfo=UTC)
PROJECTIONS = ("tasks", "task_texts", "owed_work", "blob_refs", "spending", "records", "batch_rows")


class Stack:
    def __init__(self, site, model, book, login, ledger=None):
        self.site, self.model, self.book, self.login, self.ledger = site, model, book, login, ledger
        self.process = site.up()
        url, token = site.settings.server_url, owner_token(site.settings)
        self.client = Client(url, token, patience_s=60)
        self.http = httpx2.Client(base_url=f"{url}/api/v1", headers={"Authorization": f"Bearer {token}"})

    def script(self, **replies):
        """For each role a reply, a function of the request, or a list of those whose last one repeats."""
        defaults = {
            "planner": ONE_ANSWER,
            "executor": say("Done."),
            "reflector": verdict("success"),
            "summarizer": say("A summary."),
        }
        queues = {
            role: [*each] if isinstance(each, list) else [each] for role, each in (defaults | replies).items()
        }

        def next_reply(request):
            queue = queues[request.role]
            reply = queue.pop(0) if len(queue) > 1 else queue[0]
            return reply(request) if callable(reply) else reply

        self.model.script = next_reply

    def start(self, description="Do the thing.", **fields):
        return self.client.create_task(description, **fields).id

    def wait(self, task_id):
        return self.client.wait(task_id, timeout_s=120)

    def do(self, description="Do the thing.", **fields):
        return self.wait(self.start(description, **fields))

    def settle(self, task_id):
        """Every event of a task, once it is over."""
        return list(self.client.follow(task_id))

    def until(self, task_id, type_):
        return next(event for event in self.client.follow(task_id) if event.type == type_)

    def data(self, task_id, type_):
        return [event.data for event in self.client.events(task_id) if event.type == type_]

    def results(self, task_id):
        return [action["result"] for action in self.data(task_id, "action_finished")]

    def asked(self, role):
        return [request for request in self.model.received if request.role == role]

    def read(self, task_id, name):
        return b"".join(self.client.download(task_id, name))

    def home_file(self, task_id, name):
        """Where a file of the task's sandbox lies on the host, once the task has a computer."""
        self.until(task_id, "computer_opened")
        computer = self.client.task(task_id).computer
        return self.site.settings.data_dir / "desktopd/computers" / computer / "home" / name

    @contextmanager
    def configured(self, **variables):
        """With these in `.env`, for the settings that are read afresh."""
        dotenv = self.site.folder / ".env"
        dotenv.write_text("".join(f"{name}='{value}'\n" for name, value in variables.items()))
        try:
            yield
        finally:
            dotenv.unlink()

    def pids(self, role):
        return [service.pid for service in self.client.services() if service.role == role]

    def kill(self, role):
        eventually(lambda: self.site.child(f"serve {role}"))
        os.kill(self.site.child(f"serve {role}").pid, signal.SIGKILL)

    def sql(self, statement, *params):
        with psycopg.connect(self.site.record.urls.database_owner, autocommit=True) as connection:
            cursor = connection.execute(statement, params or None)
            return cursor.fetchall() if cursor.description is not None else None

    def projections(self):
        return {table: self.sql(f"SELECT * FROM {table} AS t ORDER BY t::text") for table in PROJECTIONS}

    def finish_test(self):
        """End what the test left, and hold every test to two rules: no invalid request, and exact replay."""
        eventually(lambda: self.site.ready)
        for task in list(self.client.tasks()):
            if not task.status.ended:
                self.http.post(f"/tasks/{task.id}/cancel")
            self.settle(task.id)
            eventually(lambda task=task: not self.client.task(task.id).remembering)
            assert set(self.client.requests(task.id)) <= {request.raw for request in self.model.received}
            self.client.delete(task.id)
        self.sql("DELETE FROM rate_limits")
        self.sql("DELETE FROM blobs WHERE sha256 NOT IN (SELECT sha256 FROM blob_refs)")
        rejections = [*self.model.rejections]
        for seen in (self.model.received, self.model.answered, self.model.rejections, self.book.entries):
            seen.clear()
        assert rejections == []


class Gate:
    """Holds a scripted reply back until the test opens it."""

    def __init__(self, reply):
        self._reply, self._reached, self._opened = reply, threading.Event(), threading.Event()

    def __call__(self, request):
        self._reached.set()
        assert self._opened.wait(120)
        return self._reply(request) if callable(self._reply) else self._reply

    def wait_until_reached(self):
        assert self._reached.wait(120)

    def open(self):
        self._opened.set()


@contextmanager
def running_stack(folder, **variables):
    with (
        GuestBook() as book,
        LoginSite() as login,
        LedgerApp() as ledger,
        StandIn(lambda _: say("Unscripted.")) as model,
    ):
        settings = {
            "ANTHROPIC_API_KEY": model.key,
            "ANTHROPIC_BASE_URL": model.url,
            "DESKHAND_DESKTOPS": "2",
            "DESKHAND_LABELS": "linux, test",
            "DESKHAND_SANDBOX_ALLOW": f"{book.address},{login.address},{ledger.address}",
            "PYTHONPATH": str(folder / "packages"),  # Where a test can install Python tools.
        }
        with Site(folder, **settings | variables) as site:
            stack = Stack(site, model, book, login, ledger)
            with stack.client, stack.http:
                yield stack
