"""Exporting a task, opening the file with no server, checking it, asking again, and forking."""

import hashlib
import io
import json
import zipfile
from pathlib import Path

import pytest
from click.testing import CliRunner

from deskhand.cli.main import deskhand
from deskhand.client import ApiError
from deskhand.events.exports import EVENTS, MANIFEST
from deskhand.llm import transcript
from tests.local.processes import eventually
from tests.stack.harness import ONE_DESKTOP_STEP
from tests.support.standin import Reply, bash, computer, say, text, verdict

HOSTILE = "\x1b]0;owned\x07<img src=x>"
LOOK = {"kind": "file", "target": "~/outputs/a"}


@pytest.fixture
def replay(stack, tmp_path, monkeypatch):
    """The command, on a machine that has a model's key and nothing else."""
    monkeypatch.chdir(tmp_path)
    env = {
        "DESKHAND_DATA_DIR": str(tmp_path / "none"),
        "ANTHROPIC_API_KEY": stack.model.key,
        "ANTHROPIC_BASE_URL": stack.model.url,
    }
    yield lambda *words, **more: CliRunner().invoke(
        deskhand, ["replay", *map(str, words)], env=env | more, catch_exceptions=False
    )
    assert not (tmp_path / "none").exists()


def parts_of(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def zipped(parts, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile("changed.zip", "w", method, compresslevel=1) as archive:
        for name, data in parts.items():
            archive.writestr(name, data)
    return "changed.zip"


def test_an_export_replays_checks_and_is_asked_again_with_no_server(stack, replay, tmp_path, monkeypatch):
    looking = Reply(text(json.dumps({"verdict": "retry", "reason": "", "look": [LOOK]})))
    stack.script(
        planner=ONE_DESKTOP_STEP,
        executor=[
            Reply(bash("echo seen-then >~/outputs/a"), computer("screenshot"), thinking="Hm."),
            Reply(bash("true")),
            say("Old words."),
        ],
        reflector=[looking, verdict("success")],
    )
    task_id = stack.start(HOSTILE, session="exported")
    stack.settle(task_id)
    eventually(lambda: not stack.client.task(task_id).remembering)
    events, file = list(stack.client.events(task_id)), tmp_path / "task.zip"
    sent = [*stack.model.received]

    exported = stack.site.run("export", task_id, file)

    assert (exported.returncode, "before you share it" in exported.stderr) == (0, True)
    timeline = replay(file).stdout
    assert (timeline.count("\n"), "\x1b" in timeline, "owned" in timeline) == (len(events), False, True)
    assert (
        json.loads(replay(file, "--at", 9, "--json").stdout)
        == stack.http.get(f"/tasks/{task_id}?at=9").json()
    )
    assert replay(file, "--requests").stdout_bytes.splitlines() == [request.raw for request in sent]
    checked = stack.site.run("replay", "--check")
    assert (checked.returncode, checked.stdout, f"Requests: {len(sent)}." in checked.stderr) == (0, "", True)

    (prompts := tmp_path / "prompts").mkdir()
    for name in ("planner", "executor", "reflector", "carry_over"):
        built_in = next(Path(__file__).parents[2].glob(f"services/*/deskhand/*/prompts/{name}.md"))
        (prompts / f"{name}.md").write_text(f"{built_in.read_text()}\nToday's wording.")
    stack.model.script = lambda _: say("New words.")
    replies = [event for event in events if event.type == "model_replied"]
    for event, request in zip(replies, sent, strict=True):
        same = json.loads(replay(file, "--at", event.version, "--try", "--json").stdout)
        assert (same["prompts_changed"], stack.model.received[-1].raw) == (False, request.raw)
        assert (same["then"]["text"], same["now"]["text"]) == (event.data["text"], "New words.")
        replay(file, "--at", event.version, "--try", DESKHAND_PROMPTS_DIR=str(prompts))
        then, now = json.loads(request.raw), json.loads(stack.model.received[-1].raw)
        assert "Today's wording." in now["system"][0]["text"]
        assert now["messages"][-1] == then["messages"][-1]
    assert {event.data["role"] for event in replies} == {"planner", "executor", "reflector", "summarizer"}
    shown = replay(file, "--at", replies[3].version + 1, "--try", "--model", "claude-opus-5-6").stdout
    assert any("Old words." in line and "New words." in line for line in shown.splitlines())
    assert ("Now: claude-opus-5-6" in shown, shown.count("$")) == (True, 2)
    assert list(stack.client.events(task_id)) == events

    with monkeypatch.context() as changed:
        changed.setattr(transcript, "encode", lambda *_: b"{}")
        differing = replay("--check", file)
    assert (differing.exit_code, differing.stdout.count("does not match its hash")) == (1, len(sent))

    picture = replies[1].data["request"]["images"][0]["sha256"]
    stack.sql("DELETE FROM blob_refs WHERE stream_id = %s AND sha256 = %s", task_id, picture)
    file.write_bytes(b"".join(stack.client.export(task_id)))
    stack.sql("INSERT INTO blob_refs VALUES (%s, %s)", task_id, picture)
    checked = replay("--check", file)
    assert (checked.exit_code, "pictures were dropped" in checked.stderr) == (0, True)
    assert "no longer kept" in replay(file, "--at", replies[1].version, "--try").stderr


def test_a_strangers_file_is_read_or_refused_with_the_cause(stack, replay):
    task = stack.do()
    stack.settle(task.id)
    whole = b"".join(stack.client.export(task.id))
    parts, blob = parts_of(whole), stack.data(task.id, "model_replied")[0]["request"]["prompt"]["sha256"]
    assert hashlib.sha256(parts[f"blobs/{blob}"]).hexdigest() == blob

    def changed(part, old, new):
        assert old in parts[part]
        return parts | {part: parts[part].replace(old, new)}

    def refusal(file, *flags):
        done = replay(file, *flags)
        assert (done.exit_code, "\x1b" in done.output) == (2, False)
        return done.stderr

    in_folder = {f"täsk (1)/{name}": data for name, data in parts.items()}
    litter = {f"__MACOSX/täsk (1)/._{MANIFEST}": b"\0", "../outside": b""}
    assert replay("--check", zipped(in_folder | litter)).exit_code == 0
    Path("cut.zip").write_bytes(whole[: len(whole) // 2])
    Path("bent.zip").write_bytes(whole[:80] + bytes(20) + whole[100:])
    assert "cut short" in refusal("cut.zip")
    assert f"{EVENTS} is damaged" in refusal("bent.zip")
    assert "No such file" in refusal("absent.zip")
    assert "is a folder" in refusal(".")
    assert f"no {MANIFEST}" in refusal(zipped({"a.txt": b""}))
    assert "newer deskhand" in refusal(zipped(parts | {MANIFEST: b'{"format": 2}'}))
    assert "more than 64 MiB" in refusal(zipped(parts | {EVENTS: bytes(65 * 2**20)}))
    size, lie = (number.to_bytes(4, "little") for number in (65 * 2**20, 1000))
    Path("lying.zip").write_bytes(Path("changed.zip").read_bytes().replace(size, lie))
    assert f"{EVENTS} is damaged" in refusal("lying.zip")
    assert "compression" in refusal(zipped(parts, zipfile.ZIP_BZIP2))
    assert "missing" in refusal(zipped(parts | {EVENTS: parts[EVENTS].split(b"\n", 1)[1]}))
    assert "nested" in refusal(zipped(changed(EVENTS, b'"params":{}', b'"params":' + b"[" * 10**5)))
    assert "altered" in refusal(zipped(parts | {f"blobs/{blob}": b"[]"}), "--requests")
    assert "no sense" in refusal(zipped(changed(EVENTS, b'"previous":null', b'"previous":3')), "--requests")
    assert "versions 1 to" in refusal(zipped(parts), "--at", 99)

    newer = zipped(changed(EVENTS, b"task_admitted", rb"task_\u001b[2J"))
    assert ("from a newer deskhand" in replay(newer).stdout, "\x1b" in replay(newer).stdout) == (True, False)
    assert "Upgrade" in refusal(newer, "--at", 3)
    assert (replay("--check", newer).exit_code, "\x1b" in replay("--check", newer).stdout) == (1, False)
    forged = replay("--check", zipped(changed(MANIFEST, b'"report":"Done."', b'"report":"Won."')))
    assert 'state: report is stored as "Won.", and is "Done." today.' in forged.stdout


def test_a_fork_goes_on_with_another_model_repeats_nothing_and_outlives_the_original(stack, tmp_path):
    stack.script(
        planner=ONE_DESKTOP_STEP,
        executor=[
            Reply(bash("echo first >~/outputs/a; touch ~/left")),
            Reply(bash("echo later")),
            say("One."),
        ],
    )
    original = stack.start(files={"in.txt": b"given"})
    events = stack.settle(original)
    pending = [event.version for event in events if event.data.get("calls")][1]
    stack.script(executor=[Reply(bash("ls ~/inputs ~/outputs ~/left")), say("Two.")])

    flags = ("--say", "Only look.", "--executor-model", "claude-opus-5-6", "--json", "--out", tmp_path)
    done = stack.site.run("fork", original, "--at", str(pending), *flags)

    fork = stack.client.task(json.loads(done.stdout)["id"])
    assert (fork.report, fork.forked_from, fork.forked_at) == ("Two.", original, pending)
    [looked] = [result["text"] for result in stack.results(fork.id)]
    assert ("in.txt" in looked, "No such file" in looked, "\na\n" in f"{looked}\n") == (True, True, False)
    opening = json.loads(stack.asked("executor")[3].raw)
    told = opening["messages"][0]["content"][0]["text"]
    for sentence in stack.client.preview_fork(original, pending).comes_along:
        assert (sentence in done.stderr, sentence in told) == (True, True)
    assert all(words in told for words in ("echo first", "(unknown): bash", "1 more action.", "Only look."))
    assert (opening["model"], fork.usage.model_calls) == ("claude-opus-5-6", 3)

    stack.script(planner=ONE_DESKTOP_STEP, executor=[Reply(bash("cat ~/outputs/a")), say("Three.")])
    later = stack.client.fork(original, len(events), say="Read it.").id
    with pytest.raises(ApiError, match=f"versions 1 to {len(events)}"):
        stack.client.fork(original, len(events) + 1)
    stack.client.delete(original)
    stack.settle(later)
    assert stack.results(later)[0]["text"].strip() == "first"
    assert stack.read(later, "a") == b"first\n"
