"""`make demo`: the real stack and a real browser, with a script where the model would be."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from deskhand.cli.local.ports import free_port
from deskhand.runtime.settings import Settings
from tests.support.guest_book import ENTRY, GuestBook, signing_script
from tests.support.standin import StandIn

LABEL = """\
SCRIPTED MODEL. No AI takes part in this demo, no key is needed, and the costs shown are not spent.
Everything else is real: the services, the sandbox, the browser and the form's server.
The script claims success too early once, so that you can see the reflector send it back.
"""
RESULTS = Path("deskhand-results/demo").absolute()


def main():
    print(LABEL, flush=True)
    with GuestBook() as book, StandIn(signing_script) as model, tempfile.TemporaryDirectory() as folder:
        # Its own folder, port and settings: it must not reach a stack or a model of yours.
        environment = {
            name: value for name, value in os.environ.items() if name not in _settings_to_drop()
        } | {
            "ANTHROPIC_API_KEY": model.key,
            "ANTHROPIC_BASE_URL": model.url,
            "DESKHAND_DATA_DIR": folder,
            "DESKHAND_PORT": str(free_port()),
            "DESKHAND_SANDBOX_ALLOW": book.address,
        }
        command = [sys.executable, "-m", "deskhand.cli", "run", book.task, "--out", RESULTS]
        with subprocess.Popen(command, env=environment, cwd=folder) as run:
            code = run.wait()
    if code == 0:
        (RESULTS / "screen.png").write_bytes(model.answered[-1].images[-1])
        print(f"Saved {RESULTS / 'screen.png'}")
    print(f"\nThe form's own server recorded: {book.entries}")
    return code or int(book.entries != [ENTRY])


def _settings_to_drop():
    return set(Settings.__struct_encode_fields__) - {"DESKHAND_BROWSER"}


if __name__ == "__main__":
    sys.exit(main())
