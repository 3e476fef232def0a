"""A routine on twelve changed versions of its application, by the application's own count."""

from collections import Counter

from tests.stack.changed_versions import play_changed
from tests.stack.harness import running_stack
from tests.support.ledger_app import CHANGES, LedgerApp
from tests.support.ledger_clerk import teach


def run(folder):
    with LedgerApp() as app, running_stack(folder, DESKHAND_SANDBOX_ALLOW=app.address) as stack:
        teach(stack, app, "taught", verify=app.verify)
        file, counts = stack.client.routines.file("taught"), {False: Counter(), True: Counter()}
        print(f"  {'':18}{'with no model':16}with a scripted repair")
        for change in CHANGES:
            alone, helped = (play_changed(stack, app, file, change, repair) for repair in counts)
            counts[False][alone] += 1
            counts[True][helped] += 1
            print(f"  {change:18}{alone:16}{helped}", flush=True)
    for repair, count in counts.items():
        print(f"  {'with a scripted repair' if repair else 'with no model'}: {dict(count)}")
    assert not any(count["wrong"] for count in counts.values())
