"""The gateway's peak memory under input past its limits, against the same gateway at rest."""

import base64
import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress

from benchmarks.report import report
from deskhand.api.limits.connections import allow_open_files
from tests.operating.gateway import running_gateway, spaces, status_on
from tests.support.servers import nats_server, postgres_server

MIB = 2**20


def _at_once(count, send):
    with ThreadPoolExecutor(min(count, 20)) as senders:
        return set(senders.map(lambda _: send().status_code, range(count)))


def _declared(gateway):
    with gateway.begin("POST /api/v1/tasks", f"Content-Length: {10 * 2**30}") as connection:
        return {status_on(connection)}


def _endless(gateway):
    return _at_once(10, lambda: gateway.http.post("/tasks", content=spaces(100)))


def _largest(gateway):
    file = {"name": "large", "base64": base64.b64encode(bytes(47 * MIB)).decode()}
    body = json.dumps({"description": "Look.", "files": [file]}).encode()
    return _at_once(10, lambda: gateway.http.post("/tasks", content=body))


def _swelling(gateway):
    return {gateway.http.post("/tasks", content=part * 20 * MIB).status_code for part in (b"[", b"[],")}


def _headers(gateway):
    return _at_once(200, lambda: gateway.http.get("/tasks", headers={"Cookie": "x" * 100_000}))


def _slow(gateway):
    with ExitStack() as held:
        begun = [gateway.begin("POST /api/v1/bots", "Content-Length: 65536") for _ in range(3500)]
        for connection in map(held.enter_context, begun):
            with suppress(OSError):
                connection.sendall(bytes(65_000))
        return {_status_or_cut(connection) for connection in begun}


def _status_or_cut(connection):
    with suppress(OSError, IndexError):
        return status_on(connection)
    return 0


def _streams(gateway):
    follow = f"GET /api/v1/tasks/{gateway.client.create_task('Wait.').id}/stream"
    tokens = [gateway.new_token(f"reader-{number}") for number in range(3)]
    with ExitStack() as held:
        return {status_on(held.enter_context(gateway.begin(follow, token=each))) for each in tokens * 750}


def _flood(gateway):
    return _at_once(5000, lambda: gateway.http.get("/me"))


CASES = {
    "a body that declares 10 GiB": (_declared, {}),
    "10 chunked bodies of 100 MiB": (_endless, {}),
    "10 of the largest files, accepted": (_largest, {}),
    "20 million brackets": (_swelling, {}),
    "200 headers of 100 kB": (_headers, {}),
    "3,500 stalled bodies": (_slow, {}),
    "2,250 event streams": (_streams, {}),
    "5,000 requests, at 50 a second": (_flood, {"DESKHAND_REQUESTS_PER_S": "50"}),
}


def run(folder):
    allow_open_files()
    with postgres_server(folder / "postgres") as database, nats_server(folder / "nats") as nats_url:
        for what, (send, settings) in CASES.items():
            with running_gateway(
                folder, database, nats_url, DESKHAND_LOG_LEVEL="error", **settings
            ) as gateway:
                at_rest = gateway.mib("VmRSS")
                with gateway.growth() as grown:
                    statuses = send(gateway)
                    report(what, at_rest + grown(), at_rest, "MiB")
                print(f"    answered {sorted(statuses)}")
