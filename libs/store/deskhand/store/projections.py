"""The rows that follow from a task's state. An append and a rebuild write them in the same way."""

from collections.abc import Iterable

import msgspec

from deskhand.events.envelope import Recorded, blobs_in
from deskhand.events.keeping import pictured_since
from deskhand.events.memory import is_remembering
from deskhand.events.owed import Duty, owed, queue_rank
from deskhand.events.task import Task
from deskhand.events.task_events import ScreenshotsDropped
from deskhand.events.team.entries import trimmed
from deskhand.events.values import DEFAULT
from deskhand.events.views import view_task
from deskhand.store import spending

# The WITH clauses of one statement.
WRITES = f"""
    task_row AS (
        INSERT INTO tasks VALUES (
            %(id)s, %(version)s, %(status)s, %(created_at)s, %(deleted)s, %(has_slot)s, %(machine)s,
            %(computer)s, %(epoch)s, %(on_screen)s, %(wants_computer)s, %(labels)s::jsonb,
            %(queue_rank)s, %(not_before)s, %(lacks_computer)s, %(view)s::jsonb,
            %(spare_since)s, %(shows_preview)s, %(workspace)s, %(bot)s, %(session)s, %(asked_by)s,
            %(remembering_since)s, %(pictured_since)s, %(routine)s, %(batch)s, %(keys)s::jsonb
        )
        ON CONFLICT (id) DO UPDATE SET
            version = excluded.version, status = excluded.status, deleted = excluded.deleted,
            has_slot = excluded.has_slot, machine = excluded.machine, computer = excluded.computer,
            epoch = excluded.epoch, queue_rank = excluded.queue_rank, not_before = excluded.not_before,
            on_screen = excluded.on_screen, wants_computer = excluded.wants_computer,
            lacks_computer = excluded.lacks_computer, view = excluded.view,
            spare_since = excluded.spare_since, shows_preview = excluded.shows_preview,
            workspace = excluded.workspace, remembering_since = excluded.remembering_since,
            pictured_since = excluded.pictured_since
    ),
    searchable AS (INSERT INTO task_texts SELECT %(id)s, %(text)s WHERE %(text)s::text IS NOT NULL),
    settled AS (DELETE FROM owed_work WHERE stream_id = %(id)s AND NOT %(owed)s::jsonb ? role),
    owing AS (
        INSERT INTO owed_work
        SELECT %(id)s, key, value ->> 0, (value ->> 1)::timestamptz FROM jsonb_each(%(owed)s::jsonb)
        ON CONFLICT (stream_id, role) DO UPDATE SET key = excluded.key, due_at = excluded.due_at
    ),
    referenced AS (
        INSERT INTO blob_refs SELECT %(id)s, jsonb_array_elements_text(%(blobs)s::jsonb)
        ON CONFLICT DO NOTHING
    ),
    dropped AS (
        DELETE FROM blob_refs WHERE (%(deleted)s OR %(drops)s) AND stream_id = %(id)s
            AND (%(deleted)s OR sha256 IN (SELECT jsonb_array_elements_text(%(dropped)s::jsonb)))
    ),
    {spending.WRITE}
"""


def params(task: Task, added: Iterable[Recorded]) -> dict[str, object]:
    """For `WRITES`, where `added` are the events of `task` that are not projected yet."""
    added, work, lease, play = list(added), owed(task), task.lease, task.brief.play
    # The queue is an index that the scheduler reads for itself, so the sweeper need not offer it.
    admission = next((piece for piece in work if piece.duty is Duty.ADMIT), None)
    offers = {piece.role: [piece.key, piece.not_before or task.updated_at] for piece in work - {admission}}
    blobs, dropped = _references([] if task.deleted else added)
    is_spare = lease is not None and lease.kind != "attached" and (lease.closing or task.shows_preview)
    return {
        "id": task.id,
        "version": task.version,
        "status": task.status.value,
        "created_at": task.created_at,
        "deleted": task.deleted,
        "has_slot": task.has_slot,
        "machine": lease.machine if lease else None,
        "computer": lease.computer if lease else None,
        "epoch": lease.epoch if lease else None,
        "on_screen": lease is not None and lease.kind == "attached",
        "wants_computer": task.brief.computer.id if task.brief.computer and not task.status.ended else None,
        "labels": _json(task.brief.labels),
        "queue_rank": queue_rank(task) if admission else None,
        "not_before": admission.not_before if admission else None,
        "lacks_computer": task.lacks_computer,
        "view": _json(view_task(task)),
        "spare_since": task.waiting_since if is_spare else None,
        "shows_preview": task.shows_preview,
        "workspace": task.workspace,
        "bot": task.brief.bot.id if task.brief.bot else DEFAULT,
        "session": task.brief.session,
        "asked_by": task.brief.asked_by,
        "remembering_since": task.waiting_since if task.brief.session and is_remembering(task) else None,
        "spent": _json(spending.rows(added)),
        "text": f"{task.brief.title or ''}\n{task.brief.description}" if added[0].version == 1 else None,
        "owed": _json(offers),
        "blobs": _json(sorted(blobs)),
        "drops": bool(dropped),
        "dropped": _json(sorted(dropped)),
        "pictured_since": pictured_since(task),
        "routine": play and play.routine,
        "batch": play.row.batch if play and play.row else None,
        "keys": _json({play.routine: trimmed(play.values)}) if play and not play.row else None,
    }


def _references(added: list[Recorded]) -> tuple[set[str], set[str]]:
    """The blobs that these events keep, and those that they let go."""
    kept, dropped = set[str](), set[str]()
    for each in added:
        kept.update(blob.sha256 for blob in blobs_in(each.event))
        if isinstance(each.event, ScreenshotsDropped):
            kept.difference_update(each.event.hashes)
            dropped.update(each.event.hashes)
    return kept, dropped - kept


def _json(value: object) -> str:
    return msgspec.json.encode(value).decode()
