"""One task's rows as its events, at the times that they had."""

from collections.abc import Sequence
from datetime import datetime
from functools import partial
from typing import Any

from msgspec.structs import replace

from deskhand.bytebot.importing.contents import Keeper, from_json, require_fit
from deskhand.bytebot.importing.gathering import Complain, Gathering, Said, text_of
from deskhand.bytebot.importing.source import Damaged, Entry, Row, time_of
from deskhand.events import task_events as e
from deskhand.events.envelope import Recorded
from deskhand.events.imports import account_of
from deskhand.events.values import OWNER, Piece, Priority, Status
from deskhand.runtime.prose import masked
from deskhand.runtime.text import clean

SOURCE = "Bytebot"
CAUSE = "import"

_UNFINISHED = ("PENDING", "RUNNING", "IN_PROGRESS", "NEEDS_HELP", "NEEDS_REVIEW")
_WORDS, _TIMES = ("type", "control", "createdBy"), ("scheduledFor", "queuedAt", "executedAt", "completedAt")


class TaskRow:
    def __init__(self, entry: Entry, row: Row, keeper: Keeper, complain: Complain) -> None:
        self._entry, self._row, self._keeper, self._complain_of = entry, row, keeper, complain
        self._complain = partial(complain, entry)
        self.description = text_of(keeper, row, "description", self._complain)

    def history(
        self, task_id: str, brief: e.TaskCreated, gathered: Gathering, now: datetime
    ) -> list[Recorded]:
        """`brief` has what this installation gives a task. Times never go back, nor pass `now`."""
        said, row = gathered.said, self._row
        brief = replace(
            brief,
            description=self.description if self.description.strip() else "(No description.)",
            priority=self._priority(),
            run_at=time_of(row.get("scheduledFor")),
            files=tuple(gathered.files),
            files_on_desktop=True,
            details={"fileTypes": gathered.file_types},
        )
        ended_at = time_of(row.get("completedAt")) or time_of(row.get("updatedAt"))
        times = [self._entry.at, *(each.entry.at for each in said), ended_at]
        if times[0] is None:
            self._complain("It has no usable time, and takes that of its first message.")
        events = masked([brief, *_linked(said, self._complain_of), self._closing(said)], self._keeper.mask)
        history, at = list[Recorded](), min(next(filter(None, times), now), now)
        for version, (event, given) in enumerate(zip(events, times, strict=True), start=1):
            at = max(at, min(given or at, now))
            if isinstance(event, e.TaskImported):
                event = replace(event, text=account_of(history))
            history.append(Recorded(task_id, version, at, event, OWNER, CAUSE, workspace=brief.workspace))
        return history

    def _priority(self) -> Priority:
        given = self._row.get("priority") or "MEDIUM"
        if given not in Priority.__members__:
            self._complain(f"It has the unknown priority {given!r:.40}, and gets MEDIUM.")
        return Priority.__members__.get(given, Priority.MEDIUM)

    def _closing(self, said: Sequence[Said]) -> e.TaskImported:
        row, error = self._row, text_of(self._keeper, self._row, "error", self._complain)
        details = {name: row.get(name) for name in ("status", *_WORDS)}
        details |= {name: _stamp(time_of(row.get(name))) for name in _TIMES}
        closing = partial(
            e.TaskImported,
            SOURCE,
            result=self._json("result"),
            source_id=self._entry.id,
            details=details | {"model": self._json("model"), "error": error or None},
        )
        match row["status"]:
            case "COMPLETED":
                answer = _given_with(said, "completed") or _last_words(said)
                return closing(Status.COMPLETED, report=answer or f"{SOURCE} recorded no answer.")
            case "FAILED":
                reason = (
                    error or _given_with(said, "failed") or f"It failed in {SOURCE}, which kept no reason."
                )
                return closing(Status.FAILED, reason=reason, report=reason)
            case "CANCELLED":
                return closing(Status.CANCELLED, reason=f"It was cancelled in {SOURCE}.")
        if row["status"] not in _UNFINISHED:
            self._complain(f"It has the unknown status {row['status']!r:.40}, and arrives paused.")
        reason = f"It came from {SOURCE} unfinished. Check what it has done, then resume or cancel it."
        asked = _given_with(said, "needs_help") if row["status"] == "NEEDS_HELP" else ""
        return closing(Status.PAUSED, reason=f"{reason} It had asked for help: {asked}" if asked else reason)

    def _json(self, column: str) -> Any:
        try:
            require_fit(value := from_json(self._row.get(column)))
        except Damaged as damage:
            self._complain(f"Its {column} {damage}, and is left out.")
            return None
        return clean(value)


def _linked(said: Sequence[Said], complain: Complain) -> list[e.Event]:
    """Here, a summary is known by its version."""
    placed = list(enumerate(said, start=2))
    versions = {each.entry.id: version for version, each in placed if each.entry.table == "Summary"}
    through = {each.summary_id: version for version, each in placed if each.entry.table == "Message"}
    events: list[e.Event] = []
    for each in said:
        named = versions.get(each.summary_id or "")
        if each.summary_id and named is None:
            complain(each.entry, "It names a summary that its task does not have, and comes without that.")
        if isinstance(each.event, e.MessageImported):
            events.append(replace(each.event, summary=named))
        else:
            parents = (named,) if named else ()
            events.append(replace(each.event, through=through.get(each.entry.id, 1), parents=parents))
    return events


def _agents_pieces(said: Sequence[Said]) -> list[Piece]:
    """Newest first."""
    replies = (each.event for each in said if isinstance(each.event, e.MessageImported))
    passages = (passage for reply in replies if reply.role == "assistant" for passage in reply.passages)
    return [piece for passage in passages for piece in passage.pieces][::-1]


def _given_with(said: Sequence[Said], status: str) -> str:
    """What the agent wrote when it last set this status. Bytebot keeps a task's answer nowhere else."""
    for piece in _agents_pieces(said):
        if (call := piece.call) and call.name == "set_task_status" and call.input.get("status") == status:
            return str(call.input.get("description") or "")
    return ""


def _last_words(said: Sequence[Said]) -> str:
    return next((each.text for each in _agents_pieces(said) if each.kind == "text" and each.text.strip()), "")


def _stamp(at: datetime | None) -> str | None:
    return at.isoformat(timespec="milliseconds").replace("+00:00", "Z") if at else None
