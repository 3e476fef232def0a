"""A task's events as a conversation between the person, the executor's model and its tools."""

from typing import Literal

import msgspec

from deskhand.api.summaries import reaches_of, summary_covering
from deskhand.events import task_events as e
from deskhand.events.task import Task
from deskhand.events.values import Role
from deskhand.events.views import MessageView, Page
from deskhand.llm.briefing import result_block
from deskhand.llm.transcript import Block, inline_images, load_blocks, text_block
from deskhand.store import imported, log, retention
from deskhand.store.blobs import Blobs
from deskhand.worker.tasks import Tasks

_PAGE_BYTES = 16 * 1024 * 1024
_EVENTS_AT_ONCE = 200


async def page_of_messages(tasks: Tasks, task: Task, after: int, limit: int) -> Page[MessageView]:
    messages: list[MessageView] = []
    size, reaches = 0, await reaches_of(tasks.database, task.id)
    dropped = await retention.dropped_from(tasks.database, task.id)
    while batch := await log.read(tasks.database, task.id, after, _EVENTS_AT_ONCE):
        for recorded in batch:
            if said := await _said(tasks.blobs, recorded.event, dropped):
                if len(messages) == limit or size > _PAGE_BYTES:
                    return Page(messages, str(messages[-1].version))
                summary_id = summary_covering(recorded, reaches)
                messages.append(MessageView(recorded.version, recorded.at, *said, summary_id))
                size += len(msgspec.json.encode(messages[-1]))
        after = batch[-1].version
    return Page(messages)


async def _said(
    blobs: Blobs, event: e.Event, dropped: set[str]
) -> tuple[Literal["user", "assistant"], list[Block]] | None:
    match event:
        case (
            e.TaskCreated(description=text)
            | e.MessageSent(text)
            | e.ResultRejected(text)
            | e.ApprovalRefused(text)
        ) if text.strip():
            return "user", [text_block(text)]
        case e.ModelReplied(role=Role.EXECUTOR, flaw=None, late=False):
            return "assistant", await load_blocks(blobs, event.blocks)
        case e.StepBegun(call=call):  # So that each result of a routine has its call.
            return "assistant", [{"type": "tool_use", "id": call.id, "name": call.name, "input": call.input}]
        case e.ActionFinished(result=result):
            is_kept = result.image is None or result.image.sha256 not in dropped
            return "user", await inline_images(blobs, [result_block(event, with_image=is_kept)])
        case e.MessageImported(role):
            return role, await imported.blocks_of(blobs, event, dropped)
        case _:
            return None
