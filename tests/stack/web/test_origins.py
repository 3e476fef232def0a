"""In a real browser, a preview works inside the page, and no other origin can use the page's cookie."""

import hashlib
import io
from pathlib import Path

from PIL import Image
from playwright.sync_api import expect

from tests.local.processes import eventually
from tests.stack.harness import ONE_DESKTOP_STEP, Gate
from tests.stack.web.browsing import sign_in
from tests.support import small_app
from tests.support.standin import Reply, bash, editor, say

BUILD = Reply(
    editor("create", path="app/server.py", file_text=Path(small_app.__file__).read_text()),
    bash("cd app; echo '<h1>My app</h1>' >index.html; python3 server.py 5173 >/dev/null 2>&1 &"),
)
FRAME = "src => document.body.append(Object.assign(document.createElement('iframe'), { src }))"
OPENS = """url => new Promise((done) => {
    const socket = new WebSocket(url.replace("http", "ws"));
    [socket.onopen, socket.onerror] = [() => done(true), () => done(false)];
})"""
LOADS = """src => new Promise((done) =>
    Object.assign(new Image(), { onload: () => done(true), onerror: () => done(false), src }))"""
POSTS = """url => fetch(url, { method: "POST", mode: "no-cors", credentials: "include" }).catch(() => {})"""


def test_a_framed_preview_works_and_cannot_use_the_cookie_nor_can_another_port(browser, stack):
    gate = Gate(say("Done."))
    stack.script(planner=ONE_DESKTOP_STEP, executor=[BUILD, gate])
    Image.new("RGB", (2, 2)).save(png := io.BytesIO(), "PNG")
    task_id = stack.start(files={"dot.png": png.getvalue()})
    gate.wait_until_reached()
    eventually(lambda: stack.client.live.ports(task_id))
    picture = hashlib.sha256(png.getvalue()).hexdigest()

    for host in ("127.0.0.1", "localhost"):
        gateway = f"http://{host}:{stack.site.settings.port}"
        task = f"{gateway}/api/v1/tasks/{task_id}"
        sockets = (f"{gateway}/ui/live/tasks", f"{task}/screen")
        with browser.new_context(base_url=gateway) as context:
            page, neighbour = context.new_page(), context.new_page()
            sign_in(page, stack)
            page.goto("/ui/history")
            page.evaluate(FRAME, stack.client.live.preview_url(task_id, 5173))
            expect(page.frame_locator("body > iframe").get_by_role("heading")).to_have_text("My app")
            app = page.frames[-1]

            sent = app.evaluate("fetch('/log-in').then(() => fetch('/headers')).then((each) => each.json())")
            assert sent["Cookie"] == "visitor=known"
            assert app.evaluate(OPENS, app.url + "socket")
            assert [page.evaluate(OPENS, url) for url in sockets] == [True, True]
            assert page.evaluate(LOADS, f"{task}/blobs/{picture}")

            neighbour.goto(f"http://{host}:{stack.book.address.rpartition(':')[2]}/")
            assert not neighbour.evaluate(OPENS, app.url + "socket")
            for other in (app, neighbour):
                assert [other.evaluate(OPENS, url) for url in sockets] == [False, False]
                assert not other.evaluate(LOADS, f"{task}/blobs/{picture}")
                other.evaluate(POSTS, f"{task}/cancel")

    assert not stack.client.task(task_id).status.ended
    gate.open()
