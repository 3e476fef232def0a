"""What the HTTP API shows of batches. These shapes are public: fields are only added."""

from datetime import datetime

from msgspec import Struct

from deskhand.events.team.batches import Batch, BatchStatus, PlayedStep, RowCounts, RowState


class RowView(Struct, frozen=True):
    number: int  # In the source file, as a spreadsheet shows it.
    values: dict[str, str]
    state: RowState
    reason: str | None = None
    attempts: int = 0
    task: str | None = None  # Of the latest attempt.
    version: int | None = None  # Of the routine.
    steps: tuple[PlayedStep, ...] = ()
    outputs: dict[str, str] = {}
    screenshot: str | None = None  # A hash among its task's blobs.


class BatchView(Struct, frozen=True):
    id: str
    name: str
    workspace: str
    routine: str
    routine_name: str
    routine_version: int  # The one that it started, or last went on, with.
    pinned: bool
    file_name: str
    columns: tuple[str, ...]
    key: str | None
    notes: tuple[str, ...]  # What reading the file took for granted.
    status: BatchStatus
    reason: str | None  # Why it is paused or stopped.
    active: bool  # Rows are open, or about to start.
    counts: RowCounts
    seconds_left: float | None
    awaiting: tuple[str, ...]  # The tasks of its rows that wait for a person.
    stop_after: int
    at_once: int | None
    runs_as: str
    version: int
    created_at: datetime
    created_by: str
    updated_at: datetime
    unsent_notice: bool = False
    dry_run: bool = False  # Nothing was saved, and a row that would be played is `waiting`.
    rows: tuple[RowView, ...] | None = None  # Only of a dry run.


def view_batch(batch: Batch, awaiting: tuple[str, ...] = ()) -> BatchView:
    terms, left = batch.terms, batch.time_left
    return BatchView(
        id=batch.id,
        name=batch.name,
        workspace=batch.workspace,
        routine=terms.routine,
        routine_name=terms.routine_name,
        routine_version=terms.version,
        pinned=terms.pinned,
        file_name=terms.file_name,
        columns=terms.columns,
        key=terms.key or None,
        notes=terms.notes,
        status=batch.status,
        reason=batch.reason,
        active=batch.active,
        counts=batch.counts,
        seconds_left=None if left is None else round(left.total_seconds(), 1),
        awaiting=awaiting,
        stop_after=terms.stop_after,
        at_once=terms.at_once,
        runs_as=batch.runs_as,
        version=batch.version,
        created_at=batch.created_at,
        created_by=batch.created_by,
        updated_at=batch.updated_at,
        unsent_notice=batch.notice is not None,
    )
