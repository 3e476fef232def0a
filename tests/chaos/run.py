"""One run: start a fleet, ask for the jobs while the faults strike, let it settle, and check."""

import random
import threading
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress

from deskhand.cli.local.waiting import holds_within
from tests.chaos import leftovers
from tests.chaos.application import Application
from tests.chaos.checker import Event, Finding, History, check
from tests.chaos.faults import MACHINE_LOST, PATIENCE_S, Fault, Striker, plan_faults
from tests.chaos.fleet import Fleet
from tests.chaos.jobs import plan_jobs
from tests.chaos.model import Model
from tests.chaos.people import People, RunOver
from tests.local.processes import descendants
from tests.support.namespaces import namespace

_FAULTS_AT_ONCE = 3
_AIM_S = 12
_MOST_LIVE = 100
_LIVE = "SELECT count(*) FROM tasks WHERE status NOT IN ('COMPLETED', 'CANCELLED', 'FAILED')"
_LOG = """
    SELECT stream_id, version, type, extract(epoch FROM at)::float8, data FROM events
    WHERE stream_kind = 'task' ORDER BY stream_id, version
"""


class Run:
    def __init__(self, folder, seed, tasks, faults, kinds, is_isolated, switched_off=None):
        self._folder, self._fault_count, self._kinds = folder, faults, kinds
        self._is_isolated, self._switched_off = is_isolated, switched_off
        self._chance = random.Random(seed)
        self._jobs = plan_jobs(self._chance, tasks, only="simulated" if switched_off else None)
        self._over = threading.Event()
        self.findings, self.impossible = [], []

    def carry_out(self):
        with ExitStack() as held:
            namespaces = [held.enter_context(namespace()) for _ in range(2 * self._is_isolated)]
            holders = descendants()
            self._application = Application(held, namespaces)
            model = held.enter_context(Model(self._jobs, self._application))
            self.fleet = Fleet(self._folder, held, namespaces, model, self._application, self._switched_off)
            held.callback(self._over.set)
            self.people = People(self.fleet.client, self._application, self._over)
            self.striker = Striker(self.fleet, model, self._application, self.people)
            self._start()
            self._break_things()
            self._settle(holders)
            self._check(model)
        holds_within(60, lambda: not [*leftovers.after_stopping(self._folder, self._is_isolated)], 0.2)
        self.findings += leftovers.after_stopping(self._folder, self._is_isolated)

    def _start(self):
        fleet = self.fleet
        fleet.supervise()
        for member in fleet.members:
            is_up = self._supervise_until(lambda member=member: fleet.is_up(member))
            assert is_up, member.child.obituary("did not start")
        self.people.set_up()

    def _break_things(self):
        self._in_background(self.people.help_those_who_ask)
        striking = self._in_background(self._ask_and_strike)
        while striking.is_alive() and not self.findings:
            self.fleet.supervise()
            striking.join(0.05)

    def _ask_and_strike(self):
        """Each fault comes with its share of the jobs, so the two last equally long on any machine."""
        self.impossible = [kind.name for kind in self._kinds if not kind.members(self.fleet)]
        possible = [kind for kind in self._kinds if kind.name not in self.impossible]
        kinds = [kind for kind in possible if kind is not MACHINE_LOST]
        faults = plan_faults(self._chance, self.fleet, kinds, self._fault_count) if kinds else []
        last = [Fault(kind, kind.members(self.fleet)[0], 0) for kind in possible if kind is MACHINE_LOST]
        spared = self._jobs[-max(len(self._jobs) // 25, 6) :] if last else []
        jobs = self._jobs[: len(self._jobs) - len(spared)]
        room = threading.Semaphore(_FAULTS_AT_ONCE)
        with ThreadPoolExecutor(_FAULTS_AT_ONCE) as lanes:
            for number, fault in enumerate(faults):
                room.acquire()
                self._ask_for(_take_share(jobs, len(faults) - number, fault.member))
                lanes.submit(self._noting_errors, self._strike, fault).add_done_callback(
                    lambda _: room.release()
                )
        self._ask_for([(job, None) for job in (*jobs, *spared)])
        for fault in last:
            self.striker.strike(fault, PATIENCE_S)

    def _strike(self, fault):
        """One that finds its process down, or no request to spoil, is tried again."""
        aim_s = 60 if self._switched_off else _AIM_S
        any(self.striker.strike(fault, aim_s) for _ in range(3))

    def _ask_for(self, jobs):
        assert holds_within(PATIENCE_S, self._has_room, 0.5), "The tasks have stopped ending."
        for job, machine in jobs:
            self.people.ask_for(job, machine)
            if job.stop:
                self._in_background(self.people.stop_when_due, job)

    def _has_room(self):
        return (self.fleet.sql(_LIVE) or [(0,)])[0][0] < _MOST_LIVE

    def _settle(self, holders):
        """For as long as anything moves. What is still there then is the checker's to name."""

        def is_settled():
            return self.fleet.sql(_LIVE) == [(0,)] and not [*leftovers.while_running(self.fleet, holders)]

        live = None
        while live != (live := self.fleet.sql(_LIVE)) and not self._supervise_until(is_settled, 90):
            pass
        self.findings += leftovers.while_running(self.fleet, holders)

    def _check(self, model):
        self._over.set()
        self.fleet.stop(spared=["postgres"])
        tasks, people = defaultdict(list), self.people
        for task_id, *event in self.fleet.sql(_LOG):
            tasks[task_id].append(Event(*event))
        self.history = History(
            self._jobs, {**tasks}, self._application.effects, people.accepted, people.stopped
        )
        self.findings += [*check(self.history), *leftovers.against_a_rebuild(self.fleet)]
        self.findings += [Finding("invalid request", why) for why in model.rejections]
        landed = {each.kind for each in self.striker.landed}
        missed = [kind.name for kind in self._kinds if kind.name not in (*landed, *self.impossible)]
        self.findings += [Finding("fault never landed", name) for name in missed]

    def _supervise_until(self, condition, limit_s=PATIENCE_S):
        deadline = time.monotonic() + limit_s
        while not (holds := condition()) and time.monotonic() < deadline:
            self.fleet.supervise()
            time.sleep(0.3)
        return holds

    def _in_background(self, work, *arguments):
        thread = threading.Thread(target=self._noting_errors, args=(work, *arguments), daemon=True)
        thread.start()
        return thread

    def _noting_errors(self, work, *arguments):
        try:
            with suppress(RunOver):
                work(*arguments)
        except Exception as error:  # noqa: BLE001
            self.findings.append(Finding("run disturbed", f"{work.__name__}: {error!r}"))


def _take_share(jobs, faults_left, member):
    """Each with the machine that it must go to, if any. A machine that is about to be struck gets one."""
    share = []
    if member and member.machine:
        kind = member.name.partition("-")[0]
        if bait := next((job for job in jobs if job.kind == kind), None):
            jobs.remove(bait)
            share.append((bait, member.name))
    while jobs and len(share) < round((len(jobs) + len(share)) / faults_left):
        share.append((jobs.pop(0), None))
    return share
