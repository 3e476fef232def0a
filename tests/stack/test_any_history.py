"""Whatever order things happen in, the executor's next request is one that the API accepts.

The histories are those of the rules' own property test. Here each turn goes through the real prompt,
builder, SDK and reader, to the strict stand-in.
"""

import asyncio
import io
from contextlib import AsyncExitStack

import pytest
from msgspec.structs import replace
from PIL import Image

from deskhand.events.values import Result, Role
from deskhand.executor.turn import question_for
from deskhand.llm.ask import ask
from deskhand.llm.background import Background
from deskhand.llm.transcript import rebuild_requests
from deskhand.runtime.settings import Settings
from deskhand.store.migrations import migrate
from deskhand.worker.computer import Screenshot
from deskhand.worker.tasks import open_tasks
from tests.rules.chance import Chance
from tests.rules.story import NEEDS_APPROVAL
from tests.support.standin import Reply, StandIn, computer, say, text, tool

SEEDS = 70


class WithRealTurns(Chance):
    def __init__(self, seed, runner, tasks, model, png):
        super().__init__(seed, context_images=6)
        self.runner, self.tasks, self.model, self.png = runner, tasks, model, png

    def turn(self, task):
        calls = [
            tool("teleport"),
            *([computer("screenshot"), computer("key", text="a")] if task.lease else []),
        ]
        some = self.rng.sample(calls, self.rng.randint(1, len(calls)))
        odd = [Reply(), Reply(text("A NUL: \x00"), *some), Reply(*some, stop_reason="max_tokens")]
        return self.ask(
            task, self.rng.choice([*odd, *[Reply(*some, thinking="Hm.")] * 9, *[say("Done.")] * 4])
        )

    def flawed(self, task, role, kind):
        if role is not Role.EXECUTOR:
            return super().flawed(task, role, kind)
        return self.ask(
            task, Reply(stop_reason="model_context_window_exceeded" if kind == "too_long" else None)
        )

    def ask(self, task, answer):
        self.model.script = lambda _: answer
        question = question_for(
            task, task.lease and Screenshot(self.png, self.rng.random() < 0.8), Settings(), Background()
        )
        command = self.runner.run(ask(self.tasks, task, question))
        assert self.model.rejections == []
        return replace(command, approval=self.sometimes(NEEDS_APPROVAL))

    def result(self):
        outcome = self.rng.choice(["ok", "ok", "ok", "failed", "unknown", "not_run"])
        return Result(outcome, self.rng.choice(["", " ", "OK"]), self.sometimes(self.png))


@pytest.fixture
def model(monkeypatch, tmp_path):
    with StandIn(None) as model:
        monkeypatch.chdir(tmp_path)
        monkeypatch.setenv("ANTHROPIC_API_KEY", model.key)
        monkeypatch.setenv("ANTHROPIC_BASE_URL", model.url)
        yield model


async def rebuilt(tasks, log):
    turns = [each for each in log if getattr(each.event, "role", None) is Role.EXECUTOR]
    return {body async for body in rebuild_requests(tasks.blobs, turns)}


@pytest.mark.thorough
def test_every_history_gives_a_request_that_is_accepted_and_can_be_rebuilt(database, nats_url, model):
    picture, stack, seen, log = io.BytesIO(), AsyncExitStack(), set(), []
    Image.new("RGB", (32, 20)).save(picture, "PNG")
    with asyncio.Runner() as runner:
        runner.run(migrate(database.owner_url, database.url))
        settings = Settings(database_url=database.url, nats_url=nats_url)
        tasks = runner.run(stack.enter_async_context(open_tasks(settings, "test")))
        png = runner.run(tasks.blobs.put(picture.getvalue()))
        try:
            for seed in range(SEEDS):
                chance = WithRealTurns(seed, runner, tasks, model, png)
                if seed % 3 == 2:
                    chance.fork(log, chance.rng.randint(1, len(log)))
                log = chance.live().log
                assert runner.run(rebuilt(tasks, log)) <= {request.raw for request in model.received}
                seen |= {type(each.event).__name__ for each in log}
        finally:
            runner.run(stack.aclose())

    assert {
        "SummaryMade",
        "TaskReopened",
        "PersonActed",
        "ApprovalRefused",
        "ComputerLost",
        "TaskForked",
    } <= seen
    assert sum(request.turn > 1 for request in model.received) > 100
