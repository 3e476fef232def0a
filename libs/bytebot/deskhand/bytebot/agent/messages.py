"""A task's events as Bytebot's messages. An event gives at most one, so ids and pages stay as they are."""

import base64
from collections.abc import AsyncIterator, Callable
from dataclasses import dataclass

from deskhand.bytebot.agent import calls
from deskhand.bytebot.agent.gateway import Gateway, Json
from deskhand.bytebot.agent.views import id_of, time_of
from deskhand.events import task_events as e
from deskhand.events.envelope import Recorded
from deskhand.events.values import Result, Role
from deskhand.store import excerpts, imported, log, retention
from deskhand.worker.tasks import Tasks

_EVENTS_AT_ONCE = 200
_LEFT_OUT = {"type": "text", "text": "[Picture left out.]"}


def is_message(event: e.Event) -> bool:
    match event:
        case e.MessageSent(text) | e.ResultRejected(text) | e.ApprovalRefused(text):
            return bool(text.strip())
        case e.ModelReplied():
            is_heard = event.role is Role.EXECUTOR and not (event.flaw or event.late)
            return is_heard and bool(event.thinking or event.text or event.calls)
        case e.PersonActed():
            return bool(event.gestures)
        case e.TaskCreated() | e.MessageImported() | e.StepBegun() | e.ActionFinished():
            return True
        case _:
            return isinstance(event, e.HelpNeeded | e.TaskCompleted | e.TaskFailed)


@dataclass(frozen=True)
class Conversation:
    tasks: Tasks
    task_id: str
    summary_of: Callable[[Recorded], str | None]
    summary_ids: dict[str, str]  # Bytebot's own, by the version of an imported summary.
    dropped: set[str] | None  # None leaves every picture out.

    @classmethod
    async def of(cls, tasks: Tasks, gateway: Gateway, task_id: str, *, pictures: bool) -> "Conversation":
        own_ids = {
            str(each.version): each.event.source_id
            for each in await excerpts.of_types(tasks.database, task_id, ["summary_imported"])
            if isinstance(each.event, e.SummaryImported)
        }
        dropped = await retention.dropped_from(tasks.database, task_id) if pictures else None
        return cls(tasks, task_id, await gateway.summaries(tasks, task_id), own_ids, dropped)

    async def messages(self, start: int = 0, size: int | None = None) -> AsyncIterator[Json]:
        """One at a time, since each may hold a screenshot."""
        version, number = 0, 0
        while batch := await log.read(self.tasks.database, self.task_id, version, _EVENTS_AT_ONCE):
            for recorded in (each for each in batch if is_message(each.event)):
                number += 1
                if number > start:
                    yield await self.message(recorded)
                if number - start == size:
                    return
            version = batch[-1].version

    async def message(self, recorded: Recorded) -> Json:
        event, id_ = recorded.event, id_of(self.task_id, "message", recorded.version)
        role, content = await self._said(event, id_)
        if summary := self.summary_of(recorded):
            summary = self.summary_ids.get(summary) or id_of(self.task_id, "summary", summary)
        return {
            "id": event.source_id or id_ if isinstance(event, e.MessageImported) else id_,
            "role": role,
            "content": content,
            "taskId": self.task_id,
            "summaryId": summary,
            "createdAt": time_of(recorded.at),
            "updatedAt": time_of(recorded.at),
        }

    async def _said(self, event: e.Event, id_: str) -> tuple[str, list[Json]]:
        match event:
            case e.TaskCreated(description=description, files=files):
                written = "".join(f"\nFile {file.name} written to desktop." for file in files)
                return "USER", [_text(f"{description} " + (written and f"\n{written}"))]
            case e.MessageSent(text) | e.ResultRejected(text) | e.ApprovalRefused(text):
                return "USER", [_text(text)]
            case e.ModelReplied(thinking=thinking, text=text):
                thought = [{"type": "thinking", "thinking": thinking, "signature": ""}] if thinking else []
                return "ASSISTANT", [
                    *thought,
                    *([_text(text)] * bool(text)),
                    *map(calls.of_call, event.calls),
                ]
            case e.StepBegun(call=call):
                return "ASSISTANT", [calls.of_call(call)]
            case e.ActionFinished(call=call, result=result):
                block = {"type": "tool_result", "tool_use_id": call.id, "content": await self._told(result)}
                return "USER", [block if result.outcome == "ok" else block | {"is_error": True}]
            case e.PersonActed(gestures=gestures):
                uses = [calls.of_gesture(f"{id_}-{number}", each) for number, each in enumerate(gestures)]
                return "USER", [{"type": "user_action", "content": [use]} for use in uses]
            case e.MessageImported(role):
                return role.upper(), await self._imported(event)
            case e.HelpNeeded(reason):
                return _status(id_, "needs_help", reason)
            case e.TaskFailed(reason):
                return _status(id_, "failed", reason)
            case _:
                assert isinstance(event, e.TaskCompleted)
                return _status(id_, "completed", event.report)

    async def _told(self, result: Result) -> list[Json]:
        content = [_text(text) for text in (result.text, *result.blocked) if text.strip()]
        if result.image and (self.dropped is None or result.image.sha256 in self.dropped):
            content.append(_LEFT_OUT)
        elif result.image:
            data = base64.b64encode(await self.tasks.blobs.get(result.image)).decode()
            source = {"type": "base64", "media_type": "image/png", "data": data}
            content.append({"type": "image", "source": source})
        return content or [_text("(no output)")]

    async def _imported(self, event: e.MessageImported) -> list[Json]:
        pictures = {piece.image.sha256 for each in event.passages for piece in each.pieces if piece.image}
        blocks = await imported.blocks_of(
            self.tasks.blobs, event, pictures if self.dropped is None else self.dropped
        )
        return [
            block | {"type": "user_action"} if block["type"] == "take_over" else block for block in blocks
        ]


def processed(message: Json) -> Json:
    """As Bytebot's UI wants it: results and a person's doings stand on the agent's side."""
    kinds = {block["type"] for block in message["content"]}
    if message["role"] != "USER" or kinds not in ({"tool_result"}, {"user_action"}):
        return message
    if kinds == {"tool_result"}:
        return message | {"role": "ASSISTANT"}
    uses = [each for block in message["content"] for each in block["content"] if each["type"] == "tool_use"]
    return message | {"role": "ASSISTANT", "content": uses, "take_over": True}


def _text(text: str) -> Json:
    return {"type": "text", "text": text}


def _status(id_: str, status: str, description: str) -> tuple[str, list[Json]]:
    return "ASSISTANT", [
        calls.tool_use(id_, "set_task_status", {"status": status, "description": description})
    ]
