"""A model that takes a set time over each turn, for hundreds of tasks at once."""

import asyncio
import re
import threading
import time
from collections import defaultdict
from contextlib import suppress
from itertools import pairwise

from benchmarks.instant_model import answer, role_of
from tests.support.standin import bash

_NUMBER = re.compile(rb"Job (\d+)")


class PacedModel:
    """A task's description is `Job N`. Its executor gets a command in each turn, until `goes_on` is false."""

    def __init__(self, turn_s):
        self.turn_s, self.goes_on = turn_s, lambda job, turn: True
        self.turns = defaultdict(list)  # By job: when each request had arrived, and its answer had left.
        self.under_way = set()

    def __enter__(self):
        self._loop = asyncio.new_event_loop()
        server = self._loop.run_until_complete(asyncio.start_server(self._serve, "127.0.0.1", backlog=2000))
        self.url = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}"
        threading.Thread(target=self._loop.run_forever, daemon=True).start()
        return self

    def __exit__(self, *_):
        self.goes_on = lambda job, turn: False

    def gaps_ms(self, since=0.0):
        """From each answer to the same task's next request."""
        pairs = (pair for turns in [*self.turns.values()] for pair in pairwise(turns))
        return [1000 * (asked - answered) for (_, answered), (asked, _) in pairs if answered >= since]

    def answered_between(self, start, end):
        return sum(start <= answered < end for turns in [*self.turns.values()] for _, answered in turns)

    async def _serve(self, reader, writer):
        with suppress(asyncio.IncompleteReadError, ConnectionError):
            while True:
                head = await reader.readuntil(b"\r\n\r\n")
                body = await reader.readexactly(int(re.search(rb"(?i)content-length: (\d+)", head)[1]))
                role = role_of(body[:20_000])
                writer.write(
                    await self._turn(int(_NUMBER.search(body)[1])) if role == "executor" else answer(role)
                )
        writer.close()

    async def _turn(self, job):
        asked, turn = time.perf_counter(), len(self.turns[job])
        self.under_way.add(job)
        await asyncio.sleep(self.turn_s)
        self.under_way.discard(job)
        self.turns[job].append((asked, time.perf_counter()))
        return answer("executor", bash(f": {turn}", id_=f"toolu_{turn}") if self.goes_on(job, turn) else None)
