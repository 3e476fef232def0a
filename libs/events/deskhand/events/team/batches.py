"""A batch: a routine played once for each row of a file.

Its state only counts the rows. What became of each is in the ledger, a projection of the same events.
"""

from datetime import datetime, timedelta
from typing import Literal, assert_never, get_args

from msgspec import Struct
from msgspec.structs import replace

from deskhand.events.team.records import Record, Stream
from deskhand.events.team.routines import PlayOptions
from deskhand.events.values import Mark

BatchStatus = Literal["running", "paused", "stopped", "cancelled", "finished"]
RowState = Literal["waiting", "running", "done", "skipped", "failed", "refused", "doubtful", "cancelled"]

ROW_STATES: tuple[RowState, ...] = get_args(RowState)
RETRIED: tuple[RowState, ...] = ("failed", "refused", "doubtful", "cancelled")
_FAILURES: tuple[RowState, ...] = ("failed", "refused", "doubtful")
_PACED_BY = 50
_RESTORED = (
    "It was restored from a backup, and its rows may have been entered since. "
    "If you resume it, each is verified first, or else marked for a person."
)


class SourceRow(Struct, frozen=True):
    number: int  # As a spreadsheet shows it.
    values: dict[str, str]


class BatchTerms(Struct, frozen=True):
    routine: str = ""  # An id.
    routine_name: str = ""
    version: int = 0  # The one that it started, or last went on, with.
    pinned: bool = False  # Else it follows that version's repairs.
    file_name: str = ""
    columns: tuple[str, ...] = ()  # The routine's parameters.
    key: str = ""
    stop_after: int = 3  # Failures in a row. 0 is never.
    at_once: int | None = None
    options: PlayOptions = PlayOptions()  # With ids for names.
    on_named_computer: bool = False
    notify: bool = False
    notes: tuple[str, ...] = ()  # What reading the file took for granted.


class PlayedStep(Struct, frozen=True):
    goal: str
    mark: Mark | None  # None if the row did not get past it.


class BatchCreated(Struct, frozen=True, tag="batch_created"):
    name: str
    workspace: str
    terms: BatchTerms
    runs_as: str
    rows: tuple[SourceRow, ...]


class RowStarted(Struct, frozen=True, tag="row_started"):
    """It is in the log before its task is, so that any scheduler can finish the job."""

    number: int
    attempt: int
    task: str


class RowEnded(Struct, frozen=True, tag="row_ended"):
    """`waiting` if its task was withdrawn before it began."""

    number: int
    state: RowState
    reason: str | None = None
    version: int | None = None  # Of the routine.
    steps: tuple[PlayedStep, ...] = ()
    outputs: dict[str, str] = {}
    screenshot: str | None = None  # A hash. The picture is its task's, and goes when that does.


class RowPassed(Struct, frozen=True, tag="row_passed"):
    """It was not played."""

    number: int
    state: Literal["skipped", "failed", "doubtful"]
    reason: str


class RowSettled(Struct, frozen=True, tag="row_settled"):
    """A person has looked in the application."""

    number: int
    was: RowState
    entered: bool
    reason: str


class BatchPaused(Struct, frozen=True, tag="batch_paused"):
    pass


class BatchStopped(Struct, frozen=True, tag="batch_stopped"):
    reason: str


class BatchResumed(Struct, frozen=True, tag="batch_resumed"):
    runs_as: str
    version: int  # Of the routine.
    stop_after: int
    retries: bool = False  # Its rows that were neither done nor skipped wait again.


class BatchCancelled(Struct, frozen=True, tag="batch_cancelled"):
    doubtful: tuple[int, ...] = ()  # Waiting rows that an earlier try may have entered.


class BatchRested(Struct, frozen=True, tag="batch_rested"):
    """No row is open, none is to start, and its desktops are given up."""


class BatchNoticeTried(Struct, frozen=True, tag="batch_notice_tried"):
    delivered: tuple[str, ...] = ()
    failures: tuple[str, ...] = ()
    retry_at: datetime | None = None


class BatchRestored(Struct, frozen=True, tag="batch_restored"):
    """Any row that was not done at the time of the backup may have been entered since."""


class BatchDeleted(Struct, frozen=True, tag="batch_deleted"):
    pass


RowEvent = RowStarted | RowEnded | RowPassed | RowSettled
BatchEvent = (
    BatchCreated
    | RowEvent
    | BatchPaused
    | BatchStopped
    | BatchResumed
    | BatchCancelled
    | BatchRested
    | BatchNoticeTried
    | BatchRestored
    | BatchDeleted
)


class RowCounts(Struct, frozen=True):
    total: int = 0
    waiting: int = 0
    running: int = 0
    done: int = 0
    skipped: int = 0
    failed: int = 0
    refused: int = 0
    doubtful: int = 0
    cancelled: int = 0

    def of(self, *states: RowState) -> int:
        return sum(getattr(self, state) for state in states)

    @property
    def in_words(self) -> str:
        parts = [f"{self.of(state):,} {state}" for state in ROW_STATES if self.of(state)]
        return f"{self.total:,} {'row' if self.total == 1 else 'rows'}: {', '.join(parts)}"

    def moved(self, old: RowState, new: RowState, count: int | None = None) -> "RowCounts":
        count = self.of(old) if count is None else count
        left = replace(self, **{str(old): self.of(old) - count})
        return replace(left, **{str(new): left.of(new) + count})


class BatchNotice(Struct, frozen=True):
    version: int
    at: datetime
    due: datetime
    tries: int = 0
    delivered: tuple[str, ...] = ()


class Batch(Record, frozen=True, kw_only=True):
    terms: BatchTerms = BatchTerms()
    runs_as: str = ""
    status: BatchStatus = "finished"
    reason: str | None = None
    active: bool = False  # A scheduler has something to do for it.
    counts: RowCounts = RowCounts()
    failures: int = 0  # In a row.
    beside_doubt: int = 0  # Rows still open that were so when one ended in doubt. One crash hits them all.
    pace: tuple[datetime, ...] = ()  # When it last went on, and when its latest rows ended.
    notice: BatchNotice | None = None

    @property
    def unique_as(self) -> None:
        return None

    @property
    def uses(self) -> tuple[str, ...]:
        named = (self.terms.routine, self.terms.options.computer, self.terms.options.bot)
        return tuple(filter(None, named)) if self.active or self.counts.waiting else ()

    @property
    def due_at(self) -> datetime | None:
        if self.active:
            return self.created_at
        return self.notice.due if self.notice else None

    @property
    def time_left(self) -> timedelta | None:
        if self.status != "running" or len(self.pace) < 2:
            return None
        return (self.pace[-1] - self.pace[0]) / (len(self.pace) - 1) * self.counts.of("waiting", "running")


def evolve_batch(batch: Batch, event: BatchEvent) -> Batch:
    counts = batch.counts
    match event:
        case BatchCreated(name, workspace, terms, runs_as, rows):
            counts = RowCounts(total=len(rows), waiting=len(rows))
            return _running(
                replace(batch, name=name, workspace=workspace, terms=terms, counts=counts), runs_as
            )
        case RowStarted():
            return replace(batch, counts=counts.moved("waiting", "running", 1))
        case RowEnded(state=state):
            return _row_ended(replace(batch, counts=counts.moved("running", state, 1)), state)
        case RowPassed(state=state):
            return replace(batch, counts=counts.moved("waiting", state, 1))
        case RowSettled(was=was, entered=entered):
            return replace(batch, counts=counts.moved(was, "done" if entered else "failed", 1))
        case BatchPaused():
            return replace(batch, status="paused", reason="A person paused it.")
        case BatchStopped(reason):
            return replace(batch, status="stopped", reason=reason)
        case BatchResumed(runs_as, version, stop_after, retries):
            for state in RETRIED if retries else ():
                counts = counts.moved(state, "waiting")
            terms = replace(batch.terms, version=version, stop_after=stop_after)
            return _running(replace(batch, counts=counts, terms=terms), runs_as)
        case BatchCancelled(doubtful):
            counts = counts.moved("waiting", "doubtful", len(doubtful))
            return replace(
                batch,
                status="cancelled",
                reason=None,
                notice=None,
                counts=counts.moved("waiting", "cancelled"),
            )
        case BatchRested():
            return _rested(batch)
        case BatchNoticeTried(delivered, _, retry_at):
            if (notice := batch.notice) is None or retry_at is None:
                return replace(batch, notice=None)
            notice = replace(notice, due=retry_at, tries=notice.tries + 1)
            return replace(batch, notice=replace(notice, delivered=notice.delivered + delivered))
        case BatchRestored():
            batch = replace(batch, counts=counts.moved("running", "waiting"), active=False, notice=None)
            if batch.counts.waiting:
                return replace(batch, status="paused", reason=_RESTORED)
            return replace(batch, status="finished") if batch.status == "running" else batch
        case BatchDeleted():
            return replace(batch, deleted=True, notice=None)
        case _:
            assert_never(event)


def _running(batch: Batch, runs_as: str) -> Batch:
    batch = replace(batch, status="running", reason=None, active=True, runs_as=runs_as)
    return replace(batch, failures=0, pace=(batch.updated_at,), notice=None)


def _row_ended(batch: Batch, state: RowState) -> Batch:
    is_same_crash = state == "doubtful" and batch.beside_doubt > 0
    is_new_doubt = state == "doubtful" and not is_same_crash
    batch = replace(
        batch, beside_doubt=batch.counts.running if is_new_doubt else max(batch.beside_doubt - 1, 0)
    )
    if is_same_crash or (state != "done" and state not in _FAILURES):
        return batch
    failures = 0 if state == "done" else batch.failures + 1
    return replace(batch, failures=failures, pace=(*batch.pace[-_PACED_BY:], batch.updated_at))


def _rested(batch: Batch) -> Batch:
    if batch.status != "cancelled" and not batch.counts.waiting:
        batch = replace(batch, status="finished", reason=None)
    is_news = batch.terms.notify and batch.status in ("finished", "stopped")
    notice = BatchNotice(batch.version, batch.updated_at, batch.updated_at) if is_news else None
    return replace(batch, active=False, notice=notice)


BATCHES: Stream[Batch, BatchEvent] = Stream("batch", Batch, BatchEvent, evolve_batch)
