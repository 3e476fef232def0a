"""The two MCP endpoints, through the official client, on the real stack."""

import asyncio
import base64
import json
import os
import re
import subprocess
import sys
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path

import httpx2
import pytest
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from tests.local.processes import eventually
from tests.stack.harness import FAR_OFF, ONE_DESKTOP_STEP, Gate
from tests.support.standin import Reply, bash, say

PAGE = (Path(__file__).parents[2] / "docs/mcp.md").read_text()


@pytest.fixture
def desk(stack):
    computer = stack.client.computers.create("mcp desk")
    yield computer
    stack.finish_test()
    stack.http.post(f"/computers/{computer.id}/resume")
    stack.http.delete(f"/computers/{computer.id}")


@asynccontextmanager
async def connected(stack, path, token=None, mode="auto"):
    headers = {"Authorization": f"Bearer {token}" if token else stack.http.headers["Authorization"]}
    async with httpx2.AsyncClient(headers=headers, timeout=110) as http:
        transport = streamable_http_client(f"{stack.http.base_url}{path}", http_client=http)
        async with AsyncExitStack() as session:
            client = await session.enter_async_context(Client(transport, mode=mode))
            try:
                yield client
            finally:
                await session.aclose()  # Not shown a failure, which it would bury in exception groups.


async def done(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert not result.is_error, result.content[0].text
    return result


async def said(client, tool, **arguments):
    return (await done(client, tool, **arguments)).content[0].text.strip()


async def fields(client, tool, **arguments):
    result = await done(client, tool, **arguments)
    assert json.loads(result.content[0].text) == result.structured_content
    return result.structured_content


async def refusal(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert result.is_error
    return result.content[0].text


async def documented_tools(client):
    names = {tool.name for tool in (await client.list_tools()).tools}
    assert names <= set(re.findall(r"`(\w+)`", PAGE))
    return names


def shows_screen(result):
    return base64.b64decode(result.content[-1].data).startswith(b"\x89PNG")


def history(stack, computer):
    sql = "SELECT type, data ->> 'client' FROM events WHERE stream_id = %s AND version > 1 ORDER BY version"
    return stack.sql(sql, computer.id)


def test_the_gateway_starts_without_the_mcp_package():
    program = "import sys, deskhand.api.service; sys.exit('mcp' in sys.modules or 'mcp_types' in sys.modules)"

    assert subprocess.run([sys.executable, "-c", program]).returncode == 0


async def test_a_client_creates_a_task_follows_it_and_reads_its_files(stack):
    work = r"cp inputs/* outputs; mkdir outputs/a; printf '\0\1' > 'outputs/a/50% #1?.bin'"
    gate = Gate(say("Copied."))
    stack.script(planner=ONE_DESKTOP_STEP, executor=[Reply(bash(work)), gate])
    new = {"description": "Copy.", "text_files": {"é.txt": "é" * 50_002}, "idempotency_key": "clé 1"}
    heard = []

    async def hear(progress, total, message):
        heard.append(message)
        gate.open()

    async with connected(stack, "mcp") as client:
        assert "wait_for_task" in await documented_tools(client)
        task = {"task_id": (await fields(client, "create_task", approve_plan=True, **new))["id"]}
        assert (await fields(client, "create_task", approve_plan=True, **new))["id"] == task["task_id"]
        asking = await fields(client, "wait_for_task", **task)
        assert (asking["approval"]["subject"], asking["timed_out"]) == ("plan", False)
        await done(client, "approve_task", **task)
        await asyncio.to_thread(gate.wait_until_reached)
        assert (await fields(client, "wait_for_task", timeout_s=0, **task))["timed_out"]

        ended = (await client.call_tool("wait_for_task", task, progress_callback=hear)).structured_content

        assert (ended["status"], ended["report"], heard[0]) == ("COMPLETED", "Copied.", "Step 1 of 1: Do it")
        assert len((await fields(client, "list_task_files", **task))["items"]) == 2
        assert (await said(client, "read_task_file", name="é.txt", **task)).endswith("offset 50000.]")
        assert await said(client, "read_task_file", name="é.txt", offset=50_000, **task) == "éé"
        binary = await done(client, "read_task_file", name="a/50% #1?.bin", **task)
        assert base64.b64decode(binary.content[0].resource.blob) == b"\0\1"
        assert "no result named" in await refusal(client, "read_task_file", name="../events", **task)


async def test_a_client_of_the_older_protocol_steers_a_task_and_is_told_what_is_wrong(stack):
    async with connected(stack, "mcp", mode="legacy") as client:
        later = await fields(client, "create_task", description="Later.", run_at="2999-01-01T00:00:00Z")
        task = {"task_id": later["id"]}
        for _ in range(2):
            await done(client, "message_task", text="In French.", idempotency_key="one", **task)
        assert (await fields(client, "get_task", **task))["version"] == later["version"] + 1
        assert (await fields(client, "pause_task", **task))["status"] == "PAUSED"
        listed = await fields(client, "list_tasks", status="PAUSED", mine=True)
        assert [each["id"] for each in listed["items"]] == [later["id"]]
        assert (await fields(client, "resume_task", budget={"usd": 7}, **task))["budget"]["usd"] == 7
        assert (await fields(client, "wait_for_task", timeout_s=0.1, **task))["timed_out"]
        assert (
            await refusal(client, "reject_task", **task)
            == (stack.http.post(f"/tasks/{later['id']}/reject").json()["detail"])
        )
        assert (await fields(client, "cancel_task", **task))["status"] == "CANCELLED"
        for kind in ("bots", "workspaces"):
            assert "default" in [each["name"] for each in (await fields(client, f"list_{kind}"))["items"]]

        assert "no task with the id" in await refusal(client, "get_task", task_id="../bots")
        assert "colour" in await refusal(client, "create_task", description="Paint.", colour="red")
        assert "NUL" in await refusal(client, "create_task", description="a\0b")
        assert "nobody" in await refusal(client, "create_task", description="Go.", bot="nobody")
        assert "create_task" in await refusal(client, "make_task")
    assert httpx2.post(f"{stack.http.base_url}mcp", json={}).status_code == 401
    assert stack.http.get("/mcp").status_code == 405
    assert stack.http.post("/computers/nowhere/mcp", json={}).status_code == 404


async def test_a_client_holds_a_computer_works_it_and_gives_it_back(stack, desk):
    computers, count = stack.client.computers, {"command": "echo x >> count; wc -l < count"}
    async with connected(stack, "computers/mcp desk/mcp") as client:
        assert {"left_click", "bash", "browser_open"} <= await documented_tools(client)
        assert "coordinate" in await refusal(client, "left_click", coordinate="here")
        assert "no tool verify" in await refusal(client, "verify", command="true")
        assert history(stack, desk) == []

        twice = [said(client, "bash", idempotency_key="a", **count) for _ in range(2)]
        assert await asyncio.gather(*twice) == ["1", "1"]
        assert await said(client, "bash", **count) == "2"
        await done(client, "str_replace_based_edit_tool", command="create", path="n.txt", file_text="21")
        assert await said(client, "run_python", code="print(int(open('n.txt').read()) * 2)") == "42"
        assert shows_screen(await done(client, "left_click", coordinate=[30, 40]))
        assert re.findall(r"\d+", await said(client, "cursor_position")) == ["30", "40"]
        held = computers.get(desk.id)
        assert (held.state, held.client, held.person_until) == ("in_use", "owner", None)
        assert history(stack, desk)[0] == ("computer_taken_over", "owner")
        assert len(history(stack, desk)) <= 2  # One more if the machine is so slow that a minute has passed.

        stack.sql("UPDATE computers SET person_until = now() + interval '1 min' WHERE id = %s", desk.id)
        assert shows_screen(await done(client, "screenshot"))
        assert computers.get(desk.id).client_until > held.client_until

        gate = Gate(say("Done."))
        stack.script(executor=gate)
        waiting = stack.start(computer=desk.id)
        assert await said(client, "bash", command="cat n.txt") == "21"
        assert stack.client.task(waiting).status == "PENDING"
        await done(client, "release_computer")
        await asyncio.to_thread(gate.wait_until_reached)
        assert waiting in await refusal(client, "bash", **count)
        assert shows_screen(await done(client, "screenshot"))
        gate.open()


async def test_a_hold_ends_when_a_person_takes_over_or_it_lapses_and_nothing_runs_twice(stack, desk):
    computers = stack.client.computers
    home = stack.site.settings.data_dir / "desktopd/computers" / desk.id / "home"

    async def under_way(client, name):
        call = asyncio.create_task(refusal(client, "bash", command=f"echo x >> {name}; sleep 100"))
        await asyncio.to_thread(eventually, (home / name).exists)
        return call

    async with connected(stack, f"computers/{desk.id}/mcp", mode="legacy") as client:
        call = await under_way(client, "taken")
        (old := home.parent / "journal/old").touch()
        os.utime(old, (0, 0))
        computers.take_over(desk.id)
        assert (old.exists(), len(list(old.parent.iterdir()))) == (False, 1)
        assert "interrupted" in await call
        assert "A person has" in await refusal(client, "key", text="a")
        assert await said(client, "release_computer") == "You were not holding it."
        computers.hand_back(desk.id)

        blind = await client.call_tool("type", {"text": "meant for the old screen"})
        assert blind.is_error
        assert "Not run" in blind.content[0].text
        assert shows_screen(blind)
        await done(client, "mouse_move", coordinate=[5, 5])

        call = await under_way(client, "cut")
        stack.kill("desktopd")
        key = re.search(r'idempotency_key "(\w+)"', await call)[1]
        again = await refusal(client, "bash", command="echo x >> cut; sleep 100", idempotency_key=key)
        assert "Outcome unknown" in again
        assert (home / "cut").read_text() == "x\n"

    stack.sql("UPDATE computers SET person_until = now() WHERE id = %s", desk.id)
    eventually(lambda: computers.get(desk.id).state == "idle")


async def test_tokens_keep_to_their_roles_and_workspaces_and_see_no_secret(stack, desk):
    def made(path, **body):
        return stack.http.post(path, json=body).raise_for_status().json()

    team = made("/workspaces", name="mcp team", quotas={"computers": 1})["id"]
    first, second = (made("/computers", name=name, workspace=team)["id"] for name in ("mcp 1", "mcp 2"))
    operator, viewer = (
        made("/tokens", name=f"mcp-{role}", roles={team: role}) for role in ("operator", "viewer")
    )
    stack.http.put("/secrets/PIN", json={"value": "tulip-4711", "workspace": team}).raise_for_status()
    elsewhere = stack.start(run_at=FAR_OFF)
    async with (
        connected(stack, f"computers/{first}/mcp", operator["token"]) as acting,
        connected(stack, f"computers/{second}/mcp", operator["token"]) as over_quota,
        connected(stack, f"computers/{first}/mcp", viewer["token"]) as looking,
        connected(stack, f"computers/{first}/mcp") as owner,
        connected(stack, "mcp", operator["token"]) as tasks,
        connected(stack, "mcp", viewer["token"]) as reading,
    ):
        assert await documented_tools(looking) == {"screenshot"}
        assert "not running" in await refusal(looking, "screenshot")
        assert list((await fields(acting, "list_secrets"))["secrets"]) == ["PIN"]
        length, shown = (await said(acting, "bash", command="echo ${#PIN}; echo $PIN")).splitlines()
        assert (length, "PIN" in shown, "tulip" in shown) == ("10", True, False)
        assert shows_screen(await done(acting, "type", text="{{secret:PIN}}"))
        assert "NOPE" in await refusal(acting, "type", text="{{secret:NOPE}}")
        assert shows_screen(await done(looking, "screenshot"))
        assert "role operator" in await refusal(looking, "key", text="a")
        assert "token:mcp-operator has" in await refusal(owner, "key", text="a")
        assert "quota of computers" in await refusal(over_quota, "screenshot")
        await done(acting, "release_computer")

        stack.script(
            planner=ONE_DESKTOP_STEP, executor=[Reply(bash("echo $PIN > outputs/pin")), say("Done.")]
        )
        own = await fields(tasks, "create_task", description="Write it down.")
        assert (own["workspace"], own["asked_by"]) == (team, "token:mcp-operator")
        assert (await fields(reading, "wait_for_task", task_id=own["id"], timeout_s=100))[
            "status"
        ] == "COMPLETED"
        assert await said(reading, "read_task_file", task_id=own["id"], name="pin") == shown
        assert [each["id"] for each in (await fields(reading, "list_tasks"))["items"]] == [own["id"]]
        assert "role operator" in await refusal(reading, "message_task", task_id=own["id"], text="Again.")
        for tool in ("get_task", "wait_for_task", "list_task_files", "cancel_task"):
            assert "no task with the id" in await refusal(tasks, tool, task_id=elsewhere)
    headers = {"Authorization": f"Bearer {operator['token']}"}
    assert stack.http.post(f"/computers/{desk.id}/mcp", json={}, headers=headers).status_code == 404

    stack.finish_test()
    tokens = [f"tokens/{each['id']}" for each in (operator, viewer)]
    for path in (*tokens, f"secrets/PIN?workspace={team}", f"computers/{first}", f"computers/{second}"):
        stack.http.delete(path).raise_for_status()
    stack.http.delete(f"workspaces/{team}").raise_for_status()
