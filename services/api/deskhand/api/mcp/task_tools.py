"""Tools that create, follow and steer tasks, each by way of the HTTP route that does the same."""

import asyncio
import base64
import mimetypes
import time
from contextlib import suppress
from typing import Any
from urllib.parse import quote

import msgspec

from deskhand.api.bodies import Body
from deskhand.api.lookup import well_formed
from deskhand.api.mcp import task_inputs as inputs
from deskhand.api.mcp.own_api import OwnApi
from deskhand.api.mcp.tools import Answer, File, Progress, Tool
from deskhand.bus import stream
from deskhand.events.values import Call, Status
from deskhand.store import vault
from deskhand.tools.catalog import BadCall, convert
from deskhand.worker.tasks import Tasks

WAIT = "wait_for_task"

_MAX_FILE_BYTES, _PAGE_CHARS = 5 * 2**20, 50_000
_RECHECK_S = 3.0  # A message from the bus ends it sooner.
_IN_A_LIST = ("id", "title", "status", "reason", "workspace", "bot_name", "session", "created_at")
_ASKS = "the plan, actions or result in a task's `approval`."
_TOOLS: dict[str, tuple[type[Body], str]] = {
    "create_task": (inputs.Create, f"Give a task to an agent with a computer. Then call {WAIT}."),
    WAIT: (
        inputs.Wait,
        "Wait until a task has ended or needs an answer, and get it. If `timed_out` is true, call again.",
    ),
    "get_task": (
        inputs.OfTask,
        "Get a task: its status, plan, report, result, cost, and the `reason` it waits.",
    ),
    "list_tasks": (inputs.ListTasks, "List tasks, newest first."),
    "message_task": (
        inputs.Say,
        "Steer a running task, answer its question, or follow up on a finished one.",
    ),
    "pause_task": (inputs.OfTask, "Stop a task until it is resumed."),
    "resume_task": (inputs.Resume, "Let a task go on, if need be with a larger budget or another model."),
    "cancel_task": (inputs.OfTask, "End a task for good."),
    "approve_task": (inputs.Approve, f"Approve {_ASKS} That is meant for a person: ask yours first."),
    "reject_task": (inputs.Reject, f"Refuse {_ASKS}"),
    "list_task_files": (inputs.OfTask, "List a task's result files, with their sizes."),
    "read_task_file": (inputs.ReadFile, "Read a result file of up to 5 MiB: text, a picture or other bytes."),
    "list_bots": (inputs.ListBots, "List the bots that can be given a task, and what each is for."),
    "list_workspaces": (inputs.Listed, "List the workspaces, with their quotas and what they use."),
}
_READING = ("get_", "list_", "read_", "wait_")


class TaskTools:
    instructions = (
        f"deskhand runs tasks on computers of its own. Call create_task, then {WAIT} until it has ended, and "
        "read its `report` and files. A task in NEEDS_HELP or NEEDS_REVIEW says why in `reason`."
    )

    def __init__(self, tasks: Tasks, api: OwnApi) -> None:
        self._tasks, self._api = tasks, api

    async def tools(self) -> list[Tool]:
        return [
            Tool(name, description, inputs.schema_of(kind), name.startswith(_READING))
            for name, (kind, description) in _TOOLS.items()
        ]

    async def call(self, name: str, arguments: dict[str, Any], progress: Progress) -> Answer:
        if name not in _TOOLS:
            raise BadCall(f"There is no tool {name}. Use one of: {', '.join(_TOOLS)}.")
        arguments = {field: value for field, value in arguments.items() if value is not None}
        given = convert(Call(id="", name=name, input=arguments), _TOOLS[name][0], arguments)
        if isinstance(given, inputs.ReadFile):
            return await self._read(given)
        if isinstance(given, inputs.Wait):
            return Answer(fields=await self._wait(given, progress))
        return Answer(fields=await self._forward(name, msgspec.to_builtins(given)))

    async def _forward(self, name: str, fields: dict[str, Any]) -> dict[str, Any]:
        api, key = self._api, fields.pop("idempotency_key", None)
        task = _path_of(fields.pop("task_id")) if "task_id" in fields else ""
        match name:
            case "create_task":
                texts = (fields.pop("text_files") or {}).items()
                files = [
                    {"name": name, "base64": base64.b64encode(text.encode()).decode()} for name, text in texts
                ]
                return await api.post("/tasks", fields | {"files": [*(fields["files"] or ()), *files]}, key)
            case "list_tasks":
                page = await api.get("/tasks", **fields)
                return page | {"items": [_in_short(each) for each in page["items"]]}
            case "list_bots" | "list_workspaces":
                return await api.get(f"/{name.removeprefix('list_')}", **fields)
            case "get_task":
                return await api.get(task)
            case "list_task_files":
                return await api.get(f"{task}/files")
            case "message_task":
                return await api.post(f"{task}/messages", fields, key)
            case _:
                return await api.post(f"{task}/{name.removesuffix('_task')}", fields)

    async def _wait(self, wait: inputs.Wait, progress: Progress) -> dict[str, Any]:
        path, started = _path_of(wait.task_id), time.monotonic()
        async with stream.watching(self._tasks.bus, wait.task_id) as changed:
            while True:
                changed.clear()
                task = await self._api.get(path)
                status, waited_s = Status(task["status"]), time.monotonic() - started
                has_stopped = status.ended or status.waits_for_person
                if has_stopped or waited_s >= wait.timeout_s:
                    return task | {"timed_out": not has_stopped}
                await progress(waited_s, _standing(task))
                with suppress(TimeoutError):
                    await asyncio.wait_for(changed.wait(), min(_RECHECK_S, wait.timeout_s - waited_s))

    async def _read(self, wanted: inputs.ReadFile) -> Answer:
        folder = f"{_path_of(wanted.task_id)}/files"
        sizes = {file["name"]: file["size"] for file in (await self._api.get(folder))["items"]}
        if wanted.name not in sizes:
            raise BadCall(f"The task has no result named {wanted.name}. list_task_files lists them.")
        path = f"{folder}/{quote(wanted.name)}"
        if sizes[wanted.name] > _MAX_FILE_BYTES:
            raise BadCall(f"It is over 5 MiB. Download it, with your token, from {self._api.address(path)}")
        workspace = (await self._api.get(_path_of(wanted.task_id)))["workspace"]
        data = (await vault.mask_in(self._tasks.database, workspace)).data(await self._api.download(path))
        with suppress(UnicodeDecodeError):
            if b"\0" not in data:
                return Answer(_page(data.decode("utf-8-sig"), wanted.offset))
        media_type = mimetypes.guess_type(wanted.name)[0] or "application/octet-stream"
        return Answer(file=File(data, media_type, self._api.address(path)))


def _path_of(task_id: str) -> str:
    return f"/tasks/{well_formed(task_id)}"


def _in_short(task: dict[str, Any]) -> dict[str, Any]:
    return {name: task[name] for name in _IN_A_LIST} | {"description": task["description"][:200]}


def _standing(task: dict[str, Any]) -> str:
    plan, step = task["plan"], task["plan_step"]
    if task["reason"] or not 0 <= step < len(plan):
        return str(task["reason"] or task["status"])
    return f"Step {step + 1} of {len(plan)}: {plan[step]['goal']}"


def _page(text: str, offset: int) -> str:
    end = offset + _PAGE_CHARS
    more = f"\n[{len(text) - end} more characters. Go on with offset {end}.]" if end < len(text) else ""
    return text[offset:end] + more
