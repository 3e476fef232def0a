"""What deploy/ would start, as plain processes: no root, no capabilities, a read-only system."""

import json
import os
import re
import subprocess
from pathlib import Path
from urllib.parse import urlsplit

import httpx2
import pytest
from dotenv import dotenv_values

from deskhand.cli.local.ports import free_port
from deskhand.client import Client
from tests.deploy import confinement
from tests.deploy.fleet import Container, Fleet
from tests.deploy.rendered import DEPLOY, chart, compose_services, container_of, plain_env, pods_of
from tests.deploy.unit import unit_profile, unit_settings
from tests.local.processes import eventually
from tests.stack.harness import ONE_DESKTOP_STEP, Gate
from tests.stack.test_previews import browser_at
from tests.support.standin import Reply, StandIn, bash, say, tool, verdict

WORK = Reply(
    bash("echo '<title>Made here</title>' >index.html; python3 -m http.server 5173 &>/dev/null &"),
    bash("until curl -s 127.0.0.1:5173 >/dev/null; do sleep 0.05; done"),
    tool("browser_open", url="http://127.0.0.1:5173/"),
    bash("grep -E '^(CapEff|NoNewPrivs|Seccomp):' /proc/self/status >~/outputs/rights.txt"),
)


@pytest.fixture(scope="module")
def model():
    with StandIn(lambda _: say("Unscripted.")) as model:
        yield model


@pytest.fixture(scope="module")
def fleet(model):
    ports = {"DESKHAND_PORT": str(free_port()), "DESKHAND_PREVIEW_PORT": str(free_port())}
    services = compose_services(**ports, ANTHROPIC_BASE_URL=model.url, DESKHAND_WARM_DESKTOPS="0")
    with confinement.open_folder() as folder, Fleet(folder, services) as fleet:
        fleet.up(executor=2)
        yield fleet


@pytest.fixture(scope="module")
def client(fleet, model):
    """The owner's, once they have entered a key in the page."""
    url, token = fleet.services["api"]["environment"]["DESKHAND_URL"], settings(fleet)["DESKHAND_TOKEN"]
    entered = {"anthropic_key": model.key, "save": True}
    headers = {"Authorization": f"Bearer {token}"}
    assert httpx2.post(f"{url}/ui/api/setup", json=entered, headers=headers, timeout=120).json()["ok"]
    with Client(url, token, patience_s=60) as client:
        yield client


def settings(fleet, whose="services"):
    return dict(dotenv_values(fleet.volume(f"{whose}-settings") / ".env"))


def script(model, closing):
    def reply(request):
        if request.role == "executor":
            return closing(request) if "Made here" in request.text else WORK
        return {"planner": ONE_DESKTOP_STEP, "reflector": verdict("success")}.get(request.role, say("{}"))

    model.script = reply


def assert_done_in_a_browser(client, task_id):
    assert client.wait(task_id, timeout_s=120).status == "COMPLETED"
    results = [event.data["result"] for event in client.events(task_id) if event.type == "action_finished"]
    assert "Made here" in results[2]["text"]
    rights = b"".join(client.download(task_id, "rights.txt")).decode()
    assert rights.split() == ["CapEff:", "0" * 16, "NoNewPrivs:", "1", "Seccomp:", "2"]


@pytest.mark.thorough
def test_a_desktop_task_is_done_with_two_executors_and_its_preview_is_served(fleet, client, model):
    script(model, closing := Gate(say("Done.")))
    running = fleet.start("cli", "run", "--", "Make a page and look at it.")
    closing.wait_until_reached()
    [task] = client.tasks()

    link = client.live.preview_url(task.id, 5173)
    with browser_at(link) as browser:
        assert browser.get("/").text == "<title>Made here</title>\n"
    closing.open()

    running.wait_until_up()
    assert_done_in_a_browser(client, task.id)
    assert urlsplit(link).port in [int(each["published"]) for each in fleet.services["api"]["ports"]]
    assert len(list(fleet.volume("owner-settings").glob("deskhand-results/*/rights.txt"))) == 1
    executors = [service.pid for service in client.services() if service.role == "executor"]
    assert len(executors) == 2
    assert 0 not in {os.stat(f"/proc/{pid}").st_uid for pid in executors} or not confinement.changes_user()


@pytest.mark.thorough
def test_the_printed_link_signs_in(fleet):
    url, code = re.search(r"(http\S+)/ui/sign-in#code=(\w+)", fleet.cli("open")).groups()

    assert httpx2.post(f"{url}/ui/api/session", json={"code": code}).status_code == 204


@pytest.mark.thorough
def test_each_container_finds_only_its_own_passwords_and_a_restart_keeps_them(fleet, client):
    before = {whose: settings(fleet, whose) for whose in ("owner", "services", "desktopd")}
    generated = {
        path.name: path.read_text().strip() for path in fleet.volume("owner-settings").glob("gen*/*")
    }

    def known_to(name):
        folders = [fleet.volume(mount["source"]) for mount in fleet.services[name]["volumes"]]
        files = [path for folder in folders for path in folder.rglob("*") if path.is_file()]
        seen = b"".join(map(Path.read_bytes, files)) + json.dumps(fleet.services[name]).encode()
        return {whose for whose, secret in generated.items() if secret.encode() in seen}

    assert known_to("desktopd") == {"desktopd"}
    assert known_to("executor") == generated.keys() - {"deskhand_owner", "desktopd"}
    assert len(set(generated.values())) == len(generated)
    assert not [each.name for each in fleet.containers for key in generated.values() if key in each.output]
    fleet.start("first-start").wait_until_up()
    assert {whose: settings(fleet, whose) for whose in before} == before


@pytest.mark.thorough
@pytest.mark.thorough
def test_a_backup_comes_back_on_new_volumes_with_its_keys_and_desktopd_sees_none(fleet, client):
    client.secrets.set("KEPT", "a long password")
    fleet.cli("backup", "monday.backup")
    client.secrets.delete("KEPT")
    file = fleet.volume("owner-settings") / "monday.backup"

    with confinement.open_folder() as folder, Fleet(folder, fleet.services) as new:
        for name in ("first-start", "postgres", "migrate"):
            new.start(name).wait_until_up()
        file.rename(new.volume("owner-settings") / file.name)
        assert "docker compose down" in new.cli("restore", file.name)
        new.start("first-start").wait_until_up()

        for name in ("DESKHAND_SECRETS_KEY", "DESKHAND_TOKEN", "DESKHAND_WEBHOOK_SECRET"):
            assert settings(new)[name] == settings(fleet)[name]
        [seen] = [path for path in new.volume("desktop").rglob("*") if path.is_file() and path.stat().st_size]
        assert seen.read_text() == (fleet.volume("desktop") / "desktopd/machine-id").read_text()
        assert seen.read_text().strip() in (new.volume("nats") / "server.conf").read_text()


@pytest.mark.thorough
def test_a_machine_id_that_would_widen_the_bus_user_is_refused():
    with confinement.open_folder() as folder, Fleet(folder, compose_services()) as fleet:
        (fleet.volume("desktop") / "desktopd").mkdir()
        (fleet.volume("desktop") / "desktopd/machine-id").write_text("*\n")

        first = fleet.start("first-start")

        assert (first.process.wait(60), "holds no machine's id" in first.output) == (1, True)
        assert not (fleet.volume("nats") / "server.conf").exists()


def new_machine(fleet, label, command, environment, profile):
    """Makes a token as the docs say, and starts a machine with it in /run/join-token."""
    made = json.loads(fleet.cli("computers", "join-token", "--json").splitlines()[-1])
    config = json.loads((path := fleet.volume("nats") / "server.conf").read_text())
    config["authorization"]["users"].append(made["nats_user"])
    path.write_text(json.dumps(config))
    fleet.restart("nats")
    (fleet.volume(f"{label}-run") / "join-token").write_text(made["token"])
    spec = fleet.services["desktopd"] | {
        "command": command,
        "environment": environment | {"DESKHAND_LABELS": label, "DESKHAND_METRICS_PORT": "9464"},
        "working_dir": "/",
        "security_opt": [f"seccomp={profile}"],
        "volumes": [
            {"source": label, "target": "/var/lib/deskhand"},
            {"source": f"{label}-run", "target": "/run", "read_only": True},
        ],
    }
    fleet.containers.append(machine := Container(fleet, label, spec))
    machine.wait_until_up()
    return machine, made["machine"]


@pytest.mark.thorough
def test_the_charts_desktopd_joins_as_the_machine_of_its_token(fleet, client):
    container = container_of(pods_of(chart(desktopd={"settings": {"DESKHAND_WARM_DESKTOPS": 0}}))["desktopd"])

    machine, name = new_machine(
        fleet, "pod", container["args"], plain_env(container), DEPLOY / "seccomp.json"
    )

    eventually(lambda: name in [each.id for each in client.computers.machines() if not each.problem])
    machine.process.terminate()
    assert machine.process.wait(60) == 0


@pytest.mark.thorough
@pytest.mark.thorough
def test_the_units_command_does_a_task_under_the_units_filter(fleet, client, model):
    unit, profile = unit_settings(), fleet.folder / "unit.json"
    try:
        profile.write_text(json.dumps(unit_profile()))
    except (FileNotFoundError, subprocess.CalledProcessError):
        pytest.skip("systemd-analyze is not installed.")
    command = ["sh", "-c", f"exec {unit['ExecStart'].removeprefix('/opt/deskhand/bin/')} </run/join-token"]
    new_machine(fleet, "unit", command, dict([unit["Environment"].split("=")]), profile)
    script(model, lambda _: say("Done."))

    assert_done_in_a_browser(client, client.create_task("Make a page.", labels=["unit"]).id)
