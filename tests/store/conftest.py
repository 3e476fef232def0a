import pytest

from deskhand.runtime.settings import Settings
from deskhand.store.migrations import migrate
from deskhand.worker.tasks import Tasks, open_tasks


@pytest.fixture
async def tasks(database, nats_url):
    await migrate(database.owner_url, database.url)
    async with open_tasks(Settings(database_url=database.url, nats_url=nats_url), "one") as tasks:
        yield tasks


@pytest.fixture
def rival(tasks):
    """Another process's view of the same log."""
    return Tasks(tasks.database, tasks.bus, "two")
