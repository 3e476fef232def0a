"""What the tools for tasks take. Where a route has a body, the tool's input extends that body."""

from functools import cache
from typing import Annotated, Any

import msgspec
from msgspec import Meta

from deskhand.api import bodies
from deskhand.api.bodies import Body

Key = Annotated[str, Meta(min_length=1, max_length=200)]


class Create(bodies.NewTask, frozen=True):
    text_files: dict[str, str] | None = None
    idempotency_key: Key | None = None


class Listed(Body, frozen=True):
    cursor: str | None = None


class ListBots(Listed, frozen=True):
    workspace: str | None = None


class ListTasks(ListBots, frozen=True):
    status: str | None = None
    q: str | None = None
    bot: str | None = None
    session: str | None = None
    mine: bool | None = None
    limit: Annotated[int, Meta(ge=1, le=100)] = 20


class OfTask(Body, frozen=True):
    task_id: str


class Wait(OfTask, frozen=True):
    timeout_s: Annotated[float, Meta(ge=0, le=300)] = 45


class Say(bodies.NewMessage, frozen=True):
    task_id: str
    idempotency_key: Key | None = None


class Resume(bodies.Resumption, frozen=True, kw_only=True):
    task_id: str


class Approve(bodies.Approval, frozen=True, kw_only=True):
    task_id: str


class Reject(bodies.Rejection, frozen=True, kw_only=True):
    task_id: str


class ReadFile(OfTask, frozen=True):
    name: str
    offset: Annotated[int, Meta(ge=0)] = 0


_MEANINGS = {
    "description": "What to do, in full: the agent knows nothing of your conversation.",
    "params": "Values that the task works with.",
    "run_at": "When to start, with a time zone. Default: now.",
    "review": "Wait for approval of the result.",
    "approve_plan": "Wait for approval of the plan.",
    "budget": "Limits in dollars, turns and seconds.",
    "computer": "A named computer. Default: the bot's, or a throw-away one.",
    "labels": "What its machine must be labelled with.",
    "files": "Files for its ~/inputs, in base64.",
    "text_files": "Text files for its ~/inputs: each name with its text.",
    "verify": "A shell command that must succeed before the task counts as done.",
    "output_schema": "A JSON Schema that the task's `result` must fit.",
    "bot": "A bot's name or id.",
    "workspace": "A workspace's name or id.",
    "session": "A name of your choice. Tasks in one session hear what the earlier ones did.",
    "idempotency_key": "Any new text. A repeated call with the same key does nothing twice.",
    "cursor": "The `next` of the page before.",
    "status": "Such as IN_PROGRESS or NEEDS_HELP; several with commas.",
    "q": "Text in the title or description.",
    "mine": "Only those that you asked for.",
    "version": "The task's version when you looked, so that you answer nothing newer.",
    "note": "Why, for the agent.",
    "name": "As list_task_files gives it.",
    "offset": "Where to go on in a long text, as the last result said.",
}


@cache
def schema_of(kind: type[Body]) -> dict[str, Any]:
    whole = msgspec.json.schema(kind)
    schema: dict[str, Any] = _plain(whole, whole["$defs"])
    for name in schema["properties"].keys() & _MEANINGS.keys():
        schema["properties"][name]["description"] = _MEANINGS[name]
    return schema


def _plain(schema: Any, definitions: dict[str, Any]) -> Any:
    """With no references, nulls or untyped choices, which not every model's API takes."""
    if isinstance(schema, list):
        return [_plain(each, definitions) for each in schema if each != {"type": "null"}]
    if not isinstance(schema, dict):
        return schema
    if "$ref" in schema:
        named = definitions[schema["$ref"].rpartition("/")[2]]
        return _plain({key: value for key, value in named.items() if key != "title"}, definitions)
    plain = {key: _plain(value, definitions) for key, value in schema.items() if value is not None}
    if "enum" in plain:
        plain["type"] = "string"
    return plain.pop("anyOf")[0] | plain if len(plain.get("anyOf", ())) == 1 else plain
