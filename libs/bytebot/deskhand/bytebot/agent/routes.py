"""The REST routes of Bytebot's agent."""

import math
from collections.abc import AsyncIterator
from typing import Any

import msgspec
from litestar import Controller, MediaType, Request, Response, Router, delete, get, patch, post
from litestar.di import Provide
from litestar.response import Stream

from deskhand.bytebot.agent import inputs, steering, views
from deskhand.bytebot.agent.gateway import Gateway, Json
from deskhand.bytebot.agent.messages import Conversation, processed
from deskhand.bytebot.agent.models import Model
from deskhand.bytebot.bodies import fields_of
from deskhand.bytebot.errors import Refusal, respond_to_refusal
from deskhand.events import commands
from deskhand.events.task import Task
from deskhand.events.team.rights import Caller
from deskhand.events.views import view_task
from deskhand.worker.tasks import Tasks

Asked = Request[Any, Any, Any]


@get("/", media_type=MediaType.TEXT)
async def hello() -> str:
    return "Hello World!"


def task_routes(gateway: Gateway, path: str) -> Router:
    return Router(
        path,
        route_handlers=[TaskRoutes, MessageRoutes],
        dependencies={"gateway": Provide(lambda: gateway, sync_to_thread=False)},
        exception_handlers={commands.Forbidden: _respond_with_400},
    )


class TaskRoutes(Controller):
    @post()
    async def create(self, request: Asked, tasks: Tasks, caller: Caller, gateway: Gateway) -> Json:
        models = gateway.models()
        view = await gateway.create(tasks, caller, *inputs.new_task(await fields_of(request), models))
        return (await views.show_all(tasks.database, [view], models.usual))[0]

    @get()
    async def list_tasks(self, request: Asked, tasks: Tasks, caller: Caller, gateway: Gateway) -> Json:
        paging, query = _paging(request), request.query_params
        listed = ",".join(query.getall("statuses", [])) or ",".join(query.getall("status", []))
        statuses = {inputs.status_named(name) for name in listed.split(",") if name.strip()}
        found, total = await views.find(tasks.database, caller.reach(), statuses, paging.start, paging.size)
        shown = await views.show_all(tasks.database, found, gateway.models().usual)
        return {"tasks": shown, "total": total, "totalPages": math.ceil(total / paging.size)}

    @get("/models")
    async def list_models(self, caller: Caller, gateway: Gateway) -> list[Model]:
        caller.require_somewhere("viewer")
        return gateway.models().listed()

    @get("/in-progress")
    async def running(self, tasks: Tasks, caller: Caller, gateway: Gateway) -> Json | None:
        found, _ = await views.find(tasks.database, caller.reach(), ["RUNNING"], 0, 1)
        return next(iter(await views.show_all(tasks.database, found, gateway.models().usual)), None)

    @get("/{id:str}")
    async def get_task(self, tasks: Tasks, caller: Caller, gateway: Gateway, id: str) -> Json:
        task = await steering.existing(tasks, caller, id, "viewer")
        conversation = await Conversation.of(tasks, gateway, id, pictures=False)
        messages = [message async for message in conversation.messages()]
        return await _with_files(tasks, gateway, task) | {"messages": messages}

    @patch("/{id:str}")
    async def change(self, request: Asked, tasks: Tasks, caller: Caller, gateway: Gateway, id: str) -> Json:
        task = await steering.existing(tasks, caller, id)
        change = inputs.checked(await fields_of(request), inputs.Change)
        if change.status:
            now = (await _shown(tasks, gateway, task))["status"]
            task = await steering.set_status(tasks, task, now, inputs.status_named(change.status))
        if change.priority:
            task = await steering.command(tasks, task, commands.Prioritise(change.priority))
        return await _shown(tasks, gateway, task)

    @delete("/{id:str}")
    async def delete_task(self, tasks: Tasks, caller: Caller, id: str) -> None:
        await steering.command(tasks, await steering.existing(tasks, caller, id), commands.Delete())

    @post("/{id:str}/takeover", status_code=200)
    async def take_over(self, tasks: Tasks, caller: Caller, gateway: Gateway, id: str) -> Json:
        task = await steering.existing(tasks, caller, id)
        return await _shown(tasks, gateway, await steering.take_over(tasks, task))

    @post("/{id:str}/resume", status_code=200)
    async def resume(self, tasks: Tasks, caller: Caller, gateway: Gateway, id: str) -> Json:
        task = await steering.existing(tasks, caller, id)
        return await _shown(tasks, gateway, await steering.resume(tasks, task))

    @post("/{id:str}/cancel", status_code=200)
    async def cancel(self, tasks: Tasks, caller: Caller, gateway: Gateway, id: str) -> Json:
        task = await steering.existing(tasks, caller, id)
        return await _shown(tasks, gateway, await steering.cancel(tasks, task))


class MessageRoutes(Controller):
    path = "/{id:str}/messages"

    @post()
    async def say(self, request: Asked, tasks: Tasks, caller: Caller, gateway: Gateway, id: str) -> Json:
        task = await steering.existing(tasks, caller, id)
        new = inputs.checked(await fields_of(request), inputs.NewMessage)
        if not (text := new.message or new.content).strip():
            raise Refusal(400, "message: it is missing or empty. Say it in words.")
        return await _with_files(tasks, gateway, await gateway.say(tasks, task, text))

    @get(["/", "/raw"])
    async def raw(self, request: Asked, tasks: Tasks, caller: Caller, gateway: Gateway, id: str) -> Stream:
        return Stream(_array(await _page(request, tasks, caller, gateway, id)), media_type=MediaType.JSON)

    @get("/processed")
    async def grouped(
        self, request: Asked, tasks: Tasks, caller: Caller, gateway: Gateway, id: str
    ) -> Stream:
        return Stream(_groups(await _page(request, tasks, caller, gateway, id)), media_type=MediaType.JSON)


def _paging(request: Asked) -> inputs.Paging:
    return inputs.checked(dict(request.query_params), inputs.Paging)


async def _shown(tasks: Tasks, gateway: Gateway, task: Task) -> Json:
    return (await views.show_all(tasks.database, [view_task(task)], gateway.models().usual))[0]


async def _with_files(tasks: Tasks, gateway: Gateway, task: Task) -> Json:
    return await _shown(tasks, gateway, task) | {"files": await views.files_of(tasks.blobs, task)}


async def _page(
    request: Asked, tasks: Tasks, caller: Caller, gateway: Gateway, id: str
) -> AsyncIterator[Json]:
    paging = _paging(request)
    is_seen = await steering.seen(tasks, caller, id)
    conversation = await Conversation.of(tasks, gateway, id, pictures=True) if is_seen else None

    async def messages() -> AsyncIterator[Json]:
        if conversation:
            async for message in conversation.messages(paging.start, paging.size):
                yield message

    return messages()


async def _array(messages: AsyncIterator[Json]) -> AsyncIterator[bytes]:
    before = b"["
    async for message in messages:
        yield before + msgspec.json.encode(message)
        before = b","
    yield b"]" if before == b"," else b"[]"


async def _groups(messages: AsyncIterator[Json]) -> AsyncIterator[bytes]:
    """Written by hand, since one group may be the whole page, with all of its screenshots."""
    group = None
    async for raw in messages:
        message = processed(raw)
        own = {"role": message["role"], "take_over": message.get("take_over", False)}
        opening = (b"]}," if group else b"[") + msgspec.json.encode(own)[:-1] + b',"messages":['
        yield (b"," if own == group else opening) + msgspec.json.encode(message)
        group = own
    yield b"]}]" if group else b"[]"


def _respond_with_400(request: Asked, error: Exception) -> Response[Json]:
    return respond_to_refusal(request, Refusal(400, str(error)))
