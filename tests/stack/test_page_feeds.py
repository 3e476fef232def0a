"""What the page reads: its sockets, a model's words, single requests, and running a task again."""

import asyncio
from dataclasses import replace

import msgspec
import nats

from deskhand.client import Status
from deskhand.events.commands import Pause
from deskhand.store.database import open_database
from deskhand.worker.tasks import Tasks
from tests.stack.harness import FAR_OFF, Gate
from tests.support.chat_standin import ChatStandIn, chunk, events
from tests.support.page_client import feed
from tests.support.standin import Reply, StalledStream, say, text


def until(messages, holds):
    return next(message for message in messages if holds(message))


def words_until(messages, enough):
    said = {}
    for message in messages:
        if message["type"] == "words":
            before = {} if message["is_whole"] else said
            said = {kind: before.get(kind, "") + message[kind] for kind in ("text", "thinking")}
            if enough in said["text"]:
                break
    return said


def test_a_task_s_socket_gives_each_event_once_and_stays_open_for_a_follow_up(stack):
    stack.script(executor=(gate := Gate(Reply(text("Done."), thinking="Let me see."))))
    with feed(stack, "/ui/live/tasks") as everything:
        assert next(everything) == {"type": "ready"}
        task_id = stack.start()
        gate.wait_until_reached()
        with feed(stack, f"/ui/live/tasks/{task_id}?after=1") as messages:
            seen = next(messages)["items"]
            gate.open()
            stack.settle(task_id)
            stack.client.say(task_id, "Once more.")
            logged = stack.settle(task_id)
            while seen[-1]["version"] < len(logged):
                seen += next(messages).get("items", [])
            until(everything, lambda each: each["task"]["version"] == len(logged))
            assert "Let me see." in [reply["thinking"] for reply in stack.data(task_id, "model_replied")]
            stack.client.delete(task_id)

            assert seen == msgspec.json.decode(msgspec.json.encode(logged[1:]))
            assert [*messages][-1] == {"type": "gone"}
        assert until(everything, lambda each: each["type"] != "task") == {"type": "deleted", "id": task_id}
    for path, last in (
        ("tasks/*", "gone"),
        (f"tasks/{task_id}/terminal", "end"),
        ("computers/x/terminal", "end"),
    ):
        with feed(stack, f"/ui/live/{path}") as messages:
            assert [*messages] == [{"type": last}]


def test_a_change_that_the_bus_never_carried_arrives_too(stack):
    task_id = stack.start(run_at=FAR_OFF)
    with feed(stack, "/ui/live/tasks") as everything, feed(stack, f"/ui/live/tasks/{task_id}") as messages:
        next(everything), next(messages)

        asyncio.run(pause_unannounced(stack, task_id))

        assert next(messages)["task"]["status"] == "PAUSED"
        until(everything, lambda each: each["task"]["status"] == "PAUSED")


async def pause_unannounced(stack, task_id):
    async with open_database(stack.site.record.urls.database, patient=False) as database:
        tasks = Tasks(database, nats.NATS(), "owner")  # Its bus is not connected.
        await tasks.apply(await tasks.load(task_id), Pause(), "test")


def test_words_reach_a_viewer_who_joins_in_mid_reply_from_either_provider(stack):
    stack.script(executor=StalledStream(Reply(text("One \x00 two. " * 9), thinking="Hm.")))
    task_id = stack.start()
    for _viewer in ("early", "late"):
        with feed(stack, f"/ui/live/tasks/{task_id}") as messages:
            assert words_until(messages, "two. " + "One \ufffd two. " * 2) == {
                "text": "One \ufffd two. " * 3,
                "thinking": "Hm.",
            }

    stalled = events(chunk({"content": "<think>Hm.</think>One"}), chunk({"content": " two"}), chunk({}))
    with (
        ChatStandIn(lambda _: replace(stalled, endless=True)) as chat,
        stack.configured(OPENAI_BASE_URL=chat.url),
    ):
        stack.client.pause(task_id)
        stack.until(task_id, "model_call_aborted")
        stack.client.resume(task_id, models={"executor": "openai/local"})
        with feed(stack, f"/ui/live/tasks/{task_id}") as messages:
            assert words_until(messages, "One two") == {"text": "One two", "thinking": "Hm."}
        stack.client.cancel(task_id)


def test_one_request_is_given_exactly_and_a_task_can_be_run_again(stack):
    stack.script(executor=say("Done."))
    first = stack.do(title="Twice", files={"a.txt": b"a"}, budget={"usd": 2})
    versions = [call.version for call in stack.client.calls(first.id)]

    singly = [stack.http.get(f"/tasks/{first.id}/requests/{version}").content for version in versions]
    second = stack.wait(stack.client.again(first.id).id)

    assert singly == list(stack.client.requests(first.id))
    assert stack.http.get(f"/tasks/{first.id}/requests/1").status_code == 404
    assert (second.id != first.id, second.status) == (True, Status.COMPLETED)
    assert stack.data(second.id, "task_created") == stack.data(first.id, "task_created")


def test_run_links_to_the_page_of_a_task_that_waits(stack):
    run = stack.site.run("run", "--review", "Do the thing.")

    [task] = stack.client.tasks()
    assert (run.returncode, f"{stack.site.settings.server_url}/ui/tasks/{task.id}\n" in run.stderr) == (
        3,
        True,
    )
