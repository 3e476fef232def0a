"""One task's life, with people and workers acting in a seeded random order."""

import random
from contextlib import suppress
from datetime import timedelta

from msgspec.structs import asdict

from deskhand.events import commands as c
from deskhand.events import task_events as e
from deskhand.events.budget import share_of_budget
from deskhand.events.decide import stamp
from deskhand.events.evolve import fold
from deskhand.events.family import child_to_dismiss, child_to_start
from deskhand.events.forks import opening_of_fork
from deskhand.events.keeping import screenshots_in
from deskhand.events.owed import MODEL_DUTIES, next_notice, owed, owed_to_memory
from deskhand.events.task import Task
from deskhand.events.values import (
    Gesture,
    Limits,
    Look,
    Parent,
    Passage,
    Piece,
    Priority,
    Result,
    Role,
    Status,
    Usage,
)
from deskhand.events.views import view_task
from tests.rules.story import BLOB, CLICK, NEEDS_APPROVAL, OK, Story, failed, judged, planned, reply

PEOPLE = [c.Say("Also this."), c.Pause(), c.TakeOver(), *[c.Approve(), c.Resume(), c.Reject("No.")] * 3]
PEOPLE += [c.Move("another", 1.0), c.Prioritise(Priority.HIGH), c.Say("For later.", wakes=False)]


class Chance:
    def __init__(self, seed, **limits):
        self.rng = rng = random.Random(seed)
        self.story = Story(
            review=rng.random() < 0.3,
            approve_plan=rng.random() < 0.2,
            notify=rng.random() < 0.3,
            verify="true" if rng.random() < 0.3 else None,
            session="a session" if rng.random() < 0.3 else None,
            learns=rng.random() < 0.3,
            parent=Parent("parent", 1) if rng.random() < 0.3 else None,
            limits=Limits(preview_hold_s=60, **limits),
        )

    def fork(self, log, at):
        """Makes its task a fork of the one that `log` is of."""
        opening = opening_of_fork(fold(Task("t"), log[:at]), log, self.sometimes("Do it this way."))
        brief = asdict(self.story.task.brief)
        del brief["description"]
        self.story = Story(opening=opening, **brief)
        return self

    def imported(self):
        """Makes its task one that another program began."""
        call, shot = Piece("call", call=CLICK), Piece("image", image=BLOB)
        history = (
            e.MessageImported("assistant", (Passage("own", (call,)),), summary=4),
            e.MessageImported("user", (Passage("result", (shot,), CLICK.id),), summary=4),
            e.SummaryImported("So far.", 3),
            e.MessageImported("user", (Passage("own", (Piece("text", "And this."),)),)),
        )
        status = self.rng.choice([Status.PAUSED, Status.COMPLETED, Status.FAILED, Status.CANCELLED])
        closing = e.TaskImported("Elsewhere", status, "So far.", "Stopped.", "Stopped.")
        story = self.story
        recorded = stamp(story.task, [*history, closing], story.now)
        story.task, story.log = fold(story.task, recorded), story.log + recorded
        assert not owed(story.task)
        return self

    def live(self):
        story, rng, in_flight = self.story, self.rng, []
        for _ in range(rng.randint(10, 150)):
            luck = rng.random()
            if luck < 0.2:
                with suppress(c.Forbidden):
                    story.do(rng.choice([c.Cancel(), c.Delete()] if luck < 0.004 else PEOPLE))
            elif luck < 0.25 and story.task.children:
                story.do(self.child_ends(rng.choice(story.task.children)))
            elif luck < 0.6 and owed(story.task):
                in_flight.append(self.start_work())
            elif in_flight:
                story.do(in_flight.pop(rng.randrange(len(in_flight))))
            check_now(story.task)
            if story.task.deleted:
                break
        while not story.task.status.ended or owed(story.task):
            if story.task.waits_for_children and not owed(story.task):
                story.do(self.child_ends(story.task.awaited[0]))
            elif story.task.status.waits_for_person:
                story.do(c.Approve() if story.task.status == "NEEDS_REVIEW" else c.Resume(usd=1000))
            else:
                assert story.do(self.start_work()), "Owed work that changes nothing would spin for ever."
            check_now(story.task)
            assert story.task.version < 2000
        return story

    def look_after(self):
        """A life in which the installation is restored, and that ends with retention and a purge."""
        story = self.story
        self.result = lambda: Result("ok", "OK", image=BLOB)
        for _ in range(self.rng.randint(0, 15)):
            if owed(story.task):
                story.do(self.start_work())
        story.do(c.Restore(story.now))
        assert story.task.status.ended or story.task.status.waits_for_person
        assert (story.task.lease, story.task.pending, story.task.held) == (None, None, None)
        self.live().do(c.DropScreenshots(story.task.version, screenshots_in(story.log)))
        story.do(c.Delete())
        tombstone = stamp(story.task, [e.TaskPurged()], story.now)
        story.task, story.log = fold(story.task, tombstone), story.log + tombstone
        return story

    def start_work(self):
        """Something that a worker might report for one piece of owed work."""
        task, luck = self.story.task, self.rng.random()
        work = self.rng.choice(sorted(owed(task), key=lambda work: work.key))
        self.story.now = max(self.story.now, work.not_before or self.story.now)
        if luck < 0.01:
            return c.RecordCrash(work, "Boom.")
        if luck < 0.05 and task.lease:
            news = self.rng.choice([e.ComputerLost("Gone."), e.DesktopRestarted(task.lease.boot + 1)])
            return c.RecordComputer(task.lease.computer, news)
        if luck < 0.2 and work.duty in MODEL_DUTIES:
            return self.mishap(task, work.role)
        return getattr(self, work.duty)(task)

    def mishap(self, task, role):
        if self.rng.random() < 0.25:
            return self.flawed(task, role, self.rng.choice(["empty", "too_long"]))
        return self.rng.choice(
            [
                *(
                    failed(task, role, fault)
                    for fault in ("transient", "rejected", "too_long", "stale_thinking")
                ),
                c.RecordAbort(e.ModelCallAborted(role, "model", Usage(5, 0, 1, 0.001))),
                c.Defer(e.ModelCallDeferred(role, "model", self.story.now + timedelta(seconds=5))),
            ]
        )

    def flawed(self, task, role, kind):
        return reply(task, role, flaw=e.Flaw(kind, "Bad."))

    def admit(self, _):
        return c.Admit("machine")

    def plan(self, task):
        return planned(task, self.rng.choice(["answer", "desktop", "app_create"]), self.rng.randint(1, 2))

    def turn(self, task):
        calls, approval = (CLICK,) * self.rng.choice([0, 0, 1, 2, 6]), self.sometimes(NEEDS_APPROVAL)
        return reply(task, Role.EXECUTOR, calls=calls, text="Done.", approval=approval)

    def act(self, task):
        question = self.sometimes(c.Question(0, "Help."))
        pending, budget = task.pending, share_of_budget(task, 1)
        if 0 not in pending.begun and self.sometimes(True):
            return c.BeginCall(pending.reply, 0)
        if pending.begun.get(0, True) is None:
            return c.RecordAnswer(e.CallAnswered(pending.reply, 0, self.result()))
        order = budget and self.sometimes(
            e.ChildOrdered(f"c{pending.reply}", e.TaskCreated("", budget=budget))
        )
        results = tuple(self.result() for _ in pending.calls)
        return c.RecordResults(pending.reply, results, 0, question, {0: order} if order else {})

    def child_ends(self, child):
        return c.RecordFamily(e.ChildEnded(child.id, Status.COMPLETED, "Done.", usd=0.01, turns=1))

    def delegate(self, task):
        return c.RecordFamily(e.ChildStarted(child_to_start(task).id))

    def dismiss(self, task):
        return c.RecordFamily(e.ChildDismissed(child_to_dismiss(task).id))

    def report(self, _):
        return c.RecordFamily(e.ParentTold())

    def remember(self, task):
        subject, retry_at = task.chores[0].subject, self.sometimes(self.story.now + timedelta(seconds=5))
        made = e.LessonsDrawn(("A lesson.",)) if subject == "lessons" else e.CarryOverMade("A note.")
        return c.RecordMemory(
            owed_to_memory(task), self.sometimes(e.MemoryFailed(subject, "No.", retry_at)) or made
        )

    def file(self, task):
        return c.RecordMemory(owed_to_memory(task), e.LessonsFiled())

    def result(self):
        return OK

    def summarize(self, task):
        return reply(task, Role.SUMMARIZER, e.SummaryMade("So far.", task.last_reply))

    def verify(self, task):
        return c.RecordVerification(
            task.version,
            self.sometimes(Result("failed", "No.", exit_code=1)) or Result("ok", "", exit_code=0),
        )

    def judge(self, task):
        if looks := self.sometimes(e.LooksRequested((Look("page"),))):
            return reply(task, Role.REFLECTOR, looks)
        return judged(task, self.rng.choice([*["success"] * 5, "retry", "replan", "needs_help", "fail"]))

    def notify(self, task):
        notice, retry_at = next_notice(task), self.sometimes(self.story.now + timedelta(seconds=5))
        return c.RecordNotice(e.NoticeTried(notice.version, retry_at=retry_at), notice.tries)

    def open(self, task):
        return c.RecordComputer(task.lease.computer, e.ComputerOpened(1280, 800, 1))

    def recount(self, task):
        return c.RecordComputer(
            task.lease.computer, e.PersonActed(task.lease.epoch, (Gesture("type", count=8),))
        )

    def collect(self, task):
        return c.RecordComputer(task.lease.computer, e.OutputsCollected(()))

    def fence(self, task):
        return c.RecordComputer(task.lease.computer, e.ComputerFenced(task.lease.epoch))

    def expire(self, task):
        evicted = task.shows_preview and self.sometimes(c.Evict())
        return evicted or c.RecordComputer(task.lease.computer, e.ComputerExpired())

    def release(self, task):
        return c.RecordComputer(task.lease.computer, e.ComputerReleased())

    def sometimes(self, value):
        return value if self.rng.random() < 0.2 else None


def check_now(task):
    work, view = owed(task), view_task(task)
    if task.status.waits_for_person:
        assert view.reason
    elif task.waits_for_children:
        assert view.reason
        assert not task.has_slot
        assert task.lease is None or task.lease.closing
    elif not task.status.ended:
        assert any(piece.role is not Role.NOTIFIER for piece in work)
    assert len({piece.role for piece in work}) == len(work)
    assert (view.approval is not None) == (task.status == "NEEDS_REVIEW")
    assert 0 <= view.plan_step < max(len(view.plan), 1)
    if task.status != "IN_PROGRESS":
        assert not task.has_slot
        assert not {piece.duty for piece in work} & set(MODEL_DUTIES)
    if task.status == "COMPLETED":
        assert len(task.step_reports) == len(task.plan)
        in_time = [news.event for news in task.untold if news.version < task.ended_at]
        assert not any(isinstance(event, e.MessageSent) for event in in_time)
        assert not task.awaited
    if task.status == "FAILED":
        assert task.reason in task.report
