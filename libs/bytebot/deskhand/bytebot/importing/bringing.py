"""Each task is one append under an id that follows from its own, so a second run or a crash doubles nothing.

The events go straight into the log. They leave no work owed, so no service needs to hear of them.
"""

import re
import uuid
from collections.abc import Callable
from datetime import UTC, datetime

from msgspec import Struct

from deskhand.bytebot.importing.contents import Keeper
from deskhand.bytebot.importing.gathering import Gathering
from deskhand.bytebot.importing.history import CAUSE, TaskRow
from deskhand.bytebot.importing.source import Damaged, Entry, Source
from deskhand.events.evolve import fold
from deskhand.events.task import Task
from deskhand.events.task_events import TaskCreated
from deskhand.events.team.rights import THE_OWNER
from deskhand.events.values import Blob
from deskhand.runtime.settings import Settings
from deskhand.store import log, records, vault
from deskhand.store.blobs import Blobs, blob_of
from deskhand.store.database import Database
from deskhand.worker.assignment import Wish, assign, usual_brief

_UUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_IDS = uuid.uuid5(uuid.NAMESPACE_URL, "deskhand:import:bytebot")
# A purged task keeps its row in `tasks`, and so is still known as deleted.
_KNOWN = """
    SELECT deleted, (
        SELECT max(at) FROM events WHERE (stream_kind, stream_id, cause) = ('task', id, %(cause)s)
    ) FROM tasks WHERE id = %(id)s
"""


class Problem(Struct, frozen=True):
    table: str
    id: str
    task: str | None  # Its id in Bytebot.
    problem: str


class Tally(Struct):
    tasks: int = 0
    paused: int = 0  # Of those.
    messages: int = 0
    summaries: int = 0
    files: int = 0
    already_here: int = 0
    deleted_here: int = 0


class Importer:
    def __init__(
        self,
        database: Database,
        settings: Settings,
        workspace: str | None,
        report: Callable[[Problem], None],
        *,
        dry_run: bool = False,
    ) -> None:
        self.tally = Tally()
        self._database, self._wish, self._report, self._dry_run = (
            database,
            Wish(None, workspace),
            report,
            dry_run,
        )
        self._usual, self._blobs = usual_brief(settings, ""), Blobs(database)
        self._blobs.cache_bytes = 0

    async def bring_all(self, source: Source) -> None:
        """Raises what `assign` does, for a workspace that cannot take tasks."""
        self._wish = Wish(workspace=(await self._brief(self._database)).workspace)
        await self._blobs.check()
        async for entries in source.by_task():
            if entries[0].table != "Task" or entries[0].task is None:
                self._leave_out(entries, "Its task is not there, so it is left out.")
            elif await self._is_new(entries):
                await self._bring(source, entries[0], entries[1:])

    async def _is_new(self, entries: list[Entry]) -> bool:
        known = await self._database.query(_KNOWN, {"id": id_here(entries[0].id), "cause": CAUSE})
        match known:
            case [(True, _)]:
                self.tally.deleted_here += 1
            case [(_, None)]:
                self._complain(entries[0], "A task that was not imported has its id, so it is left out.")
            case [(_, imported_to)]:
                self.tally.already_here += 1
                now = datetime.now(UTC)
                later = [each for each in entries if each.at and imported_to < each.at <= now]
                later = [each for each in later if each.table == "Message"]
                self._leave_out(later, "It is newer than the import of its task, so it is left out.")
        return not known

    async def _bring(self, source: Source, own: Entry, others: list[Entry]) -> None:
        keeper = Keeper(self._put, await vault.mask_in(self._database, self._wish.workspace or ""))
        try:
            row = TaskRow(own, await source.row(own), keeper, self._complain)
        except Damaged as damage:
            self._complain(own, f"It {damage}, and is left out with its {len(others)} other rows.")
            return
        gathered, task_id = Gathering(keeper, self._complain), id_here(own.id)
        await gathered.read(source, others, row.description)
        history = row.history(task_id, await self._brief(self._database), gathered, datetime.now(UTC))
        task = fold(Task(task_id), history)
        try:
            if not self._dry_run:
                async with self._database.locked(records.USING) as database:
                    await self._brief(database)  # Its workspace is still there, and stays until it is in.
                    await log.append(database, history, task)
        except log.VersionConflict:  # Another import got there first.
            self.tally.already_here += 1
            return
        self.tally.tasks += 1
        self.tally.paused += not task.status.ended
        self.tally.messages += gathered.messages
        self.tally.summaries += sum(each.entry.table == "Summary" for each in gathered.said)
        self.tally.files += len(gathered.files)

    async def _brief(self, database: Database) -> TaskCreated:
        return await assign(database, THE_OWNER, self._usual, self._wish)

    async def _put(self, data: bytes) -> Blob:
        return blob_of(data) if self._dry_run else await self._blobs.put(data)

    def _complain(self, entry: Entry, problem: str) -> None:
        self._report(Problem(entry.table, entry.id, entry.task, problem))

    def _leave_out(self, entries: list[Entry], why: str) -> None:
        for entry in entries:
            self._complain(entry, why)


def id_here(source_id: str) -> str:
    """An id is part of addresses and bus subjects, so only a UUID is kept as it is."""
    return source_id if _UUID.fullmatch(source_id) else str(uuid.uuid5(_IDS, source_id))
