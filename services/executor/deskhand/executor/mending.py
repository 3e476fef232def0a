"""Makes a run's accepted repairs the next version of its routine."""

import asyncio

from deskhand.events.commands import RecordPlay
from deskhand.events.playing import play_of
from deskhand.events.task import Task
from deskhand.events.task_events import RepairFiled
from deskhand.events.team.routines import ROUTINES
from deskhand.routines import library
from deskhand.routines.checking import Unsound, check_script
from deskhand.routines.compiling import Uncompilable, mend
from deskhand.routines.teaching import history_with_frames
from deskhand.store import records
from deskhand.worker.tasks import Tasks


async def file_repair(tasks: Tasks, task: Task) -> RecordPlay:
    try:
        return RecordPlay(task.version, RepairFiled(await _add_version(tasks, task)))
    except (Uncompilable, Unsound, library.Outdated) as error:
        return RecordPlay(task.version, RepairFiled(problem=str(error)))


async def _add_version(tasks: Tasks, task: Task) -> int:
    play, playing = play_of(task)
    history, frames = await history_with_frames(tasks, task)
    pictures = await library.pictures_of(tasks.blobs, play.pictures)
    mended = await asyncio.to_thread(mend, history, frames.get, play.script, pictures)
    await asyncio.to_thread(check_script, mended.script, mended.pictures)
    steps = ", ".join(str(number) for number, mark in enumerate(playing.marks, 1) if mark == "repaired")
    note = f"The model repaired step {steps}."
    draft = library.Draft("repaired", mended.script, mended.pictures, note, task.id, mended.notes)
    routine = await records.get(tasks.database, ROUTINES, play.routine)
    return await library.add_version(
        tasks.database, routine, draft, f"task:{task.id}", f"repair:{task.id}", only_after=play.version
    )
