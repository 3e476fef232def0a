"""From a completed task to a routine, its versions, and a batch with its ledger."""

from playwright.sync_api import expect

from tests.stack.web.browsing import assert_accessible, shoot
from tests.support.ledger_clerk import TAUGHT, request_for, teacher

ROWS = """name;email;code;city;note
Acme Tools;office@acme.test;K-0001;Leeds;Taught
<b>Bold</b> & Co;bold@rows.test;007;東京;=1+1
No Mail Ltd;none;008;Oslo;
"""


def test_a_task_becomes_a_routine_and_a_file_of_rows_a_ledger(page, stack, ledger):
    stack.model.script = teacher(ledger)
    task = stack.do(request_for(ledger))
    dialog, main = page.get_by_role("dialog"), page.get_by_role("main")

    page.goto(f"/ui/tasks/{task.id}")
    page.get_by_role("button", name="Save as a routine").click()
    expect(dialog.get_by_label("Parameters")).to_contain_text("=Acme Tools")
    dialog.get_by_label("Name").fill("Add a customer")
    dialog.get_by_label("Parameters").fill("city=Nowhere")
    dialog.get_by_role("button", name="Save").click()
    expect(dialog.get_by_role("alert")).to_contain_text("city")
    dialog.get_by_label("Parameters").fill("\n".join(f"{name}={value}" for name, value in TAUGHT.items()))
    dialog.get_by_text("Key, outputs and verify").click()
    dialog.get_by_label("Key").fill("code")
    dialog.get_by_label("Outputs").fill("reference=R-00001")
    assert_accessible(page)
    shoot(page, "routine-save")
    dialog.get_by_role("button", name="Save").click()

    expect(main).to_contain_text("Fill the textbox “Full name” with “name”")
    page.wait_for_function("document.querySelector('main img')?.naturalWidth > 0")
    assert_accessible(page)
    shoot(page, "routine")
    page.get_by_role("button", name="More actions").click()
    page.get_by_role("menuitem", name="Edit").click()
    file = dialog.get_by_label("File")
    file.fill(file.input_value().replace("\nsteps:", "\npatience_s: 3\nsteps:"))
    shoot(page, "routine-edit")
    dialog.get_by_role("button", name="Save as a new version").click()
    expect(page.get_by_role("button", name="Restore version 1")).to_be_visible()

    calls = len(stack.model.received)
    page.get_by_role("button", name="Run rows").click()
    dialog.get_by_label("Rows").set_input_files({"name": "rows.csv", "mimeType": "", "buffer": ROWS.encode()})
    dialog.get_by_label("Let the model repair").uncheck()
    dialog.get_by_role("button", name="Check the file").click()
    expect(dialog).to_contain_text("2 of 3 rows would be played")
    shoot(page, "batch-dry-run")
    dialog.get_by_role("button", name="Start").click()
    expect(main).to_contain_text("1 done, 1 skipped, 1 refused", timeout=90_000)
    expect(page.get_by_role("row", name="<b>Bold</b> & Co")).to_contain_text("reference: R-00002")
    assert [entry["code"] for entry in ledger.entries] == ["K-0001", "007"]
    assert len(stack.model.received) == calls
    assert_accessible(page)
    shoot(page, "batch")

    page.get_by_role("button", name="Row 4").click()
    page.wait_for_function("document.querySelector('dialog img')?.naturalWidth > 0")
    assert_accessible(page)
    shoot(page, "batch-row")
    dialog.get_by_role("button", name="It is there").click()
    expect(main).to_contain_text("2 done, 1 skipped")
    page.get_by_role("button", name="Row 3").click()
    dialog.get_by_role("link", name="Open its task").click()
    expect(main).to_contain_text("It was seen on the screen only")
    shoot(page, "routine-run")
    page.get_by_role("link", name="Routines").click()
    expect(main.get_by_role("list", name="Batches")).to_contain_text("2 done")
    shoot(page, "routines")

    for batch in stack.client.batches.list():
        stack.client.batches.delete(batch.id)
    stack.client.routines.delete("Add a customer")
