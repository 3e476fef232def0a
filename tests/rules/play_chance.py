"""A routine's run through the pure rules, against an application that counts what it gets."""

from contextlib import suppress

from deskhand.events import commands as c
from deskhand.events import task_events as e
from deskhand.events.owed import owed
from deskhand.events.playing import can_reuse, current_step, next_aim
from deskhand.events.script import ROUTINE_CALL, BatchRow, Play, RoutineStep, Script, Sign, Target
from deskhand.events.values import Call, Limits, Played, Result
from deskhand.routines.wording import plan_of
from tests.rules.chance import Chance, check_now
from tests.rules.story import NEEDS_APPROVAL, Story

OPEN = RoutineStep("open", text="http://app.test/")
FILL = RoutineStep("fill", Target("textbox", "Name"), "{{name}}")
SAVE = RoutineStep("click", Target("button", "Save"), commits=True, check=(Sign(text="Saved"),))
READ = RoutineStep("read", text="Number {{number}}", into="number")
ENDED = Result("ok", "OK", played=Played("end"))
UNKNOWN = Result("unknown", "Outcome unknown.")
YES, NO = Result("ok", "", exit_code=0), Result("failed", "", exit_code=1)


def missed(reached):
    return Result("failed", "It is not so.", played=Played(reached))


def playing(verify="", row=False, steps=(FILL, SAVE), makes_files=False, **play):
    script = Script(setup=(OPEN,), between=(OPEN,), steps=steps, verify=verify, makes_files=makes_files)
    play = Play("id", "add", 1, script, values={"name": "A"}, row=BatchRow("b", 2) if row else None, **play)
    return Story(play=play, limits=Limits(preview_hold_s=60))


def next_call(task, can_repair=False, approval=None):
    if (aim := next_aim(task)) is None:
        return c.RecordPlay(
            task.version, e.PlayStarted(plan_of(task.brief.play, can_reuse(task)), can_reuse(task))
        )
    begun = e.StepBegun(task.step, aim, Call("routine", ROUTINE_CALL, {"does": "It."}), can_repair)
    return c.RecordPlay(task.version, begun, approval)


class PlayChance(Chance):
    """The model and people never send the row here, so every entry is the routine's own."""

    def __init__(self, seed):
        super().__init__(seed)
        rng = self.rng
        self.story = playing(
            rng.choice(["", "ask"]), rng.random() < 0.5, (FILL, SAVE, READ)[: rng.randint(2, 3)]
        )
        self.can_repair, self.entries, self.journal = rng.random() < 0.4, 0, {}

    def live(self):
        story, rng, in_flight = self.story, self.rng, []
        for turn in range(600):
            luck = rng.random()
            if luck < (0.6 if story.task.status.waits_for_person else 0.05):
                steering = [
                    c.Pause(),
                    c.TakeOver(),
                    c.Say("No."),
                    c.Approve(),
                    c.Approve(),
                    *[c.Resume()] * 3,
                ]
                with suppress(c.Forbidden):
                    story.do(c.Cancel() if turn > 400 or luck < 0.001 else rng.choice(steering))
            elif luck < 0.7 and owed(story.task) and len(in_flight) < 2:
                in_flight.append(self.start_work())
            elif in_flight:
                story.do(in_flight.pop(rng.randrange(len(in_flight))))
            check_now(story.task)
            if story.task.status.ended and not owed(story.task):
                break
        return story

    def admit(self, _):
        return self.sometimes(c.Admit("machine", 5, ("left", 1))) or c.Admit("machine")

    def expire(self, task):
        if task.shows_preview and self.rng.random() < 0.7:
            return c.RecordComputer(task.lease.computer, e.ComputerPassedOn("next"))
        return super().expire(task)

    def play(self, task):
        return next_call(task, self.can_repair, NEEDS_APPROVAL if self.rng.random() < 0.03 else None)

    def mend(self, task):
        return c.RecordPlay(task.version, e.RepairFiled(2))

    def act(self, task):
        reply = task.pending.reply
        if task.phase != "playing":
            return c.RecordResults(reply, tuple(self.result() for _ in task.pending.calls))
        if reply not in self.journal:
            self.journal[reply] = self.answer(task)
        return c.RecordResults(reply, (self.journal[reply],))

    def answer(self, task):
        aim, luck = task.playing.aim, self.rng.random()
        if luck < 0.05:
            return Result("not_run", "Too late.")
        if aim in ("verify", "confirm"):
            return UNKNOWN if luck < 0.1 else YES if self.entries or not task.brief.play.script.verify else NO
        is_saving = current_step(task) == SAVE
        if aim == "check":
            return ENDED if self.entries or not is_saving else missed("check")
        if luck < 0.12:
            return missed("guard")
        if luck < 0.3:
            self.entries += is_saving and self.rng.random() < 0.5
            return self.rng.choice([UNKNOWN, missed("action"), missed("check")])
        self.entries += is_saving
        return ENDED
