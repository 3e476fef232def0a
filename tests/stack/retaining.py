import asyncio
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

from deskhand.runtime.settings import Settings
from deskhand.scheduler.retention import drop_screenshots
from deskhand.worker.tasks import open_tasks


def drop_all_screenshots(stack):
    """As the scheduler would, days later."""

    async def drop():
        urls = stack.site.record.urls
        settings = Settings(
            data_dir=stack.site.settings.data_dir, database_url=urls.database, nats_url=urls.nats
        )
        async with open_tasks(settings, "test") as tasks:
            await drop_screenshots(tasks, datetime.now(UTC))

    with ThreadPoolExecutor(1) as thread:  # A browser's test has a loop running in this one.
        thread.submit(asyncio.run, drop()).result()
