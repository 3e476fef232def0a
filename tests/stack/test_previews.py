"""A task's terminal and the apps that it serves, through the gateway."""

import os
from contextlib import contextmanager
from pathlib import Path
from socket import create_connection
from urllib.parse import urlsplit

import httpx2
import pytest
from websockets.sync.client import connect

from deskhand.client import ApiError
from tests.local.processes import eventually
from tests.stack.harness import ONE_DESKTOP_STEP, Gate
from tests.support import small_app
from tests.support.standin import Reply, bash, editor, say

BUILD = Reply(
    editor("create", path="app/server.py", file_text=Path(small_app.__file__).read_text()),
    bash("cd app; echo '<script src=/main.js></script>' >index.html; echo 'start()' >main.js"),
    bash("python3 server.py 5173 & until [ -e ~/seen ]; do sleep 0.02; done"),
)


@contextmanager
def browser_at(link):
    """Browsers know that *.localhost is this machine. Python must be told."""
    url = urlsplit(link)
    base, headers = f"http://127.0.0.1:{url.port}", {"Host": url.netloc}
    with httpx2.Client(base_url=base, headers=headers, trust_env=False, timeout=60) as browser:
        entered = browser.get(url.path)
        assert (entered.status_code, entered.headers["location"]) == (303, "/")
        browser.headers["Cookie"] = entered.headers["set-cookie"].partition(";")[0]
        yield browser


def until_printed(terminal, stream, text):
    seen = ""
    while text not in seen:
        piece = next(terminal)
        seen += piece.text * (piece.stream == stream)


def test_a_task_builds_an_app_and_a_client_sees_its_output_live_and_loads_its_preview(stack):
    live = stack.client.live
    closing = Gate(say("Done."))
    stack.script(planner=ONE_DESKTOP_STEP, executor=[BUILD, closing])
    task_id = stack.start()
    terminal = live.terminal(task_id)

    until_printed(terminal, "command", "python3 server.py")
    until_printed(terminal, "stdout", "Serving")
    stack.home_file(task_id, "seen").touch()  # Only now can that command end.
    closing.wait_until_reached()

    assert live.ports(task_id) == [5173]
    link = live.preview_url(task_id, 5173)
    with browser_at(link) as browser:
        assert browser.get("/").text == "<script src=/main.js></script>\n"
        assert browser.get("/main.js").text == "start()\n"
        until_printed(terminal, "stderr", "GET /main.js")
        body = os.urandom(3_000_000)
        assert browser.post("/", content=body).content == body
        assert browser.get("/away").headers["location"] == f"http://{urlsplit(link).netloc}/here"
        with connect(
            f"ws://{urlsplit(link).netloc}/socket",
            sock=create_connection(("127.0.0.1", urlsplit(link).port)),
            additional_headers={"Cookie": browser.headers["Cookie"]},
        ) as socket:
            socket.send("reload")
            assert socket.recv(60) == "RELOAD"

        closing.open()
        assert stack.wait(task_id).status == "COMPLETED"
        list(terminal)  # It ends with the task.
        stack.settle(task_id)
        assert "The task has ended" in browser.get("/").text


def test_a_link_opens_one_port_of_one_task_for_a_time_and_the_app_learns_no_secret(stack):
    live = stack.client.live

    def build_then_wait(request):
        return BUILD if len(request.body["messages"]) == 1 else say("Done.")

    stack.script(planner=ONE_DESKTOP_STEP, executor=build_then_wait)
    task_id, other_id = stack.start(), stack.start()
    for each in (task_id, other_id):
        until_printed(live.terminal(each), "stdout", "Serving")
    link, others_link = live.preview_url(task_id, 5173), live.preview_url(other_id, 5173)

    with browser_at(link) as browser:
        cookie, other_host = browser.headers["Cookie"], urlsplit(others_link).netloc
        sent = {"Cookie": f"a=1; {cookie}", "Authorization": stack.http.headers["Authorization"]}
        seen = browser.get("/headers", headers=sent).json()
        assert (seen["Host"], seen["Cookie"], "Authorization" in seen) == ("localhost:5173", "a=1", False)
        for headers in (
            {"Cookie": ""},
            {"Cookie": cookie[:-4] + "zzzz"},
            {"Host": other_host},
            {"Origin": f"http://{other_host}"},
            {"Sec-Fetch-Site": "same-site", "Sec-Fetch-Mode": "no-cors"},
        ):
            assert browser.get("/", headers=headers).status_code == 403, headers
        brief = urlsplit(live.preview_url(task_id, 5173, expires_in_s=1)).path
        eventually(lambda: browser.get(brief).status_code == 403)

    proxy, relay, unused = 3128, int(stack.book.address.rpartition(":")[2]), 5174
    for port in (proxy, relay, unused):
        with browser_at(live.preview_url(task_id, port)) as browser:
            assert f"listens on port {port}" in browser.get("/").text
    with pytest.raises(ApiError, match="port"):
        live.preview_url(task_id, 70_000)
