"""What runs came to, each and together."""

from collections.abc import Sequence
from typing import Literal

from msgspec import Struct

Outcome = Literal[
    "success",
    "failure",
    "false_success",  # COMPLETED, and the checker says no.
    "fault",  # Of the set-up or the checker. It says nothing of the agent, so it is not scored.
    "interrupted",
]


class Run(Struct, frozen=True):
    name: str
    kind: str
    seed: int
    outcome: Outcome
    why: str = ""
    task_id: str | None = None
    status: str | None = None  # As the agent left it, before a waiting task was cancelled.
    turns: int = 0
    seconds: float = 0.0
    usd: float = 0.0
    models: list[str] = []


class Totals(Struct, frozen=True):
    planned: int
    scored: int
    successes: int
    false_successes: int
    faults: int
    interrupted: int
    success_rate: float | None
    turns: int
    seconds: float
    usd: float


class Report(Struct, frozen=True):
    suites: list[str]
    models: list[str]  # Those that replied.
    totals: Totals
    runs: list[Run]


def totals_of(runs: Sequence[Run], planned: int) -> Totals:
    count = [run.outcome for run in runs].count
    scored = count("success") + count("failure") + count("false_success")
    return Totals(
        planned=planned,
        scored=scored,
        successes=count("success"),
        false_successes=count("false_success"),
        faults=count("fault"),
        interrupted=count("interrupted"),
        success_rate=round(count("success") / scored, 4) if scored else None,
        turns=sum(run.turns for run in runs),
        seconds=round(sum(run.seconds for run in runs), 1),
        usd=round(sum(run.usd for run in runs), 6),
    )


def report_of(suites: Sequence[str], runs: Sequence[Run], planned: int) -> Report:
    models = sorted({model for run in runs for model in run.models})
    return Report([*suites], models, totals_of(runs, planned), [*runs])
