"""Turns finished by four executors, against one, each capped at 16 turns at once with a 1 s model."""

import time

from benchmarks.report import report
from benchmarks.simulated_fleet import simulated_fleet, start_job
from tests.local.processes import eventually

CAP, TASKS, WINDOW_S = 16, 80, 15


def turns_a_second(folder, executors):
    settings = {"DESKHAND_EXECUTORS": str(executors), "DESKHAND_TURNS_AT_ONCE": str(CAP)}
    with simulated_fleet(folder / str(executors), 1, TASKS, **settings) as (stack, model):
        for number in range(TASKS):
            start_job(stack, number)
        eventually(lambda: sum(len(each) > 2 for each in [*model.turns.values()]) >= CAP * executors, 120)
        since = time.perf_counter()
        time.sleep(WINDOW_S)
        assert len(model.under_way) <= CAP * executors
        return model.answered_between(since, since + WINDOW_S) / WINDOW_S


def run(folder):
    one, four = (turns_a_second(folder, executors) for executors in (1, 4))
    report("turns a second", four, one, "", "ratio 3.6", four >= 3.6 * one)
