"""From a request for a new version to its draft: out of a task, a file, or an older version."""

import asyncio

from msgspec.structs import replace

from deskhand.api.bodies import Attachment, decoded_files
from deskhand.api.briefs import checked_command, stored_files
from deskhand.api.lookup import seen_by
from deskhand.api.problems import invalid
from deskhand.api.routines.bodies import NewVersion
from deskhand.events.commands import Forbidden
from deskhand.events.task import Task
from deskhand.events.team.rights import Caller
from deskhand.events.team.routines import MOST_FILE_BYTES, Routine
from deskhand.routines import library
from deskhand.routines.checking import Unsound, check_script
from deskhand.routines.compiling import Uncompilable, Wishes, compile_task, propose_params
from deskhand.routines.file import BadFile, read_routine
from deskhand.routines.library import Draft
from deskhand.routines.teaching import history_with_frames
from deskhand.runtime.prose import masked
from deskhand.runtime.saved import decode_saved
from deskhand.store import vault
from deskhand.worker.tasks import Tasks

_OF_A_TASK = ("params", "outputs", "verify", "key")


def has_source(new: NewVersion) -> bool:
    given = [name for name in ("task", "file", "restore") if getattr(new, name) is not None]
    if len(given) > 1:
        raise invalid(given[1], f"it cannot go with `{given[0]}`. Give one of them.")
    for name in _OF_A_TASK:
        if new.task is None and getattr(new, name) is not None:
            raise invalid(name, "it only goes with `task`. A file has its own.")
    if not given and new.files is not None:
        raise invalid("files", "they belong to a version. Give `task`, `file` or `restore` as well.")
    return bool(given)


async def draft_of(tasks: Tasks, caller: Caller, routine: Routine, new: NewVersion) -> Draft:
    if not has_source(new):
        raise invalid("body", "give `task`, `file` or `restore`.")
    if new.task is not None:
        draft = await from_task(tasks, await seen_by(tasks, caller, new.task), new)
    elif new.file is not None:
        draft = await _from_file(tasks, routine.workspace, new.file)
    else:
        draft = await _from_version(tasks, routine, new.restore)
    if new.files is not None:
        draft = replace(draft, files=await stored_files(tasks, routine.workspace, decoded_files(new.files)))
    return replace(draft, note=new.note or draft.note)


async def from_task(tasks: Tasks, task: Task, new: NewVersion | None) -> Draft:
    """With no request, it has the parameters that are proposed."""
    try:
        history, frames = await history_with_frames(tasks, task)
        if new:
            wishes = Wishes(new.params or {}, new.outputs or {}, checked_command(new.verify), new.key or "")
        else:
            proposed = await asyncio.to_thread(propose_params, history)
            wishes = Wishes({each.name: each.example or "" for each in proposed}, {}, None, "")
        compiled = await asyncio.to_thread(compile_task, history, frames.get, wishes)
        await asyncio.to_thread(check_script, compiled.script, compiled.pictures)
    except Uncompilable as error:
        raise Forbidden(str(error)) from None
    except Unsound as error:
        raise Forbidden(f"The task gives no routine that could be played: {error}") from None
    script = compiled.script
    values = {param.name: param.example for param in script.params if param.example is not None}
    draft = Draft("saved", script, compiled.pictures, task=task.id, remarks=compiled.notes)
    return replace(draft, files=task.brief.files, values=values)


async def _from_file(tasks: Tasks, workspace: str, file: str | Attachment) -> Draft:
    raw = file.encode() if isinstance(file, str) else decoded_files([file])[file.name]
    if len(raw) > MOST_FILE_BYTES:
        raise invalid("file", f"it is over {MOST_FILE_BYTES >> 20} MiB. Use fewer or smaller pictures.")
    text, mask = decode_saved(raw), await vault.mask_in(tasks.database, workspace)
    hidden = await asyncio.to_thread(mask.text, text)
    fix = "holds a secret's value. Write {{secret:NAME}} in typed text, and $NAME in a command."
    for number, (line, masked_line) in enumerate(zip(text.split("\n"), hidden.split("\n"), strict=False), 1):
        if line != masked_line:
            raise invalid("file", f"Line {number}: it {fix}")
    try:
        script, pictures = await asyncio.to_thread(read_routine, text)
    except BadFile as error:
        raise invalid("file", str(error)) from None
    if masked(script, mask) != script:  # In one of YAML's own spellings.
        raise invalid("file", f"it {fix}")
    return Draft("edited", script, pictures, source=text)


async def _from_version(tasks: Tasks, routine: Routine, number: int | None) -> Draft:
    old = await library.load_version(tasks.database, routine, number)
    source = (await tasks.blobs.get(old.source)).decode() if old.source else None
    pictures, note = await library.pictures_of(tasks.blobs, old.pictures), f"Version {old.number} again."
    return Draft("restored", old.script, pictures, note, old.task, old.remarks, source, old.files, old.values)
