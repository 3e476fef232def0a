"""What a seed asks for. A job is a task as the run plans it, with the description `Job NAME`."""

import re
from dataclasses import dataclass
from typing import Literal

JOB_NAME = re.compile(r"Job (\d+[ab]?)\b")
EFFECT_NAME = re.compile(r"\b\d+[ab]?-\d+-\d+\b")  # Its job, its turn and its call.

Kind = Literal["simulated", "sandbox", "outside", "coordinator"]
_KINDS = {"simulated": 76, "sandbox": 5, "outside": 12, "coordinator": 7}
_STOPPED_ONE_IN = 6


@dataclass(frozen=True)
class Stop:
    """A person stops the job when it reaches `effect`: just before it has it, or just after."""

    how: Literal["cancel", "pause"]
    effect: str
    before: bool


@dataclass(frozen=True)
class Job:
    name: str
    kind: Kind
    turns: tuple[tuple[str, ...], ...] = ()  # The effects of each reply.
    children: tuple["Job", ...] = ()
    stop: Stop | None = None

    @property
    def effects(self):
        return [effect for turn in self.turns for effect in turn]

    @property
    def family(self):
        return (self, *self.children)


def job_of(effect):
    return effect.partition("-")[0]


def plan_jobs(chance, tasks, only=None):
    """Children count among `tasks`. Even a short run has every kind of job, unless `only` names one."""
    jobs, left = [], tasks
    while left:
        number = len(jobs)
        kind = [*_KINDS][number] if number < len(_KINDS) else chance.choices([*_KINDS], _KINDS.values())[0]
        kind = only or kind
        jobs.append(_job(chance, number, "simulated" if kind == "coordinator" and left < 3 else kind))
        left -= len(jobs[-1].family)
    return jobs


def _job(chance, number, kind):
    name = str(number)
    if kind == "coordinator":
        children = tuple(Job(name + each, "simulated", _turns(chance, name + each)) for each in "ab")
        stop = Stop("cancel", children[0].effects[0], before=False) if chance.random() < 0.25 else None
        return Job(name, kind, children=children, stop=stop)
    turns, stop = _turns(chance, name), None
    count, rest = divmod(number, _STOPPED_ONE_IN)
    if not rest:
        before = kind != "outside" and count % 4 < 2
        stop = Stop(("cancel", "pause")[count % 2], chance.choice(turns)[0], before)
    return Job(name, kind, turns, stop=stop)


def _turns(chance, name):
    sizes = [chance.randint(1, 3) for _ in range(chance.randint(1, 3))]
    return tuple(tuple(f"{name}-{turn}-{call}" for call in range(size)) for turn, size in enumerate(sizes))
