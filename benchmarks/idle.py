"""The local stack with nothing to do, after one task, against Postgres and NATS within it."""

import time

import psutil

from benchmarks.report import report
from tests.stack.harness import ONE_DESKTOP_STEP, running_stack

SETTLE_S, WINDOW_S = 5, 60  # The window takes in the sweeper's tidying.


def _cpu_s(processes):
    return sum(sum(each.cpu_times()[:4]) for each in processes)


def _memory_mb(processes):
    return sum(each.memory_full_info().pss for each in processes) / 10**6


def run(folder):
    with running_stack(folder, DESKHAND_WARM_DESKTOPS="0") as stack:
        stack.script(planner=ONE_DESKTOP_STEP)
        stack.settle(stack.start())
        time.sleep(SETTLE_S)
        supervisor = psutil.Process(stack.process.pid)
        everything = [supervisor, *supervisor.children(recursive=True)]
        servers = [each for each in everything if each.name() in ("postgres", "nats-server")]
        before = _cpu_s(everything), _cpu_s(servers)
        time.sleep(WINDOW_S)
        everything, servers = ([each for each in some if each.is_running()] for some in (everything, servers))
        used, by_servers = (
            100 * (_cpu_s(some) - was) / WINDOW_S
            for some, was in zip((everything, servers), before, strict=True)
        )
        report("share of a core", used, by_servers, "%", "2%", used < 2)
        memory = _memory_mb(everything)
        report("memory", memory, _memory_mb(servers), "MB", "700 MB", memory < 700)
