"""The systemd unit's settings."""

import subprocess

from tests.deploy.rendered import DEPLOY

UNIT = DEPLOY / "systemd/deskhand-desktopd.service"


def unit_settings():
    lines = UNIT.read_text().splitlines()
    return dict(line.split("=", 1) for line in lines if "=" in line and not line.startswith("#"))


def unit_profile():
    """Its system call filter, in Docker's format. With RestrictNamespaces, systemd also hides clone3."""
    allowed = _calls(unit_settings()["SystemCallFilter"].split()) - {"clone3"}
    rules = [
        {"names": sorted(allowed), "action": "SCMP_ACT_ALLOW"},
        {"names": ["clone3"], "action": "SCMP_ACT_ERRNO", "errnoRet": 38},
    ]
    return {"defaultAction": "SCMP_ACT_ERRNO", "syscalls": rules}


def _calls(names):
    groups = [name for name in names if name.startswith("@")]
    if not groups:
        return set(names)
    printed = subprocess.check_output(["systemd-analyze", "syscall-filter", *groups], text=True)
    members = [line.strip() for line in printed.splitlines() if line.startswith(" ") and "#" not in line]
    return set(names) - set(groups) | _calls(members)
