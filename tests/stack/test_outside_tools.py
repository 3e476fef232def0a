"""Bots that use MCP servers and Python tools."""

import io
import json
import re
import shutil
import socket
import subprocess
import sys
import uuid
from pathlib import Path

import pytest
from PIL import Image

from deskhand.cli.local.ports import free_port
from deskhand.cli.python_tools import check_python_tools
from deskhand.client import ApiError, Client
from deskhand.runtime.errors import SetupError
from deskhand.tools.names import outside_name
from tests.local.processes import eventually, process, survivors
from tests.support.chat_standin import ChatStandIn, Says, call
from tests.support.standin import Reply, say, tool

OUTSIDE = Path(__file__).parents[1] / "support/outside"
TOKEN = "tangerine-7431-walrus"


class Place:
    """A workspace of the test's own."""

    def __init__(self, stack, folder):
        self.stack, self.folder = stack, folder
        self.id = stack.client.workspaces.create(f"tools {uuid.uuid4().hex[:8]}", learns=False).id
        stack.http.put("/secrets/SHOP_TOKEN", json={"workspace": self.id, "value": TOKEN}).raise_for_status()

    def server(self, name, **fields):
        return self.stack.client.servers.create(name, workspace=self.id, **fields).id

    def program(self, name, **fields):
        args = [str(OUTSIDE / f"{name}.py"), str(self.folder)]
        return self.server(name, command=sys.executable, args=args, **fields)

    def bot(self, *servers, **fields):
        return self.stack.client.bots.create(
            uuid.uuid4().hex[:8], workspace=self.id, servers=servers, **fields
        ).id

    def orders(self):
        path = self.folder / "orders"
        return [[*map(int, line.split())] for line in path.read_text().splitlines()] if path.exists() else []

    def outcomes(self, task_id):
        return [(result["outcome"], result["text"]) for result in self.stack.results(task_id)]


@pytest.fixture
def place(stack, tmp_path):
    place = Place(stack, tmp_path)
    yield place
    stack.finish_test()
    for part in (stack.client.bots, stack.client.servers):
        for each in [*part.list(workspace=place.id)]:
            part.delete(each.id)
    stack.http.delete("/secrets/SHOP_TOKEN", params={"workspace": place.id})
    stack.client.workspaces.delete(place.id)


@pytest.fixture
def web_shop(tmp_path):
    port = free_port()

    def listens():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    with subprocess.Popen([sys.executable, OUTSIDE / "shop.py", tmp_path, str(port)]) as shop:
        try:
            eventually(listens)
            yield f"http://127.0.0.1:{port}/mcp"
        finally:
            shop.kill()


def offered(request):
    return [each["name"] for each in request.body["tools"] if "__" in each.get("name", "")]


def test_a_program_keeps_its_state_for_one_task_and_gets_only_its_own_variables(stack, place):
    shop = place.program("shop", env={"SHOP_TOKEN": "{{secret:SHOP_TOKEN}}"})
    tools = ["shop__add", "shop__p*", "shop__refund", "shop__surroundings"]
    bot = place.bot(shop, tools=tools, rules=[{"tool": "shop__add", "pattern": "caviar"}])
    others = [tool(f"shop__{name}") for name in ("refund", "order", "surroundings", "photo")]
    stack.script(
        executor=[
            Reply(tool("shop__add", article="tea")),
            Reply(tool("shop__add", article="caviar"), *others),
            say("Done."),
        ]
    )

    task_id = stack.start(bot=bot)
    stack.until(task_id, "approval_requested")
    stack.client.approve(task_id)

    assert stack.wait(task_id).status == "COMPLETED"
    _, added, refund, order, (_, surroundings), _ = place.outcomes(task_id)
    assert added == ("ok", "The basket holds tea, caviar.")
    assert refund[0] == "failed"
    assert "No refunds on Sundays." in refund[1]
    assert (order[0], place.orders()) == ("failed", [])
    assert "SHOP_TOKEN=[masked:SHOP_TOKEN]" in surroundings
    assert "files=[]" in surroundings
    assert not re.search("DESKHAND_|ANTHROPIC_|PYTHONPATH", surroundings)
    assert "- shop__add: Put an article in the basket." in stack.asked("planner")[0].text
    last = stack.asked("executor")[-1]
    assert offered(last) == ["shop__add", "shop__photo", "shop__refund", "shop__surroundings"]
    assert Image.open(io.BytesIO(last.images[0])).size == (1280, 320)
    logs = [stack.site.transcript, *(stack.site.settings.data_dir / "logs").iterdir()]
    assert not any(TOKEN.encode() in each for each in [last.raw, *map(Path.read_bytes, logs)])
    eventually(lambda: not Path("/proc", re.match(r"pid=(\d+)", surroundings)[1]).exists())


def test_an_executor_killed_in_a_call_takes_its_server_along_and_the_call_is_not_repeated(stack, place):
    stack.script(executor=[Reply(tool("shop__order", seconds=600), tool("shop__order")), say("Unsure.")])
    task_id = stack.start(bot=place.bot(place.program("shop")))
    eventually(place.orders)
    server_and_child = [process(pid) for pid in place.orders()[0]]

    stack.kill("executor")

    assert stack.wait(task_id).status == "COMPLETED"
    assert [outcome for outcome, _ in place.outcomes(task_id)] == ["unknown", "not_run"]
    assert len(place.orders()) == 1
    eventually(lambda: not survivors(server_and_child))


def test_a_server_on_the_web_that_is_paused_on_then_slow_then_dead(stack, place, web_shop):
    headers = {"Authorization": "Bearer {{secret:SHOP_TOKEN}}"}
    shop = place.server("shop", url=web_shop, headers=headers, timeout_s=600)
    assert "shop__order" in [each.name for each in stack.client.servers.check(shop).tools]
    slow = Reply(tool("shop__order", seconds=600))

    def crash(_):
        stack.client.servers.change(shop, timeout_s=60)
        return Reply(tool("shop__order", crash=True))

    stack.script(
        executor=[
            Reply(tool("shop__surroundings")),
            slow,
            slow,
            crash,
            Reply(tool("shop__order")),
            say("No."),
        ]
    )
    task_id = stack.start(bot=place.bot(shop))
    eventually(place.orders)
    stack.client.pause(task_id)
    eventually(lambda: len(stack.results(task_id)) == 2)
    stack.client.servers.change(shop, timeout_s=1.5)
    stack.client.resume(task_id)

    stack.settle(task_id)
    header, *faults = place.outcomes(task_id)
    assert header == ("ok", "Bearer [masked:SHOP_TOKEN]")
    assert [outcome for outcome, _ in faults] == ["unknown", "unknown", "unknown", "failed"]
    for (_, text), cause in zip(faults, ("a person", "within 1.5 s", "broke", "Not run."), strict=True):
        assert cause in text
    assert len(place.orders()) == 3
    assert "no connection could be made" in stack.client.servers.check(shop).problem


def test_untidy_and_dead_servers_leave_a_valid_request_for_either_provider(stack, place):
    dead = place.server("dead", command="no-such-program")
    bot = place.bot(place.program("untidy"), dead)
    odd = outside_name("untidy", "vendor.words/and spaces")
    stack.script(executor=[Reply(tool(odd), tool("dead__anything")), say("Done.")])

    task = stack.do(bot=bot)

    first = stack.asked("executor")[0]
    assert len(offered(first)) == 90
    assert "The server dead cannot be used" in first.text
    assert "no room for 216 more tools" in first.text
    ran, not_run = stack.results(task.id)
    assert ran["text"].startswith("vendor.words/and spaces ran.")
    assert (len(ran["text"]) < 17_000, ran["output"]["size"] > 50_000) == (True, True)
    assert not_run["text"].startswith("Not run. The server dead")
    assert "Cannot start no-such-program" in stack.client.servers.check(dead).problem

    turns = [Says(None, call("untidy__no_type", '{"a": "cut sh')), Says("Done.")]
    with ChatStandIn() as chat, stack.configured(OPENAI_BASE_URL=chat.url):
        chat.script = lambda _: turns.pop(0)
        task = stack.do(bot=bot, models={"executor": "openai/local"})
    stack.model.received += chat.received
    assert task.status == "COMPLETED"
    assert "is not a JSON object" in stack.results(task.id)[0]["text"]


def test_a_server_serves_only_its_workspace_and_shows_its_setup_only_to_admins_of_all(stack, place):
    server = place.program("untidy")
    bot = stack.client.bots.get(place.bot(server))

    stack.do(bot=bot.id, workspace="default")

    assert offered(stack.asked("executor")[0]) == []
    assert "do not serve this workspace" in stack.asked("executor")[0].text
    with pytest.raises(ApiError, match="untidy is not in the workspace default"):
        stack.client.bots.create("elsewhere", servers=[server])
    with pytest.raises(ApiError, match=f"used by the bot {bot.name}"):
        stack.client.servers.delete(server)
    issued = stack.http.post("/tokens", json={"name": bot.name, "roles": {place.id: "admin"}}).json()
    with Client(stack.site.settings.server_url, issued["token"]) as admin:
        seen = admin.servers.check("untidy")
        assert (seen.connection, len(seen.tools)) == (None, 306)
        for attempt in (admin.servers.create, admin.servers.change):
            with pytest.raises(ApiError, match="admin in all workspaces"):
                attempt("untidy", command="true")
    stack.http.delete(f"/tokens/{bot.name}")


def test_importing_adds_what_it_can_and_says_what_is_wrong_with_the_rest(stack, place):
    entries = {
        "My notes": {"command": "notes", "env": {"API_KEY": "${NOTES_KEY}", "PORT": 80}},
        "leaky": {"command": "notes", "env": {"API_KEY": "written-out-in-full"}},
        "both": {"command": "notes", "url": "http://127.0.0.1/mcp"},
        "python": {"command": "notes"},
        "off": {"command": "notes", "disabled": True},
    }
    (path := place.folder / "mcp.json").write_text(json.dumps({"mcpServers": entries}))

    ran = stack.site.run("servers", "import", str(path), "--workspace", place.id)

    assert (ran.returncode, re.findall(r"Not added: (\w+): ([\w.]+)", ran.stderr)) == (
        1,
        [("leaky", "env.API_KEY"), ("both", "command"), ("python", "name")],
    )
    [added] = stack.client.servers.list(workspace=place.id)
    assert (added.name, added.connection.env) == (
        "My-notes",
        {"API_KEY": "{{secret:NOTES_KEY}}", "PORT": "80"},
    )
    assert "no secret NOTES_KEY" in stack.client.servers.check(added.id).problem


@pytest.fixture
def stock(stack, monkeypatch):
    packages = stack.site.folder / "packages"
    (about := packages / "stock-1.dist-info").mkdir(parents=True)
    (about / "METADATA").write_text("Metadata-Version: 2.1\nName: stock\nVersion: 1\n")
    points = [f"{name} = stock:{name}" for name in ("in_stock", "greet", "hang")]
    (about / "entry_points.txt").write_text("\n".join(["[deskhand.tools]", *points, "broken = absent:tool"]))
    shutil.copy(OUTSIDE / "stock.py", packages)
    monkeypatch.syspath_prepend(packages)
    monkeypatch.setenv("PYTHONPATH", str(packages))
    yield
    shutil.rmtree(packages)


def test_python_tools_serve_only_bots_that_name_them_and_their_faults_are_errors(stack, place, stock):
    calls = [
        tool("python__in_stock", article="nails", boxes=2),
        tool("python__greet", name="shop"),
        tool("python__in_stock", article="glue"),
        tool("python__in_stock", boxes="many"),
        tool("python__hang"),
    ]
    stack.script(executor=[Reply(calls[0]), say("No."), Reply(*calls), say("Done.")])
    executors = stack.pids("executor")

    unnamed = stack.do(bot=place.bot())
    with stack.configured(DESKHAND_PYTHON_TOOL_TIMEOUT_S=2):
        named = stack.do(bot=place.bot(tools=["python__*"]))

    assert "has no tool python__in_stock" in stack.results(unnamed.id)[0]["text"]
    assert offered(stack.asked("executor")[0]) == []
    counted, greeted, raised, misfit, hung = place.outcomes(named.id)
    assert (json.loads(counted[1]), greeted) == ({"nails": 80}, ("ok", "Hello, shop."))
    assert raised == ("failed", "KeyError: 'glue'")
    assert (misfit[0], "boxes" in misfit[1], hung[0]) == ("failed", True, "unknown")
    assert set(stack.pids("executor")) <= set(executors)
    broken = "It does not load: ModuleNotFoundError: No module named 'absent'"
    assert broken in stack.asked("executor")[-1].text
    listed = {each.name: each.problem or each.description for each in stack.client.servers.tools()}
    assert (listed["python__in_stock"], listed["python__broken"]) == (
        "Count the units of an article.",
        broken,
    )
    assert "bash" in listed
    with pytest.raises(SetupError, match=f"^python__broken: {broken}$"):
        check_python_tools(stack.site.settings)
