"""Those who ask for the jobs, stop some, and resume what waits. They use only the client."""

import threading
import time
from contextlib import suppress

from deskhand.client import ApiError, Unreachable
from tests.chaos.model import CLERK, LEAD

_RETRY_S = 0.3


class People:
    def __init__(self, client, application, over):
        """`over` is set when the run ends."""
        self._client, self._application, self._over = client, application, over
        self.accepted = {}  # The task of each job.
        self.stopped = {}  # By job: when the gateway had confirmed it.
        self.helped = []  # Why each task that asked for help did.
        self.asking = set()  # The threads that wait for an answer.

    def set_up(self):
        client = self._client
        self._workspace = client.workspaces.create("Chaos", learns=True).id  # So that the summarizer works.
        here = {"workspace": self._workspace}
        client.servers.create("application", url=f"http://{self._application.address}/mcp", **here)
        client.bots.create(CLERK, **here)
        client.bots.create(LEAD, coordinator=True, throwaway=False, **here)
        client.bots.create("Caller", servers=["application"], throwaway=False, **here)

    def ask_for(self, job, machine=None):
        bot = {"coordinator": LEAD, "outside": "Caller"}.get(job.kind)
        fields = {"bot": bot, "labels": [] if bot else [machine or job.kind], "workspace": self._workspace}
        task = self._insist(self._client.create_task, f"Job {job.name}", idempotency_key=job.name, **fields)
        self.accepted[job.name] = task.id

    def stop_when_due(self, job):
        task_id, stop = self.accepted[job.name], job.stop
        try:
            while stop.effect not in self._application.reached:
                if self._over.wait(0.02):
                    return
            self._stop(job, task_id)
        finally:
            self._application.open_gate(stop.effect)

    def help_those_who_ask(self):
        """A task whose computer cannot start, as on a full disk, waits for a person."""
        while not self._over.wait(1):
            for task in self._insist(lambda: [*self._client.tasks(status="NEEDS_HELP")]):
                self.helped.append(task.reason)
                self._unless_too_late(self._client.resume, task.id)

    def _stop(self, job, task_id):
        status = {"cancel": "CANCELLED", "pause": "PAUSED"}[job.stop.how]
        self._unless_too_late(getattr(self._client, job.stop.how), task_id)
        if self._insist(self._client.task, task_id).status != status:
            return
        self.stopped[job.name] = time.time()
        while self._has_unfenced_computer(task_id):
            time.sleep(_RETRY_S)
        self._application.open_gate(job.stop.effect)
        self._over.wait(2)  # Time for whatever was not stopped to show itself.
        if job.stop.how == "pause":
            self._unless_too_late(self._client.resume, task_id)

    def _has_unfenced_computer(self, task_id):
        has_computer = is_unfenced = False
        for event in self._insist(lambda: [*self._client.events(task_id)]):
            if event.type in ("task_paused", "task_cancelled"):
                is_unfenced = has_computer
            elif event.type in ("computer_leased", "computer_fenced", "computer_released", "computer_lost"):
                has_computer, is_unfenced = event.type in ("computer_leased", "computer_fenced"), False
        return is_unfenced

    def _unless_too_late(self, request, task_id):
        try:
            self._insist(request, task_id)
        except ApiError as error:
            if error.status != 409:  # The task has moved on, or a try whose answer was lost has worked.
                raise

    def _insist(self, request, *arguments, **fields):
        """Any answer but "later" or the right one is a fault of the gateway's."""
        while not self._over.is_set():
            self.asking.add(threading.get_ident())
            try:
                with suppress(Unreachable):
                    return request(*arguments, **fields)
            except ApiError as error:
                if error.status not in (429, 503):
                    raise
            finally:
                self.asking.discard(threading.get_ident())
            time.sleep(_RETRY_S)
        raise RunOver


class RunOver(Exception):
    pass
