"""A task driven through the pure rules alone, with the test playing every worker."""

from datetime import UTC, datetime, timedelta

from deskhand.events import commands as c
from deskhand.events import task_events as e
from deskhand.events.decide import decide, stamp
from deskhand.events.envelope import type_of
from deskhand.events.evolve import fold
from deskhand.events.owed import owed
from deskhand.events.task import Task
from deskhand.events.values import Blob, Call, Request, Result, Role, Step, Usage

BLOB = Blob("0" * 64, 1)
CLICK = Call("toolu_1", "left_click", {}, "computer")
OK = Result("ok", "OK")
NEEDS_APPROVAL = e.ApprovalRequested("actions", "It costs money.", (0,))


def reply(task, role, meaning=None, approval=None, **fields):
    request = Request(1, "", "model", 1, BLOB, BLOB)
    fields = {"usage": Usage(10, 1, 1, 0.01)} | fields
    replied = e.ModelReplied(role, task.version, request, BLOB, "end_turn", **fields)
    return c.RecordReply(replied, meaning, approval)


def planned(task, intent="desktop", steps=1):
    return reply(task, Role.PLANNER, e.PlanMade(intent, (Step("Goal", "Check"),) * steps))


def judged(task, verdict):
    return reply(task, Role.REFLECTOR, e.StepJudged(task.step, verdict, "Because."))


def failed(task, role, fault="transient", delay_s=1.0):
    return c.RecordFailure(e.ModelCallFailed(role, task.version, "model", fault, "It broke."), delay_s)


class Story:
    def __init__(self, task_id="t", opening=(), **brief):
        self.task, self.log, self.now = Task(task_id), [], datetime(2030, 1, 1, tzinfo=UTC)
        self.do(c.Create(e.TaskCreated("Do it.", **brief), opening))

    def do(self, command):
        """Returns the types of the events that it led to."""
        recorded = stamp(self.task, decide(self.task, command, self.now), self.now)
        self.task, self.log = fold(self.task, recorded), self.log + recorded
        return [type_of(each.event) for each in recorded]

    def later(self, seconds):
        self.now += timedelta(seconds=seconds)

    @property
    def duties(self):
        return {work.duty.value for work in owed(self.task)}

    def computer(self, news):
        return self.do(c.RecordComputer(self.task.lease.computer, news))

    def at_work(self, intent="desktop", steps=1):
        self.do(c.Admit())
        self.do(planned(self.task, intent, steps))
        if intent != "answer":
            self.do(c.Admit("machine"))
            self.computer(e.ComputerOpened(1280, 800, 1))
        return self

    def click(self, approval=None):
        return self.do(reply(self.task, Role.EXECUTOR, calls=(CLICK,), approval=approval))

    def clicked(self):
        return self.do(c.RecordResults(self.task.pending.reply, (OK,)))

    def attempt(self, verdict):
        self.do(reply(self.task, Role.EXECUTOR, text="I did it."))
        return self.do(judged(self.task, verdict))
