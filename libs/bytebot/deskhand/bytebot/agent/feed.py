"""What one Socket.IO client hears of tasks. It comes from the log, so it does not matter who changed them."""

import asyncio
from contextlib import aclosing
from dataclasses import dataclass, field
from datetime import UTC, datetime

from deskhand.bus.tunnels import until_first_ends
from deskhand.bytebot.agent import views
from deskhand.bytebot.agent.gateway import Gateway
from deskhand.bytebot.agent.messages import Conversation, is_message
from deskhand.bytebot.agent.steering import seen
from deskhand.bytebot.sockets import Client
from deskhand.events.envelope import Recorded, type_of
from deskhand.events.evolve import fold
from deskhand.events.task import Task
from deskhand.events.views import TaskView, view_task
from deskhand.store import log
from deskhand.worker.tasks import Tasks

_MOST_ROOMS, _MOST_ANNOUNCED, _EVENTS_AT_ONCE = 1000, 10_000, 200


@dataclass
class _Room:
    task: Task  # As far as it has been read.
    milestones: list[Recorded] = field(default_factory=list)


class Feed:
    def __init__(self, tasks: Tasks, gateway: Gateway, client: Client) -> None:
        self._tasks, self._gateway, self._client = tasks, gateway, client
        self._rooms: dict[str, _Room] = {}
        self._telling = asyncio.Lock()
        self._announced: dict[str, datetime] = {}
        self._new_after = datetime.now(UTC)

    async def serve(self) -> None:
        await until_first_ends(self._follow_tasks(), self._follow_client())

    async def _follow_tasks(self) -> None:
        async with aclosing(self._gateway.changes(self._tasks, self._client.caller)) as changes:
            async for change in changes:
                async with self._telling:
                    if change["type"] == "deleted":
                        self._rooms.pop(change["id"], None)
                        await self._client.emit("task_deleted", change["id"])
                    elif change["type"] == "task":
                        await self._announce(change["task"])
                        if room := self._rooms.get(change["task"].id):
                            await self._catch_up(room, change["task"].version)

    async def _follow_client(self) -> None:
        while True:
            event, arguments, at = await self._client.heard.get()
            async with self._telling:
                match event, arguments:
                    case "join_task", (str(task_id), *_) if task_id not in self._rooms:
                        await self._join(task_id, at)
                    case "leave_task", (str(task_id), *_):
                        self._rooms.pop(task_id, None)

    async def _announce(self, view: TaskView) -> None:
        if view.created_at <= self._new_after or view.id in self._announced:
            return
        self._announced[view.id] = view.created_at
        if len(self._announced) > _MOST_ANNOUNCED:
            self._new_after = max(self._new_after, self._announced.pop(next(iter(self._announced))))
        if created := await log.read(self._tasks.database, view.id, 0, 1):
            then = view_task(fold(Task(view.id), created))
            await self._client.emit("task_created", views.show(then, created, self._gateway.models().usual))

    async def _join(self, task_id: str, at: datetime) -> None:
        """A client waits for no answer, so what happened since it asked is told too."""
        if task := await seen(self._tasks, self._client.caller, task_id):
            if len(self._rooms) >= _MOST_ROOMS:
                del self._rooms[next(iter(self._rooms))]
            self._rooms[task_id] = _Room(Task(task_id))
            await self._catch_up(self._rooms[task_id], task.version, at)

    async def _catch_up(self, room: _Room, version: int, since: datetime | None = None) -> None:
        while (count := min(version - room.task.version, _EVENTS_AT_ONCE)) > 0:
            batch = await log.read(self._tasks.database, room.task.id, room.task.version, count)
            if not batch:  # It has been purged.
                return
            conversation = await Conversation.of(self._tasks, self._gateway, room.task.id, pictures=True)
            for recorded in batch:
                before, room.task = room.task, fold(room.task, [recorded])
                if type_of(recorded.event) in views.MILESTONES:
                    room.milestones.append(recorded)
                if recorded.version > 1 and (since is None or recorded.at >= since):
                    await self._tell(room, before, recorded, conversation)

    async def _tell(self, room: _Room, before: Task, recorded: Recorded, conversation: Conversation) -> None:
        if is_message(recorded.event):
            await self._client.emit("new_message", await conversation.message(recorded))
        if (before.status, before.brief.priority) != (room.task.status, room.task.brief.priority):
            shown = views.show(view_task(room.task), room.milestones, self._gateway.models().usual)
            await self._client.emit("task_updated", shown)
