"""`deskhand eval`: runs a suite, and scores it by its own checkers."""

import signal
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path

import click
import msgspec

from deskhand.cli import eval_wording, session
from deskhand.cli.eval_stack import bench_for
from deskhand.desktopd.requirements import find_browser
from deskhand.evals import suites
from deskhand.evals.scores import Report, Run, report_of
from deskhand.evals.series import run_all
from deskhand.evals.trial import Trial
from deskhand.events.values import MODEL_ROLES
from deskhand.runtime.errors import SetupError
from deskhand.runtime.settings import Settings, load_settings

_BUDGET = {"usd": 2.0, "turns": 60, "seconds": 1800.0}
_BY_HAND = {"seconds": 86_400.0}  # A person who plays the model through the relay is slow.


@click.command("eval")
@click.argument("names", metavar="[SUITE]...", nargs=-1)
@click.option("--model", metavar="NAME", help="For every role.  [default: as configured]")
@click.option("--list", "listing", is_flag=True, help="Show the tasks, and run none.")
@click.option("--only", multiple=True, metavar="NAME,...", help="Tasks or kinds; * matches anything.")
@click.option("--repeat", type=click.IntRange(1, 1000), default=1, metavar="N", help="Runs of each task.")
@click.option("--seed", type=click.IntRange(0, 10**9), default=0, metavar="N", help="Each repeat adds 1.")
@click.option("--jobs", type=click.IntRange(min=1), default=1, metavar="N", help="Runs at once.")
@session.budget_options
@click.option("--site-port", type=click.IntRange(1024, 65535), metavar="PORT", help="For the tasks' sites.")
@click.option(
    "--out",
    type=click.Path(file_okay=False, writable=True, path_type=Path),
    metavar="DIR",
    help="Keep report.json and each run's result files here.",
)
@click.option("--json", "as_json", is_flag=True, help="Print the report as JSON.")
def evaluate(
    names: tuple[str, ...],
    model: str | None,
    listing: bool,
    only: tuple[str, ...],
    repeat: int,
    seed: int,
    jobs: int,
    usd: float | None,
    turns: int | None,
    seconds: float | None,
    site_port: int | None,
    out: Path | None,
    as_json: bool,
) -> None:
    """Measure the agent on a suite: office (the default), miniwob, or a TOML file of yours.

    Budgets are for each run. Ctrl-C cancels what is running and reports the rest. Exits 0 when every run
    succeeded, 1 when one did not or you stopped it, and 2 on a fault of the set-up.
    """
    settings, names = load_settings(), names or ("office",)
    known = [case for name in names for case in suites.load(name, find_browser(settings))]
    cases = suites.pick(known, [word.strip() for each in only for word in each.split(",")])
    if listing:
        eval_wording.list_cases(cases, as_json)
        return
    usual, asked = _usual_budget(settings, model), session.budget_of(usd, turns, seconds)
    trials = [
        Trial(case, seed + n, {**usual, **case.budget, **asked}) for n in range(repeat) for case in cases
    ]
    runs: list[Run] = []
    with _folder(out) as (folder, keep):
        click.echo(eval_wording.forecast(trials), err=True)
        with (
            bench_for(settings, cases, site_port, folder, model) as (bench, desktops),
            _stoppable(bench.stop),
        ):
            if jobs > desktops:
                click.echo(f"Running {desktops} at once, since DESKHAND_DESKTOPS allows no more.", err=True)
            show = eval_wording.Table(cases, err=as_json)
            with closing(run_all(bench, trials, min(jobs, desktops), eval_wording.announce)) as series:
                for run in series:
                    runs.append(run)
                    keep(report_of(names, runs, len(trials)))
                    show.row(run)
            report = report_of(names, runs, len(trials))
            session.print_json(report) if as_json else click.echo(eval_wording.summary(report))
    sys.exit(2 if report.totals.faults else int(report.totals.successes < len(trials)))


def _usual_budget(settings: Settings, model: str | None) -> Mapping[str, float]:
    """Never more than the operator gives any task, except time for the relay."""
    budget = {name: min(limit, getattr(settings, f"budget_{name}")) for name, limit in _BUDGET.items()}
    models = [model or getattr(settings, f"{role}_model") or settings.model or "" for role in MODEL_ROLES]
    return budget | _BY_HAND if any(name.startswith("relay/") for name in models) else budget


@contextmanager
def _folder(out: Path | None) -> Iterator[tuple[Path, Callable[[Report], None]]]:
    """Where result files go, and a way to keep the report there after each run."""
    with tempfile.TemporaryDirectory(prefix="deskhand-eval-") as scratch:
        folder = out or Path(scratch)
        target, draft = folder / "report.json", folder / ".report.json.part"
        if target.exists():
            raise SetupError(f"{target} holds an earlier report. Give --out another folder.")

        def keep(report: Report) -> None:
            draft.write_bytes(msgspec.json.format(msgspec.json.encode(report)))
            draft.replace(target)

        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise SetupError(f"Cannot make {folder}: {error.strerror}. Give --out another folder.") from None
        yield folder, keep


@contextmanager
def _stoppable(stop: threading.Event) -> Iterator[None]:
    numbers = [
        each
        for each in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
        if signal.getsignal(each) != signal.SIG_IGN
    ]
    before = {number: signal.signal(number, lambda *_: stop.set()) for number in numbers}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


eval = evaluate
