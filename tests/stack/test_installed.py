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
from deskhand.cli.local.roles import ROLES
from tests.local.processes import eventually, family, survivors
from tests.support.guest_book import ENTRY, GuestBook, signing_script
from tests.support.standin import StandIn

CHECKOUT = Path(__file__).parents[2]
PAGE = "services/api/deskhand/api/ui/built"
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
    # With the page as it is built, so that the install need not fetch its packages once more.
    shutil.copytree(CHECKOUT / PAGE, folder / PAGE)
    for name in filter(lambda name: (CHECKOUT / name).is_file(), names.split("\0")):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(CHECKOUT / name, folder / name)
    author = ["-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]
    for command in (["init", "-q"], ["add", "--force", "."], [*author, "commit", "-qm", "Test"]):
        subprocess.run(["git", *command], cwd=folder, check=True)
    return f"git+{folder.as_uri()}"


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    subprocess.run([UV, "build", "-q", "--wheel", "--out-dir", folder, CHECKOUT], check=True)
    return next(folder.glob("*.whl"))


def installed_files(source, folder):
    subprocess.run([UV, "pip", "install", "-q", "--no-deps", "--target", folder, source], check=True)
    files = (path for path in (folder / "deskhand").rglob("*") if path.is_file())
    return {path.relative_to(folder): path.read_bytes() for path in files}


@pytest.mark.timeout(600)
@pytest.mark.thorough
def test_a_git_url_installs_the_same_files_as_the_wheel(wheel, tmp_path):
    from_git = installed_files(git_url(tmp_path / "repository"), tmp_path / "from git")

    assert Path("deskhand/api/ui/built/index.html") in from_git
    assert from_git == installed_files(wheel, tmp_path / "from wheel")


@pytest.mark.timeout(600)
@pytest.mark.thorough
def test_it_runs_the_task_and_leaves_no_process(wheel, home):
    venv = home / "venv"
    subprocess.run([UV, "venv", "-q", "--python", Path(sys.executable).resolve(), venv], check=True)
    pins = ["--constraint", CHECKOUT / "requirements.txt"]
    subprocess.run([UV, "pip", "install", "-q", "--python", venv, *pins, wheel], check=True)
    shutil.copy(find_nats() or fetch_nats(), venv / "bin")
    # Compiled once, here: the user may not write in the venv, and each process would do it again.
    modules = ["anthropic", "deskhand.cli.run", "deskhand.cli.up", "deskhand.desktopd.hands.__main__"]
    modules += [f"deskhand.{role}.service" for role in ROLES]
    imports = f"import gc; gc.disable(); import {', '.join(modules)}"
    subprocess.run([venv / "bin/python", "-Ic", imports], check=True)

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
