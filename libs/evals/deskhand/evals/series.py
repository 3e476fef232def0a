"""Many runs, some at once."""

from collections.abc import Callable, Generator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed

from deskhand.evals.scores import Run
from deskhand.evals.trial import Attempt, Bench, Trial

FAULTS_IN_A_ROW = 3


def run_all(
    bench: Bench, trials: Sequence[Trial], jobs: int, on_start: Callable[[Run], None]
) -> Generator[Run, None, None]:
    """Each run as it ends. None starts after `bench.stop`, or once the set-up is plainly broken."""
    recent: list[str] = []

    def attempt(trial: Trial) -> Run | None:
        if bench.stop.is_set() or recent[-FAULTS_IN_A_ROW:].count("fault") == FAULTS_IN_A_ROW:
            return None
        run = Attempt(bench, trial, on_start).run()
        recent.append(run.outcome)
        return run

    with ThreadPoolExecutor(jobs) as pool:
        try:
            for future in as_completed([pool.submit(attempt, trial) for trial in trials]):
                if run := future.result():
                    yield run
        finally:
            bench.stop.set()  # If the reader has gone, no task may go on spending.
