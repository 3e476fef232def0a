"""One call of an outside tool. It is sent at most once."""

import asyncio
from typing import Any

from msgspec.structs import replace

from deskhand.events.task import Task
from deskhand.events.team.servers import Server
from deskhand.events.values import Call, Result
from deskhand.executor.once import once
from deskhand.executor.outside.sessions import SESSIONS, Key
from deskhand.executor.outside.sources import servers_of
from deskhand.llm.chat_request import UNREADABLE
from deskhand.runtime.text import clean, shorten
from deskhand.store import vault
from deskhand.tools.catalog import BadCall, fields_of
from deskhand.tools.names import OUTSIDE, PYTHON, outside_name
from deskhand.tools.outside.values import Lost, Rejected, Unusable, told_as
from deskhand.worker.interruption import Interrupted, unless_interrupted
from deskhand.worker.tasks import Tasks

_TOLD_CHARS, _KEPT_BYTES = 16_000, 1_000_000
_NOT_REPEATED = "It may or may not have taken effect, and has not been repeated. Check before you call again."
_STOPPED_BEFORE = Result("not_run", "Not executed: a person stopped the task.")


async def call_outside(tasks: Tasks, task: Task, index: int, call: Call) -> Result:
    fields_of(call)  # It refuses one that is too large.
    if UNREADABLE in call.input:
        raise BadCall(f"The input of {call.name} is not a JSON object. Correct it and call again.")
    return await once(tasks, task, index, _OutsideCall(tasks, task, call).make)


class _OutsideCall:
    def __init__(self, tasks: Tasks, task: Task, call: Call) -> None:
        self._tasks, self._task, self._call = tasks, task, call

    async def make(self) -> Result:
        tasks, task = self._tasks, self._task
        servers = {each.name: each for each in await servers_of(tasks.database, task)}
        if (server := servers.get(self._call.name.partition(OUTSIDE)[0])) is None:
            return self._no_such_tool()
        key = Key(server.id, task.id)
        with SESSIONS.using(key):
            result = await self._send(key, server)
        text = (await vault.mask_in(tasks.database, task.workspace)).text(clean(result.text))
        whole = await tasks.blobs.put(text.encode()[:_KEPT_BYTES]) if len(text) > _TOLD_CHARS else None
        return replace(result, text=shorten(text, _TOLD_CHARS), output=whole)

    async def _send(self, key: Key, server: Server) -> Result:
        tasks, task, call = self._tasks, self._task, self._call
        try:
            session, tools = await unless_interrupted(
                tasks, task, SESSIONS.reach(tasks.database, key, server)
            )
        except Interrupted:
            return _STOPPED_BEFORE
        except Unusable as error:
            return Result("failed", f"Not run. {told_as(server)} cannot be used: {error}.")
        tool = next((each for each in tools if outside_name(server.name, each.name) == call.name), None)
        if tool is None:
            return self._no_such_tool()
        if tool.problem and server.id == PYTHON:
            return Result("failed", f"Not run. {tool.problem}")
        try:
            answer = await unless_interrupted(
                tasks, task, session.call(tool.name, call.input, server.timeout_s)
            )
        except Rejected as error:
            return Result("failed", f"{told_as(server)} did not take the call: {error}.")
        except Interrupted:
            if server.id == PYTHON:  # Nothing else stops a function that is not async.
                SESSIONS.close(key)
            return Result(
                "unknown", f"Outcome unknown: a person stopped the task during this call. {_NOT_REPEATED}"
            )
        except Lost as error:
            SESSIONS.close(key)
            why = f"{told_as(server)} was sent the call, but {error}."
            return Result("unknown", f"Outcome unknown. {why} {_NOT_REPEATED} The next call connects afresh.")
        return await self._read(answer)

    async def _read(self, answer: dict[str, Any]) -> Result:
        from deskhand.tools.outside.content import read_content  # Few executors ever need Pillow.

        text, png = await asyncio.to_thread(read_content, answer)
        if answer.get("isError"):
            return Result("failed", text.strip() or "The tool failed, and gave no reason.")
        return Result("ok", text, await self._tasks.blobs.put(png) if png else None)

    def _no_such_tool(self) -> Result:
        return Result("failed", f"Not run. There is no tool {self._call.name} here, or no longer.")
