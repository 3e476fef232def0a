"""One round of delivery. What is left is owed again at a due time, so a crash loses no notice."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from datetime import UTC, datetime, timedelta

import structlog

from deskhand.events.commands import RecordNotice
from deskhand.events.owed import Duty, next_notice
from deskhand.events.task import Task
from deskhand.events.task_events import NoticeTried
from deskhand.events.values import Role
from deskhand.runtime.settings import Settings
from deskhand.runtime.stopping import stop
from deskhand.scheduler.notices.message import Message, Target, Undelivered, message_of
from deskhand.store import backlog
from deskhand.worker.loop import Worker
from deskhand.worker.tasks import Tasks

_RETRIED_FOR = timedelta(hours=24)
_LONGEST_BACKOFF_S = 3600
_LAST_ROUND_S = 3.0
_NO_TARGET = "The scheduler has neither DESKHAND_WEBHOOK_URL nor DESKHAND_ALERT_URLS set."

log = structlog.get_logger()


class Notifier:
    def __init__(self, settings: Settings) -> None:
        """Raises `SetupError` for an address or a secret that cannot be used."""
        self._server_url = settings.server_url
        self._targets = _targets(settings)

    @asynccontextmanager
    async def running(self, tasks: Tasks) -> AsyncIterator[None]:
        """Notices that are due when it stops get a moment more, so that a restart seldom repeats one."""
        async with asyncio.TaskGroup() as group:
            worker = group.create_task(
                Worker(Role.NOTIFIER, tasks, {Duty.NOTIFY: self.notify}, beats=False).run()
            )
            try:
                yield
            finally:
                with suppress(TimeoutError):
                    async with asyncio.timeout(_LAST_ROUND_S):
                        while self._targets and await backlog.owes_now(tasks.database, Role.NOTIFIER):  # noqa: ASYNC110
                            await asyncio.sleep(0.05)
                await stop(worker)

    async def notify(self, _: Tasks, task: Task) -> RecordNotice:
        notice = next_notice(task)
        assert notice is not None
        outcome = await self.deliver(
            message_of(task, notice, self._server_url), notice.delivered, notice.tries
        )
        return RecordNotice(NoticeTried(notice.version, *outcome), notice.tries)

    async def deliver(
        self, message: Message, reached: tuple[str, ...], tries: int
    ) -> tuple[tuple[str, ...], tuple[str, ...], datetime | None]:
        """To the targets not yet reached. Gives those that took it, the failures, and when to try again."""
        if not self._targets:
            return (), (_NO_TARGET,), None
        left = [target for target in self._targets if target.name not in reached]
        outcomes = await asyncio.gather(*(_failure(target, message) for target in left))
        delivered = tuple(target.name for target, failure in zip(left, outcomes, strict=True) if not failure)
        failures = tuple(filter(None, outcomes))
        retry_at = _next_try(message.at, tries) if failures else None
        if failures:
            log.warning("notice_undelivered" if retry_at else "notice_given_up", failures=failures)
        return delivered, failures, retry_at


def _targets(settings: Settings) -> list[Target]:
    # Each library is slow to import, and the scheduler must be quick to come back.
    targets: list[Target] = []
    if settings.webhook_url:
        from deskhand.scheduler.notices.webhook import Webhook

        targets.append(Webhook(settings.webhook_url, settings))
    if urls := settings.alert_urls.split():
        from deskhand.scheduler.notices.alert import Alert

        targets += [Alert(number, url.rstrip(",")) for number, url in enumerate(urls, start=1)]
    return targets


async def _failure(target: Target, message: Message) -> str | None:
    try:
        await target.send(message)
    except Undelivered as error:
        return f"{target.name}: {error}."
    except Exception as error:  # noqa: BLE001 - Its text or traceback may quote the address.
        return f"{target.name}: sending raised {type(error).__name__}."
    return None


def _next_try(at: datetime, tries: int) -> datetime | None:
    due = datetime.now(UTC) + timedelta(seconds=min(2**tries, _LONGEST_BACKOFF_S))
    return due if due <= at + _RETRIED_FOR else None
