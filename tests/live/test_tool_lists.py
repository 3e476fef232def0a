"""Asking the executors for their outside tools."""

import asyncio

import pytest

from deskhand.bus.connection import connect
from deskhand.bus.tool_lists import Inquiry, ToolList, answering, inquire
from deskhand.runtime.errors import Unavailable


async def test_another_executor_is_asked_when_one_dies_and_a_slow_one_is_asked_once(nats_url):
    asked, has_begun = [], asyncio.Event()

    async def never(_):
        has_begun.set()
        await asyncio.Event().wait()

    async def slowly(inquiry):
        asked.append(inquiry.id)
        await asyncio.sleep(5)  # Longer than the asker bears silence.
        return ToolList(problem="From the second.")

    async with connect(nats_url) as bus:
        with pytest.raises(Unavailable):
            await inquire(bus, Inquiry("task", "t"))
        async with answering(bus, never):
            asking = asyncio.create_task(inquire(bus, Inquiry("task", "t")))
            await has_begun.wait()
        async with answering(bus, slowly):
            assert (await asking).problem == "From the second."

    assert asked == ["t"]
