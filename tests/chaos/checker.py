"""Compares the log with what the application counted and what people were told. It runs no product code."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from tests.chaos.jobs import EFFECT_NAME, JOB_NAME, job_of

_ENDINGS = ("task_completed", "task_cancelled", "task_failed")
_STOPS = ("task_cancelled", "task_paused")
_ACKNOWLEDGEMENTS = ("computer_fenced", "computer_released", "computer_lost")
_STATED_LIMITS = ("processes in a row died", "unusable replies in a row")


class Event(NamedTuple):
    version: int
    type: str
    at: float
    data: dict


class Finding(NamedTuple):
    rule: str
    detail: str


@dataclass
class History:
    jobs: list
    tasks: dict  # The events of each, by its id.
    effects: list  # The application's: the name of each, and when it arrived.
    accepted: dict  # The task that the gateway named for each job.
    stopped: dict = field(default_factory=dict)  # By job: when the gateway had confirmed it.


def check(history):
    tasks, arrivals = defaultdict(dict), defaultdict(lambda: defaultdict(list))
    for task_id, events in history.tasks.items():
        tasks[JOB_NAME.match(events[0].data["description"])[1]][task_id] = events
    for effect, at in history.effects:
        arrivals[job_of(effect)][effect].append(at)
    for job in history.jobs:
        yield from _check_existence(history, job, tasks)
        for member in job.family:
            log = [event for events in tasks[member.name].values() for event in events]
            yield from _check_effects(log, arrivals[member.name])
            for events in tasks[member.name].values():
                yield from _check_ending(history, member, events, job)
                yield from _check_stops(events, arrivals[member.name], history.stopped.get(member.name))


def reports(events):
    """What the model was told of each effect that it asked for."""
    for event in _of_type(events, "action_finished"):
        if effect := _effect_of(event.data["call"]):
            result = event.data["result"]
            is_cut = result["outcome"] == "failed" and "part of it may have run" in result["text"]
            yield effect, "interrupted" if is_cut else result["outcome"]


def _check_existence(history, job, tasks):
    if job.name in history.accepted and history.accepted[job.name] not in tasks[job.name]:
        yield Finding("task lost", f"Job {job.name} was accepted, and is not in the log.")
    for member in job.family:
        if len(tasks[member.name]) > 1:
            yield Finding("task twice", f"Job {member.name} became {len(tasks[member.name])} tasks.")
    for events in tasks[job.name].values():
        ordered = [event.data["child"] for event in _of_type(events, "child_ordered")]
        if _of_type(events, "task_completed"):
            heard = [event.data["child"] for event in _of_type(events, "child_ended")]
            if sorted(heard) != sorted(ordered):
                yield Finding("task lost", f"Job {job.name} did not hear once from each child.")
        if set(ordered) - set(history.tasks):
            yield Finding("task lost", f"Job {job.name} ordered a child that is not in the log.")


def _check_ending(history, job, events, root):
    endings = _of_type(events, *_ENDINGS)
    if len(endings) != 1:
        yield Finding("task lost", f"Job {job.name} ended {len(endings)} times. Last came {events[-1].type}.")
        return
    ending = endings[0]
    if ending.type == "task_failed" and not any(limit in ending.data["reason"] for limit in _STATED_LIMITS):
        yield Finding("task lost", f"Job {job.name} failed: {ending.data['reason']}")
    if ending.type == "task_cancelled" and job is root and not (job.stop and job.stop.how == "cancel"):
        yield Finding("task lost", f"Job {job.name} was cancelled by nobody.")
    if job.name in history.stopped and not _of_type(events, *_STOPS):
        yield Finding("stop lost", f"Job {job.name} was stopped, and the log does not say so.")
    if ending.type == "task_completed" and (skipped := set(job.effects) - dict(reports(events)).keys()):
        yield Finding("effect missing", f"Job {job.name} completed with no word of {sorted(skipped)}.")


def _check_effects(events, arrivals):
    told = dict(reports(events))
    for effect in sorted({*told, *arrivals, *(effect for effect, _ in _asked_for(events))}):
        times, outcome = len(arrivals.get(effect, ())), told.get(effect)
        if times > 1:
            yield Finding("effect twice", f"{effect} happened {times} times.")
        if not times and outcome in ("ok", None):
            yield Finding("effect missing", f"{effect} never happened, and its outcome is {outcome}.")
        if times and outcome in ("not_run", "failed", None):
            yield Finding("effect denied", f"{effect} happened, and its outcome is {outcome}.")


def _check_stops(events, arrivals, confirmed_at):
    for stop in _of_type(events, *_STOPS):
        later = events[stop.version :]
        resumed = next((each.version for each in _of_type(later, "task_resumed")), len(events) + 1)
        fence = next(iter(_of_type(later, *_ACKNOWLEDGEMENTS)), None)
        what, under_way = stop.type.removeprefix("task_"), []
        for effect, reply in _asked_for(events):
            if not (times := arrivals.get(effect)) or reply > resumed:
                continue
            if reply > stop.version:
                yield Finding("action after a stop", f"{effect} was asked for once its task was {what}.")
            elif fence and max(times) > fence.at:
                late_s = max(times) - fence.at
                yield Finding("action after a stop", f"{effect} came {late_s:.3f} s after {fence.type}.")
            elif confirmed_at and max(times) > confirmed_at:
                under_way.append(effect)
        if len(under_way) > 1:
            yield Finding("action after a stop", f"{under_way} all came once their task was {what}.")
        if any(each.data["reply"] < resumed for each in _of_type(later, "call_begun")):
            yield Finding("action after a stop", f"A call began after version {stop.version}, {stop.type}.")


def _asked_for(events):
    """Each effect, with the version of the reply that asked for it."""
    for event in _of_type(events, "model_replied"):
        if not (event.data.get("late") or event.data.get("flaw")):
            effects = map(_effect_of, event.data.get("calls", ()))
            yield from ((effect, event.version) for effect in effects if effect)


def _effect_of(call):
    found = EFFECT_NAME.search(str(call["input"]))
    return found and found[0]


def _of_type(events, *types):
    return [event for event in events if event.type in types]
