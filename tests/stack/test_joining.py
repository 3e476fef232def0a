"""Other machines join one server. Each is a network namespace that can only dial out to it."""

import asyncio
import json
import os
import stat
import subprocess
import threading
from contextlib import ExitStack

import nats
import pytest
from msgspec.structs import replace

from deskhand.bus.pinning import pinned
from deskhand.cli.join_token import JoinToken
from deskhand.cli.local.ports import free_port
from deskhand.cli.local.roster import Roster
from deskhand.cli.local.services import DESKHAND
from tests.local.processes import eventually, process
from tests.local.site import Site
from tests.stack.harness import ONE_DESKTOP_STEP, running_stack
from tests.support.namespaces import namespace, needs_namespaces
from tests.support.standin import Reply, bash, say


@pytest.fixture(scope="module")
def shared_stack(tmp_path_factory):
    bus = {"DESKHAND_NATS_HOST": "0.0.0.0", "DESKHAND_NATS_PORT": str(free_port())}
    with running_stack(tmp_path_factory.mktemp("server"), DESKHAND_DESKTOPS="0", **bus) as stack:
        yield stack


@pytest.fixture
def elsewhere(tmp_path):
    """Makes another machine's folders."""
    with ExitStack() as cleanup:

        def make(name, inside=()):
            (tmp_path / name).mkdir()
            return cleanup.enter_context(Elsewhere(tmp_path / name, inside))

        yield make


class Elsewhere(Site):
    def __init__(self, folder, inside):
        super().__init__(folder, DESKHAND_WARM_DESKTOPS="0")
        self._inside = inside

    def start(self, *arguments, **variables):
        with self.transcript.open("w") as output:
            argv = [*self._inside, *DESKHAND, *arguments]
            self.process = self._start(argv, variables, stdin=subprocess.DEVNULL, stderr=output)
        eventually(
            lambda: self.process.poll() is not None or "desktopd_started" in self.transcript.read_text()
        )
        assert self.process.poll() is None, self.transcript.read_text()

    def refusal(self, *arguments):
        done = self.run("computers", "join", *arguments)
        assert done.returncode == 2, done.stderr
        return done.stderr


def new_token(stack, address="127.0.0.1"):
    done = stack.site.run("computers", "join-token", "--json", "--address", address)
    assert (done.returncode, done.stderr) == (0, "")
    return JoinToken.decode(json.loads(done.stdout)["token"])


@needs_namespaces
@pytest.mark.thorough
def test_two_machines_with_no_inbound_port_each_do_a_task(stack, elsewhere):
    both_working = threading.Barrier(2, timeout=120)

    def executor(request):
        if "tool_result" not in request.raw.decode():
            return Reply(bash("echo done > outputs/proof"))
        both_working.wait()
        return say("Done.")

    stack.script(planner=ONE_DESKTOP_STEP, executor=executor)
    with namespace() as east, namespace() as west:
        tokens = [new_token(stack, place.gateway) for place in (east, west)]
        elsewhere("east", east.inside).start("computers", "join", tokens[0].encode(), "--desktops", "1")
        elsewhere("west", west.inside).start(
            "computers", "join", "--desktops", "1", DESKHAND_JOIN_TOKEN=tokens[1].encode()
        )

        tasks = [stack.start(), stack.start()]

        assert [stack.wait(task).status for task in tasks] == ["COMPLETED", "COMPLETED"]
        assert [stack.read(task, "proof") for task in tasks] == [b"done\n", b"done\n"]
        leased = {stack.until(task, "computer_leased").data["machine"] for task in tasks}
        assert leased == {token.machine for token in tokens}
        assert east.listening() == west.listening() == []
        for task in tasks:
            stack.settle(task)


async def test_a_machine_can_neither_hear_nor_speak_on_anothers_subjects(stack):
    mine, other, refusals = new_token(stack), new_token(stack).machine, asyncio.Queue()
    client = await nats.connect(mine.url, tls=pinned(mine.url), error_cb=refusals.put)

    for subject in (f"desk.{other}.in.command", f"desk.{other}.out.>", "desk.*.in.>", ">"):
        await client.subscribe(subject)
        assert f'subscription to "{subject}"' in str(await asyncio.wait_for(refusals.get(), 30))
    for subject in (f"desk.{other}.out.beat", f"desk.{other}.in.command", f"desk.{other}.in.roll"):
        await client.publish(subject)
        assert f'publish to "{subject}"' in str(await asyncio.wait_for(refusals.get(), 30))
    await client.close()


def test_a_token_serves_one_machine_which_keeps_it_until_it_is_revoked(stack, elsewhere):
    token, first, second = new_token(stack), elsewhere("first"), elsewhere("second")
    first.start("computers", "join", token.encode(), "--label", "gpu", "--label", "site=east")
    assert token.encode() not in process(first.process.pid).command_line
    kept = first.settings.data_dir / "desktopd/membership.json"
    assert stat.S_IMODE(kept.stat().st_mode) == 0o600
    first.process.terminate()
    assert first.process.wait(60) == 0
    first.start("serve", "desktopd")
    eventually(lambda: first.process.pid in stack.pids("desktopd"))
    labels = {machine.id: machine.labels for machine in stack.client.computers.machines()}
    assert sorted(labels[token.machine]) == ["gpu", "site=east"]

    assert f"already running on {os.uname().nodename!r}" in second.refusal(token.encode())
    assert f"already machine {token.machine}" in first.refusal(replace(token, machine="m-2").encode())
    assert first.process.poll() is None

    assert stack.site.run("computers", "revoke", token.machine).returncode == 0

    assert first.process.wait(60) == 2
    assert "was revoked" in first.transcript.read_text()
    bus = stack.site.child("nats-server")
    bus.send()
    eventually(lambda: not bus.alive and stack.site.child("nats-server") and stack.site.ready)
    assert "was revoked" in first.refusal()


def test_a_server_that_cannot_show_the_pinned_certificate_is_not_joined(stack, elsewhere, tmp_path):
    Roster(tmp_path).make_certificate()
    token, machine = replace(new_token(stack), certificate=Roster(tmp_path).certificate()), elsewhere("one")

    assert "cannot prove that it is the server" in machine.refusal(token.encode())
    assert not machine.settings.data_dir.exists()
