"""What requests about batches may hold."""

from typing import Annotated

from msgspec import Meta

from deskhand.api.bodies import Attachment, Body, Name
from deskhand.api.routines.bodies import PlayBody

StopAfter = Annotated[int, Meta(ge=0, le=10**6, description="Failures in a row. 0 is never.")]


class NewBatch(PlayBody, frozen=True, kw_only=True):
    """`values` are the same for every row."""

    routine: Name
    file: Annotated[Attachment, Meta(description="CSV, TSV or xlsx.")]
    name: Name | None = None
    workspace: Name | None = None
    sheet: Name | None = None
    encoding: Name | None = None
    key: Annotated[str, Meta(max_length=200, description="The routine's, if null. Empty is none.")] | None = (
        None
    )
    stop_after: StopAfter | None = None
    at_once: Annotated[int, Meta(ge=1, le=10**6)] | None = None
    dry_run: bool | None = None


class GoingOn(Body, frozen=True):
    stop_after: StopAfter | None = None


class Settlement(Body, frozen=True):
    entered: Annotated[bool, Meta(description="Whether the application has the row.")]
