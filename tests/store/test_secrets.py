import asyncio
from datetime import UTC, datetime

import msgspec
import pytest

from deskhand.bus import desks
from deskhand.cli import doctor
from deskhand.events import desk
from deskhand.events.actions import Type
from deskhand.events.commands import Cancel, Create, Forbidden, Say
from deskhand.events.task import Task
from deskhand.events.task_events import TaskCreated
from deskhand.runtime.sealing import WrongKey
from deskhand.runtime.settings import Settings
from deskhand.store import secrets, vault
from deskhand.store.rebuild import rebuild
from deskhand.worker.secrets import send_with_secrets


@pytest.fixture
def put(tasks, tmp_path):
    tasks.database.settings = Settings(data_dir=tmp_path)
    causes = map(str, range(100))

    def put(workspace, name, value, sites=None):
        return secrets.put(tasks.database, workspace, name, value, None, sites, "owner", next(causes))

    return put


async def test_a_workspace_has_its_own_and_the_shared_ones_and_no_others(tasks, rival, put):
    for workspace, name in (("*", "A"), ("*", "B"), ("one", "A"), ("two", "C")):
        await put(workspace, name, f"{name}-of-{workspace}")
    await rebuild(tasks.database)

    brief = TaskCreated("A-of-one A-of-* C-of-two", workspace="one")
    task, _ = await rival.apply(Task("t"), Create(brief), "c")

    assert task.brief.description == "[masked:A] [masked:A] C-of-two"
    assert [each.id for each in await secrets.usable_in(tasks.database, "one")] == ["one:A", "*:B"]
    assert await vault.filled(tasks.database, "one", {"h": "{{secret:A}} {{secret:B}}"}) == {
        "h": "A-of-one B-of-*"
    }
    with pytest.raises(vault.Unusable, match="no secret C"):
        await vault.filled(tasks.database, "one", {"h": "{{secret:C}}"})


async def test_sites_widen_only_with_the_value(tasks, put):
    await put("one", "A", "a-value", ("a.example", "b.example"))

    assert (await put("one", "A", None, ("a.example",))).sites == ("a.example",)
    for wider in ((), ("a.example", "b.example")):
        with pytest.raises(Forbidden, match="value again"):
            await put("one", "A", None, wider)
    assert (await put("one", "A", "another")).sites == ("a.example",)
    assert (await put("one", "A", "another", ())).sites == ()


async def test_a_value_opens_only_in_its_place_and_with_its_key(tasks, put, tmp_path):
    database = tasks.database
    task, _ = await tasks.apply(Task("t"), Create(TaskCreated("Wait.")), "c")
    assert not (tmp_path / "secrets-key").exists()
    await put("default", "A", "a-value")
    assert (tmp_path / "secrets-key").stat().st_mode & 0o777 == 0o600

    await database.query("INSERT INTO secret_values SELECT 'other', name, sites, sealed FROM secret_values")
    with pytest.raises(WrongKey):
        await vault.values_in(database, "other")
    await vault.drop(database, "other", "A")

    for settings in (Settings(data_dir=tmp_path / "empty"), Settings(secrets_key="k" * 32)):
        database.settings = settings
        for attempt in (tasks.apply(task, Say("a-value"), "s"), put("other", "B", "b-value")):
            with pytest.raises(WrongKey, match="DESKHAND_SECRETS_KEY"):
                await attempt
    assert (await tasks.apply(task, Cancel(), "x"))[0].status == "CANCELLED"
    await secrets.delete(database, "default", "A", "owner", "d")
    await put("default", "A", "set-again")
    assert await vault.check_key(database) == 1


async def test_a_machine_from_before_secrets_types_no_placeholder_and_its_output_is_masked(tasks, put):
    async def older_desktopd(command):
        msgspec.msgpack.decode(msgspec.msgpack.encode(command), type=desk.Act | desk.Look)
        return desk.Acted("ok", "a-value", 1, output=b"a-value")

    async def send(action):
        act = desk.Act("c", "1", 1, 1, datetime.now(UTC), action)
        return await send_with_secrets(tasks, "one", "m", act)

    await put("one", "A", "a-value")
    async with desks.answering(tasks.bus, "m", older_desktopd):
        assert "too old" in (await send(Type("{{secret:A}}"))).text
        assert await send(Type("plain")) == desk.Acted("ok", "[masked:A]", 1, output=b"[masked:A]")


async def test_doctor_says_whether_the_key_opens_them(tasks, put, tmp_path):
    def check(**settings):
        return asyncio.to_thread(doctor._secrets, Settings(database_url=tasks.database.url, **settings))

    assert "no key is needed" in await check(data_dir=tmp_path)
    await put("one", "A", "a-value")
    assert await check(data_dir=tmp_path) == "the key opens all 1"
    with pytest.raises(WrongKey, match="does not open"):
        await check(secrets_key="k" * 32)
