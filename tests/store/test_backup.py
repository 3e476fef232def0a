"""The backup's file, homes, and what a restore does to work that was under way."""

import asyncio
import io
import os
import stat
import tracemalloc
from datetime import UTC, datetime

import pytest
from click.testing import CliRunner

from deskhand.cli.backups import checking, frames, restoring, saving
from deskhand.cli.backups.entries import Heading, Home, Kept, Node, Stored
from deskhand.cli.main import deskhand
from deskhand.desktopd.clock import Clock
from deskhand.desktopd.computer import Computer
from deskhand.desktopd.desk import Desk
from deskhand.events import commands as c
from deskhand.events import desk
from deskhand.events import task_events as e
from deskhand.events.evolve import fold
from deskhand.events.fleet import ComputerCreated, ComputerLent, Named
from deskhand.events.owed import Duty, owed
from deskhand.events.task import Task
from deskhand.events.team.schedules import SCHEDULES, Run, RunFellDue, ScheduleSet, TaskJob, Timing
from deskhand.events.values import File
from deskhand.runtime.errors import SetupError
from deskhand.runtime.settings import Settings
from deskhand.store import fleet, log, records
from deskhand.store.blobs import Blobs
from deskhand.store.database import open_database
from deskhand.store.snapshot import TABLES
from tests.rules.story import NEEDS_APPROVAL, OK
from tests.store.stories import begun, stored
from tests.support.servers import fresh_database

PAST = datetime(2020, 1, 1, tzinfo=UTC)
RECORD = b'{"kind": "persistent", "epoch": 7}'


def run(data_dir, *arguments):
    return CliRunner().invoke(deskhand, list(map(str, arguments)), env={"DESKHAND_DATA_DIR": str(data_dir)})


@pytest.fixture
def home(tmp_path):
    """On a machine that only runs desktopd."""
    home = tmp_path / "old/desktopd/computers/c1/home"
    home.mkdir(parents=True)
    (home.parent / "record.json").write_bytes(RECORD)
    (tmp_path / "old/desktopd/machine-id").write_text("m-1\n")
    return home


async def test_a_home_comes_back_as_it_was_and_no_link_is_followed(tmp_path, home):
    (outside := tmp_path / "outside").mkdir()
    (outside / "private").write_text("telltale")
    (home / "way out").symlink_to(outside)
    (home / "locked").mkdir()
    (script := home / "locked" / os.fsdecode(b"r\xffn\n")).write_text("run")
    script.chmod(0o751)
    os.utime(script, (5, 5))
    (home / "locked").chmod(0o500)
    os.mkfifo(home / "pipe")
    with (home / "sparse").open("wb") as sparse:
        sparse.truncate(40 * 2**20)
    if os.geteuid() == 0:
        os.chown(script, 4711, 4712)
    file, new = tmp_path / "backup", tmp_path / "new"

    tracemalloc.start()
    made = await asyncio.to_thread(run, tmp_path / "old", "backup", file)
    restored = await asyncio.to_thread(run, new, "restore", file)
    _, peak_bytes = tracemalloc.get_traced_memory()
    tracemalloc.stop()

    assert ("1 persistent home" in made.output, restored.exit_code) == (True, 0), restored.output
    assert peak_bytes < 20 * 2**20
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    with file.open("rb") as opened:
        assert not any(b"telltale" in b"".join(data) for _, data in frames.Reader(opened, "").entries())
    back = new / "desktopd/computers/c1/home"
    assert sorted(each.name for each in back.iterdir()) == ["locked", "sparse", "way out"]
    assert (back / "way out").readlink() == outside
    for path in (script, home / "locked"):
        was, now = path.stat(), (back / path.relative_to(home)).stat()
        assert (now.st_mode, now.st_mtime_ns) == (was.st_mode, was.st_mtime_ns)
    copy = back / script.relative_to(home)
    assert (copy.read_text(), copy.stat().st_uid) == ("run", script.stat().st_uid)
    assert ((back / "sparse").stat().st_size, (back / "sparse").stat().st_blocks) == (40 * 2**20, 0)
    assert (new / "desktopd/machine-id").read_text() == "m-1\n"
    assert "overwrites nothing" in (await asyncio.to_thread(run, new, "restore", file)).output
    assert "exists" in (await asyncio.to_thread(run, new, "backup", file)).output
    # The server may still wait for an action that ran after the backup. No journal would stop it.
    answer = await Desk(Computer(back.parent, Settings(), Clock())).begin(desk.Withdraw("c1", "t.5.0"))
    assert answer.cause == "gone"


def test_damage_anywhere_is_named_and_nothing_is_restored(tmp_path, home):
    (home / "note").write_bytes(os.urandom(50))
    run(tmp_path / "old", "backup", file := tmp_path / "backup")
    whole = file.read_bytes()
    flipped = [whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :] for at in range(len(whole))]

    for content in (*flipped, *(whole[:at] for at in range(len(whole))), whole + b"\n"):
        with pytest.raises(SetupError, match=r"damaged near byte|not a backup|newer deskhand"):
            checking.check(frames.Reader(io.BytesIO(content), "backup"))

    assert "is whole" in run(tmp_path / "new", "restore", "--check", file).output
    file.write_bytes(flipped[-40])
    assert "'note' in a home: its checksum does not match" in run(tmp_path / "new", "restore", file).output
    assert not (tmp_path / "new").exists()


def node(kind, depth, name):
    return Node(kind, depth, name, 0o700, 1, 1, 0)


A_HOME = [(Home("c1"), RECORD), (node("folder", 0, b"home"), b"")]


@pytest.mark.parametrize(
    "entries",
    [
        [(Kept("../escaped"), b"x")],
        [(Home("../../../escaped"), RECORD)],
        [(Home("c1"), RECORD), (node("link", 0, b"home"), b"..")],
        [*A_HOME, (node("file", 1, b"../../../../escaped"), b"x")],
        [*A_HOME, (node("folder", 1, b".."), b"")],
        [*A_HOME, (node("link", 1, b"out"), b"../../../.."), (node("file", 2, b"escaped"), b"x")],
        [*A_HOME, (node("link", 1, b"out"), b"../../../../../escaped"), (node("file", 1, b"out"), b"x")],
        [(Stored("0" * 64, 1), b"x")],
    ],
)
def test_a_file_that_no_backup_could_be_writes_nothing(tmp_path, entries):
    with frames.writing(file := tmp_path / "backup") as writer:
        for entry in [(Heading(PAST, "1", None),), *entries]:
            writer.begin(*entry)

    assert run(tmp_path / "new", "restore", file).exit_code == 2
    assert [path.name for path in tmp_path.rglob("*") if path.name in ("escaped", "c1")] == []


def test_the_key_to_other_secrets_is_not_overwritten(tmp_path):
    with frames.writing(file := tmp_path / "backup") as writer:
        writer.begin(Heading(PAST, "0", ()))
        writer.begin(Kept("secrets-key"), b"the backup's")
    (key := tmp_path / "secrets-key").write_text("the only copy")

    assert "the key to other secrets" in run(tmp_path, "restore", file).output
    assert key.read_text() == "the only copy"


def test_a_backup_that_fails_leaves_the_last_one(tmp_path):
    (file := tmp_path / "backup").write_text("the last one")

    with pytest.raises(OSError, match="full"), frames.writing(file):
        raise OSError("full")

    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("backup", "the last one")]


async def test_every_table_is_backed_up_or_can_be_done_without(tasks):
    projections = "tasks task_texts owed_work computers machines blob_refs spending records batch_rows"
    others = "migrations blobs blob_chunks stray_objects sign_ins"
    sql = """
        SELECT relname::text, array_agg(attname::text ORDER BY attnum)
        FROM pg_class JOIN pg_attribute ON attrelid = oid
        WHERE relkind = 'r' AND relpersistence = 'p' AND relnamespace = 'public'::regnamespace
            AND attnum > 0
        GROUP BY 1
    """
    found = {name: tuple(columns) for name, columns in await tasks.database.query(sql)}

    assert {name: found[name] for name in found.keys() - f"{projections} {others}".split()} == TABLES


async def test_nothing_acts_by_itself_after_a_restore(tasks, database, database_server, tmp_path):
    large, lost = await tasks.blobs.put(content := os.urandom(3 * 2**20 + 1)), await tasks.blobs.put(b"lost")
    rotten = await tasks.blobs.put(b"fresh")
    queued = begun(files=(File("large", large), File("lost", lost), File("rotten", rotten)))
    approving, parent = begun().at_work(), begun().at_work()
    approving.click(NEEDS_APPROVAL)
    parent.click()
    order = e.ChildOrdered("child", e.TaskCreated("Help."))
    parent.do(c.RecordResults(parent.task.pending.reply, (OK,), orders={0: order}))
    ids = [await stored(tasks, story) for story in (queued, approving, parent)]
    await tasks.database.query("DELETE FROM blob_chunks WHERE bytes = 'lost'")
    await tasks.database.query("UPDATE blob_chunks SET bytes = 'stale' WHERE bytes = 'fresh'")
    made = ScheduleSet("Each minute", "default", Timing("* * * * *"), TaskJob("Pay."), "owner", PAST)
    due = RunFellDue(Run("run", PAST), PAST)
    await records.change(tasks.database, SCHEDULES, "s", lambda _: [made, due], "owner", "test")
    named = await fleet.change(tasks.database, Named("c"), ComputerCreated("desk", "persistent", "m"), "", "")
    with frames.writing(file := tmp_path / "backup") as writer:
        saved = await saving.save(
            writer, Settings(data_dir=tmp_path, database_url=database.url), with_keys=True
        )
    for _ in range(3):
        named = await fleet.change(tasks.database, named, ComputerLent("later"), "", "")

    with fresh_database(database_server) as new, file.open("rb") as opened:
        settings = Settings(data_dir=tmp_path / "new", database_url=new.url, database_owner_url=new.owner_url)
        contents = checking.check(reader := frames.Reader(opened, "backup"))
        on_hold = await restoring.restore_all(reader, settings, contents)
        with pytest.raises(SetupError, match="has data"):
            await restoring.restore_all(reader, settings, contents)
        async with open_database(new.url, patient=False, settings=settings) as store:
            back = [fold(Task(each), await log.read(store, each)) for each in (*ids, "child")]
            schedule = await records.get(store, SCHEDULES, "s")
            assert await Blobs(store).get(large) == content
            assert (await fleet.find(store, "desk")).epoch > named.epoch

    assert (on_hold.tasks, on_hold.schedules) == (4, 1)
    assert {(task.status.value, task.lease) for task in back} == {("PAUSED", None)}
    assert {work.duty for task in back for work in owed(task)} == {
        Duty.DELEGATE
    }  # Its child is there, paused.
    assert back[1].deeds[-1].result.outcome == "unknown"
    assert (schedule.paused, schedule.due_at, schedule.last_run.outcome) == (True, None, "skipped")
    assert all(each in str(saved.warnings) for each in (lost.sha256, rotten.sha256, "homes on m"))
