import asyncio
from contextlib import suppress

from deskhand.runtime.stopping import stop


async def test_a_task_that_swallows_a_cancellation_is_still_stopped():
    async def deaf_once():
        with suppress(asyncio.CancelledError):
            await asyncio.Future()
        await asyncio.Future()

    task = asyncio.create_task(deaf_once())
    await asyncio.sleep(0)

    await asyncio.wait_for(stop(task), 30)

    assert task.cancelled()
