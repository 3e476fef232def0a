"""Who may use the gateway, now that a browser can."""

import re
from concurrent.futures import ThreadPoolExecutor

import httpx2
import pytest
from litestar.routes import WebSocketRoute
from websockets.exceptions import ConnectionClosed, InvalidStatus

from deskhand.api.app import create_app
from deskhand.api.ui.page import BUILT
from tests.support.page_client import SAME_ORIGIN, ask, new_code, new_cookie, open_socket

OPEN = {("GET", "/healthz"), ("GET", "/readyz"), ("POST", "/ui/api/session")}
ELSEWHERE = "http://127.0.0.1:1"


def declared_routes():
    for route in create_app(None, None, None, None).routes:
        methods = ["SOCKET"] if isinstance(route, WebSocketRoute) else sorted(route.methods - {"OPTIONS"})
        yield from ((method, route.path) for method in methods)


def every_route():
    return [(method, re.sub(r"\{.*?\}", "1", path)) for method, path in declared_routes()]


def status_of(stack, http, method, path, headers):
    if method != "SOCKET":
        return http.request(method, stack.site.settings.server_url + path, headers=headers).status_code
    try:
        with open_socket(stack, path, headers):
            return 101
    except InvalidStatus as refusal:
        return refusal.response.status_code


@pytest.mark.filterwarnings("ignore::litestar.exceptions.LitestarDeprecationWarning")
def test_every_closed_route_refuses_no_credentials_and_the_cookie_from_elsewhere(stack, anonymous):
    routes, cookie = set(every_route()) - OPEN, new_cookie(stack)
    assert {("SOCKET", "/ui/live/tasks"), ("POST", "/ui/api/setup"), ("GET", "/api/v1/tasks")} <= routes
    refused = [
        ({}, 401),
        (cookie, 403),
        (cookie | {"Origin": ELSEWHERE}, 403),
        (cookie | {"Sec-Fetch-Site": "same-site"}, 403),
        (cookie | {"Referer": f"{stack.site.settings.server_url}0/ui/"}, 403),
        ({"Cookie": f"deskhand_session_1={'0' * 32}"} | SAME_ORIGIN, 401),
    ]

    for method, path in routes:
        for headers, expected in refused:
            assert status_of(stack, anonymous, method, path, headers) == expected, (method, path, headers)

    url = stack.site.settings.server_url
    for proof in (SAME_ORIGIN, {"Origin": url}, {"Referer": f"{url}/ui/history"}):
        assert status_of(stack, anonymous, "GET", "/api/v1/tasks", cookie | proof) == 200
    assert status_of(stack, anonymous, "SOCKET", "/ui/live/tasks", cookie | {"Origin": url}) == 101
    assert status_of(stack, anonymous, "POST", "/ui/api/codes", cookie | SAME_ORIGIN) == 403


@pytest.fixture
def anonymous():
    with httpx2.Client(trust_env=False) as http:
        yield http


def test_a_code_works_once_and_expires(stack):
    def redeem(code):
        return ask(stack, "POST", "/ui/api/session", json={"code": code})

    with ThreadPoolExecutor(4) as pool:
        answers = sorted(pool.map(redeem, [code := new_code(stack)] * 4), key=lambda each: each.status_code)
    old = new_code(stack)
    stack.sql("UPDATE sign_ins SET expires_at = expires_at - interval '15 minutes'")

    assert [answer.status_code for answer in (*answers, redeem(old))] == [204, 401, 401, 401, 401]
    cookie = answers[0].headers["set-cookie"]
    assert cookie.startswith(f"deskhand_session_{stack.site.settings.port}=")
    assert {"httponly", "samesite=strict"} <= set(cookie.lower().split("; "))
    session = cookie.partition(";")[0].partition("=")[2]
    assert redeem(session).status_code == 401
    logs = "".join(path.read_text() for path in (stack.site.settings.data_dir / "logs").iterdir())
    assert not re.search(f"{code}|{session}", logs + str(stack.sql("SELECT * FROM sign_ins")))


def test_the_token_signs_in_and_signing_out_ends_the_session_and_its_sockets(stack):
    token = stack.http.headers["Authorization"].removeprefix("Bearer ")
    assert ask(stack, "POST", "/ui/api/session", json={"token": token[:-1]}).status_code == 401
    cookie = ask(stack, "POST", "/ui/api/session", json={"token": f" {token}\n"}).headers["set-cookie"]
    assert token not in cookie
    page, other = {"Cookie": cookie.partition(";")[0]} | SAME_ORIGIN, new_cookie(stack) | SAME_ORIGIN

    with open_socket(stack, "/ui/live/tasks", page) as socket:
        assert ask(stack, "DELETE", "/ui/api/session", headers=page).status_code == 204
        with pytest.raises(ConnectionClosed, match="4401"):
            list(socket)

    assert [ask(stack, "GET", "/ui/api/session", headers=each).status_code for each in (page, other)] == [
        401,
        204,
    ]


def test_the_page_and_its_assets_are_open_and_nothing_beside_them_is(stack):
    index = (BUILT / "index.html").read_text()
    script = re.search(r'src="(/ui/assets/.*?\.js)"', index)[1]

    page = ask(stack, "GET", "/", headers={"Accept": "text/html"}, follow_redirects=True)
    asset = ask(stack, "GET", script)

    assert page.text == ask(stack, "GET", "/ui/tasks/any/at/3").text == index
    assert {"script-src 'self'", "frame-ancestors 'none'"} <= set(
        page.headers["content-security-policy"].split("; ")
    )
    assert (page.headers["x-content-type-options"], page.headers["cache-control"]) == ("nosniff", "no-cache")
    assert asset.content == (BUILT / script.removeprefix("/ui/")).read_bytes()
    assert (asset.headers["content-encoding"], "immutable" in asset.headers["cache-control"]) == (
        "gzip",
        True,
    )
    for path in ("/ui/assets/gone.js", "/ui/assets/%2e%2e/%2e%2e/page.py", "/ui/assets/%00.js"):
        assert ask(stack, "GET", path).status_code == 404
    for path in ("/ui//api/setup", "/ui/x/%2e%2e/api/setup", "/ui/%2e%2e/page.py"):
        assert ask(stack, "GET", path).text == index
