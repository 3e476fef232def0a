"""The demo, for the first-run page and `deskhand demo`."""

import base64
import hashlib
import uuid

from litestar import post
from msgspec import Struct

from deskhand.api.batches.bodies import NewBatch
from deskhand.api.batches.routes import start_batch
from deskhand.api.bodies import Attachment
from deskhand.api.briefs import stored_files
from deskhand.api.team.lookup import open_workspace
from deskhand.events.team.rights import Caller
from deskhand.events.team.routines import ROUTINES, Routine
from deskhand.events.values import DEFAULT
from deskhand.routines import demo, library
from deskhand.routines.file import read_routine
from deskhand.runtime.settings import Settings
from deskhand.store import records
from deskhand.worker.tasks import Tasks


class DemoView(Struct, frozen=True):
    routine: str
    batch: str


@post("/demo", tags=["Routines"], summary="Play the bundled demo. Internal: it may change in any release")
async def play_demo(tasks: Tasks, caller: Caller, settings: Settings) -> DemoView:
    routine, version = await _install(tasks, caller)
    rows = Attachment(demo.ROWS, base64.b64encode(demo.bundled(demo.ROWS)).decode())
    # Each desktop has a stockroom of its own, so the rows take turns on one.
    new = NewBatch(routine=routine, version=version, file=rows, name="Demo", at_once=1, repair=False)
    return DemoView(routine, (await start_batch(tasks, caller, settings, new)).id)


async def _install(tasks: Tasks, caller: Caller) -> tuple[str, int]:
    """Once for each release's demo. A person's edits stay, as versions that the demo does not play."""
    source, files = demo.bundled(demo.ROUTINE), {name: demo.bundled(name) for name in demo.APPLICATION}
    cause = f"demo:{hashlib.sha256(b''.join([source, *files.values()])).hexdigest()}"
    await open_workspace(tasks.database, caller, DEFAULT, "operator")
    script, pictures = read_routine(source.decode())
    stored = await stored_files(tasks, DEFAULT, files)
    draft = library.Draft("edited", script, pictures, "The demo.", source=source.decode(), files=stored)
    async with tasks.database.locked(records.REMOVING) as database:  # Alone, so that two make one routine.
        fresh = Routine(id=str(uuid.uuid4()), name=demo.NAME, workspace=DEFAULT)
        [routine] = await records.find(database, ROUTINES, demo.NAME, [DEFAULT]) or [fresh]
        return routine.id, await library.add_version(database, routine, draft, caller.actor, cause)
