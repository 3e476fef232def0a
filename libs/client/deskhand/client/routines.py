import uuid
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, TypedDict, Unpack

from deskhand.client.transport import Transport, attachments, path_of
from deskhand.events.team.routine_views import ProposalView, RoutineView, VersionSummary, VersionView
from deskhand.events.views import TaskView


class VersionFields(TypedDict, total=False):
    """One of `task`, `file` and `restore` says where it comes from."""

    task: str | None
    params: Mapping[str, str] | None
    outputs: Mapping[str, str] | None
    verify: str | None
    key: str | None
    file: str | None
    restore: int | None
    files: Mapping[str, bytes] | None
    note: str | None
    based_on: int | None


class PlayFields(TypedDict, total=False):
    version: int | None
    repair: bool | None
    priority: str | None
    budget: Mapping[str, float] | None
    labels: Sequence[str] | None
    model: str | None
    models: Mapping[str, str] | None
    bot: str | None
    computer: str | None


class Routines:
    """`Client.routines`. A routine is given by its name or its id."""

    def __init__(self, api: Transport) -> None:
        self._api = api

    def save(
        self, name: str, *, workspace: str | None = None, **fields: Unpack[VersionFields]
    ) -> RoutineView:
        """With a name that is taken, it adds a version to that routine."""
        return self._api.post(
            "/routines", RoutineView, {"name": name, "workspace": workspace, **_body(fields)}
        )

    def propose(self, task_id: str) -> ProposalView:
        """The parameters that a task seems to have, and its steps with them. Nothing is saved."""
        return self._api.get(path_of("tasks", task_id, "routine"), ProposalView)

    def list(self, *, workspace: str | None = None) -> Iterator[RoutineView]:
        return self._api.items("/routines", RoutineView, workspace=workspace)

    def get(self, routine: str) -> RoutineView:
        return self._api.get(_path(routine), RoutineView)

    def rename(self, routine: str, name: str) -> RoutineView:
        return self._api.patch(_path(routine), RoutineView, {"name": name})

    def delete(self, routine: str) -> None:
        self._api.delete(_path(routine))

    def add_version(self, routine: str, **fields: Unpack[VersionFields]) -> VersionView:
        return self._api.post(_path(routine, "versions"), VersionView, _body(fields))

    def versions(self, routine: str) -> Iterator[VersionSummary]:
        """Newest first."""
        return self._api.items(_path(routine, "versions"), VersionSummary)

    def version(self, routine: str, number: int | None = None) -> VersionView:
        """With no number, the latest."""
        return self._api.get(self._version_path(routine, number), VersionView)

    def file(self, routine: str, number: int | None = None) -> str:
        return self._read(self._version_path(routine, number, "file")).decode()

    def picture(self, routine: str, number: int, name: str) -> bytes:
        return self._read(self._version_path(routine, number, "pictures", name))

    def run(
        self,
        routine: str,
        values: Mapping[str, str] | None = None,
        *,
        title: str | None = None,
        files: Mapping[str, bytes] | None = None,
        idempotency_key: str | None = None,
        **fields: Unpack[PlayFields],
    ) -> TaskView:
        """Starts one play, once, however often it has to ask. `Client.wait` waits for it."""
        body = {"values": values, "title": title, "files": attachments(files) if files else None, **fields}
        headers = {"Idempotency-Key": idempotency_key or str(uuid.uuid4())}
        return self._api.persist(lambda: self._api.post(_path(routine, "runs"), TaskView, body, headers))

    def _version_path(self, routine: str, number: int | None, *rest: str) -> str:
        return _path(routine, "versions", str(self.get(routine).version if number is None else number), *rest)

    def _read(self, path: str) -> bytes:
        def once() -> bytes:
            with self._api.open("GET", path) as response:
                return response.read()

        return self._api.persist(once)


def _body(fields: VersionFields) -> dict[str, Any]:
    files = fields.get("files")
    return {**fields, "files": None if files is None else attachments(files)}


def _path(*parts: str) -> str:
    return path_of("routines", *parts)
