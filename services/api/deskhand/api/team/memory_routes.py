"""A workspace's lessons, and a session's choice of computer."""

from typing import Annotated

from litestar import Controller, delete, get, patch, put
from litestar.exceptions import NotFoundException
from litestar.params import Parameter
from msgspec import Meta

from deskhand.api.bodies import Body, Name, require_words
from deskhand.api.briefs import checked_session
from deskhand.api.lookup import MAX_PAGE, Cursor, Limit, new_cause, page_of
from deskhand.api.problems import invalid
from deskhand.api.team.lookup import InWorkspace, NameOrId, open_workspace, record_at
from deskhand.events.team.notebooks import (
    MAX_LESSON_CHARS,
    NOTEBOOKS,
    Lesson,
    LessonDeleted,
    LessonEdited,
    Notebook,
)
from deskhand.events.team.rights import Caller
from deskhand.events.team.sessions import SESSIONS, ComputerChosen, session_id
from deskhand.events.team.views import SessionView
from deskhand.events.team.workspaces import WORKSPACES, require_open
from deskhand.events.views import Page
from deskhand.store import records
from deskhand.worker.assignment import computer_in, one, usual_workspace
from deskhand.worker.tasks import Tasks

LessonId = Annotated[str, Parameter(description="The lesson's id.")]
SessionName = Annotated[
    str, Parameter(description="As its tasks give it, or the id of a task that gave none.")
]


class LessonChange(Body, frozen=True):
    text: Annotated[str, Meta(max_length=MAX_LESSON_CHARS)]


class SessionChange(Body, frozen=True):
    computer: Name | None
    workspace: Name | None = None


class LessonRoutes(Controller):
    path = "/workspaces/{id:str}/lessons"
    tags = ("Memory",)

    @get(summary="List what its tasks have learnt, newest first")
    async def list_lessons(
        self, tasks: Tasks, caller: Caller, id: NameOrId, limit: Limit = MAX_PAGE, cursor: Cursor = None
    ) -> Page[Lesson]:
        workspace = await record_at(tasks.database, caller, WORKSPACES, id)
        notebook = await records.get(tasks.database, NOTEBOOKS, workspace.id)
        return page_of([*reversed(notebook.lessons)], limit, cursor)

    @patch("/{lesson:str}", summary="Reword a lesson, which also keeps newer ones from pushing it out")
    async def edit_lesson(
        self, tasks: Tasks, caller: Caller, id: NameOrId, lesson: LessonId, data: LessonChange
    ) -> Lesson:
        edited = LessonEdited(lesson, " ".join(require_words(data.text, "text").split()))
        return _lesson_in(await _change(tasks, caller, id, edited), lesson)

    @delete("/{lesson:str}", summary="Delete a lesson")
    async def delete_lesson(self, tasks: Tasks, caller: Caller, id: NameOrId, lesson: LessonId) -> None:
        await _change(tasks, caller, id, LessonDeleted(lesson))


class SessionRoutes(Controller):
    path = "/sessions/{name:str}"
    tags = ("Memory",)

    @get(summary="Get the computer that a session's next task will use")
    async def get_session(
        self, tasks: Tasks, caller: Caller, name: SessionName, workspace: InWorkspace = None
    ) -> SessionView:
        within = await one(tasks.database, caller, WORKSPACES, workspace or usual_workspace(caller))
        name = checked_session(name)
        session = await records.get(tasks.database, SESSIONS, session_id(within.id, name))
        chosen = await computer_in(tasks.database, within.id, session.computer) if session.computer else None
        return SessionView(name, within.id, chosen.id if chosen else None)

    @put(summary="Choose the computer for a session's next tasks")
    async def switch_session(
        self, tasks: Tasks, caller: Caller, name: SessionName, data: SessionChange
    ) -> SessionView:
        database, name = tasks.database, checked_session(name)
        workspace = await open_workspace(database, caller, data.workspace, "operator")
        wanted = await computer_in(database, workspace.id, data.computer) if data.computer else None
        if data.computer and not wanted:
            raise invalid("computer", f"the workspace {workspace.name} has none named {data.computer}.")
        chosen = ComputerChosen(name, workspace.id, wanted.id if wanted else None)
        await records.change(
            database, SESSIONS, session_id(workspace.id, name), lambda _: [chosen], caller.actor, new_cause()
        )
        return SessionView(name, workspace.id, chosen.computer)


async def _change(
    tasks: Tasks, caller: Caller, name_or_id: str, event: LessonEdited | LessonDeleted
) -> Notebook:
    workspace = await record_at(tasks.database, caller, WORKSPACES, name_or_id, "operator")
    require_open(workspace)

    def decide(notebook: Notebook) -> list[LessonEdited | LessonDeleted]:
        _lesson_in(notebook, event.lesson)
        return [event]

    return await records.change(tasks.database, NOTEBOOKS, workspace.id, decide, caller.actor, new_cause())


def _lesson_in(notebook: Notebook, lesson_id: str) -> Lesson:
    for lesson in notebook.lessons:
        if lesson.id == lesson_id:
            return lesson
    raise NotFoundException(f"The workspace has no lesson with the id {lesson_id}. It may have been deleted.")
