"""Installed outside the checkout, by a user who is not root, it does the browser task."""

import json
import os
import pwd
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from deskhand.cli.local.ports import free_port
from deskhand.cli.local.programs import fetch_nats, find_nats
from tests.local.processes import eventually, family, survivors
from tests.support.guest_book import ENTRY, GuestBook, signing_script
from tests.support.standin import StandIn

CHECKOUT = Path(__file__).parents[2]
UV = Path(sys.executable).with_name("uv")
NOBODY = pwd.getpwnam("nobody")
AS_A_USER = {"user": NOBODY.pw_uid, "group": NOBODY.pw_gid, "extra_groups": []} if os.geteuid() == 0 else {}


@pytest.fixture
def home():
    with tempfile.TemporaryDirectory() as folder:  # pytest's own folders are closed to other users.
        if AS_A_USER:
            os.chown(folder, NOBODY.pw_uid, NOBODY.pw_gid)
        yield Path(folder)


def git_url(folder):
    """A repository of the files as they are now, committed or not."""
    names = subprocess.check_output(
        ["git", "ls-files", "-z", "-co", "--exclude-standard"], cwd=CHECKOUT, text=True
    )
    for name in filter(lambda name: (CHECKOUT / name).is_file(), names.split("\0")):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(CHECKOUT / name, folder / name)
    author = ["-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]
    for command in (["init", "-q"], ["add", "."], [*author, "commit", "-qm", "Test"]):
        subprocess.run(["git", *command], cwd=folder, check=True)
    return f"git+{folder.as_uri()}"


def wheel(folder):
    subprocess.run([UV, "build", "-q", "--out-dir", folder, CHECKOUT], check=True)
    return next(folder.glob("*.whl"))


@pytest.mark.timeout(600)
@pytest.mark.parametrize("source", [wheel, git_url])
def test_it_runs_the_task_and_leaves_no_process(source, home, tmp_path):
    venv = home / "venv"
    subprocess.run([UV, "venv", "-q", "--python", Path(sys.executable).resolve(), venv], check=True)
    pins = ["--constraint", CHECKOUT / "requirements.txt", "--compile-bytecode"]
    subprocess.run([UV, "pip", "install", "-q", "--python", venv, *pins, source(tmp_path)], check=True)
    assert [*venv.glob("lib/*/site-packages/deskhand/api/ui/built/index.html")]
    shutil.copy(find_nats() or fetch_nats(), venv / "bin")

    with GuestBook() as book, StandIn(signing_script) as model:
        environment = {
            "HOME": str(home),
            "PATH": f"{venv}/bin:/usr/bin:/bin",
            "ANTHROPIC_API_KEY": model.key,
            "ANTHROPIC_BASE_URL": model.url,
            "DESKHAND_PORT": str(free_port()),
            "DESKHAND_SANDBOX_ALLOW": book.address,
        }
        command = [venv / "bin/deskhand", "run", book.task, "--json", "--out", "results"]
        with subprocess.Popen(command, cwd=home, env=environment, stdout=subprocess.PIPE, **AS_A_USER) as run:
            eventually(lambda: book.entries or run.poll() is not None, 180)
            everything = family(run.pid)
            task = json.loads(run.communicate()[0])

    assert (run.returncode, task["status"], book.entries) == (0, "COMPLETED", [ENTRY])
    assert (home / "results/receipt.txt").stat().st_uid != 0
    assert len(everything) > 20  # The servers, the services and the sandbox.
    assert survivors(everything) == []
