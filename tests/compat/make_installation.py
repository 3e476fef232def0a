"""`python -m tests.compat.make_installation NAME`: keeps what this release stores, for later ones."""

import gzip
import json
import shutil
import sys
import tempfile
from pathlib import Path

from tests.compat.in_flight import start_tasks
from tests.stack.harness import Gate, running_stack
from tests.support.standin import say

INSTALLATIONS = Path(__file__).parent / "installations"
KEY, SECRET = "a key that only the tests of upgrades use", "not a real password"
ROUTINE = """format: 1
params: [{name: code}]
key: code
between: []
steps:
- {do: run, text: 'test {{code}} != 008'}
"""
_TABLES = """
    SELECT relname FROM pg_class
    WHERE relkind = 'r' AND relpersistence = 'p' AND relnamespace = 'public'::regnamespace ORDER BY oid
"""


def fill(stack):
    client = stack.client
    client.secrets.set("PASSWORD", SECRET)
    client.workspaces.create("Finance")
    client.bots.create("Clerk", workspace="Finance", prompt="Be exact.")
    client.schedules.create("Yearly", cron="0 0 1 7 *", description="Count.")
    client.tokens.create("reader", {"Finance": "viewer"})
    client.delete(stack.do("Forget me.").id)
    client.routines.save("enter", file=ROUTINE)
    client.batches.wait(client.batches.create("enter", "rows.csv", b"code\n007\n008\n007\n", repair=False).id)
    ids = start_tasks(stack, "desk")
    stack.script(executor=(gate := Gate(say("Done."))))
    ids["thinking"] = stack.start("Think.")
    gate.wait_until_reached()
    return ids, gate


def main(name):
    folder = INSTALLATIONS / name
    folder.mkdir(parents=True)
    with (
        tempfile.TemporaryDirectory() as scratch,
        running_stack(Path(scratch), DESKHAND_SECRETS_KEY=KEY, DESKHAND_SCREEN="640x480") as stack,
    ):
        ids, gate = fill(stack)
        rows = {
            table: [row for (row,) in stack.sql(f"SELECT to_jsonb(t) FROM {table} AS t")]
            for (table,) in stack.sql(_TABLES)
        }
        (folder / "database.json.gz").write_bytes(gzip.compress(json.dumps(rows).encode(), mtime=0))
        (folder / "tasks.json").write_text(json.dumps(ids, indent=2) + "\n")
        stack.site.run("backup", "backup", "--without-keys").check_returncode()
        shutil.copyfile(Path(scratch, "backup"), folder / "backup")
        gate.open()


if __name__ == "__main__":
    main(*sys.argv[1:])
