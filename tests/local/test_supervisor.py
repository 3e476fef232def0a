import signal
import subprocess
import sys

import pytest

from deskhand.cli.local.output import MAX_LOG_BYTES, LogFile
from deskhand.cli.local.supervisor import back_off_s
from tests.local.processes import eventually, family, survivors

# Supervises one shell script for each argument, each in a group of its own.
SUPERVISE = """
import os, sys
from contextlib import suppress
from pathlib import Path
from deskhand.cli.local.child import Child, Command
from deskhand.cli.local.supervisor import Stopped, Supervisor

class Script(Child):
    def start(self):
        self.spawn(Command(["bash", "-c", sys.argv[int(self.name)]], os.environ))

with Supervisor() as supervisor, suppress(Stopped):
    for number in range(2, len(sys.argv)):
        supervisor.start(Script(str(number), Path("logs")))
    while True:
        supervisor.tend(1, starting=sys.argv[1] == "starting")
"""


def supervise(folder, phase, *scripts):
    argv = [sys.executable, "-c", SUPERVISE, phase, *scripts]
    return subprocess.Popen(argv, cwd=folder, stderr=subprocess.PIPE, text=True)


def until_stopped(name):
    return f"mkfifo {name}.in; trap 'echo {name} >>stopped; exit' TERM; touch {name}.up; read <>{name}.in"


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_stops_the_children_last_started_first(tmp_path, number):
    with supervise(tmp_path, "ready", until_stopped("database"), until_stopped("service")) as supervisor:
        eventually(lambda: len(list(tmp_path.glob("*.up"))) == 2)
        everyone = family(supervisor.pid)

        supervisor.send_signal(number)

        assert supervisor.wait() == 0
    assert (tmp_path / "stopped").read_text().split() == ["service", "database"]
    assert not survivors(everyone)


def test_only_a_crash_loop_is_slowed_down(tmp_path):
    with supervise(tmp_path, "ready", "echo out of cheese; exit 1") as supervisor:
        said = [supervisor.stderr.readline().strip() for _ in range(12)]
        supervisor.terminate()

    assert said[1::3] == ["out of cheese"] * 4
    assert said[2::3] == ["Starting 2 again."] * 3 + ["Starting 2 again in 1 s."]


def test_back_off_has_a_ceiling():
    assert back_off_s(100_000) == 30


def test_a_child_that_cannot_start_ends_the_start_with_its_last_words(tmp_path):
    with supervise(tmp_path, "starting", "echo set CHEESE; exit 2") as supervisor:
        said = supervisor.stderr.read()

    assert "cannot start (exit code 2)" in said
    assert said.endswith("set CHEESE\n")
    assert "again" not in said


def test_a_log_is_bounded_while_its_writer_keeps_it_open(tmp_path):
    log = LogFile(tmp_path / "api.log")
    with log.begin_run() as writer:
        for _ in range(3):
            writer.write(b"x" * MAX_LOG_BYTES + b"\n")
            writer.flush()
            log.trim()
        writer.write(b"goodbye\n")

    assert {path.name: path.stat().st_size for path in tmp_path.iterdir()} == {
        "api.log": len("goodbye\n"),
        "api.log.1": MAX_LOG_BYTES + 1,
    }
    assert log.last_words() == "goodbye"
