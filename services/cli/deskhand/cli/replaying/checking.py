"""Runs a stored history through today's code, and says where the two differ."""

from collections.abc import Iterator

import msgspec
from msgspec import Struct, structs

from deskhand.cli.replaying.past import BlobsOfRequest, Damaged, Dropped, Past, making_sense
from deskhand.events import Event, ModelReplied, NewerEvent
from deskhand.events.envelope import data_of, type_of
from deskhand.events.evolve import fold
from deskhand.events.owed import Duty, owed
from deskhand.events.redecide import disagreements
from deskhand.events.task import Task
from deskhand.events.views import TaskView, view_task
from deskhand.llm.replies import Malformed, calls_in, text_of
from deskhand.llm.transcript import AlteredRequest, load_blocks, rebuilt, requests_in
from deskhand.runtime.text import shorten


class Difference(Struct, frozen=True):
    check: str  # events, state, rules, requests or replies
    version: int | None
    detail: str


class Findings(Struct):
    task: str
    events: int = 0
    requests: int = 0
    unchecked_requests: int = 0  # Their pictures have been dropped.
    differences: list[Difference] = []


async def check(past: Past) -> Findings:
    found = Findings(past.task.id, len(past.events), differences=[*_undecodable(past)])
    if found.differences:
        return found
    try:
        with making_sense():
            found.differences += _of_state(past)
            found.differences += _of_rules(past)
            await _check_calls(past, found)
    except Damaged as damage:
        found.differences.append(Difference("events", None, f"The check stopped: {damage}."))
    return found


def _undecodable(past: Past) -> Iterator[Difference]:
    for event in past.events:
        try:
            event.typed()
        except (NewerEvent, msgspec.ValidationError) as error:
            yield Difference("events", event.version, f"{event.type} cannot be read. {error}")


def _of_state(past: Past) -> Iterator[Difference]:
    task = fold(Task(past.task.id), past.history)
    today, is_queued = view_task(task), any(work.duty is Duty.ADMIT for work in owed(task))
    for field in structs.fields(TaskView):
        stored, folded = getattr(past.task, field.name), getattr(today, field.name)
        # A field with a default is newer than some stored views. A quota's reason is in no event.
        default = field.default if field.default_factory is msgspec.NODEFAULT else field.default_factory()
        if stored not in (folded, default) and not (is_queued and field.name == "reason"):
            yield Difference("state", task.version, _contrast(field.name, stored, folded))


def _of_rules(past: Past) -> Iterator[Difference]:
    for each in disagreements(past.history):
        yield Difference("rules", each.version, _between(each.stored, each.today))


def _between(stored: Event | None, today: Event | None) -> str:
    if stored is None or today is None or type(stored) is not type(today):
        was, now = (type_of(each) if each else "nothing" for each in (stored, today))
        return f"The log has {was}, where today's rules decide {now}."
    was_data, now_data = data_of(stored), data_of(today)
    changed = (name for name in was_data if was_data[name] != now_data[name])
    return " ".join(
        _contrast(f"{type_of(stored)}.{name}", was_data[name], now_data[name]) for name in changed
    )


async def _check_calls(past: Past, found: Findings) -> None:
    for version, request, earlier in requests_in(past.history):
        try:
            found.differences += await _of_reply(past, version)
            await rebuilt(BlobsOfRequest(past), version, request, earlier)
        except Dropped:
            found.unchecked_requests += 1
            continue
        except (AlteredRequest, NewerEvent) as error:
            found.differences.append(Difference("requests", version, str(error)))
        found.requests += 1


async def _of_reply(past: Past, version: int) -> list[Difference]:
    reply = past.history[version - 1].event
    assert isinstance(reply, ModelReplied)
    if reply.flaw:
        return []
    blocks = await load_blocks(BlobsOfRequest(past), reply.blocks)
    try:
        pairs = {"text": (reply.text, text_of(blocks)), "calls": (reply.calls, calls_in(blocks))}
    except Malformed as error:
        return [Difference("replies", version, f"It can no longer be read. {error}")]
    return [Difference("replies", version, _contrast(name, a, b)) for name, (a, b) in pairs.items() if a != b]


def _contrast(name: str, stored: object, today: object) -> str:
    was, now = (shorten(msgspec.json.encode(each).decode(), 200) for each in (stored, today))
    return f"{name} is stored as {was}, and is {now} today."
