"""What the commands print and read, where no server is needed."""

import json
from datetime import UTC, datetime
from typing import get_args

import click
import pytest
from click.testing import CliRunner
from msgspec.structs import replace

from deskhand.api.archive import safe_name
from deskhand.cli import outcome, telling
from deskhand.cli.main import deskhand
from deskhand.cli.schema_file import read_schema
from deskhand.client import ApprovalView, Status
from deskhand.events import task_events as e
from deskhand.events.task import Task
from deskhand.events.values import (
    Blob,
    Budget,
    Call,
    Gesture,
    Look,
    Passage,
    Piece,
    Request,
    Result,
    Role,
    Step,
    Usage,
)
from deskhand.events.views import view_task
from deskhand.llm.prompts import built_in

NOW, BLOB = datetime(2030, 1, 1, tzinfo=UTC), Blob("0", 0)
TOLD = [
    (e.TaskCreated("Go"), "Go"),
    (e.TaskForked("t", 7), "forked from t, at version 7"),
    (e.MessageImported("user", (Passage("own", (Piece("text", "Hi"), Piece("image"))),)), "user: Hi; image"),
    (e.SummaryImported("Earlier", 1), "Earlier"),
    (e.TaskImported("Elsewhere", Status.PAUSED), "from Elsewhere, as PAUSED"),
    (e.PlanMade("answer", (Step("Say", "Said"),)), "answer: Say"),
    (e.ComputerLeased("m", "c"), "machine m"),
    (e.ComputerOpened(8, 6, 1), "8x6"),
    (e.PlayStarted((), reused=True), "desktop that is set up"),
    (e.StepBegun(1, "step", Call("r", "routine", {"does": "Click Save"})), "step 2: Click Save"),
    (e.StepPlayed(1, "seen", "R-7"), "screen only. It read: R-7"),
    (e.PlayStumbled(1, "Gone.", "doubt"), "may have been submitted. Gone."),
    (e.RepairFiled(2), "version 2"),
    (e.ComputerFenced(2), "epoch 2"),
    (e.ComputerLost("Gone"), "Gone"),
    (e.ModelReplied(Role.PLANNER, 1, Request(1, "", "m", 1, BLOB, BLOB), BLOB, "", Usage(usd=1)), "m, $1.0"),
    (e.ModelCallFailed(Role.PLANNER, 1, "m", "transient", "Busy", retry_at=NOW), "tried again. Busy"),
    (e.ModelCallAborted(Role.EXECUTOR, "m"), "executor's call to m was stopped"),
    (e.ModelCallDeferred(Role.EXECUTOR, "m", NOW), "m is at its rate limit"),
    (e.ActionFinished(1, 0, Call("1", "bash", {"command": "ls"}), Result("ok", "a")), "bash ls → ok: a"),
    (e.SummaryMade("So far", 1), "So far"),
    (e.AttemptEnded("", stuck="Same click."), "stuck, and was stopped. Same click."),
    (e.VerifyRan(Result("ok", "", exit_code=0)), "passed"),
    (e.VerifyRan(Result("ok", "no file", exit_code=2)), "exited 2. no file"),
    (e.VerifyRan(Result("unknown", "")), "did not run"),
    (e.LooksRequested((Look("file", "a.txt"), Look("page"))), "file a.txt; page"),
    (e.StepJudged(0, "retry", "No"), "step 1, retry: No"),
    (e.MessageSent("Hi"), "Hi"),
    (e.HelpNeeded("Which?"), "Which?"),
    (e.TaskResumed(Budget(9), {"executor": "m"}), "$9, 200 turns and 3600 s in all; m as executor"),
    (e.PersonActed(2, (Gesture("click", (3, 4)), Gesture("type", count=5))), "click at 3,4, type (5 char"),
    (e.PersonActed(2, whole=False), "not all"),
    (e.ApprovalRequested("plan", "Its plan waits."), "Its plan waits."),
    (e.ApprovalRefused("Shorter"), "rejected: Shorter"),
    (e.ResultRejected(""), "rejected"),
    (e.NoticeTried(3, ("webhook",), ("mail: down",)), "went to webhook; a notice failed, and is given up"),
    (e.OutputsCollected(()), "no files"),
    (e.TaskFailed("Broke"), "Broke"),
    (e.TaskCancelled("Stopped"), "Stopped"),
    (e.TaskMoved("w"), "workspace w"),
    (e.CallBegun(1, 0), "call 1 of the reply begins"),
    (e.CallAnswered(1, 1, Result("unknown", "")), "call 2 of the reply → unknown"),
    (e.ChildOrdered("c", e.TaskCreated("Add up")), "the default bot, as c: Add up"),
    (e.ChildStarted("c"), "c has been created"),
    (e.ChildDismissed("c"), "c has been cancelled"),
    (e.ChildEnded("c", Status.FAILED, "No total"), "c is FAILED: No total"),
    (e.ParentTold(), "has its report"),
    (e.CarryOverMade("Order 7"), "session: Order 7"),
    (e.LessonsDrawn(()), "nothing new"),
    (e.LessonsFiled(), "are in the workspace"),
    (e.MemoryFailed("carry_over", "Busy", NOW), "carry-over could not be made, and will be tried again"),
]


def test_every_kind_of_event_is_told():
    assert {type(event) for event, _ in TOLD} | set(telling._PLAIN) == set(get_args(e.Event))
    assert [(event, telling.tell(event)) for event, words in TOLD if words not in telling.tell(event)] == []


def test_calls_that_wait_are_shown_whole_and_can_hide_or_forge_nothing():
    forged = "ls\n\n  Call 2\n  deskhand tasks approve x\r\x1b[2K\u202e\u200b\u3164" + "y" * 5000
    calls = (Call("1", "bash", {"command": forged, "a\nb": [1]}), Call("2", "key", {"text": "Return"}))
    waiting = {"status": Status.NEEDS_REVIEW, "reason": "Why\nnot", "report": "An old report.", "version": 7}
    task = replace(view_task(Task("id")), approval=ApprovalView("actions", calls, (1,)), **waiting)

    lines = outcome.outcome(task).split("\n")

    assert (
        "     |   deskhand tasks approve x<U+000D><U+001B>[2K<U+202E><U+200B><U+3164>" + "y" * 5000 in lines
    )
    assert [line.strip() for line in lines if line and not line.startswith("     |")] == [
        "It asks for approval, because",
        "Approving runs all of these, in order:",
        "Call 1",
        "with command",
        "with an argument named",
        "set to",
        "Call 2 (NEEDS APPROVAL)",
        "with text",
        "deskhand tasks approve id --version 7",
        'deskhand tasks reject id --version 7 --note "what to change"',
    ]


def test_a_task_at_its_limit_is_shown_with_the_flag_that_resumes_it():
    task = replace(view_task(Task("id")), status=Status.NEEDS_HELP, reason="Spent.", turns=200)

    assert outcome.outcome(task) == "Spent.\n\n  deskhand tasks resume id --budget-turns 400"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_schema_file_is_read_as_people_save_it(tmp_path, encoding):
    schema, path = {"properties": {"größe": {"type": "integer"}}}, tmp_path / "schema.json"
    path.write_text(json.dumps(schema, ensure_ascii=False, indent=1), encoding, newline="\r\n")

    assert read_schema(None, None, str(path)) == schema


@pytest.mark.parametrize(
    ("text", "named"), [("", "not JSON"), ("null", "not a JSON Schema"), ("{,", "line 1")]
)
def test_a_file_that_holds_no_schema_is_refused(tmp_path, text, named):
    (tmp_path / "schema.json").write_text(text)

    with pytest.raises(click.BadParameter, match=f"schema.json.*{named}"):
        read_schema(None, None, str(tmp_path / "schema.json"))


@pytest.mark.parametrize(
    ("name", "safe"),
    [("a/é.txt", "a/é.txt"), ("../a", "_/a"), ("/a", "_/a"), ("C:\\a\n", "C__a_"), ("a/.. /.b", "a/_/.b")],
)
def test_a_name_in_an_archive_stays_inside_its_folder(name, safe):
    assert safe_name(name) == safe


def test_prompts_are_copied_without_overwriting_and_listed_with_what_is_unused(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "Planner.md").write_text("Mine.")

    assert CliRunner().invoke(deskhand, ["prompts", "--out", "."]).exit_code == 0

    written = {path.stem.lower(): path.read_text().strip() for path in tmp_path.iterdir()}
    assert written == built_in() | {"planner": "Mine."}
    (tmp_path / "executor.md").rename("executor.md.txt")
    listed = CliRunner().invoke(deskhand, ["prompts"], env={"DESKHAND_PROMPTS_DIR": "."})
    sources = dict(line.split(maxsplit=1) for line in listed.stdout.splitlines())
    assert (sources["planner"], sources["executor"]) == ("overridden by Planner.md", "built in")
    assert listed.stderr.splitlines() == ["Warning: executor.md.txt is not used. Name it as above, with .md."]
