"""Webhooks and alerts, to real local receivers."""

import asyncio
import base64
import hashlib
import hmac
import threading
from datetime import UTC, datetime, timedelta

import pytest
from msgspec.structs import replace

from deskhand.events import commands as c
from deskhand.events import task_events as e
from deskhand.events.task import Task
from deskhand.events.values import Budget, Role
from deskhand.runtime.errors import SetupError
from deskhand.runtime.settings import Settings
from deskhand.scheduler.notices.notifier import Notifier
from deskhand.store import heartbeats, log
from tests.local.site import Site
from tests.rules.story import Story, judged, reply
from tests.store.stories import until, until_rows
from tests.support.receivers import http_receiver, mail_receiver

HOSTILE = "<b>Pay</b> @everyone <!channel> <@U1> a@b.example\r\nBcc: x@b.example \x1b[2J =?utf-8?q?a=0Ab?="


def is_signed(post, key):
    signed = f"{post.headers['webhook-id']}.{post.headers['webhook-timestamp']}.{post.body.decode()}"
    expected = base64.b64encode(hmac.new(key, signed.encode(), hashlib.sha256).digest()).decode()
    return post.headers["webhook-signature"] == f"v1,{expected}"


def waiting(reason="Log in, please.", **brief):
    story = Story(notify=True, **brief).at_work()
    story.do(c.Obstruct(reason))
    return story


async def one_round(story, **settings):
    """Returns the event that records it."""
    notifier = Notifier(Settings(**{"webhook_secret": "plain words"} | settings))
    story.do(await notifier.notify(None, story.task))
    return story.log[-1].event


async def cancelled(tasks, task_id):
    task, _ = await tasks.apply(Task(task_id), c.Create(e.TaskCreated("Do it.", notify=True)), "test")
    await tasks.apply(task, c.Cancel(), "test")


async def test_a_wait_says_why_where_how_to_answer_and_when_the_desktop_goes():
    with http_receiver() as hook:
        await one_round(waiting(), webhook_url=f"http://{hook.address}/", url="https://desk.example/")

    [post] = hook.got
    data = post.json["data"]
    assert is_signed(post, b"plain words")
    assert (post.json["type"], data["status"], data["reason"]) == (
        "task.waiting",
        "NEEDS_HELP",
        "Log in, please.",
    )
    assert data["url"] == "https://desk.example/ui/tasks/t"
    assert data["commands"] == ['deskhand tasks say t "ANSWER"', "deskhand tasks resume t"]
    assert data["computer_until"] == "2030-01-01T00:30:00Z"


async def test_the_command_fits_the_wait_and_an_ending_carries_the_report_and_result():
    story = Story(notify=True, review=True, budget=Budget(usd=0.01), output_schema=True).at_work("answer")
    with http_receiver() as hook:
        await one_round(story, webhook_url=f"http://{hook.address}/")
        story.do(c.Resume(usd=1))
        story.do(c.Admit())
        story.do(reply(story.task, Role.EXECUTOR, e.AttemptEnded("Found it.", {"total": 3})))
        story.do(judged(story.task, "success"))
        await one_round(story, webhook_url=f"http://{hook.address}/")
        story.do(c.Approve())
        story.do(c.Admit())
        await one_round(story, webhook_url=f"http://{hook.address}/")

    spent, review, ended = (post.json["data"] for post in hook.got)
    assert spent["commands"] == ["deskhand tasks resume t --budget-usd N"]
    seen = f"t --version {review['version']}"  # Or a late alert would approve what was asked since.
    assert review["commands"] == [
        f"deskhand tasks approve {seen}",
        f'deskhand tasks reject {seen} --note "NOTE"',
    ]
    assert (hook.got[2].json["type"], ended["status"]) == ("task.ended", "COMPLETED")
    assert (ended["report"], ended["result"], ended["commands"]) == ("Found it.", {"total": 3}, [])
    assert len({post.headers["webhook-id"] for post in hook.got}) == 3


async def test_text_from_a_model_stays_text_in_mail_and_chat():
    with mail_receiver() as mail, http_receiver() as chat:
        mailto = f"mailto://{mail.address}?from=desk@b.example&to=owner@b.example&format=html"
        tried = await one_round(waiting(HOSTILE, title=HOSTILE), alert_urls=f"{mailto} json://{chat.address}")

    [letter], [post] = mail.got, chat.got
    assert tried.delivered == ("alert 1", "alert 2")
    assert letter["bcc"] is None
    assert letter["subject"].startswith("A task needs help: <b>Pay</b>")
    html = letter.get_body(["html"]).get_content()
    assert ("&lt;b&gt;Pay" in html, "<b>" in html) == (True, False)
    assert "deskhand tasks resume t" in post.json["message"]
    for text in (letter["subject"], post.json["title"], post.json["message"]):
        assert [each for each in ("@everyone", "<!channel", "<@", "\x1b", "\nBcc") if each in text] == []
        assert "a@b.example" in text
    assert "Its desktop is kept until 2030-01-01 00:30:00 UTC." in post.json["message"]


async def test_only_the_targets_that_failed_are_tried_again_and_no_redirect_is_followed(capfd, caplog):
    story = waiting()
    with http_receiver(lambda post: 200 if post.path == "/good" else 307) as server:
        at = f"user:hunter2@{server.address}"
        targets = {"webhook_url": f"http://{at}/hook", "alert_urls": f"json://{at}/good json://{at}/moved"}
        first, second = await one_round(story, **targets), await one_round(story, **targets)

    assert sorted(post.path for post in server.got) == ["/good", "/hook", "/hook", "/moved", "/moved"]
    assert (first.delivered, second.delivered) == (("alert 1",), ())
    assert [failure.partition(":")[0] for failure in second.failures] == ["webhook", "alert 2"]
    kept = f"{story.log} {capfd.readouterr()} {caplog.text}"
    assert "hunter2" not in kept
    assert server.address not in kept


@pytest.mark.parametrize(
    ("age_h", "tries", "wait_s"), [(0, 0, 1), (0, 3, 8), (22, 33, 3600), (23.5, 34, None)]
)
async def test_tries_back_off_and_stop_after_a_day(age_h, tries, wait_s):
    story, before = waiting(), datetime.now(UTC)
    notice = replace(story.task.notices[0], at=before - timedelta(hours=age_h), tries=tries)
    story.task = replace(story.task, notices=(notice,))

    with http_receiver(lambda _: 500) as hook:
        tried = await one_round(story, webhook_url=f"http://{hook.address}/")

    assert tried.failures == ("webhook: it answered 500.",)
    if wait_s:
        assert before <= tried.retry_at - timedelta(seconds=wait_s) <= datetime.now(UTC)
    else:
        assert (tried.retry_at, story.task.notices) == (None, ())


@pytest.mark.parametrize(
    ("settings", "named"),
    [
        ({"webhook_url": "http://user:hunter2@/"}, "DESKHAND_WEBHOOK_URL"),
        ({"webhook_url": "http://user:hunter2#@127.0.0.1/"}, "DESKHAND_WEBHOOK_URL"),
        ({"webhook_url": "http://127.0.0.1:99999/hunter2"}, "DESKHAND_WEBHOOK_URL"),
        ({"webhook_url": "http://127.0.0.1/", "webhook_secret": "whsec_hunter2!"}, "DESKHAND_WEBHOOK_SECRET"),
        ({"alert_urls": "json://127.0.0.1 nosuch://user:hunter2@127.0.0.1"}, "DESKHAND_ALERT_URLS.*alert 2"),
        ({"alert_urls": "hunter2"}, "DESKHAND_ALERT_URLS.*alert 1"),
    ],
)
def test_a_bad_setting_is_refused_by_name_and_not_quoted(settings, named, tmp_path):
    with pytest.raises(SetupError, match=named) as refusal:
        Notifier(Settings(data_dir=tmp_path, **settings))

    assert "hunter2" not in str(refusal.value)


async def test_a_notice_outlives_a_failing_receiver_and_a_killed_scheduler(
    tasks, database, nats_url, tmp_path
):
    is_up = threading.Event()
    servers = {"DESKHAND_DATABASE_URL": database.url, "DESKHAND_NATS_URL": nats_url}
    with (
        http_receiver(lambda _: 204 if is_up.is_set() else 503) as hook,
        Site(tmp_path, DESKHAND_WEBHOOK_URL=f"http://{hook.address}/", **servers) as site,
    ):
        await cancelled(tasks, "told")
        scheduler = site.serve("scheduler")
        await until(tasks, "told", lambda task: task.notices[0].tries)
        assert [service.role for service in await heartbeats.live_services(tasks.database)] == ["scheduler"]
        scheduler.kill()
        scheduler.wait()
        is_up.set()
        site.serve("scheduler")
        await until(tasks, "told", lambda task: not task.notices)

    secret = site.settings.data_dir / "webhook-secret"
    assert secret.stat().st_mode & 0o777 == 0o600
    assert all(is_signed(post, base64.b64decode(secret.read_text()[len("whsec_") :])) for post in hook.got)
    assert len(hook.got) >= 2
    assert len({(post.headers["webhook-id"], post.body) for post in hook.got}) == 1
    assert (await log.read(tasks.database, "told"))[-1].event.delivered == ("webhook",)


async def test_a_slow_receiver_holds_up_no_other_notice_and_a_stop_lets_it_finish(tasks):
    answered = threading.Event()
    with http_receiver(
        lambda post: 200 if post.json["data"]["id"] == "quick" or answered.wait(60) else 500
    ) as hook:
        notifier = Notifier(Settings(webhook_url=f"http://{hook.address}/", webhook_secret="s"))
        async with notifier.running(tasks):
            await cancelled(tasks, "slow")
            await until_rows(tasks, "SELECT FROM claims WHERE stream_id = 'slow'", 1)
            await cancelled(tasks, "quick")
            await until(tasks, "quick", lambda task: not task.notices)
            asyncio.get_running_loop().call_soon(answered.set)

    assert [post.json["data"]["id"] for post in hook.got] == ["quick", "slow"]
    assert (await tasks.load("slow")).notices == ()
