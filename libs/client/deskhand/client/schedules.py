from collections.abc import Iterator, Mapping, Sequence
from typing import Any, TypedDict, Unpack

from deskhand.client.transport import Transport, path_of
from deskhand.events.team.schedule_views import CronView, RunView, ScheduleView


class ScheduleFields(TypedDict, total=False):
    cron: str | None
    timezone: str | None
    missed: str | None
    overlap: str | None
    description: str | None
    title: str | None
    params: Mapping[str, Any] | None
    priority: str | None
    review: bool | None
    approve_plan: bool | None
    budget: Mapping[str, float] | None
    labels: Sequence[str] | None
    verify: str | None
    output_schema: Mapping[str, Any] | bool | None
    model: str | None
    models: Mapping[str, str] | None
    session: str | None
    bot: str | None
    computer: str | None
    workspace: str | None
    routine: str | None
    routine_version: int | None
    repair: bool | None


class Schedules:
    """`Client.schedules`. A schedule is given by its name or its id."""

    def __init__(self, api: Transport) -> None:
        self._api = api

    def create(self, name: str, **fields: Unpack[ScheduleFields]) -> ScheduleView:
        return self._api.post("/schedules", ScheduleView, {"name": name, **fields})

    def list(self, *, workspace: str | None = None) -> Iterator[ScheduleView]:
        return self._api.items("/schedules", ScheduleView, workspace=workspace)

    def get(self, schedule: str) -> ScheduleView:
        return self._api.get(_path(schedule), ScheduleView)

    def change(
        self,
        schedule: str,
        *,
        name: str | None = None,
        reset: Sequence[str] = (),
        **fields: Unpack[ScheduleFields],
    ) -> ScheduleView:
        """A field that is given replaces what was there. One named in `reset` goes back to its default."""
        given = {field: value for field, value in {"name": name, **fields}.items() if value is not None}
        return self._api.send("PATCH", _path(schedule), ScheduleView, dict.fromkeys(reset) | given)

    def delete(self, schedule: str) -> None:
        self._api.delete(_path(schedule))

    def pause(self, schedule: str) -> ScheduleView:
        return self._api.post(_path(schedule, "pause"), ScheduleView, {})

    def resume(self, schedule: str) -> ScheduleView:
        return self._api.post(_path(schedule, "resume"), ScheduleView, {})

    def run(self, schedule: str) -> RunView:
        """Now, also if it is paused. The run has no `task` if it was skipped."""
        return self._api.post(_path(schedule, "run"), RunView, {})

    def runs(self, schedule: str) -> Iterator[RunView]:
        """Newest first."""
        return self._api.items(_path(schedule, "runs"), RunView)

    def preview(self, cron: str, timezone: str | None = None) -> CronView:
        return self._api.get("/cron", CronView, cron=cron, timezone=timezone)


def _path(*parts: str) -> str:
    return path_of("schedules", *parts)
