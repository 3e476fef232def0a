"""Metrics and traces in a process of their own, since turning them on is for good."""

import os
import subprocess
import sys

from tests.operating.collector import Collector

SERVICE = """
import sys
from datetime import UTC, datetime
from deskhand.runtime import metrics, tracing
from deskhand.runtime.process import run_service
from deskhand.runtime.settings import Settings

async def serve(_):
    for number in range(200):
        metrics.HOP.record(1, "planner")
        with tracing.in_task(f"task-{number}", "plan", {}), tracing.outgoing("chat", {}):
            tracing.past(f"task-{number}", "task", datetime.now(UTC), datetime.now(UTC), {}, is_root=True)

run_service("planner", serve, Settings())
print(*sys.modules)
"""


def modules_after_serving(folder, **variables):
    env = {name: value for name, value in os.environ.items() if not name.startswith("OTEL_")} | variables
    command = [sys.executable, "-c", SERVICE]
    return subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True, check=True).stdout


def test_neither_is_loaded_while_it_is_off(tmp_path):
    modules = {name.partition(".")[0] for name in modules_after_serving(tmp_path).split()}

    assert modules & {"deskhand", "prometheus_client", "opentelemetry"} == {"deskhand"}


def test_sampling_keeps_whole_traces_and_is_read_from_dotenv(tmp_path):
    with Collector() as collector:
        (tmp_path / ".env").write_text(
            f"OTEL_EXPORTER_OTLP_ENDPOINT={collector.url}\n"
            "OTEL_TRACES_SAMPLER=parentbased_traceidratio\nOTEL_TRACES_SAMPLER_ARG=0.25\n"
        )
        modules_after_serving(tmp_path)

    traces = {span.trace for span in collector.spans}
    assert 30 < len(traces) < 70
    assert len(collector.spans) == 3 * len(traces)
