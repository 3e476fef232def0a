"""A workspace's lessons. Its notebook is a stream with the workspace's own id."""

from datetime import datetime
from typing import assert_never

from msgspec import Struct
from msgspec.structs import replace

from deskhand.events.team.records import Record, Stream

MAX_LESSONS, MAX_LESSON_CHARS, MAX_LESSONS_OF_TASK = 50, 500, 5


class LessonLearnt(Struct, frozen=True, tag="lesson_learnt"):
    lesson: str
    text: str
    task: str


class LessonEdited(Struct, frozen=True, tag="lesson_edited"):
    lesson: str
    text: str


class LessonDeleted(Struct, frozen=True, tag="lesson_deleted"):
    lesson: str


NotebookEvent = LessonLearnt | LessonEdited | LessonDeleted


class Lesson(Struct, frozen=True):
    id: str
    text: str
    task: str  # Where it was learnt.
    learnt_at: datetime
    edited: bool = False


class Notebook(Record, frozen=True, kw_only=True):
    lessons: tuple[Lesson, ...] = ()  # Oldest first.

    @property
    def unique_as(self) -> None:
        return None


def evolve_notebook(notebook: Notebook, event: NotebookEvent) -> Notebook:
    lessons = notebook.lessons
    match event:
        case LessonLearnt(lesson, text, task):
            lessons = _within_bounds((*lessons, Lesson(lesson, text, task, notebook.updated_at)))
        case LessonEdited(lesson, text):
            lessons = tuple(
                replace(one, text=text, edited=True) if one.id == lesson else one for one in lessons
            )
        case LessonDeleted(lesson):
            lessons = tuple(one for one in lessons if one.id != lesson)
        case _:
            assert_never(event)
    return replace(notebook, workspace=notebook.id, lessons=lessons)


def decide_lessons(notebook: Notebook, learnt: list[LessonLearnt]) -> list[NotebookEvent]:
    known = {lesson.text.casefold() for lesson in notebook.lessons}
    return [each for each in learnt if each.text.casefold() not in known]


def _within_bounds(lessons: tuple[Lesson, ...]) -> tuple[Lesson, ...]:
    """The oldest gives way, but never one that a person has edited."""
    if len(lessons) <= MAX_LESSONS:
        return lessons
    dropped = next(lesson for lesson in lessons if not lesson.edited)
    return tuple(lesson for lesson in lessons if lesson is not dropped)


NOTEBOOKS: Stream[Notebook, NotebookEvent] = Stream("notebook", Notebook, NotebookEvent, evolve_notebook)
