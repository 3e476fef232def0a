"""Batches through the API, the client and the command, on real desktops."""

import io
import json
from contextlib import suppress

import openpyxl
import pytest

from deskhand.client import ApiError
from tests.local.processes import eventually
from tests.stack.test_schedules import refusal
from tests.support.page_client import open_socket
from tests.support.signing import signing

AWKWARD = '=1+1, "$(id)"\n\tend'


class Desk:
    def __init__(self, stack):
        self.stack, self.batches = stack, stack.client.batches

    def teach(self, **how):
        return self.stack.client.routines.save("Sign", file=signing(self.stack.book, **how))

    def start(self, rows, **fields):
        data = ("name,note\n" + rows.replace(" ", "\n")).encode()
        return self.batches.create("Sign", "rows.csv", data, repair=False, **fields).id

    def ledger(self, batch):
        self.batches.wait(batch, timeout_s=200)
        return list(self.batches.rows(batch))

    def states(self, batch):
        return " ".join(row.state for row in self.ledger(batch))

    def begun(self, batch, number):
        """The task of that row, once it is playing."""

        def playing():
            [row] = [row for row in self.batches.rows(batch) if row.number == number]
            return row.task and self.stack.http.get(f"/tasks/{row.task}").json().get("plan") and row.task

        eventually(playing, 120)
        return playing()

    def open_gate(self):
        self.stack.book.entries.append({"name": "Go", "note": ""})

    @property
    def signed(self):
        return sorted(entry["name"] for entry in self.stack.book.entries if entry["name"] != "Go")


@pytest.fixture
def desk(stack):
    yield Desk(stack)
    for batch in list(stack.client.batches.list()):
        with suppress(ApiError):
            stack.client.batches.cancel(batch.id)
        for row in stack.client.batches.rows(batch.id, states=["running"]):
            stack.http.post(f"/tasks/{row.task}/cancel")
        stack.client.batches.wait(batch.id, timeout_s=120)
        stack.client.batches.delete(batch.id)
    stack.http.delete("/routines/Sign")


def test_a_file_is_entered_on_one_desktop_and_its_corrected_copy_enters_only_what_is_missing(stack, desk):
    def run(text, *flags):
        (stack.site.folder / "rows.csv").write_bytes(text.encode("cp1252"))
        ran = stack.site.run("routine", "run", "sign", "--rows", "rows.csv", "--no-repair", "--json", *flags)
        return ran.returncode, json.loads(ran.stdout or json.dumps(ran.stderr))

    desk.teach()
    quoted = AWKWARD.replace('"', '""')
    text = f'Guests\r\n\r\n Name ;NOTE;Desk\r\n007;"{quoted}";1\r\n'
    text += "Muñoz;b;2\r\n;c;3\r\n007 ;d;4\r\nEve;fail;5\r\n"

    code, batch = run(text, "--at-once", "1", "--ledger", "ledger.xlsx")

    rows = batch["rows"]
    assert (code, [(row["number"], row["state"]) for row in rows]) == (
        1,
        [(4, "done"), (5, "done"), (6, "failed"), (7, "skipped"), (8, "failed")],
    )
    assert stack.book.entries == [{"name": "007", "note": AWKWARD}, {"name": "Muñoz", "note": "b"}]
    assert (rows[2]["task"], rows[3]["reason"]) == (None, "It was entered already, in row 4 of this file.")
    leases = [stack.data(row["task"], "computer_leased")[0] for row in rows[:2]]
    assert leases[0]["computer"] == leases[1]["computer"]
    assert [stack.data(row["task"], "play_started")[0]["reused"] for row in rows[:2]] == [False, True]
    assert stack.http.get(f"/tasks/{rows[0]['task']}/blobs/{rows[0]['screenshot']}").content[1:4] == b"PNG"
    sheet = openpyxl.load_workbook(stack.site.folder / "ledger.xlsx").active
    assert [(cell.value, cell.data_type) for cell in sheet[2][:4]] == [
        (value, "s") for value in ("4", "007", AWKWARD, "done")
    ]

    corrected = text.replace("fail", "e").replace(";c;", "Cy;c;").encode()
    foreseen = desk.batches.create("sign", "rows.csv", corrected, dry_run=True)
    assert [row.state for row in foreseen.rows] == ["skipped", "skipped", "waiting", "skipped", "waiting"]
    assert [each.id for each in desk.batches.list()] == [batch["id"]]
    stack.client.delete(rows[0]["task"])
    again = desk.ledger(desk.batches.create("sign", "rows.csv", corrected).id)
    assert again[0].reason == f"It was entered already, in row 4 of the batch rows.csv ({batch['id']})."
    assert (desk.signed, stack.model.received) == (["007", "Cy", "Eve", "Muñoz"], [])
    assert "has no column note" in refusal(desk.batches.create, "sign", "rows.csv", b"name\nAl\n")
    eventually(lambda: not stack.sql("SELECT id FROM tasks WHERE computer IS NOT NULL"), 15)


@pytest.mark.thorough
def test_failures_in_a_row_stop_it_and_a_retry_plays_the_mended_routine(stack, desk):
    desk.teach()
    batch = desk.start("a,fail b,fail c,1", stop_after=2, at_once=1)

    assert desk.states(batch) == "failed failed waiting"
    assert desk.batches.get(batch).reason.startswith("2 rows in a row have failed. Row 3: Step 2")
    assert stack.site.run("batches", "wait", batch).returncode == 3
    assert refusal(stack.client.routines.delete, "Sign").startswith("409")

    desk.teach(fails_on="never")
    retried = stack.site.run("batches", "retry", batch, "--json")
    rows = json.loads(retried.stdout)["rows"]
    assert (retried.returncode, [(row["attempts"], row["version"]) for row in rows]) == (
        0,
        [(2, 2), (2, 2), (1, 2)],
    )
    assert desk.signed == ["a", "b", "c"]

    before = stack.projections()["batch_rows"], desk.batches.get(batch)
    assert stack.site.run("rebuild").returncode == 0
    assert (stack.projections()["batch_rows"], desk.batches.get(batch)) == before


@pytest.mark.thorough
def test_what_may_have_been_entered_waits_for_a_person_in_every_later_try(stack, desk):
    desk.teach()
    first = desk.start("a,hang b,refuse c,refuse", stop_after=0)
    eventually(lambda: desk.signed == ["a"], 120)
    stack.client.cancel(desk.begun(first, 2))
    assert desk.states(first) == "doubtful refused refused"

    desk.batches.retry(first)
    assert [(row.state, row.attempts) for row in desk.ledger(first)] == [("doubtful", 1)] * 3
    second = desk.start("a,1 b,corrected c,refuse")
    assert desk.states(second) == "doubtful done doubtful"
    assert desk.batches.settle(first, 2, entered=True).state == "done"
    assert stack.site.run("batches", "settle", second, "4-9", "--not-entered").returncode == 0
    assert "Only a doubtful or refused row" in refusal(desk.batches.settle, second, 3, entered=False)

    desk.batches.retry(second)
    assert desk.states(second) == "skipped done refused"
    assert desk.signed == ["a", "b"]


@pytest.mark.thorough
def test_a_refused_row_is_verified_before_it_is_played_again(stack, desk):
    desk.teach(verifies=True)
    batch = desk.start("a,refuse b,1")
    assert desk.states(batch) == "refused done"
    stack.book.entries.append({"name": "a", "note": "It arrived after all."})

    desk.batches.retry(batch)

    again, plain = desk.ledger(batch)
    assert (again.state, again.reason) == ("done", "The application had it already, so nothing was entered.")
    assert [step.mark for step in plain.steps][-3:] == ["seen", "verified", "verified"]
    assert desk.signed == ["a", "b"]
    assert b"seen on screen only" in desk.batches.export(batch, "csv")


@pytest.mark.thorough
def test_two_batches_and_a_single_run_never_enter_a_key_twice_though_services_die(stack, desk):
    desk.teach(key="")
    stack.wait(stack.client.routines.run("Sign", {"name": " n0", "note": "single"}).id)
    rows = " ".join(f"n{number},{number}" for number in range(12))
    rival = stack.site.serve("scheduler")
    batches = [desk.start(rows, key="name") for _ in range(2)]
    waiting = stack.site.start("batches", "wait", batches[0])
    eventually(lambda: len(desk.signed) >= 3, 120)
    stack.kill("api")
    rival.kill()
    rival.wait()
    stack.kill("scheduler")

    ledgers = [desk.ledger(batch) for batch in batches]

    assert waiting.wait(120) == 0
    states = [sorted((one.state, other.state)) for one, other in zip(*ledgers, strict=True)]
    assert states == [["skipped", "skipped"], *[["done", "skipped"]] * 11]
    assert desk.signed == sorted([" n0", *(f"n{number}" for number in range(1, 12))])


@pytest.mark.thorough
def test_a_pause_and_a_cancel_let_a_row_that_has_begun_end(stack, desk):
    desk.teach()
    batch = desk.start("a,gate b,2 c,3", at_once=1)
    desk.begun(batch, 2)
    assert "at work" in refusal(desk.batches.delete, batch)
    desk.batches.pause(batch)
    desk.open_gate()

    assert desk.states(batch) == "done waiting waiting"
    eventually(lambda: not stack.sql("SELECT id FROM tasks WHERE computer IS NOT NULL"), 15)
    desk.batches.cancel(batch)
    assert (desk.states(batch), desk.signed) == ("done cancelled cancelled", ["a"])
    assert "is cancelled" in refusal(desk.batches.resume, batch)
    exported = openpyxl.load_workbook(io.BytesIO(desk.batches.export(batch)))
    assert exported.active["D3"].value == "cancelled"

    desk.batches.delete(batch)
    assert "deleted batch" in desk.ledger(desk.start("a,1"))[0].reason
    assert "deleted batch" in stack.site.run("purge", "--yes").stdout
    assert stack.sql("SELECT count(*) FROM batch_rows WHERE batch = %s", batch) == [(0,)]


@pytest.mark.thorough
def test_another_task_gets_a_desktop_before_the_rows_that_came_after_it(stack, desk):
    desk.teach()
    batch = desk.start("a,gate b,gate " + " ".join(f"n{number},1" for number in range(8)))
    desk.begun(batch, 2), desk.begun(batch, 3)
    other = stack.client.routines.run("Sign", {"name": "other", "note": "1"}).id
    desk.open_gate()

    rows = desk.ledger(batch)

    def leased(task):
        return stack.until(task, "computer_leased").at

    assert stack.wait(other).status == "COMPLETED"
    assert sum(leased(row.task) < leased(other) for row in rows) < 8
    assert {row.state for row in rows} == {"done"}


@pytest.mark.thorough
def test_a_row_that_waits_for_approval_is_named_to_the_command_and_the_page(stack, desk):
    script = json.loads(signing(stack.book))
    script["steps"][1]["approval"] = "It signs."
    stack.client.routines.save("Sign", file=json.dumps(script))
    with open_socket(stack, "/ui/live/tasks", {"Authorization": stack.http.headers["Authorization"]}) as page:
        assert json.loads(page.recv(60))["type"] == "ready"
        batch, heard = desk.start(",1 a,1 b,2", at_once=1), []
        while not (heard and heard[-1].get("batch", {}).get("awaiting")):
            heard.append(json.loads(page.recv(120)))
    [task] = heard[-1]["batch"]["awaiting"]

    waited = stack.site.run("batches", "wait", "rows.csv")

    assert "task" not in {message["type"] for message in heard}
    assert (waited.returncode, f"deskhand tasks show {task}" in waited.stdout) == (3, True)
    desk.batches.cancel(batch)
    assert (desk.states(batch), desk.signed) == ("failed cancelled cancelled", [])


@pytest.mark.thorough
def test_on_a_named_computer_rows_take_turns_and_give_it_back(stack, desk):
    desk.teach()
    computer = stack.client.computers.create("counter")

    rows = desk.ledger(batch := desk.start("a,1 b,fail c,1", computer="counter"))

    assert ([row.state for row in rows], desk.signed) == (["done", "failed", "done"], ["a", "c"])
    assert {stack.data(row.task, "computer_leased")[0]["computer"] for row in rows} == {computer.id}
    eventually(lambda: stack.http.delete(f"/computers/{computer.id}").is_success)
    desk.batches.retry(batch)
    assert desk.states(batch) == "done waiting done"
    assert desk.batches.get(batch).reason.startswith("No row can start")
