"""What requests about routines may hold."""

from typing import Annotated

from msgspec import Meta
from msgspec.structs import asdict

from deskhand.api.bodies import Attachment, Body, BudgetBody, Label, ModelsBody, Name, Text
from deskhand.api.briefs import models_by_role
from deskhand.events.team.routines import PlayOptions
from deskhand.events.team.schedules import GivenBudget
from deskhand.events.values import Priority

Number = Annotated[int, Meta(ge=1, lt=2**31)]
Values = Annotated[dict[str, str], Meta(max_length=1000)]


class NewVersion(Body, frozen=True):
    """From one of `task`, `file` and `restore`."""

    task: Annotated[str, Meta(description="The id of a completed task.")] | None = None
    params: Annotated[Values, Meta(description="By name, the values that the task used.")] | None = None
    outputs: Annotated[Values, Meta(description="By name, values that its pages showed.")] | None = None
    verify: Text | None = None
    key: Name | None = None
    file: Annotated[str, Meta(description="A routine's YAML.")] | Attachment | None = None
    restore: Annotated[Number, Meta(description="An older version, to be the latest again.")] | None = None
    files: Annotated[list[Attachment], Meta(max_length=100, description="For ~/inputs.")] | None = None
    note: Annotated[str, Meta(max_length=2000)] | None = None
    based_on: Annotated[int, Meta(ge=0, description="409 unless this is still the latest.")] | None = None


class NewRoutine(NewVersion, frozen=True, kw_only=True):
    """With a name that is taken, it adds a version to that routine."""

    name: str
    workspace: Name | None = None


class RoutineChange(Body, frozen=True):
    name: str


class PlayBody(Body, frozen=True):
    """What a run and a batch have in common."""

    values: Values | None = None
    version: Number | None = None
    repair: bool | None = None
    priority: Priority | None = None
    budget: BudgetBody | None = None
    labels: Annotated[list[Label], Meta(max_length=20)] | None = None
    model: str | None = None
    models: ModelsBody | None = None
    bot: Name | None = None
    computer: str | None = None


class NewRun(PlayBody, frozen=True):
    title: Annotated[str, Meta(max_length=200)] | None = None
    files: Annotated[list[Attachment], Meta(max_length=100, description="Over the routine's.")] | None = None


def options_of(body: PlayBody) -> PlayOptions:
    return PlayOptions(
        repair=body.repair is not False,
        priority=body.priority or Priority.MEDIUM,
        budget=GivenBudget(**asdict(body.budget or BudgetBody())),
        labels=tuple(body.labels or ()),
        models=models_by_role(body.model, body.models),
        bot=body.bot,
        computer=body.computer,
    )
