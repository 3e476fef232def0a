"""A warm `deskhand up`, against seven processes that only import the seven services at once."""

import subprocess
import sys
import time
from statistics import median

from benchmarks.report import report
from deskhand.cli.local.services import ROLES
from tests.local.site import Site

ROUNDS = 5


def time_up(site):
    started = time.monotonic()
    up = site.up()
    seconds = time.monotonic() - started
    up.terminate()
    up.wait()
    return seconds


def time_imports():
    started = time.monotonic()
    for each in [
        subprocess.Popen([sys.executable, "-c", f"import os, deskhand.{role}.service; os._exit(0)"])
        for role in ROLES
    ]:
        each.wait()
    return time.monotonic() - started


def run(folder):
    with Site(folder, DESKHAND_DESKTOPS="2", ANTHROPIC_API_KEY="unused") as site:  # So the SDK is loaded.
        first = time_up(site)
        warm, imports = map(
            median, zip(*((time_up(site), time_imports()) for _ in range(ROUNDS)), strict=True)
        )
    report("first start", first, imports, "s")
    report("warm start, median", warm, imports, "s", "5 s", warm <= 5)
