"""No token reaches into another workspace, by any route, nor goes on reaching once it may not."""

import itertools
import json
import re
from socket import create_connection
from string import Template
from urllib.parse import urlsplit

import pytest
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from tests.local.processes import eventually
from tests.stack.teams import unique
from tests.stack.test_page_access import declared_routes
from tests.stack.test_previews import browser_at
from tests.stack.test_screen import closing_of, until_terminal_shows
from tests.stack.walk import WALK
from tests.stack.walled import RANKS, WORDS, bearer, walled
from tests.support.page_client import open_socket
from tests.support.viewer import Viewer, line_of_keys

pytestmark = pytest.mark.filterwarnings("ignore::litestar.exceptions.LitestarDeprecationWarning")

_POSITIONS = itertools.count()
_ACCEPTED = "application/json, text/event-stream"


def route_of(call):
    method, path = call.route.split()
    return method, path if re.match("/(api|ui|healthz|readyz)", path) else f"/api/v1{path}"


def every_route(world):
    """Those of the OpenAPI document, and those that it cannot or does not hold."""
    document = world.http.get("/schema/openapi.json", headers=world.headers["outsider"]).json()
    documented = {(method.upper(), path) for path, methods in document["paths"].items() for method in methods}
    declared = {(method, re.sub(r":\w+\}", "}", path)) for method, path in declared_routes()}
    return documented | {each for each in declared if not each[1].startswith("/schema")}


def make(world, call, who, names):
    """The status and the text of the answer. An endless one is read until it shows what it should."""
    names = names | world.open_to_all
    (method, path), values = route_of(call), Template(call.path).substitute(names).split()
    path = re.sub(r"\{\w+\}", lambda _: values.pop(0), path) + "".join(values)
    body = call.body is not None and Template(json.dumps(call.body)).substitute(names)
    wanted = Template(call.shows).substitute(world.real)
    if method == "SOCKET":
        return 101, _heard(world, path, who, wanted)
    headers = world.headers[who] | {"Content-Type": "application/json", "Accept": _ACCEPTED}
    with world.http.stream(method, path, headers=headers, content=body or None) as answer:
        text = ""
        for piece in answer.iter_text():
            text += piece
            if "event-stream" in answer.headers["content-type"] and wanted in text:
                break
        return answer.status_code, text


def _heard(world, path, who, wanted):
    with open_socket(world.stack, path, world.headers[who]) as socket:
        text = ""
        try:
            while wanted not in text:
                message = str(socket.recv(60))
                if '"ready"' in message:  # The feed of all tasks: one inside changes, and then one next door.
                    for task in (world.real["good"], world.next_door):
                        world.stack.http.post(f"/tasks/{task}/move", json={"position": next(_POSITIONS)})
                if world.next_door in message:
                    break
                text += "" if '"ping"' in message else message
        except ConnectionClosed as closed:
            text += str(closed.rcvd)
        return text


def check_outsider(world, call):
    """They get just what they would if it were not there, and that holds nothing from inside."""
    (status, text), if_unknown = (make(world, call, "outsider", each) for each in (world.real, world.unknown))
    named = [name for name in world.real if f"${name}" in f"{call.path} {call.body}"]
    for name in named:
        text = text.replace(world.real[name], world.unknown[name])
    assert [each for each in (WORDS, *world.real.values()) if each in text] == []
    if call.role != "anyone":
        assert (status, text) == if_unknown
        if call.shows:
            assert Template(call.shows).substitute(world.real) not in text
        else:
            assert status in (400, 403, 404)


def check_insiders(world, call):
    least = "viewer" if call.role == "anyone" else call.role
    for who in RANKS[: RANKS.index(least)]:
        status, text = make(world, call, who, world.real)
        assert status == call.refused, (who, text)
        assert not call.shows or Template(call.shows).substitute(world.real) not in text
    status, text = make(world, call, least, world.real)
    assert status == call.works if call.works else status < 300, text
    assert Template(call.shows).substitute(world.real) in text


def check_only_operators_drive(world):
    stack, task = world.stack, world.real["task"]
    home, path = stack.home_file(task, ""), f"/api/v1/tasks/{task}/screen"
    with (
        open_socket(stack, path, world.headers["viewer"]) as watching,
        open_socket(stack, path, world.headers["operator"]) as driving,
    ):
        watcher, driver = Viewer(watching), Viewer(driving)
        until_terminal_shows(driver)
        for name in ("driven", "again"):
            eventually(lambda: driving.send(line_of_keys(f"touch {name}")) or (home / name).exists())  # noqa: B023
            watching.send(line_of_keys("touch watched"))
            watcher.picture()
    assert not (home / "watched").exists()


def check_narrowing_cuts_all_that_is_open(world):
    stack, task, inside = world.stack, world.real["task"], world.real["workspace"]
    leaver = stack.client.tokens.create(unique("leaver"), {inside: "operator"})
    headers, base = bearer(leaver.token), f"/api/v1/tasks/{task}"
    link = world.http.post(f"{base}/ports/5173/preview", headers=headers).json()["url"]
    with (
        browser_at(link) as browser,
        connect(
            f"ws://{urlsplit(link).netloc}/socket",
            sock=create_connection(("127.0.0.1", urlsplit(link).port)),
            additional_headers={"Cookie": browser.headers["Cookie"]},
        ) as app,
    ):
        assert "Authorization" not in browser.get("/headers", headers=headers).json()
        stack.client.tokens.change(leaver.id, {inside: "viewer"})
        with pytest.raises(ConnectionClosed):
            app.recv(60)
        assert browser.get("/").status_code == 404
    with (
        open_socket(stack, f"{base}/screen", headers) as screen,
        open_socket(stack, f"/ui/live/tasks/{task}", headers) as feed,
        world.http.stream("GET", f"{base}/stream", headers=headers) as events,
        world.http.stream("GET", f"{base}/terminal", headers=headers) as terminal,
    ):
        Viewer(screen)
        stack.client.tokens.revoke(leaver.id)
        assert [closing_of(each)[0] for each in (screen, feed)] == [4401, 4401]
        assert [(each.status_code, bool(each.read())) for each in (events, terminal)] == [(200, True)] * 2
    assert not stack.client.task(task).status.ended


def test_no_token_reaches_into_another_workspace_by_any_route(stack):
    with walled(stack) as world:
        assert {route_of(call) for call in WALK} == every_route(world), "Give each route a call in walk.py."

        for call in WALK:
            try:
                check_outsider(world, call)
                check_insiders(world, call)
            except AssertionError as error:
                error.add_note(str(call))
                raise

        check_only_operators_drive(world)
        check_narrowing_cuts_all_that_is_open(world)
