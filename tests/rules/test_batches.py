"""When a row may be played, and how desktops are shared among batches."""

from datetime import UTC, datetime, timedelta

import pytest

from deskhand.events.desk import Heartbeat
from deskhand.events.team import batches as b
from deskhand.events.team.entries import Try, rule_on
from deskhand.events.team.routines import PlayOptions
from deskhand.scheduler.batches.shares import shares
from deskhand.store.heartbeats import Machine

NOW = datetime(2030, 1, 1, tzinfo=UTC)
SAME, OTHER = {"code": "7", "note": "a"}, {"code": "7", "note": "b"}


def tried(entry, minutes_ago=60, values=SAME):
    return Try(entry, NOW - timedelta(minutes=minutes_ago), "there", values)


@pytest.mark.parametrize(
    ("tries", "without_verify", "with_verify"),
    [
        ([], "play", "play"),
        ([tried("done"), tried("absent", 1), tried("open", 0)], "skipped", "skipped"),
        ([tried("open"), tried("absent", 1)], "wait", "wait"),
        ([tried("held")], "doubtful", "doubtful"),
        ([tried("doubtful", values=OTHER)], "doubtful", "verify_first"),
        ([tried("doubtful", 1)], "doubtful", "doubtful"),
        ([tried("restored", 0)], "doubtful", "verify_first"),
        ([tried("refused", 0)], "doubtful", "verify_first"),
        ([tried("refused", 0, {"code": "7", "gone": "x"})], "doubtful", "verify_first"),
        ([tried("refused", 0, OTHER)], "play", "verify_first"),
        ([tried("doubtful"), tried("refused", 5, OTHER)], "doubtful", "verify_first"),
        ([tried("absent", 0), tried("doubtful", 1)], "play", "play"),
        ([tried("absent", 9), tried("doubtful", 5)], "doubtful", "verify_first"),
    ],
)
def test_a_row_is_never_played_blindly_after_an_earlier_try(tries, without_verify, with_verify):
    ruled = [rule_on({"code": " 7", "note": "a"}, tries, can, NOW).then for can in (False, True)]

    assert ruled == [without_verify, with_verify]


def batch_of(rows, name="", **terms):
    source = tuple(b.SourceRow(number, {}) for number in range(rows))
    created = b.BatchCreated(name, "default", b.BatchTerms(**terms), "owner", source)
    return b.BATCHES.after(b.BATCHES.empty(name), created, NOW, "owner")


def test_time_left_follows_the_pace_since_it_last_went_on_and_its_state_stays_small():
    batch, at = batch_of(1000), NOW + timedelta(hours=5)
    batch = b.BATCHES.after(batch, b.BatchResumed("owner", 1, 3), at, "owner")
    assert batch.time_left is None

    for number in range(400):
        at += timedelta(seconds=2)
        for event in (b.RowStarted(number, 1, "task"), b.RowEnded(number, "done")):
            batch = b.BATCHES.after(batch, event, at, "batch")

    assert (batch.time_left, batch.counts.in_words) == (
        timedelta(minutes=20),
        "1,000 rows: 600 waiting, 400 done",
    )
    assert len(batch.pace) < 100


@pytest.mark.parametrize(("state", "failures"), [("doubtful", [1, 2]), ("failed", [4, 8])])
def test_one_crash_counts_as_one_failure_however_many_rows_it_hits(state, failures):
    batch, counted = batch_of(20), []
    for wave in (range(4), range(4, 8)):
        for event in (*(b.RowStarted(n, 1, "task") for n in wave), *(b.RowEnded(n, state) for n in wave)):
            batch = b.BATCHES.after(batch, event, NOW, "batch")
        counted.append(batch.failures)

    assert counted == failures


def test_batches_share_the_desktops_that_could_take_their_rows():
    machines = [
        Machine("a", Heartbeat("host", 1, 6, ()), False, 0),
        Machine("b", Heartbeat("host", 1, 2, (), labels=("gpu",)), False, 0),
        Machine("c", Heartbeat("host", 1, 50, ()), True, 0),
    ]

    def shared(*batches, slots=100):
        return {batch.name: share for batch, share in shares(batches, machines, slots)}

    big, capped = batch_of(99, "big"), batch_of(99, "capped", at_once=1)
    gpu, named = (
        batch_of(99, "gpu", options=PlayOptions(labels=("gpu",))),
        batch_of(9, "n", on_named_computer=True),
    )
    assert (shared(big), shared(big, slots=3), shared(named)) == ({"big": 8}, {"big": 3}, {"n": 1})
    assert shared(big, capped, gpu) == {"big": 5, "capped": 1, "gpu": 2}
    assert shared(big, gpu, slots=1) == {"big": 1, "gpu": 1}
