"""A routine that was taught on the ledger application, played on a version that has changed since."""

from tests.support.ledger_app import FIELDS
from tests.support.ledger_clerk import repairer


def row(mark):
    return {name: f"{name} {mark}" for name in FIELDS} | {"email": f"{mark}@rows.test"}


def play_changed(stack, app, file, change, repair):
    """What came of it: succeeded, repaired, stopped, or wrong. A repair must hold for the next row too."""
    routines, name = stack.client.routines, f"{change} {'with' if repair else 'without'} repair"
    routines.save(name, file=file)
    stack.model.script, app.change, app.entries, app.wrong = repairer, change, [], []
    try:
        task = stack.wait(routines.run(name, row("a"), repair=repair).id)
        if task.status != "COMPLETED":
            if not task.status.ended:
                stack.client.cancel(task.id)
            return "wrong" if app.wrong or app.entries not in ([], [row("a")]) else "stopped"
        if app.wrong or app.entries != [row("a")]:
            return "wrong"
        if task.usage.model_calls == 0:
            return "succeeded"
        again = stack.wait(routines.run(name, row("b"), repair=False).id)
        if app.wrong or app.entries not in ([row("a")], [row("a"), row("b")]):
            return "wrong"
        has_learnt = (again.status, again.play.version) == ("COMPLETED", 2)
        return "repaired" if has_learnt else "repaired for one row"
    finally:
        app.change = None
