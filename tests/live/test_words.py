"""A model's words on their way to a viewer."""

import asyncio

from deskhand.bus import words
from deskhand.bus.connection import connect


async def test_a_viewer_who_loses_a_message_or_sees_a_retry_never_shows_spliced_text(nats_url):
    said, shown, heard, pieces = "", [""], words.Heard(), asyncio.Queue()

    async def pass_on(*, lost=False):
        piece = await pieces.get()
        if not lost:
            await heard.hear(piece)
        if news := heard.take():
            shown.append(("" if news["is_whole"] else shown[-1]) + news["text"])

    async with connect(nats_url) as bus:
        await bus.subscribe("deskhand.words.t", cb=pieces.put)
        async with words.telling(bus, "t", "executor", 1, lambda: (said, "")):
            for added in ("a", "b\ud83d", "\ude00", "lost", "c"):
                said += added
                await pass_on(lost=added == "lost")
            while not shown[-1].endswith("c"):
                await pass_on()
        async with words.telling(bus, "t", "executor", 1, lambda: ("Anew", "")):
            while "Anew" not in shown[-1]:
                await pass_on()

    assert shown == ["", "a", "ab", "ab😀", "ab😀lostc", "Anew"]
