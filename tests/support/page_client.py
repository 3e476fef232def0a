"""The gateway as the web page meets it, without a browser."""

import json
from contextlib import contextmanager

import httpx2
from websockets.sync.client import connect

SAME_ORIGIN = {"Sec-Fetch-Site": "same-origin"}


def ask(stack, method, path, **options):
    return httpx2.request(
        method, stack.site.settings.server_url + path, trust_env=False, timeout=60, **options
    )


def new_code(stack):
    return stack.client.sign_in_link().partition("#code=")[2]


def new_cookie(stack):
    answer = ask(stack, "POST", "/ui/api/session", json={"code": new_code(stack)})
    return {"Cookie": answer.headers["set-cookie"].partition(";")[0]}


def open_socket(stack, path, headers):
    url = stack.site.settings.server_url.replace("http", "ws") + path
    return connect(url, additional_headers=headers, proxy=None, max_size=None)


@contextmanager
def feed(stack, path):
    """The socket's messages, without its pings."""
    with open_socket(stack, path, {"Authorization": stack.http.headers["Authorization"]}) as socket:
        yield (message for message in map(json.loads, socket) if message["type"] != "ping")
