"""Named computers, machines and the warm pool, on the real stack."""

import hashlib
import json
import socket
import struct
import subprocess
from pathlib import Path
from types import SimpleNamespace

import pytest

from deskhand.cli.local.services import DESKHAND
from deskhand.client import ApiError
from tests.local.processes import eventually, family
from tests.stack.harness import ONE_DESKTOP_STEP, Gate
from tests.support.standin import Reply, bash, say
from tests.support.viewer import Viewer


@pytest.fixture
def office(stack):
    computer = stack.client.computers.create("the office")
    yield computer
    stack.finish_test()
    stack.http.post(f"/computers/{computer.id}/resume")
    stack.http.delete(f"/computers/{computer.id}")


def run(stack, command, **fields):
    """What `command` prints, in a task of its own."""
    stack.script(executor=[Reply(bash(command)), say("Done.")], planner=ONE_DESKTOP_STEP)
    task = stack.do(**fields)
    stack.settle(task.id)
    assert (task.status, task.reason) == ("COMPLETED", None)
    return stack.results(task.id)[0]["text"]


def test_a_persistent_computer_keeps_its_home_across_tasks_and_restarts_but_not_a_tasks_files(stack, office):
    run(stack, "echo kept > note; rm -r outputs; ln -s . outputs", computer="the office", files={"old": b""})
    stack.kill("desktopd")

    listing = run(stack, "cat note; find inputs outputs", computer=office.id, files={"new": b""})

    assert listing.split() == ["kept", "inputs", "inputs/new", "outputs"]
    assert all(len(request.images) == 1 for request in stack.asked("planner"))
    assert stack.client.computers.get("the office").state == "idle"


def test_a_named_computer_serves_one_task_at_a_time_with_ever_higher_epochs(stack, office):
    gate = Gate(say("Done."))
    stack.script(executor=lambda request: gate(request) if request.images else say("Done."))
    first = stack.start(computer=office.id)
    gate.wait_until_reached()
    stack.client.pause(first)
    stack.client.resume(first)

    second = stack.start(computer=office.id)

    assert stack.do().status == "COMPLETED"  # It holds up no other.
    assert "the office" in stack.client.task(second).reason
    for refused in (stack.client.computers.take_over, stack.client.computers.delete):
        with pytest.raises(ApiError, match=first):
            refused(office.id)
    eventually(lambda: stack.client.computers.get(office.id).load)
    assert stack.client.computers.get(office.id).load.memory_bytes > 10 * 2**20
    gate.open()
    assert stack.wait(second).status == "COMPLETED"
    assert (
        stack.data(second, "computer_leased")[0]["epoch"] > stack.data(first, "computer_fenced")[0]["epoch"]
    )


def test_a_person_can_have_a_computer_with_no_task_until_they_hand_it_back_or_time_runs_out(stack, office):
    computers = stack.client.computers
    first = computers.take_over(office.id)
    assert computers.take_over(office.id, hold=first.hold).person_until > first.person_until
    with pytest.raises(ApiError, match="A person has"):
        computers.take_over(office.id)
    waiting = stack.start(computer=office.id)
    assert stack.do().status == "COMPLETED"
    assert stack.client.task(waiting).status == "PENDING"

    computers.hand_back(office.id)

    assert stack.settle(waiting)[-1].type == "computer_released"
    computers.take_over(office.id)
    for stale in (computers.take_over, computers.hand_back):
        with pytest.raises(ApiError, match="has ended"):
            stale(office.id, hold=first.hold)
    stack.sql("UPDATE computers SET person_until = now() WHERE id = %s", office.id)
    eventually(lambda: computers.get(office.id).state == "idle")
    rows = stack.sql("SELECT * FROM computers ORDER BY 1")
    assert stack.site.run("rebuild").returncode == 0
    assert stack.sql("SELECT * FROM computers ORDER BY 1") == rows


def test_a_computer_can_be_read_without_change_and_its_home_goes_when_it_is_deleted(stack, office):
    run(stack, "echo kept > note", computer=office.id)
    home = stack.site.settings.data_dir / "desktopd/computers" / office.id / "home"

    inspected = stack.site.run("computers", "inspect", "the office", "cat note; echo lost > note")

    assert (inspected.returncode, "kept" in inspected.stdout, "Read-only" in inspected.stdout) == (
        1,
        True,
        True,
    )
    assert [each["name"] for each in json.loads(stack.site.run("computers", "list", "--json").stdout)] == [
        "the office"
    ]
    assert stack.site.run("computers", "delete", "the office", "--yes").returncode == 0
    eventually(lambda: not home.exists())


@pytest.mark.parametrize(
    ("path", "body", "status", "named"),
    [
        ("/computers", {"name": "the office"}, 409, "already"),
        ("/computers", {"name": "a/b"}, 400, "name"),
        ("/computers", {"name": "x", "machine": "m-none"}, 400, "machine"),
        ("/computers", {"name": "x", "kind": "attached"}, 400, "DESKHAND_ATTACH"),
        ("/computers/the office/resume", {}, 409, "nothing to hand back"),
        ("/computers/%00/takeover", {}, 404, "No computer"),
        ("/machines/m-none/drain", {}, 404, "No live machine"),
        ("/tasks", {"description": "x", "computer": "none"}, 400, "computer"),
        ("/tasks", {"description": "x", "labels": ["Not a label"]}, 400, "labels"),
    ],
)
def test_a_wrong_request_names_its_cause(stack, office, path, body, status, named):
    response = stack.http.post(path, json=body)

    assert (response.status_code, named in response.json()["detail"]) == (status, True)


def test_a_task_waits_for_a_machine_with_its_labels_and_for_one_that_is_not_drained(stack):
    stack.script(planner=ONE_DESKTOP_STEP)
    [machine] = stack.client.computers.machines()
    picky = stack.start(labels=["gpu"], priority="URGENT")

    assert stack.do(labels=["linux"]).status == "COMPLETED"
    assert "labelled gpu" in stack.client.task(picky).reason

    assert stack.client.computers.drain(machine.id).drained
    held_up = stack.start()
    stack.until(held_up, "plan_made")
    stack.script()
    assert stack.do().status == "COMPLETED"  # By now the scheduler has been through the queue again.
    assert stack.client.task(held_up).computer is None
    stack.client.computers.undrain(machine.id)
    assert stack.wait(held_up).status == "COMPLETED"


def test_a_task_gets_a_desktop_that_was_started_before_it_and_the_pool_fills_again(stack):
    warm = stack.site.settings.data_dir / "desktopd/warm"

    def warm_homes():
        records = [each for each in warm.glob("*/record.json") if json.loads(each.read_text()).get("boots")]
        return [record.with_name("home") for record in records]

    eventually(lambda: len(warm_homes()) == 1 and stack.do().status == "COMPLETED")
    (warm_homes()[0] / "marked").touch()

    assert "marked" in run(stack, "ls")
    assert "marked" not in run(stack, "ls")
    eventually(warm_homes)


def test_a_blocked_address_shows_in_the_task_and_to_the_model(stack):
    address = stack.model.url  # This test's own, and not on the allow list.

    run(stack, f"no_proxy= NO_PROXY= curl -s {address}")

    [blocked] = next(stack.client.tasks()).blocked
    assert address.removeprefix("http://") in blocked
    assert "DESKHAND_SANDBOX_ALLOW" in blocked
    assert blocked in stack.asked("executor")[1].last_text


def test_long_output_is_cut_for_the_model_and_kept_whole(stack):
    told = run(stack, "seq 200000")

    task_id = next(stack.client.tasks()).id
    assert len(told) < 17_000
    whole = stack.client.blob(task_id, stack.results(task_id)[0]["output"]["sha256"])
    assert whole.split() == [b"%d" % number for number in range(1, 200_001)]


def peak_memory(stack):
    peaks = {}
    for member in family(stack.process.pid):
        if " serve " in member.command_line:
            peak = Path(f"/proc/{member.pid}/status").read_text().partition("VmHWM:")[2].split()[0]
            peaks[member.command_line.split()[-1]] = int(peak) * 1024
    return peaks


@pytest.mark.thorough
def test_a_result_of_200_mb_arrives_whole_and_no_service_holds_it(stack):
    before, digest = peak_memory(stack), hashlib.sha256()

    told = run(stack, "head -c 200000000 /dev/urandom | tee outputs/big | sha256sum")
    for chunk in stack.client.download(next(stack.client.tasks()).id, "big"):
        digest.update(chunk)

    assert digest.hexdigest() == told.split()[0]
    assert [role for role, peak in peak_memory(stack).items() if peak - before[role] > 100e6] == []


def test_a_person_drives_a_computer_from_the_command_line_and_a_task_finds_their_work(stack, office):
    command, where = (
        [*DESKHAND, "computers", "drive", "the office"],
        {"env": stack.site.env, "cwd": stack.site.folder},
    )
    with (
        subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **where) as drive,
        socket.socket(socket.AF_UNIX) as vnc,
    ):
        try:
            vnc.connect(next(line for line in drive.stdout if "vncviewer" in line).split()[-1])
            Viewer(SimpleNamespace(send=vnc.sendall, recv=lambda _: vnc.recv(65536)))
            for keysym in [*b"touch by-hand", 0xFF0D]:
                vnc.sendall(b"".join(struct.pack("!BBxxI", 4, down, keysym) for down in (1, 0)))
            eventually(lambda: "by-hand" in stack.client.computers.inspect(office.id, "ls").output)
        finally:
            drive.terminate()
        assert "Handed back" in drive.stdout.read()

    assert "by-hand" in run(stack, "ls", computer=office.id)
