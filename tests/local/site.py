"""A working folder, a data folder and a port, and the `deskhand` commands that a person runs there."""

import os
import subprocess
import sys
from contextlib import suppress

from deskhand.cli.local.gateway import why_not_ready
from deskhand.cli.local.ports import free_port
from deskhand.cli.local.record import StackFiles
from deskhand.cli.local.services import DESKHAND
from deskhand.runtime.settings import Settings
from tests.local.processes import children, eventually

# Stands for any command that needs a server. It stays inside `ensure_stack` until its stdin closes.
USER = """
import sys
from deskhand.cli.local.stack import ensure_stack
from deskhand.runtime.errors import SetupError
from deskhand.runtime.settings import load_settings
try:
    with ensure_stack(load_settings(), workers=sys.argv[1] == "True") as stack:
        print(stack.settings.server_url, "borrowed" if stack.borrowed else "temporary", flush=True)
        sys.stdin.read()
except SetupError as error:
    print(error)
    sys.exit(2)
"""


class Site:
    def __init__(self, folder, **variables):
        self.folder = folder
        self.settings = Settings(data_dir=folder / "dätä dir", port=free_port())
        ours = ("DESKHAND_", "ANTHROPIC_", "OPENAI_")
        self.env = {name: value for name, value in os.environ.items() if not name.startswith(ours)} | {
            "DESKHAND_DATA_DIR": str(self.settings.data_dir),
            "DESKHAND_PORT": str(self.settings.port),
            "DESKHAND_DESKTOPS": "0",
            **variables,
        }
        self.transcript = folder / "up.txt"
        self._started = []

    @property
    def record(self):
        return StackFiles(self.settings.data_dir).running()

    @property
    def ready(self):
        return why_not_ready(self.settings, workers=True) is None

    def run(self, *arguments, **variables):
        return self.execute([*DESKHAND, *arguments], **variables)

    def execute(self, argv, **variables):
        env = self.env | variables
        return subprocess.run(argv, cwd=self.folder, env=env, input="", capture_output=True, text=True)

    def up(self, *flags):
        with self.transcript.open("w") as output:
            up = self._start([*DESKHAND, "up", *flags], {}, stdout=output, stderr=output)
        eventually(lambda: up.poll() is not None or "deskhand is up" in self.transcript.read_text(), 150)
        assert up.poll() is None, self.transcript.read_text()
        return up

    def serve(self, role):
        return self._start([*DESKHAND, "serve", role], {})

    def start(self, *arguments, **variables):
        return self._start([*DESKHAND, *arguments], variables)

    def user(self, *, workers, **variables):
        argv = [sys.executable, "-Pc", USER, str(workers)]
        return self._start(argv, variables, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)

    def child(self, words):
        """The running child of the supervisor that has these words in its command line."""
        return next((child for child in children(self.record.pid) if words in child.command_line), None)

    def _start(self, argv, variables, **streams):
        self._started.append(subprocess.Popen(argv, cwd=self.folder, env=self.env | variables, **streams))
        return self._started[-1]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        if self.record:
            self.run("down")
        for started in self._started:
            started.kill()
            with suppress(ValueError):
                started.communicate()
