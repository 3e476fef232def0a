"""Masking 100 secrets in streamed output, against a search for each plain value in turn."""

import base64
import random
import time

from benchmarks.report import report
from deskhand.runtime.masking import Flow, Mask

SECRETS, MEGABYTES, EVERY_BYTES, TARGET_MB_S = 100, 20, 20_000, 20


def run(_folder):
    chance = random.Random(0)
    values = [base64.b85encode(chance.randbytes(chance.randint(10, 40))) for _ in range(SECRETS)]
    mask = Mask((f"S{number}", value.decode()) for number, value in enumerate(values))
    log = b"".join(b"12:%02d INFO GET /items/%d took 3 ms\n" % (n % 60, n * 7919) for n in range(600))
    fillers = {
        "a log": log[:EVERY_BYTES],
        "base64": base64.encodebytes(chance.randbytes(EVERY_BYTES * 3 // 4)),
    }
    for kind, filler in fillers.items():
        planted = MEGABYTES * 10**6 // EVERY_BYTES
        output = b"".join(filler + chance.choice(values) + b"\n" for _ in range(planted))
        for size in (4096, 65536):
            chunks = [output[start : start + size] for start in range(0, len(output), size)]
            masked, took_s = _timed(_through_a_flow, mask, chunks)
            assert masked.count(b"[masked:") == planted
            assert not any(value in masked for value in values)
            _, plain_s = _timed(_one_by_one, values, chunks)
            rate, baseline = (len(output) / 10**6 / each for each in (took_s, plain_s))
            what = f"{kind}, in chunks of {size // 1024} KiB"
            report(what, rate, baseline, "MB/s", f"{TARGET_MB_S} MB/s", rate >= TARGET_MB_S)


def _through_a_flow(mask, chunks):
    flow = Flow(mask)
    return b"".join([*map(flow.feed, chunks), flow.flush()])


def _one_by_one(values, chunks):
    """It finds no other spelling, and nothing that is split."""
    for chunk in chunks:
        for value in values:
            chunk.replace(value, b"[masked]")


def _timed(work, *args):
    """By the processor's time: it all runs in one thread, and waits for nothing."""
    started = time.process_time()
    return work(*args), time.process_time() - started
