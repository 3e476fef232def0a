"""A million stored events and 10,000 queued tasks, against an empty log."""

import time
from statistics import median

from benchmarks.report import report
from benchmarks.simulated_fleet import simulated_fleet, start_job

EVENTS, QUEUED, ROUNDS = 1_000_000, 10_000, 7

# Copies of one real task, in every table that it has rows in.
_COPIES = """
    SET deskhand.migrations = 999;
    CREATE TEMPORARY TABLE copies AS
        SELECT gen_random_uuid()::text AS id, number * interval '1 s' AS age
        FROM generate_series(1, {count}) number;
    INSERT INTO events
        SELECT stream_kind, copies.id, version, type, schema_version, at, workspace, actor, cause, data
        FROM events, copies WHERE stream_id = '{model}' ORDER BY copies.id, version;
    INSERT INTO tasks SELECT copy.* FROM tasks, copies, jsonb_populate_record(tasks, jsonb_build_object(
        'id', copies.id, 'created_at', created_at - age, 'view', view || jsonb_build_object('id', copies.id)
    )) AS copy WHERE tasks.id = '{model}';
    INSERT INTO task_texts SELECT copies.id, text FROM task_texts, copies WHERE task_texts.id = '{model}';
    INSERT INTO blob_refs SELECT copies.id, sha256 FROM blob_refs, copies WHERE stream_id = '{model}';
"""


def copy(stack, task_id, count):
    stack.sql(_COPIES.format(model=task_id, count=count))
    stack.sql("VACUUM ANALYZE")
    stack.sql("CHECKPOINT")


def timed_ms(work):
    started = time.perf_counter()
    work()
    return 1000 * (time.perf_counter() - started)


def turn_ms(stack, model):
    model.turns.clear()
    stack.settle(start_job(stack, 1))
    return median(model.gaps_ms())


def list_ms(stack, _):
    return median(timed_ms(lambda: stack.http.get("/tasks?limit=50").raise_for_status()) for _ in range(30))


def urgent_ms(stack, model):
    """From asking for it to its executor's first request."""
    model.turns.clear()
    asked = time.perf_counter()
    stack.settle(start_job(stack, 0, priority="URGENT"))
    return 1000 * (model.turns[0][0][0] - asked)


def compare(what, measure, full, empty):
    """In alternating rounds, so that both meet the same noise."""
    rounds = [(measure(*full), measure(*empty)) for _ in range(ROUNDS)]
    measured, baseline = (median(each) for each in zip(*rounds, strict=True))
    report(what, measured, baseline, "ms", "ratio 1.2", measured <= 1.2 * baseline)


def run(folder):
    with simulated_fleet(folder / "full", 0, 1) as full, simulated_fleet(folder / "empty", 0, 1) as empty:
        for stack, model in (full, empty):
            model.goes_on = lambda job, turn: job and turn < 45
            events = stack.settle(done := start_job(stack, 1))
            copy(stack, done, EVENTS // len(events) + 1 if stack is full[0] else 50)
        compare("a turn", turn_ms, full, empty)
        compare("the task list", list_ms, full, empty)

        # Each has been planned, and waits for a machine that is not there. So every round must pass them by.
        waiting = start_job(full[0], 2, labels=["elsewhere"])
        full[0].until(waiting, "plan_made")
        copy(full[0], waiting, QUEUED)
        compare("an urgent task's start", urgent_ms, full, empty)
