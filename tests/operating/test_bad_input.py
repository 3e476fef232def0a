"""The gateway past its limits, without its database, and as it drains."""

import base64
import re
import select
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import psycopg
import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from deskhand.api.limits.connections import allow_open_files
from deskhand.cli.local.postgres import DATABASE, OWNER_ROLE, SERVICE_ROLE, Postgres
from deskhand.client import Client
from tests.local.processes import eventually
from tests.operating.gateway import TOKEN, running_gateway, spaces, status_on
from tests.support.servers import Database, running

MIB = 2**20
FEW = {"DESKHAND_REQUESTS_PER_S": "2", "DESKHAND_STREAMS_PER_CALLER": "2", "DESKHAND_STREAMS": "3"}


@pytest.fixture(scope="module")
def postgres(tmp_path_factory):
    """One that may be stopped."""
    with running(Postgres(tmp_path_factory.mktemp("postgres"))) as postgres:
        postgres.database = Database(postgres.url(SERVICE_ROLE), postgres.url(OWNER_ROLE))
        yield postgres


@pytest.fixture(scope="module")
def gateway(tmp_path_factory, postgres, nats_url):
    with running_gateway(tmp_path_factory.mktemp("gateway"), postgres.database, nats_url) as gateway:
        yield gateway


@pytest.fixture
def strict(tmp_path, postgres, nats_url):
    with running_gateway(tmp_path, postgres.database, nats_url, **FEW) as gateway:
        yield gateway


def sql(postgres, statement):
    with psycopg.connect(postgres.database.owner_url, autocommit=True) as connection:
        cursor = connection.execute(statement)
        return cursor.fetchall() if cursor.description else None


def refused(response, status, words):
    assert (response.status_code, response.headers["content-type"]) == (status, "application/problem+json")
    assert words in response.json()["detail"]


def socket_of(gateway, token):
    return connect(
        f"ws://127.0.0.1:{gateway.port}/ui/live/tasks", subprotocols=[f"bearer.{token}"], proxy=None
    )


@pytest.mark.parametrize(
    ("path", "size"), [("/api/v1/tasks", 64 * MIB), ("/api/v1/bots", 4 * MIB), ("/ui/api/session", 2**16)]
)
def test_a_body_that_says_it_is_too_large_is_refused_before_any_of_it_comes(gateway, path, size):
    with gateway.begin(f"POST {path}", f"Content-Length: {size + 1}") as connection:
        assert status_on(connection) == 413
    refused(gateway.http.post(gateway.url + path, content=b"[]".ljust(min(size, 4 * MIB))), 400, "body")


def test_a_chunked_body_is_refused_at_its_limit(gateway):
    with gateway.growth() as grown:
        refused(gateway.http.post("/bots", content=spaces(40)), 413, "4 MiB")
        refused(gateway.http.post(f"{gateway.url}/ui/api/session", content=spaces(40)), 413, "64 KiB")
        assert grown() < 20
        refused(gateway.http.post("/tasks", content=spaces(150)), 413, "64 MiB")
        assert grown() < 100
    assert gateway.http.post("/tasks", content=iter([b'{"description"', b': "Hi."}'])).status_code == 201


@pytest.mark.parametrize(("path", "part"), [("/tasks", b"[],"), ("/tasks", b"["), ("/mcp", b'"",')])
def test_a_body_that_would_swell_when_parsed_is_refused_first(gateway, path, part):
    with gateway.growth() as grown:
        refused(gateway.http.post(path, content=b"[" + part * (12 * MIB // len(part))), 400, "200,000 values")
        assert grown() < 100


def test_commas_within_text_are_no_values(gateway):
    call = {
        "name": "create_task",
        "arguments": {"description": "Sum.", "text_files": {"a.csv": '1,"' * 10**6}},
    }
    message = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call}
    answer = gateway.http.post(
        "/mcp", json=message, headers={"Accept": "application/json, text/event-stream"}
    )

    assert answer.json()["result"]["isError"] is False


@pytest.mark.thorough
def test_many_large_bodies_wait_their_turn(gateway):
    def send(_):
        headers = {"Content-Length": str(60 * MIB)}
        return gateway.http.post("/tasks", content=spaces(60), headers=headers).status_code

    with gateway.growth() as grown, ThreadPoolExecutor(10) as senders:
        statuses = set(senders.map(send, range(10)))
        assert grown() < 300
    assert 400 in statuses
    assert statuses <= {400, 429}


@pytest.mark.parametrize("path", ["/tasks", "/mcp"])
def test_a_connection_that_stays_open_does_not_keep_its_last_body(gateway, path):
    with gateway.growth() as grown, ExitStack() as kept:
        for _ in range(10):
            http = kept.enter_context(gateway.http_as(TOKEN))
            assert http.post(path, content=b'"' + b"x" * 33 * MIB).is_client_error
        assert grown() < 200


def test_a_large_body_waits_unread_while_its_caller_has_no_room(gateway):
    large = "POST /api/v1/tasks", f"Content-Length: {60 * MIB}", "Expect: 100-continue"
    with gateway.begin(*large) as first:
        assert status_on(first) == 100
        with gateway.begin(*large) as second:
            with gateway.begin(*large, token=gateway.new_token("di")) as of_another:
                assert status_on(of_another) == 100
            assert gateway.client.create_task("Small.").status == "PENDING"
            assert select.select([second], [], [], 0)[0] == []

            first.close()
            assert status_on(second) == 100


def test_a_long_url_and_long_headers_are_refused(gateway):
    refused(gateway.http.get("/tasks", params={"q": "x" * 17_000}), 414, "16 KiB")
    refused(gateway.http.get("/tasks", headers={"Cookie": "x" * 66_000}), 431, "64 KiB")
    assert gateway.http.get("/tasks", params={"q": "x" * 15_000}, headers={"Cookie": "x" * 60_000}).is_success


def test_slow_senders_are_let_go_and_a_stream_is_not(gateway):
    task = gateway.client.create_task("Wait.")
    with (
        gateway.http.stream("GET", f"/tasks/{task.id}/stream") as stream,
        socket_of(gateway, TOKEN) as socket,
        gateway.connect() as silent,
        gateway.connect() as halting,
        gateway.begin("POST /api/v1/tasks", "Content-Length: 100") as stalled,
    ):
        halting.sendall(b"GET /healthz HT")

        assert status_on(stalled) == 408
        assert (silent.recv(1), halting.recv(1)) == (b"", b"")
        gateway.client.cancel(task.id)
        assert b"task_cancelled" in stream.read()
        assert socket.ping().wait(60)


def test_streams_rates_and_connections_are_limited_and_the_client_rides_a_refusal_out(strict):
    task, ana = strict.client.create_task("Wait."), strict.new_token("ana")
    follow = f"GET /api/v1/tasks/{task.id}/stream"
    with ExitStack() as held:
        first = held.enter_context(strict.begin(follow))
        assert status_on(first) == 200
        held.enter_context(socket_of(strict, TOKEN))
        refused(strict.http.get(f"/tasks/{task.id}/stream"), 429, "DESKHAND_STREAMS_PER_CALLER")
        assert status_on(held.enter_context(strict.begin(follow, token=ana))) == 200
        with pytest.raises(InvalidStatus, match="429"):
            socket_of(strict, ana)
        assert strict.http.get("/tasks").is_success

        first.close()
        eventually(lambda: status_on(held.enter_context(strict.begin(follow, token=ana))) == 200)

    too_soon = next(each for each in (strict.http.get("/me") for _ in range(2000)) if not each.is_success)
    refused(too_soon, 429, "DESKHAND_REQUESTS_PER_S")
    assert too_soon.headers["retry-after"] == "1"
    with Client(strict.url, ana, patience_s=0) as other:
        assert other.me().name == "ana"
    assert [act(task.id).status for act in (strict.client.pause, strict.client.cancel)] == [
        "PAUSED",
        "CANCELLED",
    ]

    allow_open_files()
    with ExitStack() as held:
        crowd = [held.enter_context(strict.connect()) for _ in range(1010)]
        assert status_on(crowd[-1]) == 503
    eventually(strict.answers)


def test_a_draining_gateway_finishes_its_requests_and_ends_its_streams(strict):
    task, body = strict.client.create_task("Wait."), b'{"description": "In flight."}'
    expecting = f"Content-Length: {len(body)}", "Expect: 100-continue"
    with (
        strict.http_as(strict.new_token("bo")).stream("GET", f"/tasks/{task.id}/stream") as named,
        strict.http.stream("GET", f"/tasks/{task.id}/stream") as stream,
        socket_of(strict, TOKEN) as socket,
        strict.begin("POST /api/v1/tasks", *expecting) as in_flight,
    ):
        assert b" 100 " in in_flight.recv(100)

        strict.process.send_signal(signal.SIGTERM)

        assert b"task_created" in stream.read()  # One that was cut would raise.
        assert b"task_created" in named.read()
        with pytest.raises(ConnectionClosed, match="1012"):
            list(socket)
        eventually(lambda: not strict.answers())
        in_flight.sendall(body)
        assert status_on(in_flight) == 201
    assert strict.process.wait(60) == 0


def test_without_postgres_no_route_accepts_anything_or_fails_otherwise(gateway, postgres):
    task, named = gateway.client.create_task("Wait."), gateway.new_token("cy")
    calls = [
        (method, re.sub(r"\{(port|version)\}", "1", path))
        for path, methods in gateway.http.get(f"{gateway.url}/schema/openapi.json").json()["paths"].items()
        for method in methods
    ]
    bodies = {
        "post /api/v1/tasks": {"description": "Lost?"},
        "post /api/v1/tasks/{id}/messages": {"text": "Lost?"},
        "post /api/v1/workspaces": {"name": "lost"},
        "post /api/v1/bots": {"name": "lost"},
        "post /api/v1/computers": {"name": "lost"},
        "post /api/v1/schedules": {"name": "lost", "description": "Lost?", "cron": "0 0 29 2 *"},
        "post /api/v1/tokens": {"name": "lost", "roles": {"default": "viewer"}},
    }

    def status_of(http, method, path):
        url = gateway.url + re.sub(r"\{\w+\}", task.id, path.replace("{number}", "1"))
        return http.request(method, url, json=bodies.get(f"{method} {path}")).status_code

    before = sql(postgres, "SELECT count(*) FROM events")
    postgres.stop()
    try:
        with ThreadPoolExecutor(len(calls)) as callers, gateway.http_as(named) as http:
            of_owner = list(callers.map(lambda call: status_of(gateway.http, *call), calls))
            of_named = list(callers.map(lambda call: status_of(http, *call), calls))
    finally:
        postgres.start()

    by_route = {" ".join(call): status for call, status in zip(calls, of_owner, strict=True)}
    # A request that is wrong in itself is still told so, and these few read nothing that is stored.
    assert {route for route, status in by_route.items() if status not in (400, 503)} <= {
        "get /healthz",
        "get /api/v1/me",
        "get /api/v1/tools",
    }
    assert {by_route[route] for route in bodies} == {503}
    assert [path for (_, path), status in zip(calls, of_named, strict=True) if status != 503] == ["/healthz"]
    assert gateway.client.task(task.id).version == task.version
    assert sql(postgres, "SELECT count(*) FROM events") == before


FULL = """
    CREATE FUNCTION no_room() RETURNS trigger LANGUAGE plpgsql AS
    $$ BEGIN RAISE 'No space left on device' USING ERRCODE = 'disk_full'; END $$;
    CREATE TRIGGER no_room BEFORE INSERT ON events FOR EACH STATEMENT EXECUTE FUNCTION no_room()
"""
READ_ONLY = f"""
    ALTER ROLE {SERVICE_ROLE} IN DATABASE {DATABASE} SET default_transaction_read_only = on;
"""


@pytest.mark.parametrize(
    ("harm", "cure"),
    [(FULL, "DROP FUNCTION no_room CASCADE"), (READ_ONLY, READ_ONLY.replace("= on", "= off"))],
    ids=["full", "read-only"],
)
def test_a_database_that_takes_no_writes_is_an_outage_for_writers_alone(gateway, postgres, harm, cure):
    sql(postgres, harm)
    sql(
        postgres,
        f"SELECT pg_terminate_backend(pid, 9000) FROM pg_stat_activity WHERE usename = '{SERVICE_ROLE}'",
    )
    try:
        file = {"name": "a", "base64": base64.b64encode(b"a").decode()}
        refused(gateway.http.post("/tasks", json={"description": "Lost?"}), 503, "try again")
        refused(gateway.http.post("/tasks", json={"description": "Lost?", "files": [file]}), 503, "try again")
        refused(gateway.http.post("/workspaces", json={"name": "lost"}), 503, "try again")
        assert list(gateway.client.tasks(q="Lost?")) == []
    finally:
        sql(postgres, cure)
    assert gateway.client.create_task("Kept.").status == "PENDING"
