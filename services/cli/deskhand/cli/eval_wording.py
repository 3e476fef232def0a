"""How an eval reads in a terminal."""

from collections.abc import Sequence
from datetime import timedelta

import click

from deskhand.cli.session import print_json
from deskhand.cli.wording import clock, one_line
from deskhand.evals.case import Case
from deskhand.evals.scores import Report, Run
from deskhand.evals.trial import Trial


def list_cases(cases: Sequence[Case], as_json: bool) -> None:
    if as_json:
        print_json(
            [
                {name: getattr(case, name) for name in ("name", "kind", "about", "impossible")}
                for case in cases
            ]
        )
        return
    width = max(len(case.name) for case in cases)
    for case in cases:
        click.echo(f"{case.name:{width}}  {case.kind:10}  {one_line(case.about, 80)}".rstrip())


def forecast(trials: Sequence[Trial]) -> str:
    usd = sum(trial.budget["usd"] for trial in trials)
    return (
        f"{_count(len(trials), 'run', 'runs')}, which may spend up to ${usd:,.2f} in all, plus the one model "
        "call that crosses each run's budget. The daily cap applies too."
    )


def announce(run: Run) -> None:
    click.echo(f"  Started {run.name}: task {run.task_id}", err=True)


class Table:
    def __init__(self, cases: Sequence[Case], *, err: bool) -> None:
        self._width, self._err = max(4, *(len(case.name) for case in cases)), err
        self._line("TASK", "SEED", "OUTCOME", "STATUS", "TURNS", "TIME", "COST", "ID")

    def row(self, run: Run) -> None:
        outcome, time, cost = run.outcome.replace("_", " "), _time(run.seconds), f"${run.usd:.3f}"
        self._line(run.name, run.seed, outcome, run.status or "-", run.turns, time, cost, run.task_id or "-")
        if run.why:
            click.echo(f"  {one_line(run.why, 500)}", err=self._err)

    def _line(self, name: str, *cells: object) -> None:
        rest = "{:>4}  {:13}  {:12}  {:>5}  {:>7}  {:>7}  {}".format(*map(str, cells))
        click.echo(f"{name:{self._width}}  {rest}", err=self._err)


def summary(report: Report) -> str:
    totals, lines = report.totals, [""]
    if totals.success_rate is None:
        lines.append("No run was scored.")
    else:
        false = _count(totals.false_successes, "false success", "false successes")
        lines.append(
            f"{totals.successes} of {totals.scored} succeeded ({totals.success_rate:.0%}), with {false}."
        )
    unscored = {
        "with a fault of the set-up": totals.faults,
        "interrupted": totals.interrupted,
        "not started": totals.planned - len(report.runs),
    }
    if any(unscored.values()):
        lines.append(
            f"Not scored: {', '.join(f'{count} {why}' for why, count in unscored.items() if count)}."
        )
    models = one_line(", ".join(report.models)) or "no model"
    turns = _count(totals.turns, "turn", "turns")
    lines.append(f"{turns}, {_time(totals.seconds)} and ${totals.usd:.3f}, with {models}.")
    return "\n".join([*lines, "`deskhand replay ID` shows what a task did."])


def _time(seconds: float) -> str:
    return clock(timedelta(seconds=seconds)).strip()


def _count(number: int, one: str, many: str) -> str:
    return f"{number} {one if number == 1 else many}"
