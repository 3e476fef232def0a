"""The demo, for the first-run page and `deskhand demo`."""

import base64
import hashlib
import uuid

from litestar import post
from litestar.types import Scope
from msgspec import Struct

from deskhand.api.access import caller_in
from deskhand.api.batches.bodies import NewBatch
from deskhand.api.batches.creating import creation_of, rows_in
from deskhand.api.bodies import Attachment
from deskhand.api.briefs import stored_files
from deskhand.api.team.lookup import InWorkspace, open_workspace
from deskhand.bus import batches as news
from deskhand.events.team.rights import Caller
from deskhand.events.team.routines import ROUTINES, Routine, Version
from deskhand.events.values import DEFAULT
from deskhand.routines import demo, library
from deskhand.routines.file import read_routine
from deskhand.runtime.settings import Settings
from deskhand.store import batches, records
from deskhand.worker.tasks import Tasks


class DemoView(Struct, frozen=True):
    routine: str
    batch: str


@post("/demo", tags=["Routines"], summary="Play the bundled demo. Internal: it may change in any release")
async def play_demo(
    tasks: Tasks, scope: Scope, settings: Settings, workspace: InWorkspace = None
) -> DemoView:
    caller = caller_in(scope)  # Not a parameter: like the first-run page, it is for admins of all workspaces.
    routine, version = await _install(tasks, caller, workspace or DEFAULT)
    rows = Attachment(demo.ROWS, base64.b64encode(demo.bundled(demo.ROWS)).decode())
    # Each desktop has a stockroom of its own, so the rows take turns on one.
    new = NewBatch(
        routine=routine.id, version=version.number, file=rows, name="Demo", at_once=1, repair=False
    )
    found = await rows_in(tasks.database, routine, version.script, new)
    async with batches.held(tasks.database, str(uuid.uuid4()), routine.id) as (database, batch):
        created = await creation_of(database, settings, caller, routine, version, new, found)
        await batches.append(database, batch, caller.actor, [created])
    await news.tell(tasks.bus, batch.id, by_person=True)
    return DemoView(routine.id, batch.id)


async def _install(tasks: Tasks, caller: Caller, where: str) -> tuple[Routine, Version]:
    """Once for each release's demo. A person's edits stay, as versions that the demo does not play."""
    source, files = demo.bundled(demo.ROUTINE), {name: demo.bundled(name) for name in demo.APPLICATION}
    cause = f"demo:{hashlib.sha256(b''.join([source, *files.values()])).hexdigest()}"
    script, pictures = read_routine(source.decode())
    workspace = (await open_workspace(tasks.database, caller, where, "operator")).id
    stored = await stored_files(tasks, workspace, files)
    draft = library.Draft("edited", script, pictures, "The demo.", source=source.decode(), files=stored)
    async with tasks.database.locked(records.REMOVING) as database:  # Alone, so that two make one routine.
        await open_workspace(database, caller, workspace, "operator")
        fresh = Routine(id=str(uuid.uuid4()), name=demo.NAME, workspace=workspace)
        [routine] = await records.find(database, ROUTINES, demo.NAME, [workspace]) or [fresh]
        number = await library.add_version(database, routine, draft, caller.actor, cause)
        routine = await records.get(database, ROUTINES, routine.id)
        return routine, await library.load_version(database, routine, number)
