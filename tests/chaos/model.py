"""The strict stand-in, playing each job by its turn. It never asks for an effect twice."""

import threading
import time
from collections import deque
from functools import partial

from tests.chaos.jobs import JOB_NAME
from tests.chaos.serving import serving
from tests.support.simulated_machine import effect
from tests.support.standin import Reply, StandIn, bash, plan, say, tool, verdict
from tests.support.standin.wire import Listener

CLERK, LEAD = "Clerk", "Lead"
_THINKING_S, _LINGER_S = 0.3, 0.2  # So that there is work under way for a fault to meet.


class Model(StandIn):
    def __init__(self, jobs, application):
        super().__init__(self._answer_or_fail)
        self.received, self.answered = deque(maxlen=1), deque(maxlen=100)
        self._jobs = {each.name: each for job in jobs for each in job.family}
        self._application = application
        self._faults = deque()

    def url_in(self, namespace, held):
        """A partition cuts a worker off from the servers, and leaves it its provider."""
        listener = held.enter_context(serving(namespace.call(partial(Listener, self._serve))))
        return f"http://127.0.0.1:{listener.server_address[1]}"

    def fail_once(self, spoil):
        """The next reply becomes `spoil(reply)`. The event says when."""
        self._faults.append((spoil, landed := threading.Event()))
        return landed

    def _answer_or_fail(self, request):
        reply = self._reply_to(request)
        time.sleep(_THINKING_S)
        try:
            spoil, landed = self._faults.popleft()
        except IndexError:
            return reply
        landed.set()
        return spoil(reply)

    def _reply_to(self, request):
        if request.role == "reflector":
            return verdict("success")
        if request.role == "summarizer":
            return say("None.")
        job = self._jobs[JOB_NAME.search(request.text.partition("<task_description>")[2])[1]]
        if request.role == "planner":
            intent = "answer" if job.kind in ("outside", "coordinator") else "desktop"
            return plan(intent, ("Do it", "It is done"))
        if job.children and request.turn == 0:
            orders = (f"Job {child.name}" for child in job.children)
            return Reply(*(tool("hand_over_task", bot=CLERK, description=order) for order in orders))
        if request.turn < len(job.turns):
            return Reply(*(self._call(job, name) for name in job.turns[request.turn]))
        return say("Done.")

    def _call(self, job, name):
        if job.kind == "outside":
            return tool("application__count", effect=name)
        gate = [f"/gate/{name}"] if job.stop and job.stop.before and job.stop.effect == name else []
        return bash(effect(self._application.address, *gate, f"/count/{name}", linger_s=_LINGER_S))
