"""500 tasks at once with a model that takes 10 s a turn, against one task alone."""

import asyncio
import base64
import json
import os
import time
from statistics import median, quantiles

from benchmarks.report import report
from benchmarks.simulated_fleet import cpu_s, simulated_fleet, start_job
from deskhand.events.values import Request
from deskhand.llm import transcript
from deskhand.store.blobs import blob_of
from tests.local.processes import eventually

TASKS, TURN_S, WINDOW_S = 500, 10, 30
PICTURES, PICTURE_BYTES = 20, 150_000

_ADMISSIONS = """
    SELECT 1000 * extract(epoch FROM admitted.at - asked.at)::float8
    FROM events AS asked JOIN events AS admitted USING (stream_kind, stream_id)
    WHERE asked.type = 'plan_made' AND admitted.version = asked.version + 1 ORDER BY asked.at
"""


class _Pictures(dict):
    async def get(self, blob):
        return self[blob.sha256]


async def pictured_request_ms():
    """What a conversation's screenshots add to a turn, against encoding them once."""
    setup, pictures = (
        b'{"system": [{"type": "text", "text": "Go."}]}',
        [os.urandom(PICTURE_BYTES) for _ in range(PICTURES)],
    )
    blobs = _Pictures({blob_of(each).sha256: each for each in (setup, *pictures)})
    prompt = json.dumps([transcript.image_block(blob_of(each)) for each in pictures]).encode()
    request, built, encoded = Request(1, "", "model", 1, blob_of(setup), blob_of(prompt)), [], []
    for _ in range(20):
        began = time.perf_counter()
        transcript.digest(await transcript.build(blobs, request, (), prompt))
        built.append(time.perf_counter() - began)
        began = time.perf_counter()
        base64.b64encode(b"".join(pictures))
        encoded.append(time.perf_counter() - began)
    return 1000 * median(built), 1000 * median(encoded)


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
        leases_ms = [each for (each,) in stack.sql(_ADMISSIONS)]
    report("added to a turn, median", median(gaps), alone, "ms", "50 ms", median(gaps) <= 50)
    report("99th percentile", quantiles(gaps, n=100)[-1], alone, "ms")
    report("CPU for a turn, all processes", 1000 * used_s / turns, alone, "ms")
    report("plan to lease, last 50 to first", median(leases_ms[-50:]), median(leases_ms[:50]), "ms")
    report(f"a request with {PICTURES} screenshots", *asyncio.run(pictured_request_ms()), "ms")
