from collections.abc import Iterator, Mapping

from deskhand.client.transport import Transport, path_of
from deskhand.events.team.notebooks import Lesson
from deskhand.events.team.quotas import Quotas
from deskhand.events.team.views import SessionView, WorkspaceView

_Quotas = Quotas | Mapping[str, float | None]


class Workspaces:
    """`Client.workspaces`. A workspace is given by its name or its id."""

    def __init__(self, api: Transport) -> None:
        self._api = api

    def create(
        self,
        name: str,
        *,
        context: str | None = None,
        quotas: _Quotas | None = None,
        learns: bool | None = None,
    ) -> WorkspaceView:
        body = {"name": name, "context": context, "quotas": quotas, "learns": learns}
        return self._api.post("/workspaces", WorkspaceView, body)

    def list(self) -> Iterator[WorkspaceView]:
        return self._api.items("/workspaces", WorkspaceView)

    def get(self, workspace: str) -> WorkspaceView:
        return self._api.get(_path(workspace), WorkspaceView)

    def change(
        self,
        workspace: str,
        *,
        name: str | None = None,
        context: str | None = None,
        quotas: _Quotas | None = None,
        learns: bool | None = None,
        position: float | None = None,
    ) -> WorkspaceView:
        """`quotas` replaces all three."""
        body = {"name": name, "context": context, "quotas": quotas, "learns": learns, "position": position}
        return self._api.patch(_path(workspace), WorkspaceView, body)

    def archive(self, workspace: str) -> WorkspaceView:
        return self._api.post(_path(workspace, "archive"), WorkspaceView, {})

    def restore(self, workspace: str) -> WorkspaceView:
        return self._api.post(_path(workspace, "restore"), WorkspaceView, {})

    def delete(self, workspace: str) -> None:
        self._api.delete(_path(workspace))

    def lessons(self, workspace: str) -> Iterator[Lesson]:
        """Newest first."""
        return self._api.items(_path(workspace, "lessons"), Lesson)

    def edit_lesson(self, workspace: str, lesson: str, text: str) -> Lesson:
        return self._api.patch(_path(workspace, "lessons", lesson), Lesson, {"text": text})

    def delete_lesson(self, workspace: str, lesson: str) -> None:
        self._api.delete(_path(workspace, "lessons", lesson))


class Sessions:
    """`Client.sessions`."""

    def __init__(self, api: Transport) -> None:
        self._api = api

    def get(self, name: str, *, workspace: str | None = None) -> SessionView:
        return self._api.get(path_of("sessions", name), SessionView, workspace=workspace)

    def switch(self, name: str, computer: str | None, *, workspace: str | None = None) -> SessionView:
        """Its next tasks use that computer. None goes back to their bot's usual one."""
        body = {"computer": computer, "workspace": workspace}
        return self._api.send("PUT", path_of("sessions", name), SessionView, body)


def _path(workspace: str, *rest: str) -> str:
    return path_of("workspaces", workspace, *rest)
