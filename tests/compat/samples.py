"""Stored samples of events. They are only ever added to."""

import hashlib
import json
from enum import Enum
from pathlib import Path
from typing import get_args

import msgspec
from msgspec import inspect

from deskhand.events.envelope import decode_event
from deskhand.events.fleet import MachineEvent, NamedEvent
from deskhand.events.task_events import Event
from deskhand.events.team.streams import STREAMS

FILE = Path(__file__).parent / "samples.jsonl"
UNIONS = {"task": Event, "computer": NamedEvent, "machine": MachineEvent}
UNIONS |= {stream.kind: stream.events for stream in STREAMS}
TYPES = {
    (kind, each.__struct_config__.tag): each
    for kind, union in UNIONS.items()
    for each in get_args(union) or [union]
}
_PLAIN = {
    inspect.StrType: "1.5",  # Some text holds a number.
    inspect.IntType: 7,
    inspect.FloatType: 1.5,
    inspect.BoolType: True,
    inspect.NoneType: None,
    inspect.AnyType: {"any": [1]},
    inspect.DateTimeType: "2030-01-31T09:00:12.500000Z",
    inspect.DateType: "2030-01-31",
}
_MOST_CHOICES = 12


def stored():
    return [json.loads(line) for line in FILE.read_text().splitlines()]


def seal(sample):
    content = [sample[name] for name in ("kind", "type", "schema", "data")]
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:16]


def opened(sample):
    """Its data, as the store reads it and would write it again."""
    if sample["kind"] == "task":
        event = decode_event(sample["type"], sample["data"], sample["schema"])
    else:
        event = msgspec.convert(sample["data"] | {"type": sample["type"]}, UNIONS[sample["kind"]])
    return json.loads(msgspec.json.encode(_with_defaults(event)))


def _with_defaults(value):
    """Some structs leave those out when they are written."""
    if isinstance(value, msgspec.Struct):
        config, fields = value.__struct_config__, msgspec.structs.asdict(value)
        tag = {config.tag_field: config.tag} if config.tag else {}
        return tag | {name: _with_defaults(each) for name, each in fields.items()}
    return [*map(_with_defaults, value)] if isinstance(value, tuple) else value


def facts(value, path=""):
    """Each leaf with its place, where the order of a list does not count."""
    if isinstance(value, dict | list):
        parts = value.items() if isinstance(value, dict) else (("", each) for each in value)
        return {fact for name, part in parts for fact in facts(part, f"{path}/{name}")}
    return {(path, json.dumps(value))}


def renew():
    """Adds samples until each field and each choice has one. Returns how many."""
    samples = stored() if FILE.exists() else []
    before = len(samples)
    for (kind, type_), event in TYPES.items():
        known = [facts(each["data"]) for each in samples if (each["kind"], each["type"]) == (kind, type_)]
        for choice in (None, *range(_MOST_CHOICES)):
            data = _example(inspect.type_info(event), choice)
            del data["type"]
            if not known or facts(data) - set().union(*known):
                sample = {"kind": kind, "type": type_, "schema": getattr(event, "schema", 1), "data": data}
                samples.append(sample | {"seal": seal(sample)})
                known.append(facts(data))
    FILE.write_text("".join(json.dumps(each, separators=(",", ":")) + "\n" for each in samples))
    return len(samples) - before


def _example(kind, choice):
    """`choice` picks among alternatives. None also leaves out every field that has a default."""

    def pick(options):
        return options[(choice or 0) % len(options)]

    match kind:
        case inspect.Metadata():
            return _example(kind.type, choice)
        case inspect.StructType():
            fields = [field for field in kind.fields if field.required or choice is not None]
            tag = {kind.tag_field: kind.tag} if kind.tag else {}
            return tag | {field.encode_name: _example(field.type, choice) for field in fields}
        case inspect.UnionType():
            return _example(pick(kind.types), choice and choice // len(kind.types))
        case inspect.LiteralType():
            return pick(kind.values)
        case inspect.EnumType() if issubclass(kind.cls, Enum):
            return pick(list(kind.cls)).value
        case inspect.DictType():
            return {"key": _example(kind.value_type, choice)}
        case inspect.TupleType():
            return [_example(each, choice) for each in kind.item_types]
        case inspect.CollectionType():
            return [_example(kind.item_type, choice)]
        case _:
            return _PLAIN[type(kind)]
