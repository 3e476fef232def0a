"""Routines and their versions through the API, the client and the command."""

import asyncio
import base64
import json
import os
import pty
import subprocess

import pytest

from deskhand.client import Status
from deskhand.events.team.routines import ROUTINES
from deskhand.routines import library
from deskhand.routines.file import read_routine
from deskhand.store import records
from deskhand.store.database import open_database
from tests.local.site import DESKHAND, Site
from tests.stack.harness import ONE_DESKTOP_STEP, running_stack
from tests.stack.test_schedules import refusal
from tests.support.ledger_app import LedgerApp
from tests.support.ledger_clerk import TAUGHT, teach
from tests.support.routine_files import GREETING, clicking, png
from tests.support.standin import Reply, bash, say

AWKWARD = 'O\'Neil "$(id)" `x` ; *'


@pytest.fixture
def routines(stack):
    yield stack.client.routines
    for schedule in list(stack.client.schedules.list()):
        if schedule.routine:
            stack.client.schedules.delete(schedule.id)
    for routine in list(stack.client.routines.list()):
        stack.http.delete(f"/routines/{routine.id}")


def test_versions_never_change_and_outlast_a_rebuild_until_they_are_deleted(stack, routines):
    def kept():
        return len(stack.sql("SELECT sha256 FROM blob_refs WHERE stream_id = %s", made.id))

    made = routines.save("Greet", file=GREETING, files={"a.txt": b"in"})
    upload = {"name": "x.yaml", "base64": base64.b64encode(clicking().encode("utf-16")).decode()}
    second = stack.http.post("/routines", json={"name": "greet", "file": upload, "note": "Clicks."}).json()
    assert (second["id"], second["version"], second["params"]) == (made.id, 2, [])
    assert "at version 2" in refusal(routines.add_version, made.id, file=GREETING, based_on=1)
    assert refusal(routines.add_version, made.id, file="format: 1\nstep: 1").startswith("400 file: Line 2")
    routines.rename("greet", "Hello")
    assert routines.add_version("hello", restore=1).files == ("a.txt",)

    before = stack.projections()
    assert stack.site.run("rebuild").returncode == 0
    assert (stack.projections(), kept()) == (before, 4)
    assert [(each.number, each.origin) for each in routines.versions("hello")] == [
        (3, "restored"),
        (2, "edited"),
        (1, "edited"),
    ]
    page = stack.http.get("/routines/hello/versions?limit=2").json()
    rest = stack.http.get(f"/routines/hello/versions?cursor={page['next']}").json()
    assert ([each["number"] for each in rest["items"]], rest["next"]) == ([1], None)
    assert [routines.file("hello", number) for number in (1, 2, 3)] == [GREETING, clicking(), GREETING]
    assert routines.picture("hello", 2, routines.version("hello", 2).script.steps[0].picture) == png()
    assert refusal(routines.version, "hello", 4) == "404 The routine Hello has versions 1 to 3, and no 4."

    routines.delete("hello")
    assert (kept(), refusal(routines.get, made.id)[:3]) == (0, "404")
    assert "is empty" in refusal(routines.run, routines.save("Hello").id)


def test_of_repairs_to_one_version_only_one_is_added_and_only_once(stack, routines):
    made, (script, pictures) = routines.save("raced", file=GREETING), read_routine(clicking())

    async def race():
        async with open_database(
            stack.site.record.urls.database, patient=False, settings=stack.site.settings
        ) as database:
            routine, draft = (
                await records.get(database, ROUTINES, made.id),
                library.Draft("repaired", script, pictures),
            )
            rounds = [
                await asyncio.gather(
                    *(
                        library.add_version(database, routine, draft, "owner", cause, only_after=1)
                        for cause in "abcd"
                    ),
                    return_exceptions=True,
                )
                for _ in range(2)
            ]
            return [
                ["outdated" if isinstance(each, library.Outdated) else each for each in r] for r in rounds
            ]

    first, again = asyncio.run(race())

    assert (first.count(2), first.count("outdated"), again) == (1, 3, first)
    assert read_routine(routines.file("raced")) == (script, pictures)


def test_a_play_is_a_task_with_its_values_and_inputs_and_no_model(stack, routines):
    client, made = stack.client, routines.save("greet", file=GREETING, files={"a.txt": b"in"})
    assert "Did you mean Full name?" in refusal(routines.run, "greet", {"Ful name": "x"})

    started = [routines.run("greet", {"full_name": AWKWARD}, idempotency_key="once").id for _ in range(2)]
    task = stack.wait(started[0])

    assert (task.status, task.title, stack.model.received) == (Status.COMPLETED, f"greet: {AWKWARD}", [])
    assert (task.params, task.budget.usd) == ({"Full name": AWKWARD, "code": "007"}, 1)
    assert stack.read(task.id, "greeting.txt").decode() == f"{AWKWARD}/007/in"
    other = stack.do()
    assert [each.id for each in client.tasks(routine="greet")] == [started[1]]
    assert [each.id for each in client.tasks(rows=False)] == [other.id, task.id]
    _, *blocks = (each.content[0] for each in client.messages(task.id))
    assert [each["type"] for each in blocks] == ["tool_use", "tool_result"] * 2
    assert [each["id"] for each in blocks[::2]] == [each["tool_use_id"] for each in blocks[1::2]]
    assert "the routine starts" in stack.site.run("replay", task.id).stdout
    assert b"".join(client.export(task.id)).startswith(b"PK")
    assert "Run that routine instead" in refusal(client.again, task.id)
    assert "Run that routine instead" in refusal(client.fork, task.id, at=2)
    assert "plays a routine" in refusal(client.say, task.id, "More.")

    schedule = client.schedules.create("daily", routine="greet", params={"full name": "Grace"}, repair=False)
    assert (schedule.routine, client.schedules.change("daily", title="Hi").repair) == (made.id, False)
    assert "the schedule daily" in refusal(routines.delete, "greet")
    assert "no value for Full name" in refusal(client.schedules.create, "bare", routine="greet")
    assert refusal(client.schedules.change, "daily", verify="true").startswith("400 verify")
    routines.save("greet", file=GREETING.replace("%s/%s/", "%s+%s+"))
    by_clock = stack.wait(client.schedules.run("daily").task)
    assert (by_clock.schedule, stack.read(by_clock.id, "greeting.txt")) == (schedule.id, b"Grace+007+in")
    assert client.schedules.change("daily", reset=["routine"]).routine is None


def test_a_secret_is_never_kept_and_one_that_is_gone_is_named_before_anything_starts(stack, routines):
    value, secrets = "hunter2-hunter2", stack.client.secrets
    typing = "format: 1\nparams: [{name: a, default: b}]\nsteps:\n- {do: type, text: '{{secret:SITE_PW}}'}\n"
    secrets.set("SITE_PW", value)
    try:
        routines.save("types", file=typing)
        routines.save("runs", file='format: 1\nsteps:\n- do: run\n  text: login "$SITE_PW" "$HOME"\n')
        in_comment = refusal(routines.save, "leaks", file=f"{typing}# {value}\n")
        escaped = refusal(routines.save, "leaks", file=f'{typing}- {{do: type, text: "\\x68{value[1:]}"}}\n')
        as_value = refusal(routines.run, "types", {"a": value})
    finally:
        secrets.delete("SITE_PW")

    assert in_comment.startswith("400 file: Line 5: it holds a secret's value")
    assert all("secret's value" in each and value not in each for each in (in_comment, escaped, as_value))
    for name in ("types", "runs"):
        assert refusal(routines.run, name).startswith(
            f"409 The routine {name} needs the secret SITE_PW, which"
        )
    assert list(stack.client.tasks()) == []


def test_a_task_is_saved_and_played_from_the_command_line(stack, routines, tmp_path):
    writing = Reply(bash("echo 'Acme Tools' | cat - inputs/a.txt >outputs/greeting.txt"))
    stack.script(planner=ONE_DESKTOP_STEP, executor=[writing, say("Greeted.")])
    taught = stack.do("Greet Acme Tools in writing.", files={"a.txt": b"in"})
    asked = len(stack.model.received)

    saved = stack.site.run("routine", "save", taught.id, "--name", "greet", "--param", "who=Acme Tools")
    played = stack.site.run(
        "routine", "run", "greet", "--set", f"who={AWKWARD}", "--out", str(tmp_path), "--json"
    )

    assert (saved.returncode, played.returncode) == (0, 0), saved.stderr + played.stderr
    assert (json.loads(played.stdout)["status"], len(stack.model.received)) == ("COMPLETED", asked)
    assert (tmp_path / "greeting.txt").read_text() == f"{AWKWARD}\nin"
    assert routines.version("greet").task == taught.id


@pytest.mark.thorough
def test_with_no_key_and_no_stack_a_file_is_imported_edited_and_played(tmp_path):
    (tmp_path / "greet.yaml").write_bytes(GREETING.replace("\n", "\r\n").encode("utf-16"))
    with Site(tmp_path, DESKHAND_DESKTOPS="1") as site:

        def routine(*arguments, code=0, **variables):
            done = site.run("routine", *arguments, **variables)
            assert done.returncode == code, done.stderr
            return done.stdout + done.stderr

        assert "greet, version 1 of 1" in routine("import", "greet.yaml")
        assert "1. Run: printf" in routine("run", "greet", "--set", "full name=Ada", "--out", "out")
        assert (tmp_path / "out/greeting.txt").read_text() == "Ada/007/"
        site.up()
        assert "no value for Full name" in routine("run", "greet", code=2)
        refused = routine("edit", "greet", code=2, VISUAL="sed -i s/key:/kye:/", TMPDIR=str(tmp_path))
        assert "Did you mean `key`?" in refused
        assert "kye:" in next(tmp_path.glob("routine-*.yaml")).read_text()
        routine("edit", "greet", VISUAL="sed -i s/printf/nosuch/")
        assert "+    nosuch" in routine("diff", "greet")
        assert "# The whole job." in routine("export", "greet")
        assert "does not confirm" in routine("run", "greet", "--set", "full name=Ada", code=1)
        routine("restore", "greet", "1")
        assert "Version 1 again." in routine("versions", "greet")
        assert site.run("backup", "backup").returncode == 0
        routine("delete", "greet", "--yes")
        assert "routine" in site.run("purge", "--yes").stdout
        assert site.run("rebuild").returncode == 0
        assert routine("list") == "No routines.\n"
    (elsewhere := tmp_path / "elsewhere").mkdir()
    with Site(elsewhere) as site:
        assert site.run("restore", str(tmp_path / "backup")).returncode == 0
        assert routine("export", "greet") == GREETING


@pytest.mark.thorough
def test_proposed_parameters_are_asked_about_at_a_terminal_and_only_named_elsewhere(stack, routines):
    writing = Reply(bash("echo 'Acme Tools' 'K-0042' >outputs/greeting.txt"))
    stack.script(planner=ONE_DESKTOP_STEP, executor=[writing, say("Greeted.")])
    save = [
        "routine",
        "save",
        stack.do('Greet "Acme Tools", whose code is "K-0042".').id,
        "--name",
        "greet",
    ]

    def params():
        return {param.name: param.example for param in routines.get("greet").params}

    assert ("=Acme Tools'" in stack.site.run(*save).stderr, params()) == (True, {})
    stack.site.run(*save, "--yes")
    first, _ = params().values()
    assert sorted(params().values()) == ["Acme Tools", "K-0042"]

    ours, theirs = pty.openpty()
    os.write(ours, b"mine\n-\n")
    subprocess.run(
        [*DESKHAND, *save], env=stack.site.env, stdin=theirs, stderr=theirs, check=True, timeout=120
    )
    os.close(ours), os.close(theirs)
    assert params() == {"mine": first}


@pytest.mark.thorough
def test_a_login_is_played_with_the_secret_as_it_is_now_and_not_at_all_once_that_is_gone(tmp_path):
    old, new = "first-password", "second-password"
    row = [f"--set={name}={value}" for name, value in (TAUGHT | {"code": "007"}).items()]
    with LedgerApp(old) as app, running_stack(tmp_path, DESKHAND_SANDBOX_ALLOW=app.address) as stack:
        stack.client.secrets.set("SITE_PW", old)
        teach(stack, app, "customer")
        file, asked = stack.client.routines.file("customer"), len(stack.model.received)
        assert ("{{secret:SITE_PW}}" in file, old in file) == (True, False)
        stack.client.routines.save("shared", file=file)
        assert (
            stack.client.routines.version("shared").script.steps
            == stack.client.routines.version("customer").script.steps
        )

        app.password = new
        stack.client.secrets.set("SITE_PW", new)
        played = stack.site.run("routine", "run", "customer", *row)
        stack.client.secrets.delete("SITE_PW")
        refused = stack.site.run("routine", "run", "customer", *row)

        assert (played.returncode, refused.returncode) == (0, 2), played.stderr
        assert "needs the secret SITE_PW" in refused.stderr
        assert (app.logins, app.entries[1:]) == ([old, new], [TAUGHT | {"code": "007"}])
        assert len(stack.model.received) == asked
