"""What the reflector may say: a verdict, or what it wants to see first."""

from typing import Annotated, Any, get_args

from msgspec import Meta, Struct

from deskhand.events.looks import looks_left
from deskhand.events.task import Task
from deskhand.events.task_events import LooksRequested, StepJudged
from deskhand.events.values import Look, Verdict
from deskhand.llm.replies import Malformed, object_schema, parse_structured

_LOOKS_A_ROUND, _TARGET_CHARS = 4, 4000


class _Judgement(Struct):
    verdict: Verdict
    reason: str
    look: Annotated[list[Look], Meta(max_length=_LOOKS_A_ROUND)] | None = None


def judgement_schema(task: Task) -> dict[str, Any]:
    text = {"type": "string"}
    schema = object_schema(verdict=text | {"enum": list(get_args(Verdict))}, reason=text)
    if kinds := looks_left(task):
        look = object_schema(kind=text | {"enum": kinds}, target=text)
        schema["properties"]["look"] = {"type": "array", "items": look}
    return schema


def read_judgement(task: Task, text: str) -> StepJudged | LooksRequested:
    judgement = parse_structured(text, _Judgement, enum_field="verdict")
    if not judgement.look:
        reason = (
            judgement.reason.strip() or f"The reflector's verdict was {judgement.verdict}, with no reason."
        )
        return StepJudged(task.step, judgement.verdict, reason)
    # A verdict beside a look is a guess, so it never counts, even where the look cannot be had.
    if not {look.kind for look in judgement.look} <= set(looks_left(task)):
        raise Malformed("That look cannot be taken. Leave out `look`, and judge by what you have.")
    if any(len(look.target) > _TARGET_CHARS for look in judgement.look):
        raise Malformed(f"A look's target is over {_TARGET_CHARS} characters.")
    return LooksRequested(tuple(judgement.look))
