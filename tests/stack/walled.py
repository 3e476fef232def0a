"""A workspace with one of everything in it, its people, and an admin of the workspace next door."""

import re
import uuid
from contextlib import ExitStack, contextmanager

import httpx2

from tests.local.processes import eventually
from tests.stack.harness import FAR_OFF, ONE_ANSWER, ONE_DESKTOP_STEP, Gate
from tests.stack.teams import remembered, unique
from tests.stack.test_previews import BUILD, until_printed
from tests.stack.walk import NO_KEY
from tests.support.routine_files import clicking
from tests.support.signing import signing
from tests.support.standin import Reply, bash, computer, say

RANKS = ("viewer", "operator", "admin", "owner")
WORDS = "walled-in"  # In all that the workspace holds.


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


@contextmanager
def two_workspaces(stack):
    """They go afterwards, with all that is in them."""
    client = stack.client
    made = [client.workspaces.create(unique(name), learns=False) for name in (WORDS, "next-door")]
    try:
        yield made
    finally:
        for workspace in made:
            _empty(stack, workspace.id)
            client.workspaces.delete(workspace.id)


def _empty(stack, workspace):
    for task in list(stack.client.tasks(workspace=workspace)):
        stack.http.post(f"/tasks/{task.id}/cancel")
        stack.settle(task.id)
        stack.client.delete(task.id)
    for kind in ("schedules", "batches", "routines", "bots", "servers", "secrets", "computers"):
        for each in stack.http.get(f"/{kind}", params={"workspace": workspace}).json().get("items", []):
            if each["workspace"] == workspace:
                path = f"/{kind}/{each.get('id', each['name'])}?workspace={workspace}"
                eventually(lambda: stack.http.delete(path).is_success)  # noqa: B023


class Walled:
    """`real` names its things. `unknown` has, for each, a name of the same shape that nothing has."""

    def __init__(self, stack, http, inside, outside):
        self.stack, self.http, self.gate = stack, http, Gate(say("Done."))
        self.real = {"workspace": inside.id}
        self.next_door = stack.start("Next door.", workspace=outside.id, run_at=FAR_OFF)
        roles = {rank: {inside.id: rank} for rank in RANKS[:-1]} | {"outsider": {outside.id: "admin"}}
        self.tokens = {who: stack.client.tokens.create(unique(who), roles[who]) for who in roles}
        self.headers = {who: bearer(each.token) for who, each in self.tokens.items()}
        self.headers["owner"] = {"Authorization": stack.http.headers["Authorization"]}

    def fill(self):
        self._set_up()
        self._work()
        self.unknown = {
            name: str(uuid.uuid4()) if len(value) == 36 else re.sub("[0-9a-f]", "0", value)
            for name, value in self.real.items()
        }

    def _make(self, kind, **body):
        body = {"name": unique(WORDS), "workspace": self.real["workspace"]} | body
        return self.stack.http.post(f"/{kind}", json=body).raise_for_status().json()["id"]

    def _set_up(self):
        real, client = self.real, self.stack.client
        real |= {name: self._make("computers") for name in ("computer", "spare")}
        real |= {name: self._make("bots", prompt=WORDS) for name in ("bot", "idle_bot")}
        real["server"] = self._make("servers", command="false")
        real["schedule"] = self._make("schedules", description=WORDS, cron="0 0 29 2 *")
        real |= {name: self._make("routines", file=clicking(WORDS)) for name in ("routine", "spare_routine")}
        real["keyed_routine"] = self._make("routines", file=signing(self.stack.book))
        for name in ("batch", "spare_batch"):
            real[name] = client.batches.wait(
                self._make("batches", routine=real["keyed_routine"], file=NO_KEY)
            ).id
        real["token"] = client.tokens.create(unique(WORDS), {real["workspace"]: "viewer"}).id
        real["empty"] = client.workspaces.create(unique(WORDS)).id
        for rank in RANKS[:-1]:
            client.tokens.change(self.tokens[rank].id, {real["workspace"]: rank, real["empty"]: rank})
        secret = {"value": "not-for-next-door", "description": WORDS, "workspace": real["workspace"]}
        self.stack.http.put("/secrets/WALLED", json=secret).raise_for_status()

    def _work(self):
        """It leaves one task with results, a lesson and a running app, and some that wait."""
        stack, real, client = self.stack, self.real, self.stack.client
        inside = {"workspace": real["workspace"]}
        stack.script(planner=ONE_ANSWER)
        real |= {name: stack.do(WORDS, review=True, **inside).id for name in ("good", "bad", "fine")}
        real["later"] = stack.start(WORDS, run_at=FAR_OFF, **inside)
        client.workspaces.change(real["workspace"], learns=True)
        writing = Reply(bash(f"echo {WORDS} >outputs/note"), computer("screenshot"))
        stack.script(planner=ONE_DESKTOP_STEP, executor=[writing, say(WORDS)], summarizer=say(f"- {WORDS}"))
        real["task"] = remembered(stack, stack.do(WORDS, computer=real["computer"], **inside)).id
        eventually(lambda: list(client.workspaces.lessons(real["workspace"])))
        real["lesson"] = next(client.workspaces.lessons(real["workspace"])).id
        client.workspaces.change(real["workspace"], learns=False)
        stack.settle(real["task"])
        reply = stack.until(real["task"], "model_replied")
        real["blob"] = reply.data["blocks"]["sha256"]
        self.open_to_all = {"reply": reply.version, "machine": next(client.computers.machines()).id}
        stack.script(planner=ONE_DESKTOP_STEP, executor=[BUILD, self.gate])
        client.say(real["task"], "Serve it.")
        until_printed(client.live.terminal(real["task"]), "stdout", "Serving")
        stack.home_file(real["task"], "seen").touch()
        self.gate.wait_until_reached()
        stack.script()


@contextmanager
def walled(stack):
    with ExitStack() as stacked:
        http = stacked.enter_context(
            httpx2.Client(base_url=stack.site.settings.server_url, trust_env=False, timeout=60)
        )
        world = Walled(stack, http, *stacked.enter_context(two_workspaces(stack)))
        stacked.callback(world.gate.open)
        world.fill()
        yield world
