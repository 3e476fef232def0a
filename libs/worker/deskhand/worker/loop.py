"""A worker acts on a task's state, never on the message that woke it."""

import asyncio
import secrets
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from datetime import UTC, datetime

import structlog
from nats.aio.msg import Msg
from structlog.contextvars import bound_contextvars

from deskhand.bus import stream
from deskhand.bus.desks import Refused
from deskhand.events.commands import Obstruct, RecordCrash, WorkerCommand
from deskhand.events.envelope import NewerEvent, Recorded
from deskhand.events.owed import MODEL_DUTIES, Duty, Work, owed_by
from deskhand.events.task import Task
from deskhand.events.values import MODEL_ROLES, Role
from deskhand.runtime import metrics
from deskhand.runtime.draining import DRAIN
from deskhand.runtime.errors import SetupError, Unavailable
from deskhand.runtime.settings import Settings
from deskhand.runtime.stopping import stop
from deskhand.runtime.text import shorten
from deskhand.store import claims, heartbeats, newer
from deskhand.store.claims import Claim
from deskhand.worker import observed
from deskhand.worker.computer import after_refusal
from deskhand.worker.tasks import Tasks, open_tasks

Handler = Callable[[Tasks, Task], Awaitable[WorkerCommand]]

_RENEW_S = claims.CLAIM_S / 4
_DEATHS_ALLOWED = 5
_CHORES_AT_ONCE = 64
_CONVERSATION_BYTES = 6 * 2**20

log = structlog.get_logger()


async def serve_role(role: Role, handlers: Mapping[Duty, Handler], settings: Settings) -> None:
    async with open_tasks(settings, heartbeats.process_name(role)) as tasks:
        await Worker(role, tasks, handlers).run()


class Worker:
    def __init__(
        self,
        role: Role,
        tasks: Tasks,
        handlers: Mapping[Duty, Handler],
        on_message: Callable[[], None] = lambda: None,
        beats: bool = True,  # False for a second worker in one process.
    ) -> None:
        self._settings, at_once = tasks.database.settings or Settings(), _CHORES_AT_ONCE
        if role in MODEL_ROLES:
            at_once = self._settings.turns_at_once
            # Or a busy worker would read every picture of every conversation again for each turn.
            tasks.blobs.cache_bytes += at_once * _CONVERSATION_BYTES
        self._role = role
        self._tasks = tasks
        self._handlers = handlers
        self._on_message = on_message
        self._beats = beats
        self._holder = f"{heartbeats.process_name(role)}:{secrets.token_hex(4)}"
        self._room = asyncio.Semaphore(at_once)
        self._attending: dict[str, Msg] = {}
        self._claimed: set[str] = set()
        self._heard_again: set[str] = set()

    async def run(self) -> None:
        inbox = stream.Inbox(self._tasks.bus, self._role, self._settings.nats_replicas)
        await inbox.open()
        log.info("started")
        async with asyncio.TaskGroup() as group:
            if self._beats:
                group.create_task(heartbeats.keep_beating(self._tasks.database, self._role))
            group.create_task(self._keep_holding())
            with DRAIN.holding():
                taking = group.create_task(self._take_messages(inbox, group))
                await DRAIN.beginning()
                await stop(taking)
                await inbox.close()  # Or what we pass on could come back to us, and wait for its time-out.

    async def _take_messages(self, inbox: stream.Inbox, group: asyncio.TaskGroup) -> None:
        while True:
            await self._room.acquire()
            group.create_task(self._receive(await inbox.next()))

    async def _receive(self, message: Msg) -> None:
        task_id = stream.task_of(message)
        self._on_message()
        try:
            with bound_contextvars(task_id=task_id), DRAIN.holding():
                if task_id in self._attending:
                    self._heard_again.add(task_id)
                elif not DRAIN.has_begun:
                    await self._attend(task_id, message)
                await (stream.pass_on if DRAIN.has_begun else stream.acknowledge)(message)
        finally:
            self._room.release()

    async def _attend(self, task_id: str, message: Msg) -> None:
        """Whatever goes wrong here, the work stays owed, and the sweeper offers it again."""
        self._attending[task_id] = message
        try:
            while await self._claim_and_work(task_id) or task_id in self._heard_again:
                self._heard_again.discard(task_id)
        except NewerEvent:
            newer.note_left(task_id)
        except Unavailable as error:
            log.warning("work_put_off", cause=str(error))
        except Exception:
            log.exception("work_put_off")
        finally:
            del self._attending[task_id]
            self._heard_again.discard(task_id)

    async def _claim_and_work(self, task_id: str) -> bool:
        """True if more may be owed: a message that came while we held the claim found it taken."""
        claim = Claim(task_id, self._role, self._holder)
        try:
            if (taken := await self._tasks.claim(claim)) is None:
                return False
            self._claimed.add(task_id)
            if await self._work_off(claim, *taken):
                return False
        except asyncio.CancelledError:  # A clean stop must not count as a death, or make the next one wait.
            with suppress(TimeoutError):
                await asyncio.wait_for(self._give_up(claim), _RENEW_S)
            raise
        except Exception:
            await self._give_up(claim)
            raise
        finally:
            self._claimed.discard(task_id)
        await self._give_up(claim)
        return self._next_work(await self._tasks.load(task_id)) is not None

    async def _work_off(self, claim: Claim, task: Task, deaths: int) -> bool:
        """Do all that the role owes, turn after turn. True if the last append gave the claim up."""
        if first := self._next_work(task):
            observed.taken_up(task, first)
        while work := self._next_work(task):
            if deaths >= _DEATHS_ALLOWED:
                crash = RecordCrash(work, f"{deaths} {self._role} processes in a row died while doing it.")
                task, events = await self._tasks.apply(task, crash, work.key, claim)
            else:
                task, events = await self._do(task, work, claim)
            deaths = 0
            if events and owed_by(self._role, task, events[0].at) is None:
                return True
            if not events:
                task = await self._tasks.load(claim.id)
                if self._next_work(task) == work:
                    raise Unavailable(f"Nothing came of {work.key}.")
        return False

    async def _do(self, task: Task, work: Work, claim: Claim) -> tuple[Task, list[Recorded]]:
        try:
            with observed.doing(task, work):
                command = await self._handle(task, work)
                task, events = await self._tasks.apply(task, command, work.key, claim)
        except (Unavailable, NewerEvent):
            raise
        except Exception as error:
            log.exception("handler_crashed", work=work.key)
            metrics.CRASHES.record(1, self._role)
            crash = RecordCrash(work, shorten(f"{type(error).__name__}: {error}", 1000))
            return await self._tasks.apply(await self._tasks.load(task.id), crash, work.key, claim)
        log.debug("work_done", work=work.key, version=task.version)
        return task, events

    async def _handle(self, task: Task, work: Work) -> WorkerCommand:
        try:
            return await self._handlers[work.duty](self._tasks, task)
        except Refused as refused:
            return after_refusal(task, work, refused)
        except SetupError as error:  # Settings and the operator's files are read afresh, and can be mended.
            if work.duty not in MODEL_DUTIES:
                raise
            return Obstruct(str(error))

    def _next_work(self, task: Task) -> Work | None:
        work = owed_by(self._role, task, datetime.now(UTC))
        return work if work and work.duty in self._handlers and not DRAIN.has_begun else None

    async def _give_up(self, claim: Claim) -> None:
        self._claimed.discard(claim.id)
        await claims.give_up(self._tasks.database, claim)

    async def _keep_holding(self) -> None:
        while True:
            await asyncio.sleep(_RENEW_S)
            for message in list(self._attending.values()):
                await stream.keep(message)
            if self._claimed:
                await claims.renew(self._tasks.database, self._claimed, self._holder)
