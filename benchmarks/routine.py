"""A five-field form as rows of a batch on one desktop, against the agent with a model that takes 3 s."""

import time

from benchmarks.report import report
from benchmarks.thousand_rows import rows_of, write_rows
from tests.stack.harness import running_stack
from tests.support.ledger_app import LedgerApp
from tests.support.ledger_clerk import request_for, teach, teacher

ROWS, TURN_S = 40, 3.0


def agent_s(stack, app, at_once):
    script = teacher(app, at_once=at_once)

    def slowly(request):
        time.sleep(TURN_S)
        return script(request)

    stack.model.script = slowly
    task = stack.do(request_for(app))
    assert task.status == "COMPLETED"
    stack.settle(task.id)
    return (task.updated_at - task.created_at).total_seconds(), task.usage.model_calls


def run(folder):
    settings = {"DESKHAND_DESKTOPS": "1"}
    with LedgerApp() as app, running_stack(folder, DESKHAND_SANDBOX_ALLOW=app.address, **settings) as stack:
        teach(stack, app, "customer", verify=app.verify)
        baselines = [agent_s(stack, app, at_once) for at_once in (False, True)]
        rows, calls, app.entries = rows_of(ROWS), len(stack.model.received), []
        began = time.monotonic()
        ran = stack.site.run("routine", "run", "customer", "--rows", write_rows(folder, rows), "--json")
        row_s = (time.monotonic() - began) / ROWS
        assert (ran.returncode, app.entries, len(stack.model.received)) == (0, rows, calls), ran
        for seconds, model_calls in baselines:
            met = row_s <= 2 and 10 * row_s <= seconds
            report(f"a row, to {model_calls} model calls", row_s, seconds, "s", "2 s, and ratio 0.1", met)
