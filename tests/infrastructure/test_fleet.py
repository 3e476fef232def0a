"""The whole product on outside servers, as people and programs meet it through the proxy."""

import asyncio
import json
import random
import shutil
from urllib.parse import urlsplit

import httpx2
import pytest
from mcp import Client as McpClient
from mcp.client.streamable_http import streamable_http_client
from playwright.sync_api import expect, sync_playwright

from deskhand.bus.connection import connect
from deskhand.bus.stream import STREAM
from deskhand.cli.join_token import JoinToken
from deskhand.cli.local.postgres import OWNER_ROLE, SERVICE_ROLE
from deskhand.cli.local.reachable import database_problem
from deskhand.cli.proxy_check import check_proxy
from deskhand.client import ApiError, Client, Unreachable
from deskhand.runtime.errors import SetupError
from deskhand.runtime.kept import owner_token
from deskhand.runtime.settings import Settings
from tests.infrastructure.fleet import ELSEWHERE, MACHINE, MACHINE_PASSWORD, running_fleet
from tests.infrastructure.outside import caddy, free_ports
from tests.local.processes import eventually
from tests.local.site import Site
from tests.stack.harness import ONE_DESKTOP_STEP, Gate
from tests.stack.test_finished_apps import AN_APP
from tests.stack.web.browsing import watched_page
from tests.stack.web.driving import terminal_lines, until_pictured
from tests.support.servers import running
from tests.support.standin import Reply, bash, say

SERVE = "echo '<h1>Tide table</h1>' >index.html; python3 -m http.server 5173 &>/dev/null &"


@pytest.fixture(scope="module")
def shared_fleet(tmp_path_factory, authority, seaweed):
    with running_fleet(tmp_path_factory.mktemp("fleet"), authority, seaweed) as fleet:
        yield fleet


@pytest.fixture
def fleet(shared_fleet):
    shared_fleet.stack.script()
    yield shared_fleet
    shared_fleet.to_bucket.is_cut = False
    shared_fleet.stack.finish_test()


@pytest.fixture
def client(fleet, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", str(fleet.authority.file))
    with Client(fleet.url, owner_token(fleet.stack.site.settings), patience_s=60) as client:
        yield client


@pytest.mark.thorough
def test_a_person_signs_in_and_sees_the_screen_the_terminal_and_a_preview(fleet, client):
    serving = Gate(Reply(bash(SERVE)))
    fleet.stack.script(planner=AN_APP, executor=[Reply(bash("echo ready")), serving, say("Built.")])
    link = client.sign_in_link(client.create_task("Build a tide table.").id)
    program = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    trust = f"--ignore-certificate-errors-spki-list={fleet.authority.key_hash}"

    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=program, args=[trust]) as browser,
        watched_page(browser, fleet.url) as page,
    ):
        page.goto(link)
        until_pictured(page)
        eventually(lambda: terminal_lines(page) == ["$ echo ready", "  ready"])
        serving.open()
        expect(page.get_by_text("Built.").first).to_be_visible(timeout=60_000)
        expect(page.frame_locator("iframe").get_by_role("heading")).to_have_text("Tide table", timeout=60_000)

        assert urlsplit(page.frames[1].url).hostname.endswith(".preview.localhost")
        cookies = {cookie["name"]: cookie["secure"] for cookie in page.context.cookies()}
        assert cookies[f"deskhand_session_{urlsplit(fleet.url).port}"]
        assert all(cookies.values())


@pytest.mark.thorough
def test_a_large_file_goes_in_and_out_and_an_outage_of_the_bucket_loses_no_result(fleet, client, seaweed):
    stack, film = fleet.stack, random.Random(1).randbytes(20 * 2**20)
    acting = Gate(Reply(bash("cp inputs/film outputs/; seq 30000 >outputs/numbers; echo once >>outputs/log")))
    stack.script(planner=ONE_DESKTOP_STEP, executor=[acting, say("Copied.")])
    first = client.create_task("Copy it.", files={"film": film}).id

    # Had the proxy held events back, this one would not come while the task waits.
    next(event for event in client.follow(first) if event.type == "computer_opened")
    acting.wait_until_reached()
    fleet.to_bucket.is_cut = True
    acting.open()
    assert client.wait(first, timeout_s=120).status == "COMPLETED"

    with (
        Client(fleet.url, owner_token(stack.site.settings), patience_s=0) as impatient,
        pytest.raises(ApiError, match="blob store") as refusal,
    ):
        impatient.create_task("Another.", files={"film": film[: 2**20]})
    with fleet.http() as http:
        paths = "files/film", "archive", "export"
        down = [http.get(f"/api/v1/tasks/{first}/{path}").status_code for path in paths]
    assert {refusal.value.status, *down} == {503}
    fleet.to_bucket.is_cut = False
    assert "Moved to s3: 0" not in stack.site.run("blobs", "move", "s3").stdout

    kept = {name: b"".join(client.download(first, name)) for name in ("film", "numbers", "log")}
    assert (kept["film"] == film, len(kept["numbers"].split()), kept["log"]) == (True, 30000, b"once\n")
    assert len(seaweed.objects("fleet")) >= 2
    assert not [name for name in stack.site.child("serve desktopd").environment if name.startswith("AWS_")]


@pytest.mark.thorough
def test_tasks_finish_and_nothing_runs_twice_when_the_streams_leader_is_killed(fleet):
    async def leader():
        async with connect(stack.site.env["DESKHAND_NATS_URL"], ca_file=fleet.authority.file) as bus:
            info = await bus.jetstream().stream_info(STREAM)
        assert info.config.num_replicas == 3
        return next(node for node in fleet.nodes if node.name == info.cluster.leader)

    stack = fleet.stack
    acting = Reply(
        bash("echo begun >>outputs/log; until [ -e go ]; do sleep 0.05; done; echo ended >>outputs/log")
    )
    stack.script(planner=ONE_DESKTOP_STEP, executor=lambda request: say("Done.") if request.turn else acting)
    tasks = [stack.start(f"Task {n}.") for n in range(2)]
    homes = [stack.home_file(task, "") for task in tasks]
    eventually(lambda: all((home / "outputs/log").exists() for home in homes))

    (killed := asyncio.run(leader())).kill()
    try:
        for home in homes:
            (home / "go").touch()
        stack.script(executor=say("Done."))
        answers = [stack.start(f"Question {n}.") for n in range(6)]
        assert {stack.wait(task).status for task in tasks + answers} == {"COMPLETED"}
    finally:
        killed.start()

    assert [stack.read(task, "log") for task in tasks] == [b"begun\nended\n"] * 2
    assert [result["outcome"] for task in tasks for result in stack.results(task)] == ["ok"] * 2
    asked = [request.raw for request in stack.asked("planner") + stack.asked("executor")]
    assert len(asked) == len(set(asked)) == 8 + 2 * 2 + 6


@pytest.mark.thorough
def test_a_token_that_is_revoked_at_one_gateway_is_cut_at_the_other(fleet):
    stack = fleet.stack
    stack.script(executor=(working := Gate(say("Done."))))
    issued, task = stack.client.tokens.create("night shift", {"default": "viewer"}), stack.start()
    working.wait_until_reached()

    with fleet.http(1, Authorization=f"Bearer {issued.token}") as http:
        with http.stream("GET", f"/api/v1/tasks/{task}/stream") as events:
            lines = events.iter_lines()
            next(line for line in lines if line.startswith("data:"))
            stack.client.tokens.revoke("night shift")
            assert "task_completed" not in "".join(lines)
        assert http.get(f"/api/v1/tasks/{task}").status_code == 401
    working.open()


@pytest.mark.thorough
def test_programs_need_the_authority_and_then_work_through_the_proxy(fleet, tmp_path):
    async def over_mcp():
        headers = {"Authorization": f"Bearer {token}"}
        async with (
            httpx2.AsyncClient(
                headers=headers, verify=fleet.authority.context, trust_env=False, timeout=60
            ) as http,
            McpClient(streamable_http_client(f"{fleet.url}/api/v1/mcp", http_client=http)) as mcp,
        ):
            return (await mcp.call_tool("list_tasks", {})).content[0].text

    token = owner_token(fleet.stack.site.settings)
    laptop = Site(tmp_path, DESKHAND_URL=fleet.url, DESKHAND_TOKEN=token)

    assert "SSL_CERT_FILE" in laptop.run("run", "Ask afar.").stderr
    with Client(fleet.url, token, patience_s=0) as client, pytest.raises(Unreachable, match="SSL_CERT_FILE"):
        client.me()
    done = laptop.run("run", "Ask afar.", SSL_CERT_FILE=str(fleet.authority.file))
    assert (done.returncode, "Done." in done.stdout) == (0, True), done.stderr
    assert "Ask afar." in asyncio.run(over_mcp())


@pytest.mark.thorough
def test_other_hosts_and_origins_are_refused_and_a_badly_set_proxy_is_told_what_is_wrong(fleet):
    public = urlsplit(fleet.url).netloc
    for gateway, headers, status, advice in [
        (None, {"Origin": fleet.url}, 200, ""),
        (None, {"Origin": "https://other.example"}, 403, "not allowed"),
        (None, {"Origin": f"http://{public}"}, 403, "not allowed"),
        (None, {"Origin": f"https://app.preview.{public}"}, 403, "not allowed"),
        (0, {"Host": "other.example", "X-Forwarded-Host": public}, 403, "pass Host on"),
        (0, {"Host": f"app.preview.{public}"}, 403, "DESKHAND_PREVIEW_PORT"),
        (0, {"Sec-WebSocket-Key": "dGhlIHNhbXBsZSBub25jZQ=="}, 400, "pass on Upgrade"),
    ]:
        with fleet.http(gateway, **headers) as http:
            answer = http.get("/api/v1/tasks")
        assert (answer.status_code, advice in answer.text) == (status, True), (headers, answer.text)
    assert "pass Host on" in httpx2.get(f"http://127.0.0.1:{fleet.gateways[0][1]}/", trust_env=False).text


@pytest.mark.thorough
def test_forwarded_headers_are_believed_from_trusted_proxies_alone(fleet):
    def is_secure(**options):
        with fleet.http(0, **options, **{"X-Forwarded-Proto": "https"}) as http:
            signed_in = http.post("/ui/api/session", json={"token": owner_token(settings)})
        return "Secure" in signed_in.headers["set-cookie"]

    settings = fleet.stack.site.settings

    assert (is_secure(), is_secure(source=ELSEWHERE)) == (True, False)
    log = (settings.data_dir / "logs/api.log").read_text().splitlines()
    assert [json.loads(line)["address"] for line in log if "proxy_not_trusted" in line] == [ELSEWHERE]


@pytest.mark.thorough
def test_the_doctor_tries_the_proxy(fleet, client, tmp_path):
    def check(url):
        token = owner_token(fleet.stack.site.settings)
        return check_proxy(Settings(url=url, preview_url=url.replace("//", "//preview."), token=token))

    assert check(fleet.url) == "passes uploads and WebSockets, and previews"
    [port], (api, _) = free_ports(1), fleet.gateways[0]
    with running(caddy(tmp_path, fleet.authority, port, [(api, api)])), pytest.raises(SetupError) as found:
        check(f"https://localhost:{port}")
    assert "set DESKHAND_URL" in str(found.value)
    assert "send it to DESKHAND_PREVIEW_PORT" in str(found.value)


@pytest.mark.thorough
def test_postgres_is_reached_only_over_tls_and_by_the_right_authority(fleet, other_authority):
    assert "no encryption" in database_problem(fleet.postgres.url(SERVICE_ROLE))
    assert "verify failed" in database_problem(fleet.postgres.verified_url(OWNER_ROLE, other_authority))


@pytest.mark.thorough
@pytest.mark.thorough
def test_every_check_of_the_doctor_passes(fleet):
    found = fleet.stack.site.run("doctor", SSL_CERT_FILE=str(fleet.authority.file)).stdout

    for check in ("database", "bus", "blobs", "server", "proxy", "secrets"):
        assert f"ok    {check} " in found, found


@pytest.mark.thorough
@pytest.mark.thorough
def test_a_machine_joins_the_cluster_given_its_authority(fleet, tmp_path, other_authority):
    made = json.loads(fleet.stack.site.run("computers", "join-token", "--json").stdout)
    token = JoinToken(MACHINE, MACHINE_PASSWORD, JoinToken.decode(made["token"]).servers).encode()
    assert "DESKHAND_NATS_CA_FILE" in made["warning"]

    with Site(tmp_path) as far:
        refused = far.run("computers", "join", token, DESKHAND_NATS_CA_FILE=str(other_authority.file))
        assert (refused.returncode, "not trusted" in refused.stderr) == (2, True), refused.stderr
        far.start("computers", "join", token, DESKHAND_NATS_CA_FILE=str(fleet.authority.file))
        eventually(lambda: MACHINE in [each.id for each in fleet.stack.client.computers.machines()])


@pytest.mark.thorough
@pytest.mark.thorough
def test_the_proxy_goes_on_when_a_gateway_is_killed(fleet, client):
    fleet.second_gateway.kill()
    fleet.second_gateway.wait()
    with fleet.http() as http:
        made = [http.post("/api/v1/tasks", json={"description": "Ask."}).json()["id"] for _ in range(4)]

    assert {client.wait(task, timeout_s=120).status for task in made} == {"COMPLETED"}
    fleet.start_second_gateway()
