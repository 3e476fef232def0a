"""A task's files, into its computer and out of it."""

import tempfile
from contextlib import suppress

from deskhand.bus import desks
from deskhand.events import desk
from deskhand.events.commands import RecordComputer
from deskhand.events.task import Lease, Task
from deskhand.events.task_events import ComputerOpened, OutputsCollected
from deskhand.events.values import Blob, File
from deskhand.runtime.masked_files import FileMask, HoldsSecret
from deskhand.store import fleet, vault
from deskhand.worker.computer import lease_of
from deskhand.worker.tasks import Tasks


async def open_computer(tasks: Tasks, task: Task) -> RecordComputer:
    lease = lease_of(task)
    screen = await fleet.screen_of(tasks.database, lease.computer) if lease.kind == "persistent" else None
    command = desk.Open(lease.computer, lease.epoch, lease.kind, task.intent == "app_create", task.id, screen)
    sight = await desks.send(tasks.bus, lease.machine, command, desk.Sight)
    if not sight.has_work:
        for file in task.brief.files:
            await _put(tasks, lease, "inputs", file)
            if task.brief.files_on_desktop:
                with suppress(desks.Refused):  # Something else may have its name there. It is in ~/inputs.
                    await _put(tasks, lease, "Desktop", file)
        for file in task.outputs:  # From a computer that it had before.
            await _put(tasks, lease, "outputs", file)
    return RecordComputer(
        lease.computer, ComputerOpened(sight.width, sight.height, sight.boot, sight.abilities)
    )


async def collect_outputs(tasks: Tasks, task: Task) -> RecordComputer:
    lease = lease_of(task)
    listing = await desks.send(tasks.bus, lease.machine, desk.ListOutputs(lease.computer), desk.Listing)
    files, left_out = [], list(listing.left_out)
    mask = await vault.mask_in(tasks.database, task.workspace)
    for name, size in sorted(listing.sizes.items()):
        try:
            blob = await _get(tasks, lease, name, size, FileMask(mask))
            files.append(File(name, blob, name in listing.executable))
        except HoldsSecret as error:
            left_out.append(f"{name} was not kept: {error}")
        except desks.Refused as refused:
            if refused.gone:
                raise
            left_out.append(f"{name} could not be read: {refused}")
    return RecordComputer(lease.computer, OutputsCollected(tuple(files), tuple(left_out)))


async def _put(tasks: Tasks, lease: Lease, folder: desk.Folder, file: File) -> None:
    offset = 0
    async for stored in tasks.blobs.stream(file.blob):
        for start in range(0, max(len(stored), 1), desk.CHUNK_BYTES):
            data = stored[start : start + desk.CHUNK_BYTES]
            command = desk.PutFile(
                lease.computer, folder, file.name, offset, data, lease.epoch, file.executable
            )
            await desks.send(tasks.bus, lease.machine, command, desk.Done)
            offset += len(data)


async def _get(tasks: Tasks, lease: Lease, name: str, size: int, mask: FileMask) -> Blob:
    """Stops at the listed size, since a program left running may add to the file for ever."""
    with tempfile.SpooledTemporaryFile(max_size=4 * desk.CHUNK_BYTES) as spool:
        for offset in range(0, size, desk.CHUNK_BYTES):
            command = desk.GetOutput(lease.computer, name, offset)
            chunk = await desks.send(tasks.bus, lease.machine, command, desk.Chunk)
            spool.write(mask.feed(chunk.data[: size - offset]))
            if len(chunk.data) < desk.CHUNK_BYTES:
                break
        spool.write(mask.finish())
        return await tasks.blobs.put_file(spool)
