"""500 tasks at once with a model that takes 10 s a turn, against one task alone."""

import time
from statistics import median, quantiles

from benchmarks.report import report
from benchmarks.simulated_fleet import cpu_s, simulated_fleet, start_job
from tests.local.processes import eventually

TASKS, TURN_S, WINDOW_S = 500, 10, 30


def run(folder):
    settings = {"DESKHAND_EXECUTORS": "2", "DESKHAND_TURNS_AT_ONCE": "300"}
    with simulated_fleet(folder / "stack", 0.2, TASKS, **settings) as (stack, model):
        model.goes_on = lambda job, turn: job or turn < 20
        stack.wait(start_job(stack, 0))
        alone, model.turn_s = median(model.gaps_ms()), TURN_S
        began = time.perf_counter()
        for number in range(
            1, TASKS + 1
        ):  # Evenly over two turns, as tasks that people give are out of step.
            time.sleep(max(began + 2 * TURN_S * number / TASKS - time.perf_counter(), 0))
            start_job(stack, number)
        eventually(lambda: len(model.turns) > TASKS, 300)
        since, cpu_before = time.perf_counter(), cpu_s()
        time.sleep(WINDOW_S)
        used_s, turns = cpu_s() - cpu_before, model.answered_between(since, since + WINDOW_S)
        eventually(lambda: len(model.gaps_ms(since)) >= turns, 300)
        gaps = model.gaps_ms(since)
        assert stack.sql("SELECT count(*) FROM tasks WHERE has_slot") == [(TASKS,)]
    report("added to a turn, median", median(gaps), alone, "ms", "50 ms", median(gaps) <= 50)
    report("99th percentile", quantiles(gaps, n=100)[-1], alone, "ms")
    report("CPU for a turn, all processes", 1000 * used_s / turns, alone, "ms")
