"""What each release stored still opens, as a database and as a backup, and its tasks go on."""

import gzip
import json

import psycopg
import pytest
from psycopg.types.json import Jsonb

from deskhand.cli.backups import checking, frames, restoring
from deskhand.events import commands as c
from deskhand.events.evolve import fold
from deskhand.events.task import Task
from deskhand.events.task_events import ModelReplied
from deskhand.events.team.batches import BATCHES
from deskhand.events.team.bots import BOTS
from deskhand.events.team.routines import ROUTINES
from deskhand.llm.transcript import digest, rebuild_requests
from deskhand.routines import library
from deskhand.routines.file import read_routine
from deskhand.runtime.settings import Settings
from deskhand.store import ledger, listing, log, records, vault
from deskhand.store.blobs import Blobs
from deskhand.store.database import open_database
from deskhand.store.migrations import migrate
from deskhand.store.rebuild import rebuild
from deskhand.store.release import scripts
from tests.compat.make_installation import INSTALLATIONS, KEY, SECRET
from tests.rules.chance import Chance

AS_STORED = {
    "done": "COMPLETED",
    "asking": "NEEDS_HELP",
    "in_review": "NEEDS_REVIEW",
    "queued": "PENDING",
    "acting": "IN_PROGRESS",
    "thinking": "IN_PROGRESS",
}
AS_RESTORED = AS_STORED | dict.fromkeys(["queued", "acting", "thinking"], "PAUSED")


async def upgraded(folder, settings):
    rows = json.loads(gzip.decompress((folder / "database.json.gz").read_bytes()))
    with psycopg.connect(settings.database_owner_url) as owner:
        owner.execute("CREATE TABLE migrations (script text PRIMARY KEY, at timestamptz DEFAULT now())")
        for name in sorted(row["script"] for row in rows["migrations"]):
            owner.execute(scripts()[name])
        owner.execute("SET session_replication_role = replica")  # No triggers.
        for table, content in rows.items():
            insert = f"INSERT INTO {table} SELECT * FROM jsonb_populate_recordset(NULL::{table}, %s)"
            owner.execute(insert, [Jsonb(content)])
    await migrate(settings.database_owner_url, settings.database_url)  # It also grants the services' role.
    return AS_STORED


async def restored(folder, settings):
    with (folder / "backup").open("rb") as file:
        reader = frames.Reader(file, "backup")
        await restoring.restore_all(reader, settings, checking.check(reader))
    [note] = settings.data_dir.glob("desktopd/computers/*/home/note")
    assert note.read_text() == "kept\n"
    return AS_RESTORED


@pytest.mark.parametrize("opened", [upgraded, restored])
@pytest.mark.parametrize("folder", sorted(INSTALLATIONS.iterdir()), ids=lambda folder: folder.name)
async def test_it_opens_and_its_tasks_go_on(folder, opened, database, tmp_path):
    urls = {"database_url": database.url, "database_owner_url": database.owner_url}
    settings = Settings(data_dir=tmp_path, secrets_key=KEY, **urls)
    statuses = await opened(folder, settings)

    async with open_database(database.url, patient=False, settings=settings) as store:
        assert await vault.value_of(store, "default", "PASSWORD") == SECRET
        assert [bot.setup.prompt for bot in await records.find(store, BOTS, "Clerk")] == ["Be exact."]
        ids, blobs = json.loads((folder / "tasks.json").read_text()), Blobs(store)
        assert {name: (await listing.find_task(store, ids[name])).status for name in ids} == statuses
        await rebuild(store)
        if folder.name != "fleet":  # From before there were routines.
            await assert_routine_and_ledger(store, blobs)
        for name, task_id in ids.items():
            history = await log.read(store, task_id)
            hashes = [each.event.request.sha256 for each in history if isinstance(each.event, ModelReplied)]
            assert [digest(body) async for body in rebuild_requests(blobs, history)] == hashes
            assert hashes or name == "queued"
            task = fold(Task(task_id), history)
            assert [await blobs.get(file.blob) for file in task.outputs] == [b"given"] * (name == "done")
            assert carried_on(task).status.ended


async def assert_routine_and_ledger(store, blobs):
    [routine], [batch] = await records.all_of(store, ROUTINES), await records.all_of(store, BATCHES)
    version = await library.load_version(store, routine)
    assert read_routine((await blobs.get(version.source)).decode()) == (version.script, {})
    rows = [(row.values["code"], row.state) for row in await ledger.rows(store, batch.id)]
    assert rows == [("007", "done"), ("008", "refused"), ("007", "skipped")]


def carried_on(task):
    chance = Chance(1)
    chance.story.task, chance.story.log, chance.story.now = task, [], task.updated_at
    if task.status == "PAUSED":
        chance.story.do(c.Resume())
    return chance.live().task
