"""`deskhand import bytebot`, from one real database into another."""

import asyncio
import json
import os
import subprocess
import sys
import uuid
from datetime import UTC, timedelta

import psycopg
import pytest
from click.testing import CliRunner
from psycopg.types.json import Jsonb

from deskhand.bytebot.importing import gathering, source
from deskhand.bytebot.importing.address import address_of
from deskhand.bytebot.importing.bringing import id_here
from deskhand.bytebot.importing.contents import MAX_CHARS, from_base64, plain_name
from deskhand.cli.main import deskhand
from deskhand.events import commands as c
from deskhand.events import task_events as e
from deskhand.events.decide import decide, stamp
from deskhand.events.desk import SecretValue
from deskhand.events.evolve import fold
from deskhand.events.forks import opening_of_fork
from deskhand.events.redecide import disagreements
from deskhand.events.task import Task
from deskhand.runtime.errors import SetupError
from deskhand.runtime.settings import Settings
from deskhand.store import log, purging, vault
from deskhand.store.database import open_database
from deskhand.store.rebuild import rebuild
from tests.local.processes import eventually
from tests.support.bytebot_database import (
    ANSWER,
    START,
    bytebot_database,
    call,
    document,
    encoded,
    image,
    result,
    screen,
    text,
)


class Here:
    def __init__(self, database, folder):
        self.database, self.folder = database, folder
        self.env = {
            "DESKHAND_DATABASE_URL": database.url,
            "DESKHAND_DATABASE_OWNER_URL": database.owner_url,
            "DESKHAND_DATA_DIR": str(folder),
            "DESKHAND_WEBHOOK_URL": "http://127.0.0.1:9/never",
        }

    def run(self, *arguments):
        return CliRunner().invoke(deskhand, ["import", *arguments], env=self.env, catch_exceptions=False)

    def bring(self, bytebot, *flags):
        ran = self.run("bytebot", bytebot.url, "--json", *flags)
        assert ran.stdout.startswith("{"), ran.output
        told = json.loads(ran.stdout)
        assert ran.exit_code == bool(told["problems"])
        return told

    def start(self, bytebot):
        argv = [sys.executable, "-m", "deskhand.cli", "import", "bytebot", bytebot.url]
        return subprocess.Popen(argv, env=os.environ | self.env, cwd=self.folder, stdout=subprocess.DEVNULL)

    def use(self, work):
        async def opened():
            settings = Settings(data_dir=self.folder)
            async with open_database(self.database.owner_url, patient=False, settings=settings) as database:
                return await work(database)

        return asyncio.run(opened())

    def sql(self, statement):
        with psycopg.connect(self.database.owner_url) as connection:
            return connection.execute(statement).fetchall()

    def history(self, task_id):
        return self.use(lambda database: log.read(database, task_id))

    def task(self, task_id):
        return fold(Task(task_id), self.history(task_id))

    def delete(self, task_id):
        task = self.task(task_id)
        events = stamp(task, decide(task, c.Delete(), task.updated_at), task.updated_at)
        self.use(lambda database: log.append(database, events, fold(task, events)))


@pytest.fixture
def here(database, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Here(database, tmp_path)


@pytest.fixture
def bytebot(database_server):
    with bytebot_database(database_server, "agent") as made:
        yield made


def test_tasks_keep_their_ids_times_and_endings_and_nothing_is_owed(here, bytebot):
    done, running = bytebot.whole_task(), bytebot.whole_task("RUNNING")
    asking = bytebot.task(status="NEEDS_HELP", id="not.a uuid>")
    bytebot.message(
        asking, "ASSISTANT", call("a", "set_task_status", status="needs_help", description="PIN?")
    )
    later = bytebot.task(status="PENDING", scheduledFor=START + timedelta(days=9999))
    failed, cancelled = bytebot.task(status="FAILED", error="No key."), bytebot.task(status="CANCELLED")

    assert here.bring(bytebot, "--dry-run")["tasks"] == 6
    assert here.sql("SELECT 1 FROM events UNION SELECT 1 FROM blobs") == []
    told = here.bring(bytebot)

    assert [told[each] for each in ("tasks", "paused", "messages", "summaries", "files")] == [6, 3, 18, 4, 2]
    assert told["problems"] == []
    tasks = [here.task(each) for each in (done, running, id_here(asking), later, failed, cancelled)]
    assert [task.status for task in tasks] == ["COMPLETED", *["PAUSED"] * 3, "FAILED", "CANCELLED"]
    assert (tasks[0].report, tasks[0].brief.priority, tasks[4].reason) == (ANSWER, "HIGH", "No key.")
    assert tasks[2].reason.endswith("PIN?")
    assert tasks[3].not_before == START.replace(tzinfo=UTC) + timedelta(days=9999)
    seconds = [(each.at - START.replace(tzinfo=UTC)).total_seconds() for each in here.history(done)]
    assert seconds == [0, *range(3, 14)]
    assert all(task.brief.notify for task in tasks)
    owing = "SELECT 1 FROM owed_work UNION SELECT 1 FROM tasks WHERE queue_rank IS NOT NULL"
    assert here.sql(f"{owing} UNION SELECT 1 FROM spending") == []
    assert [*disagreements(here.history(done))] == []
    before = here.sql("SELECT * FROM tasks ORDER BY id"), sorted(here.sql("SELECT * FROM blob_refs"))
    here.use(rebuild)
    assert (
        here.sql("SELECT * FROM tasks ORDER BY id"),
        sorted(here.sql("SELECT * FROM blob_refs")),
    ) == before
    history = here.history(done)
    [early] = opening_of_fork(fold(Task(done), history[:3]), history)
    assert ("I will open the portal." in early.text, "signed in" in early.text) == (True, False)


def test_a_second_run_brings_only_new_tasks_and_none_that_was_deleted(here, bytebot):
    kept, deleted, purged = (bytebot.whole_task() for _ in range(3))
    here.bring(bytebot)
    here.delete(deleted)
    here.delete(purged)
    assert here.use(lambda database: purging.purge(database, "task", purged))
    before = here.sql("SELECT * FROM events ORDER BY stream_id, version")
    new, late = bytebot.task(), bytebot.message(kept, "USER", text("One more thing."))

    ran = here.run("bytebot", bytebot.url)

    assert ran.stdout.splitlines() == [
        "Imported 1 task, with 0 messages, 0 summaries and 0 files.",
        "Here already: 1.",
        "Deleted here, and not brought back: 2.",
        "Rows with problems, named above: 1.",
    ]
    assert (ran.exit_code, f"Message {late}: It is newer than the import" in ran.stderr) == (1, True)
    assert here.sql(f"SELECT * FROM events WHERE stream_id <> '{new}' ORDER BY stream_id, version") == before


def test_each_damaged_row_is_named_and_the_rest_is_brought(here, bytebot, monkeypatch):
    monkeypatch.setattr(source, "MAX_ROW_BYTES", 2**20)
    bytebot.sql('ALTER TABLE "Message" ALTER content TYPE json')  # jsonb cannot hold a NUL.
    task, deep = bytebot.task(), json.loads("[" * 99 + "]" * 99)
    not_base64 = {"type": "image", "source": {"data": "?!"}}

    def message(*blocks, **row):
        return "Message", bytebot.message(task, "ASSISTANT", *blocks, **row)

    wanted = {
        message(content='{"a": 1}'): "no list of blocks",
        message(content=None): "no list of blocks",
        message(content="[" * 5000 + "]" * 5000): "not JSON that can be read",
        message(text("Kept beside damage."), 7): "Block 2 has an unknown type",
        message({"type": "video"}): "unknown type",
        message({"type": "text", "text": 5}): "lacks a field",
        message(result("a", not_base64)): "Block 1.1 is not base64",
        message(image(b"plain words")): "not a picture",
        message(call("a", "odd", deep=deep)): "nested more than",
        message(content='[{"type": "text", "text": "a\\u0000b\\ud800"}]'): "NUL",
        message(text("x" * 2**20)): "over 1 MB",
        message(text("Timeless."), createdAt="infinity"): "no usable time",
        message(text("Unsummed."), summaryId="nowhere"): "names a summary",
        ("Message", bytebot.message(task, "ODD", text("Who?"))): "unknown role 'ODD'",
        ("Message", bytebot.message("gone", "USER", text("Orphan."))): "task is not there",
        ("Summary", bytebot.add("Summary", taskId=None, content="Orphan.")): "task is not there",
        ("File", bytebot.file(task, "bad.txt", "a*b")): "not base64",
        ("Task", odd := bytebot.task(status="ODD")): "unknown status 'ODD'",
        ("Task", bytebot.task(priority="ODD")): "unknown priority",
        ("Task", bytebot.task(result=Jsonb(deep))): "result cannot be stored",
        ("Task", bytebot.task("x" * 2**20)): "over 1 MB",
    }
    for name in ("../../good.txt", "good.txt"):
        bytebot.file(task, name, "data:text/plain;base64,aGk=")
    bytebot.message(task, "ASSISTANT", text("y" * (MAX_CHARS + 1)))

    told = here.bring(bytebot)

    found = {(each["table"], each["id"]): each["problem"] for each in told["problems"]}
    assert found.keys() == wanted.keys()
    assert [found[row] for row, words in wanted.items() if words not in found[row]] == []
    assert (told["tasks"], here.task(odd).status) == (4, "PAUSED")
    assert [file.name for file in here.task(task).brief.files] == ["good.txt", "good (2).txt"]
    said = [each.event for each in here.history(task) if isinstance(each.event, e.MessageImported)]
    pieces = [piece for each in said for passage in each.passages for piece in passage.pieces]
    assert {"Kept beside damage.", "a\ufffdb\ufffd", "Timeless.", "Unsummed."} <= {p.text for p in pieces}
    assert [piece.file.blob.size for piece in pieces if piece.file] == [MAX_CHARS + 1]


def test_a_row_that_postgres_cannot_read_costs_only_itself(here, bytebot):
    task = bytebot.task()
    broken, _ = (bytebot.add("Summary", taskId=task, content=each) for each in ("none", "7"))
    bytebot.sql(
        'ALTER TABLE "Summary" RENAME TO raw; CREATE VIEW "Summary" AS '
        'SELECT id, "createdAt", "taskId", content::integer FROM raw; GRANT SELECT ON "Summary" TO PUBLIC'
    )

    told = here.bring(bytebot)

    assert [(each["id"], "cannot be read" in each["problem"]) for each in told["problems"]] == [
        (broken, True)
    ]
    assert told["summaries"] == 1


def test_a_task_with_too_much_text_names_what_does_not_fit(here, bytebot, monkeypatch):
    monkeypatch.setattr(gathering, "MAX_TASK_BYTES", 5000)
    task = bytebot.task()
    _, over, _ = (
        bytebot.message(task, "ASSISTANT", text(each)) for each in ("a" * 3000, "b" * 3000, "Done.")
    )

    assert [each["id"] for each in here.bring(bytebot)["problems"]] == [over]
    assert here.task(task).report == "Done."


def test_secrets_and_what_bytebot_hid_stay_out(here, bytebot):
    here.bring(bytebot)
    value = "hunter2-correct-horse"
    here.use(lambda database: vault.put(database, "default", SecretValue("PORTAL", value, ())))
    here.use(lambda _: vault.until_known_everywhere())
    task = bytebot.task(f"Use {value}.", error=value, result=Jsonb({"a": value}))
    hidden = call("b", "computer_type_text", text="never-stored-pin", isSensitive=True)
    thought = {"type": "thinking", "thinking": value, "signature": value}
    bytebot.message(task, "ASSISTANT", thought, call("a", "computer_type_text", text=value), hidden)
    bytebot.message(task, "USER", result("a", text(value), document(value, value.encode())))
    bytebot.message(task, "USER", text("x" * (MAX_CHARS // 2 - 9) + value + "x" * MAX_CHARS))
    bytebot.add("Summary", taskId=task, content=value)
    bytebot.file(task, "notes.txt", encoded(value.encode()))
    binary = bytebot.file(task, "notes.bin", encoded(b"\0" + value.encode()))

    assert [each["id"] for each in here.bring(bytebot)["problems"]] == [binary]

    stored = str(here.sql("SELECT data::text FROM events") + here.sql("SELECT bytes FROM blob_chunks"))
    assert [each for each in ("hunter2", "never-stored-pin") if each in stored] == []
    assert here.task(task).brief.description == "Use [masked:PORTAL]."


def test_what_cannot_be_read_is_explained_without_the_password(here, bytebot):
    password, role = address_of(bytebot.url).options["password"], address_of(bytebot.url).options["user"]
    refusals = [
        (here.run("bytebot", bytebot.url.replace("=agent", "=public")), "not Bytebot's database: its schema"),
        (here.run("bytebot", bytebot.url.replace("/test_", "/none_")), "Cannot reach Bytebot's database"),
        (here.run("bytebot", bytebot.url.replace("postgresql", "mysql")), "not a URL like"),
        (here.run("bytebot", bytebot.url, "--workspace", "nowhere"), "no such workspace"),
        (here.run(bytebot.url), "the word bytebot"),
    ]
    bytebot.task()
    bytebot.sql(f'REVOKE SELECT ON "File" FROM {role}')
    refusals.append((here.run("bytebot", bytebot.url), "Grant this role SELECT"))
    bytebot.sql('DROP TABLE "File"; ALTER TABLE "Task" DROP model, DROP control')
    assert here.bring(bytebot)["tasks"] == 1  # As an early Bytebot left it.
    bytebot.sql('ALTER TABLE "Message" DROP role')
    refusals.append((here.run("bytebot", bytebot.url), 'has no column "role"'))

    for ran, words in refusals:
        assert (ran.exit_code, words in ran.stderr, password in ran.output) == (2, True, False), ran.output


async def test_the_source_is_read_only_even_for_its_owner(database):
    with psycopg.connect(database.owner_url) as owner:
        owner.execute(
            'CREATE TABLE "Task" (id text, "createdAt" timestamp, description text, status text);'
            'CREATE TABLE "Message" (id text, "createdAt" timestamp, "taskId" text, role text, content json);'
            'CREATE TABLE "Summary" (LIKE "Message")'
        )
    with pytest.raises(SetupError, match="read-only transaction"):
        async with source.open_source(address_of(database.owner_url)) as opened:
            await opened._connection.execute('DELETE FROM "Task"')


@pytest.mark.parametrize(
    ("url", "password"),
    [
        ("postgresql://u:p%40ss@h:5432/d?schema=public&pool_timeout=3", "p@ss"),
        ("postgres://u:p@s/s#?:@h:5432/d", "p@s/s#?:"),
        (' DATABASE_URL="postgresql://u:100%@h:5432/d"\r\n', "100%"),
        ("postgresql://u@h:5432/d?password=pw", "pw"),
    ],
)
def test_a_url_is_read_as_people_write_it(url, password):
    options = {"user": "u", "password": password, "host": "h", "port": "5432", "dbname": "d"}

    assert (address_of(url).options, address_of(url).schema) == (options, "public")


@pytest.mark.parametrize("url", ["", "h/d", "postgresql://u:sesame/d", "postgresql://u:sesame@[h/d"])
def test_what_is_no_url_is_refused(url):
    with pytest.raises(SetupError, match="not a URL like"):
        address_of(url)


def test_base64_and_names_are_taken_as_bytebot_took_them():
    assert {from_base64(each) for each in ("+/8=", "-_8", "+/\r\n8=\n", "data:a/b;base64,+/8=")} == {
        b"\xfb\xff"
    }
    names = ("C:\\a\\b.txt", "..", "", "a\nb", ".profile", "é" * 200 + ".txt", "taken.tar.gz")
    plain = ["b.txt", "file", "file", "a_b", ".profile", "é" * 100 + ".txt", "taken.tar (2).gz"]
    assert [plain_name(name, {"taken.tar.gz"}) for name in names] == plain


@pytest.mark.thorough
def test_a_killed_import_and_two_at_once_leave_each_task_whole_and_once(here, bytebot):
    here.bring(bytebot)
    for _ in range(150):
        bytebot.whole_task()
    with here.start(bytebot) as first:
        eventually(lambda: here.sql("SELECT 1 FROM tasks"))
        first.kill()
    assert 0 < len(here.sql("SELECT 1 FROM tasks")) < 150

    rivals = [here.start(bytebot), here.start(bytebot)]

    assert [each.wait(120) for each in rivals] == [0, 0]
    assert here.sql("SELECT count(*) FROM events GROUP BY stream_id") == [(12,)] * 150


@pytest.mark.thorough
def test_memory_does_not_grow_with_the_source(here, bytebot):
    def peak_mb(screenshots):
        task = bytebot.task()
        for _ in range(screenshots):
            bytebot.message(task, "USER", result("a", image(screen() + uuid.uuid4().bytes + bytes(2**20))))
        with here.start(bytebot) as process:
            _, status, usage = os.wait4(process.pid, 0)
        assert (status, here.task(task).version) == (0, screenshots + 2)
        return usage.ru_maxrss / 1024

    small, large = peak_mb(5), peak_mb(300)

    assert large - small < 40
