"""The real stack with simulated desktops and a paced model."""

import subprocess
import sys
from contextlib import contextmanager

import psutil

from benchmarks.paced_model import PacedModel
from tests.local.processes import eventually
from tests.stack.harness import running_stack

ENOUGH = {"turns": 5000, "usd": 1000}


@contextmanager
def simulated_fleet(folder, turn_s, desktops, **variables):
    folder.mkdir()
    settings = {"DESKHAND_DESKTOPS": "0", "DESKHAND_CONCURRENCY": str(desktops)} | variables
    with (
        PacedModel(turn_s) as model,
        running_stack(folder, ANTHROPIC_BASE_URL=model.url, **settings) as stack,
    ):
        env = stack.site.env | {
            "DESKHAND_DATA_DIR": str(folder / "machine"),
            "DESKHAND_NATS_URL": stack.site.record.urls.nats,
            "DESKHAND_DESKTOPS": str(desktops),
            "DESKHAND_LOG_LEVEL": "warning",
        }
        with subprocess.Popen([sys.executable, "-m", "tests.support.simulated_machine"], env=env) as machine:
            try:
                eventually(lambda: any(each.desktops for each in stack.client.computers.machines()))
                yield stack, model
            finally:
                machine.kill()


def start_job(stack, number, **fields):
    return stack.start(f"Job {number}", budget=ENOUGH, **fields)


def cpu_s():
    """Of this process and all below it, those that have ended included."""
    own = psutil.Process()
    return sum(sum(each.cpu_times()[:4]) for each in [own, *own.children(recursive=True)])
