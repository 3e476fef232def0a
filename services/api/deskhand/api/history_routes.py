"""What has happened to a task: as events, live, as a conversation, and as the model's requests."""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import suppress
from typing import Annotated, Any, cast

import msgspec
from litestar import Controller, Response, get
from litestar.exceptions import NotFoundException
from litestar.params import Parameter
from litestar.response import Stream

from deskhand.api.dropped import pictures_of, request_gone
from deskhand.api.lookup import MAX_PAGE, Cursor, Limit, TaskId, existing, position
from deskhand.api.messages import page_of_messages
from deskhand.api.summaries import summaries_of
from deskhand.bus import stream
from deskhand.events.owed import is_over
from deskhand.events.team.rights import Caller
from deskhand.events.views import (
    CALL_EVENTS,
    EventView,
    MessageView,
    ModelCallView,
    Page,
    SummaryView,
    view_event,
    view_model_call,
)
from deskhand.llm.transcript import rebuild_request, rebuild_requests
from deskhand.runtime.errors import Unavailable
from deskhand.store import excerpts, log, retention
from deskhand.worker.tasks import Tasks

_KEEPALIVE_S = 3.0


class HistoryRoutes(Controller):
    path = "/tasks/{id:str}"
    tags = ("History",)

    @get("/events", summary="List a task's events")
    async def list_events(
        self, tasks: Tasks, id: TaskId, limit: Limit = MAX_PAGE, cursor: Cursor = None
    ) -> Page[EventView]:
        await existing(tasks, id)
        limit = min(limit, MAX_PAGE)
        found = await log.read(tasks.database, id, position(cursor), limit + 1)
        more = str(found[limit - 1].version) if len(found) > limit else None
        return Page([view_event(recorded) for recorded in found[:limit]], more)

    @get("/stream", media_type="text/event-stream", summary="Follow a task's events until it is over")
    async def follow_events(
        self,
        tasks: Tasks,
        caller: Caller,
        id: TaskId,
        last: Annotated[str | None, Parameter(header="Last-Event-ID", description="A version.")] = None,
    ) -> Stream:
        await existing(tasks, id)
        headers = {"Cache-Control": "no-cache", "X-Accel-Buffering": "no"}
        events = _server_sent(tasks, caller, id, position(last, "Last-Event-ID"))
        return Stream(events, media_type="text/event-stream", headers=headers)

    @get("/messages", summary="List the conversation, in Anthropic content blocks")
    async def list_messages(
        self, tasks: Tasks, id: TaskId, limit: Limit = 200, cursor: Cursor = None
    ) -> Page[MessageView]:
        return await page_of_messages(
            tasks, await existing(tasks, id), position(cursor), min(limit, MAX_PAGE)
        )

    @get("/summaries", summary="List the summaries that stand in for earlier messages")
    async def list_summaries(
        self, tasks: Tasks, id: TaskId, limit: Limit = 200, cursor: Cursor = None
    ) -> Page[SummaryView]:
        await existing(tasks, id)
        limit = min(limit, MAX_PAGE)
        found = await summaries_of(tasks.database, id, position(cursor), limit + 1)
        return Page(found[:limit], found[limit - 1].id if len(found) > limit else None)

    @get("/calls", summary="List each model call, with its tokens and cost")
    async def list_model_calls(
        self, tasks: Tasks, id: TaskId, limit: Limit = MAX_PAGE, cursor: Cursor = None
    ) -> Page[ModelCallView]:
        await existing(tasks, id)
        limit = min(limit, MAX_PAGE)
        found = await excerpts.of_types(tasks.database, id, CALL_EVENTS, position(cursor), limit + 1)
        more = str(found[limit - 1].version) if len(found) > limit else None
        return Page([view_model_call(recorded) for recorded in found[:limit]], more)

    @get(
        "/requests", media_type="application/x-ndjson", summary="Rebuild each model request that got a reply"
    )
    async def replay_requests(self, tasks: Tasks, id: TaskId) -> Stream:
        await existing(tasks, id)
        if await retention.dropped_from(tasks.database, id):
            raise request_gone()
        bodies = rebuild_requests(tasks.blobs, await log.read(tasks.database, id))
        return Stream((body + b"\n" async for body in bodies), media_type="application/x-ndjson")

    @get("/requests/{version:int}", summary="Rebuild the model request that got the reply at this version")
    async def replay_request(
        self,
        tasks: Tasks,
        id: TaskId,
        version: Annotated[int, Parameter(description="Of a `model_replied`.")],
    ) -> Response[dict[str, Any]]:
        await existing(tasks, id)
        replies = await excerpts.of_types(tasks.database, id, ["model_replied"])
        if pictures_of(replies, version) & await retention.dropped_from(tasks.database, id):
            raise request_gone()
        if (body := await rebuild_request(tasks.blobs, replies, version)) is None:
            raise NotFoundException(
                f"Event {version} is not a model's reply. GET /api/v1/tasks/{id}/calls lists them."
            )
        return Response(cast(dict[str, Any], body), media_type="application/json")  # Bytes go as they are.


async def _server_sent(tasks: Tasks, caller: Caller, task_id: str, version: int) -> AsyncGenerator[bytes]:
    # If the database goes, the stream ends, and the client comes back from its last version.
    with suppress(Unavailable):
        async with stream.watching(tasks.bus, task_id) as changed:
            while True:
                changed.clear()
                task = await tasks.load(task_id)
                if not caller.may("viewer", task.workspace):
                    return  # It has been moved.
                while version < task.version:
                    count = min(task.version - version, MAX_PAGE)
                    for recorded in await log.read(tasks.database, task_id, version, count):
                        version = recorded.version
                        yield b"id: %d\ndata: %b\n\n" % (version, msgspec.json.encode(view_event(recorded)))
                if is_over(task):
                    return
                with tasks.versions.watching(task_id, task.version, changed):
                    while not await _is_set_soon(changed):
                        yield b": still here\n\n"


async def _is_set_soon(changed: asyncio.Event) -> bool:
    with suppress(TimeoutError):
        async with asyncio.timeout(_KEEPALIVE_S):
            await changed.wait()
    return changed.is_set()
