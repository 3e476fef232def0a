"""Each thing that desktopd's container is allowed is needed: without it, no sandbox starts."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.deploy import confinement
from tests.deploy.rendered import DEPLOY
from tests.deploy.unit import UNIT, unit_settings

PROFILE = DEPLOY / "seccomp.json"
_TRIAL = """
from pathlib import Path
from deskhand.desktopd.requirements import sandbox_problem
from deskhand.runtime.settings import Settings
print(sandbox_problem(Settings(data_dir=Path("/nonexistent"))))
"""


def problem(*confined):
    command = [*confined, sys.executable, "-Pc", _TRIAL]
    return subprocess.check_output(command, cwd="/", text=True).strip()


@pytest.mark.parametrize("call", ["mount", "umount2", "pivot_root", "sethostname", "unshare"])
def test_a_sandbox_needs_each_call_that_dockers_own_profile_refuses(call):
    if os.geteuid() == 0 and not confinement.changes_user():
        pytest.skip("Root's sandboxes are made in another way.")
    profile = json.loads(PROFILE.read_text())
    profile["syscalls"].append({"names": [call], "action": "SCMP_ACT_ERRNO"})
    with confinement.open_folder() as folder:
        (folder / "stricter.json").write_text(json.dumps(profile))

        said = problem(*confinement.unprivileged(), *confinement.filtered_by(folder / "stricter.json"))

    assert said.startswith("bubblewrap cannot make a sandbox")


@pytest.mark.parametrize(
    ("masking", "starts"),
    [
        ("true", True),
        ("mount --bind -o ro /proc/sys /proc/sys", False),
        ("mount --bind /dev/null /proc/keys", False),
    ],
)
def test_a_sandbox_needs_a_proc_of_which_nothing_is_masked(masking, starts):
    if not confinement.changes_user():
        pytest.skip("It takes root to mask a path for another user.")
    masked = ["unshare", "--mount", "sh", "-c", f'{masking} && exec "$@"', "sh"]

    said = problem(*masked, *confinement.unprivileged(), *confinement.filtered_by(PROFILE))

    assert (said == "None", "mount proc" in said and "docs/deploy.md" in said) == (starts, not starts)


def test_the_unit_masks_nothing_of_proc_and_grants_nothing():
    unit = unit_settings()

    assert not unit.keys() & {"ProtectKernelTunables", "ProtectKernelLogs", "ProtectHostname", "ProcSubset"}
    assert (unit["User"], unit["NoNewPrivileges"], unit["CapabilityBoundingSet"]) == ("deskhand", "yes", "")


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="systemd-analyze is not installed.")
def test_systemd_accepts_the_unit(tmp_path):
    installed = tmp_path / UNIT.name
    installed.write_text(UNIT.read_text().replace("/opt/deskhand/bin", str(Path(sys.executable).parent)))

    done = subprocess.run(["systemd-analyze", "verify", installed], capture_output=True, text=True)

    assert (done.returncode, UNIT.name in done.stderr) == (0, False), done.stderr
