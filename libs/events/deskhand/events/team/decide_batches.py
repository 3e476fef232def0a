"""What follows for a batch from a person's wish, or from the end of a row's task."""

from itertools import zip_longest

from deskhand.events.commands import Forbidden
from deskhand.events.playing import outcome_of
from deskhand.events.task import Task
from deskhand.events.team import batches as b
from deskhand.events.team.batch_views import RowView
from deskhand.events.values import Status

WITHDRAWN = "Its batch was paused, stopped or cancelled before it began."
_PURGED = "Its task was erased before the ledger had its outcome. It may have been entered."
UNSETTLED = "It was cancelled, but an earlier try may have entered it."
_KNOWN = "The application had it already, so nothing was entered."


def pause(batch: b.Batch) -> list[b.BatchEvent]:
    _require(batch, "paused", "running", "paused")
    return [b.BatchPaused()] if batch.status == "running" else []


def go_on(
    batch: b.Batch, actor: str, version: int, stop_after: int | None, *, retries: bool
) -> list[b.BatchEvent]:
    if not retries:
        _require(batch, "resumed", "running", "paused", "stopped")
    elif not batch.counts.of(*b.RETRIED):
        raise Forbidden("No row of the batch is failed, refused, doubtful or cancelled, so none is retried.")
    return [
        b.BatchResumed(actor, version, batch.terms.stop_after if stop_after is None else stop_after, retries)
    ]


def cancel(batch: b.Batch, unsettled: tuple[int, ...]) -> list[b.BatchEvent]:
    _require(batch, "cancelled", "running", "paused", "stopped", "cancelled")
    return [] if batch.status == "cancelled" else [b.BatchCancelled(unsettled)]


def delete(batch: b.Batch) -> list[b.BatchEvent]:
    if batch.active:
        raise Forbidden("The batch is at work. Cancel it, and let its open rows end.")
    return [b.BatchDeleted()]


def settle(row: RowView, actor: str, entered: bool) -> list[b.BatchEvent]:
    if row.state not in ("doubtful", "refused"):
        raise Forbidden(f"Row {row.number} is {row.state}. Only a doubtful or refused row can be settled.")
    found = "found it in the application" if entered else "found that it was not entered. A retry plays it"
    return [b.RowSettled(row.number, row.state, entered, f"{actor} {found}.")]


def _require(batch: b.Batch, done: str, *allowed: b.BatchStatus) -> None:
    if batch.status not in allowed:
        raise Forbidden(
            f"The batch is {batch.status}, so it cannot be {done}. A retry plays the rows it left."
        )


def ending_of(batch: b.Batch, number: int, task: Task) -> b.RowEnded | None:
    """None while its task may still do something."""
    play, playing = task.brief.play, task.playing
    if task.purged:
        return b.RowEnded(number, "doubtful", _PURGED)
    if play is None or playing is None or (task.reason == WITHDRAWN and not playing.starts):
        if batch.status == "cancelled" and play and play.verify_first:
            return b.RowEnded(number, "doubtful", UNSETTLED)
        return b.RowEnded(number, "cancelled" if batch.status == "cancelled" else "waiting")
    if (outcome := outcome_of(task)) is None:
        return None
    state: b.RowState = "cancelled" if outcome == "failed" and task.status is Status.CANCELLED else outcome
    reason = _KNOWN if outcome == "done" and playing.verify_first and not playing.sent else task.reason
    steps = tuple(
        b.PlayedStep(step.goal, mark) for step, mark in zip_longest(task.plan, playing.marks) if step
    )
    screenshot = playing.screenshot.sha256 if playing.screenshot else None
    return b.RowEnded(number, state, reason, play.version, steps, playing.outputs, screenshot)


def stop_if_failing(batch: b.Batch, last: b.RowEnded) -> list[b.BatchEvent]:
    """`batch` has heard of `last`."""
    limit = batch.terms.stop_after
    if batch.status != "running" or not batch.counts.waiting or not 0 < limit <= batch.failures:
        return []
    failed = "A row has" if batch.failures == 1 else f"{batch.failures} rows in a row have"
    return [b.BatchStopped(f"{failed} failed. Row {last.number}: {last.reason}")]


def states_in(text: str) -> list[b.RowState] | None:
    """None if one of them is no state."""
    known: dict[str, b.RowState] = {state: state for state in b.ROW_STATES}
    names = [name.strip().lower() for name in text.split(",") if name.strip()]
    return [known[name] for name in names] if known.keys() >= set(names) else None
