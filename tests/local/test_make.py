"""The Makefile and the set-up script, in a copy where whatever would change this machine only takes notes."""

import os
import pty
import shutil
import stat
import subprocess
import sys
import termios
from pathlib import Path

import pytest

from deskhand.runtime.settings import load_settings
from tests.local.processes import eventually, program

ROOT = Path(__file__).parents[2]


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    shutil.copy(ROOT / "Makefile", tmp_path)
    shutil.copytree(ROOT / "scripts", tmp_path / "scripts")
    program(tmp_path / ".venv/bin/python", f'exec "{sys.executable}" "$@"')
    program(tmp_path / ".venv/bin/deskhand", r'printf "%s\0" "$@"')
    program(tmp_path / "bin/id", "echo 1000")
    program(tmp_path / "bin/sudo", 'test -e sudo-allowed && echo "ran $*"')
    program(tmp_path / "bin/apt-get", "exit 1")
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}:{os.environ['PATH']}")
    monkeypatch.setenv("DESKHAND_DATA_DIR", str(tmp_path / "data"))
    for name in ("ANTHROPIC_API_KEY", "DESKHAND_DESKTOPS", "TASK", "MAKEFLAGS", "MAKELEVEL"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.chdir(tmp_path)
    return tmp_path


def make_run(*arguments):
    program(Path("scripts/setup"), "true")
    return subprocess.check_output(["make", "run", *arguments], text=True).split("\0")[:-1]


def setup_step(script):
    parts = "".join(f"source {part}; " for part in Path("scripts/setup.d").glob("*.sh"))
    return ["bash", "-euc", parts + script]


def without_a_terminal(script):
    return subprocess.run(setup_step(script), input="", capture_output=True, text=True)


def test_make_run_without_a_task_is_up(checkout):
    assert make_run() == ["up", "--open"]


@pytest.mark.parametrize(
    "task",
    [
        'say "hi", it\'s $5 & $HOME; a\\b #1 100% 東京',
        "`touch ran` $(touch ran) $(shell touch ran) $(unclosed",
        "first line\nsecond line",
        "--help",
    ],
)
def test_a_task_stays_text(checkout, task):
    assert make_run(f"TASK={task}") == ["run", "--", task]
    assert not (checkout / "ran").exists()


def test_without_sudo_the_commands_are_printed_and_not_run(checkout):
    program(checkout / "bin/dpkg-query", "true")

    setup = without_a_terminal("ensure_system")

    assert setup.returncode == 2
    assert "sudo apt-get update" in setup.stdout
    assert "bubblewrap" in setup.stdout
    assert "Run those commands yourself" in setup.stderr


def test_each_sudo_command_is_printed_before_any_runs(checkout):
    (checkout / "sudo-allowed").touch()

    lines = without_a_terminal("plan_packages xterm; run_root_commands").stdout.splitlines()

    shown, ran = lines[1:3], lines[-2:]
    assert [line.removeprefix("  sudo ") for line in shown] == [line.removeprefix("ran ") for line in ran]
    assert ran[-1].endswith(" xterm")


def test_a_python_without_venv_gets_its_package(checkout):
    program(checkout / "bin/bare", f'case "$2" in *ensurepip*) exit 1; esac; exec "{sys.executable}" "$@"')

    setup = without_a_terminal("PYTHON=bare create_venv")

    assert setup.returncode == 2
    assert f"python3.{sys.version_info.minor}-venv" in setup.stdout


@pytest.mark.parametrize(
    ("machine", "expected"), [("x86_64", "google-chrome.deb"), ("aarch64", "DESKHAND_BROWSER")]
)
def test_ubuntu_never_gets_the_snap(checkout, machine, expected):
    program(checkout / "bin/uname", f"echo {machine}")
    (checkout / "os-release").write_text("ID=ubuntu\nID_LIKE=debian\n")
    given = f"export TMPDIR=$PWD; OS_RELEASE=os-release CHROME_DEB={(checkout / 'Makefile').as_uri()}"

    said = without_a_terminal(f"{given}; plan_packages @browser; run_root_commands").stdout

    assert expected in said
    assert " chromium" not in said


@pytest.mark.parametrize(
    ("uid", "restricted", "blocked", "planned"),
    [(1000, 1, 1, True), (1000, 1, 0, False), (1000, 0, 1, False), (0, 1, 0, True)],
)
def test_the_apparmor_profile_is_installed_only_where_needed(checkout, uid, restricted, blocked, planned):
    (checkout / "switch").write_text(f"{restricted}\n")
    program(checkout / "bin/id", f"echo {uid}")
    program(checkout / "bin/bwrap", f"exit {blocked}")
    given = "USERNS_SWITCH=switch APPARMOR_FS=. APPARMOR_DIR=etc"

    plan = without_a_terminal(given + '; plan_apparmor; echo "${root_commands[@]}"').stdout

    assert ("apparmor_parser --replace etc/deskhand-bwrap" in plan) == planned


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_the_key_is_asked_for_unseen_and_saved_privately(checkout, encoding):
    (checkout / ".env").write_text("ANTHROPIC_API_KEY=\r\nDESKHAND_PORT=1234", encoding)
    keyboard, terminal = pty.openpty()
    with subprocess.Popen(setup_step("ensure_model_key"), stdin=terminal, stdout=terminal, stderr=terminal):
        eventually(lambda: not termios.tcgetattr(terminal)[3] & termios.ECHO)
        os.write(keyboard, b" sk-test-123 \n")
    shown = os.read(keyboard, 4096)
    os.close(keyboard)
    os.close(terminal)

    assert b"sk-test" not in shown
    assert (load_settings().anthropic_api_key, load_settings().port) == ("sk-test-123", 1234)
    assert stat.S_IMODE((checkout / ".env").stat().st_mode) == 0o600


def test_without_a_terminal_no_key_is_asked_for(checkout):
    setup = without_a_terminal("ensure_model_key")

    assert (setup.returncode, setup.stdout + setup.stderr) == (0, "")


@pytest.mark.parametrize(
    ("options", "wanted", "unwanted"),
    [
        ([], "main,universe jammy", "chromium"),
        (["--debian", "--add", "jq"], "chromium jq", "jammy"),
        (["--debian", "--small"], "xterm", "mousepad"),
    ],
)
def test_a_root_file_system_is_ubuntu_unless_debian_is_asked_for(checkout, options, wanted, unwanted):
    stand_ins = {"id": "echo 0", "uname": "echo aarch64", "unshare": 'echo "$@"; exit 1'}
    for name in ("mmdebstrap", "lxc-start", "mkfs.ext4", *stand_ins):
        program(checkout / "bin" / name, stand_ins.get(name, "true"))
    command = ["env", "UBUNTU_KEYRING=Makefile", "scripts/lxc-rootfs", *options, "built/root"]

    planned = subprocess.run(command, capture_output=True, text=True).stdout

    assert wanted in planned
    assert unwanted not in planned
    assert list((checkout / "built").iterdir()) == []
