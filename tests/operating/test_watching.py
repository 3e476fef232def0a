"""Metrics, traces, probes and draining, on a stack that has them all turned on."""

import hashlib
import os
import signal
import socket
from contextlib import ExitStack, suppress

import httpx2
import pytest
from prometheus_client.parser import text_string_to_metric_families

from deskhand.cli.local.ports import free_port
from deskhand.cli.local.roles import ROLES
from tests.local.processes import eventually
from tests.operating.collector import Collector
from tests.stack.harness import ONE_DESKTOP_STEP, Gate, running_stack
from tests.support.standin import Reply, bash, say

PORTS = [*ROLES, "executor-2"]
UNTIL_TOLD = "touch ~/begun; until [ -e ~/go ]; do sleep 0.05; done; echo told"
HTTP = httpx2.Client(trust_env=False, timeout=30)


def free_ports(count):
    """The first of a row, below the range from which the kernel picks."""
    for first in range(20_000 + free_port() % 1000 * 10, 32_000, count):
        with suppress(OSError), ExitStack() as held:
            for port in range(first, first + count):
                held.enter_context(socket.create_server(("127.0.0.1", port)))
            return first
    raise AssertionError("No ports are free.")


@pytest.fixture(scope="module")
def collector():
    with Collector() as collector:
        yield collector


@pytest.fixture(scope="module")
def watched_stack(tmp_path_factory, collector):
    settings = {
        "DESKHAND_METRICS_PORT": str(free_ports(len(PORTS))),
        "DESKHAND_EXECUTORS": "2",
        "DESKHAND_WARM_DESKTOPS": "0",
        "DESKHAND_DRAIN_S": "150",
        "OTEL_EXPORTER_OTLP_ENDPOINT": collector.url,
        "OTEL_EXPORTER_OTLP_HEADERS": "x-key=for-the-collector",
        "OTEL_BSP_SCHEDULE_DELAY": "200",
    }
    with running_stack(tmp_path_factory.mktemp("watched"), **settings) as stack:
        yield stack


@pytest.fixture
def stack(watched_stack):
    watched_stack.script()
    yield watched_stack
    watched_stack.finish_test()


def probe(stack, service, path):
    port = int(stack.site.env["DESKHAND_METRICS_PORT"]) + PORTS.index(service)
    return HTTP.get(f"http://127.0.0.1:{port}{path}")


def figure(stack, services, name, **labels):
    """The sum of the samples that have these labels. There must be one."""
    values = [
        sample.value
        for service in services.split()
        for family in text_string_to_metric_families(probe(stack, service, "/metrics").text)
        for sample in family.samples
        if sample.name == f"deskhand_{name}" and labels.items() <= sample.labels.items()
    ]
    assert values, (name, labels)
    return sum(values)


def trace_of(collector, task_id):
    trace_id = hashlib.sha256(task_id.encode()).hexdigest()[:32]
    return [span for span in collector.spans if span.trace == trace_id]


def test_a_task_is_measured_and_traced_across_services_without_its_words(stack, collector):
    gate = Gate(Reply(bash("echo private-command")))
    stack.script(planner=ONE_DESKTOP_STEP, executor=[gate, say("private-report")])
    task_id = stack.start("private-description")
    gate.wait_until_reached()

    assert [probe(stack, each, "/readyz").status_code for each in PORTS] == [200] * len(PORTS)
    assert figure(stack, "scheduler", "work", role="executor") == 1
    assert figure(stack, "scheduler", "backlog", role="executor") == 0
    assert figure(stack, "scheduler", "tasks", status="IN_PROGRESS") == 1
    assert figure(stack, "scheduler", "leases", kind="throwaway") == 1
    assert figure(stack, "scheduler", "desktops", state="free") == 1
    assert figure(stack, "scheduler", "services", role="executor") == 2

    gate.open()
    stack.settle(task_id)
    task, everyone = stack.client.task(task_id), " ".join(PORTS)
    stack.http.request("private-method", "/private-path")

    assert figure(stack, everyone, "model_cost_usd_total") == pytest.approx(task.usage.usd)
    assert figure(stack, everyone, "model_tokens_total") == task.usage.input_tokens + task.usage.output_tokens
    assert figure(stack, everyone, "model_seconds_count", outcome="replied") == task.usage.model_calls
    assert figure(stack, everyone, "tasks_ended_total", status="COMPLETED") == 1
    assert figure(stack, "planner", "hop_seconds_count") == 1
    assert figure(stack, "desktopd", "desk_command_seconds_count", command="bash") == 1
    assert figure(stack, "api", "http_requests_total", route="/api/v1/tasks/{id}/stream", status="200") >= 1
    scraped = "".join(probe(stack, each, "/metrics").text for each in PORTS)
    assert "private" not in scraped.lower()
    assert task_id not in scraped

    expected = {"task", "queued", "plan", "open", "turn", "act", "desk bash", "judge", "collect", "release"}
    eventually(lambda: expected <= {span.name for span in trace_of(collector, task_id)})
    spans = {span.id: span for span in trace_of(collector, task_id)}
    [root] = [span for span in spans.values() if not span.parent]
    lines = {(span.service, spans[span.parent].name, span.name) for span in spans.values() if span.parent}
    calls = [span.attributes for span in spans.values() if span.name.startswith("chat ")]
    assert (root.attributes["deskhand.task.id"], root.failed) == (task_id, False)
    assert lines >= {
        ("deskhand-planner", "task", "plan"),
        ("deskhand-executor", "turn", "chat claude-sonnet-5-6"),
        ("deskhand-desktopd", "act", "desk bash"),
        ("deskhand-reflector", "task", "judge"),
    }
    assert sum(call["gen_ai.usage.output_tokens"] for call in calls) == task.usage.output_tokens
    assert b"private" not in b"".join(collector.bodies)
    assert collector.keys == {"for-the-collector"}


def test_a_failed_call_is_marked_and_a_model_that_a_task_made_up_is_not_named(stack, collector):
    task = stack.do(model="private-model")
    stack.model.rejections.clear()

    assert task.status == "NEEDS_HELP"
    assert figure(stack, "planner", "model_seconds_count", model="other", outcome="failed") == 1
    eventually(lambda: [span.name for span in trace_of(collector, task.id) if span.failed] == ["chat other"])
    assert b"private" not in b"".join(collector.bodies)


def test_a_follow_up_joins_the_trace_under_its_one_root(stack, collector):
    task_id = stack.do().id
    stack.client.say(task_id, "Once more.")
    stack.wait(task_id)

    eventually(lambda: {"task", "follow_up"} <= {span.name for span in trace_of(collector, task_id)})
    assert [span.name for span in trace_of(collector, task_id) if not span.parent] == ["task"]


def test_work_that_waits_for_a_worker_is_backlog(stack):
    [planner] = stack.pids("planner")
    os.kill(planner, signal.SIGSTOP)
    try:
        task_id = stack.start()
        stack.until(task_id, "task_admitted")
        assert figure(stack, "scheduler", "backlog", role="planner") == 1
        assert figure(stack, "scheduler", "backlog_age_seconds", role="planner") > 0
    finally:
        os.kill(planner, signal.SIGCONT)
    assert stack.wait(task_id).status == "COMPLETED"
    assert figure(stack, "scheduler", "backlog") == 0


def test_a_drained_executor_pays_once_and_hands_on_though_the_collector_hangs(stack, collector):
    collector.answering.clear()
    gate = Gate(Reply(bash("true")))
    stack.script(planner=ONE_DESKTOP_STEP, executor=[gate, say("Done.")])
    task_id = stack.start()
    gate.wait_until_reached()
    [(holder,)] = stack.sql("SELECT holder FROM claims WHERE stream_id = %s AND role = 'executor'", task_id)
    drained = int(holder.split(":")[-2])

    os.kill(drained, signal.SIGTERM)
    executors = ("executor", "executor-2")
    eventually(lambda: sorted(probe(stack, each, "/readyz").status_code for each in executors) == [200, 503])
    assert [probe(stack, each, "/healthz").status_code for each in executors] == [200, 200]
    [scheduler] = stack.pids("scheduler")
    os.kill(scheduler, signal.SIGSTOP)  # So the hand-over cannot be the sweeper's doing.
    try:
        gate.open()
        finished = stack.until(task_id, "action_finished")
    finally:
        os.kill(scheduler, signal.SIGCONT)

    assert stack.wait(task_id).status == "COMPLETED"
    replies = [each for each in stack.client.events(task_id) if each.type == "model_replied"]
    assert replies[1].actor.endswith(f":{drained}")
    assert not finished.actor.endswith(f":{drained}")
    assert len(stack.asked("executor")) == 2
    eventually(lambda: drained not in stack.pids("executor") and len(stack.pids("executor")) == 2)
    collector.answering.set()


def test_a_drained_machine_offers_no_room_and_stays_until_its_task_is_done(stack):
    stack.script(planner=ONE_DESKTOP_STEP, executor=[Reply(bash(UNTIL_TOLD)), say("Done.")])
    task_id = stack.start()
    eventually(stack.home_file(task_id, "begun").exists)
    [drained] = stack.pids("desktopd")

    os.kill(drained, signal.SIGTERM)
    eventually(lambda: figure(stack, "scheduler", "machines", state="drained") == 1)
    assert figure(stack, "scheduler", "desktops", state="free") == 0
    assert probe(stack, "desktopd", "/readyz").status_code == 503
    stack.home_file(task_id, "go").touch()

    types = [event.type for event in stack.settle(task_id)]
    assert [(result["outcome"], result["text"].strip()) for result in stack.results(task_id)] == [
        ("ok", "told")
    ]
    assert {"task_completed", "computer_released"} <= set(types)
    assert "desktop_restarted" not in types
    eventually(lambda: stack.pids("desktopd") not in ([], [drained]))
    assert figure(stack, "scheduler", "machines", state="ready") == 1
