"""`make chaos`. docs/guarantees.md says what it does and what it checks."""

import secrets
import shutil
import signal
import sys
import tempfile
import time
from pathlib import Path

import click

from deskhand.cli.local.nats import Nats
from deskhand.cli.local.postgres import Postgres
from tests.chaos import ground
from tests.chaos.faults import KINDS, MACHINE_LOST
from tests.chaos.report import keep_evidence, print_report
from tests.chaos.run import Run

_BY_NAME = {kind.name: kind for kind in (*KINDS, MACHINE_LOST)}
_LONG_RUN = 100  # Faults. Losing a machine takes a minute, so a shorter run leaves it out.


@click.command()
@click.option("--seed", type=int, default=lambda: secrets.randbelow(10**6), help="By default a new one.")
@click.option("--tasks", type=click.IntRange(10, 100_000), default=500, show_default=True)
@click.option("--faults", type=click.IntRange(1, 100_000), default=_LONG_RUN, show_default=True)
@click.option("--only", type=click.Choice([*_BY_NAME]), multiple=True, help="A kind of fault.")
@click.option("--without", type=click.Choice(["journal", "epoch"]), help="A defence of simulated machines.")
@click.option("--keep", is_flag=True, help="Keep the evidence even if the run passes.")
def chaos(seed, tasks, faults, only, without, keep):
    kinds = [_BY_NAME[name] for name in only] or [*KINDS, *[MACHINE_LOST] * (faults >= _LONG_RUN)]
    if faults < len(kinds):
        raise click.UsageError(f"There are {len(kinds)} kinds of fault. Ask for as many, or use --only.")
    print(f"Seed {seed}: {tasks} tasks and {faults} faults.", flush=True)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    folder, started = Path(tempfile.mkdtemp(prefix="deskhand-chaos-")), time.monotonic()
    Postgres(folder), Nats(folder, "m-none")  # They fetch their programs, while there is still a network.
    ground.adopt_orphans()
    run = Run(folder, seed, tasks, faults, kinds, ground.isolate(), without)
    run.carry_out()
    print_report(run, time.monotonic() - started)
    if run.findings or keep:
        keep_evidence(run, folder)
    else:
        shutil.rmtree(folder)
    print(f"Seed {seed} {'FAILED' if run.findings else 'passed'}.")
    sys.exit(bool(run.findings))


chaos(prog_name="python -m tests.chaos")
