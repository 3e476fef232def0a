"""What `docker compose config` makes of the Compose file, and how `make run` uses it."""

import os
import re
import shutil
import subprocess

import msgspec
import pytest

from deskhand.cli.local.roles import ROLES
from deskhand.runtime.dotenv_file import ON_A_VOLUME, SHARED_MARK
from deskhand.runtime.settings import Settings
from tests.deploy.rendered import ROOT, compose_services
from tests.local.processes import program


@pytest.fixture(scope="module")
def services():
    return compose_services(
        ANTHROPIC_API_KEY="sk-mine", DESKHAND_DESKTOPS="3", OTEL_EXPORTER_OTLP_ENDPOINT="to"
    )


def test_every_role_is_a_service_with_a_health_check_that_waits_for_the_migration(services):
    for role in ROLES:
        assert services[role]["command"] == ["deskhand", "serve", role]
        assert services[role]["healthcheck"]["test"][-1].endswith("/readyz")
        assert services[role]["depends_on"]["migrate"]["condition"] == "service_completed_successfully"
    assert services["api"]["environment"][SHARED_MARK] == ON_A_VOLUME


def test_no_container_is_root_or_has_a_capability_and_only_desktopd_is_allowed_more(services):
    for name, service in services.items():
        assert service["user"] in ("10001:10001", "postgres")
        assert (service["cap_drop"], service["read_only"]) == (["ALL"], True)
        assert not service.keys() & {"privileged", "cap_add", "devices", "pid", "ipc"}
        assert service["security_opt"][0] == "no-new-privileges:true"
        assert len(service["security_opt"]) == (4 if name == "desktopd" else 1)


def test_only_the_api_has_ports_on_loopback_and_nothing_keeps_executors_from_scaling(services):
    published = [(name, port["host_ip"]) for name, each in services.items() for port in each.get("ports", [])]

    assert published == [("api", "127.0.0.1")] * 2
    assert not services["executor"].keys() & {"container_name", "hostname"}
    assert all(mount["read_only"] for mount in services["executor"]["volumes"])


def test_desktopd_gets_its_settings_but_no_key_and_no_way_to_the_database(services):
    desktopd = services["desktopd"]

    assert desktopd["environment"]["DESKHAND_DESKTOPS"] == "3"
    assert desktopd["environment"]["OTEL_EXPORTER_OTLP_ENDPOINT"] == "to"
    assert "sk-mine" in str(services["executor"])
    assert "sk-mine" not in str(desktopd)
    assert not desktopd["networks"].keys() & services["postgres"]["networks"].keys()


def test_the_bytebot_override_has_its_ports_names_and_proxy_and_opens_nothing(services):
    proxy = "http://bytebot-llm-proxy:4000"
    plain, proxied = (
        compose_services("compose.bytebot.yaml", BYTEBOT_LLM_PROXY_URL=url) for url in ("", proxy)
    )

    api = plain["api"]
    given = {name: value for name, value in api["environment"].items() if value}
    settings = msgspec.convert(given, Settings, strict=False)
    assert (settings.bytebot, settings.bytebot_open_to, settings.openai_base_url) == (True, "", None)
    assert {(port["host_ip"], port["published"], port["target"]) for port in api["ports"]} == {
        ("127.0.0.1", "9990", settings.bytebot_desktop_port),
        ("127.0.0.1", "9991", settings.port),
        ("127.0.0.1", "9992", settings.port),
        ("127.0.0.1", "9993", settings.preview_port),
    }
    assert api["networks"].keys() == services["api"]["networks"].keys()
    assert api["networks"]["default"]["aliases"] == ["bytebot-agent", "bytebot-desktop"]
    callers = [name for name, each in proxied.items() if f"{proxy}/v1" in str(each)]
    assert sorted(callers) == ["api", "cli", "executor", "planner", "reflector", "summarizer"]


def test_every_setting_that_deploy_names_exists():
    files = [path for path in (ROOT / "deploy").rglob("*") if path.is_file() and path.suffix != ".pyc"]
    named = {name for path in files for name in re.findall(r"\bDESKHAND_[A-Z_]+", path.read_text())}

    assert named - set(Settings.__struct_encode_fields__) == {"DESKHAND_SKIP_PAGE"}


@pytest.fixture
def mac(tmp_path):
    """A checkout on a Mac whose `docker` only takes notes."""
    shutil.copy(ROOT / "Makefile", tmp_path)
    shutil.copytree(ROOT / "scripts", tmp_path / "scripts")
    program(tmp_path / "bin/uname", "echo Darwin")
    program(tmp_path / "bin/docker", r'printf "%s\0" "$@" END >>notes; test ! -e "fail-$1" && echo "said $1"')
    return tmp_path


def make_run(checkout, *arguments):
    env = {"PATH": f"{checkout / 'bin'}:{os.defpath}"}
    done = subprocess.run(["make", "run", *arguments], cwd=checkout, env=env, capture_output=True, text=True)
    return done, [call.split("\0")[:-1] for call in (checkout / "notes").read_text().split("END\0")[:-1]]


@pytest.mark.parametrize("system", ["Darwin", "MINGW64_NT-10.0"])
def test_without_linux_make_run_starts_compose_and_prints_the_link(mac, system):
    program(mac / "bin/uname", f"echo {system}")

    done, calls = make_run(mac)

    assert (done.returncode, done.stdout) == (0, "said compose\n")
    assert [" ".join(call).removeprefix("compose --file deploy/compose.yaml ") for call in calls] == [
        "info",
        "--profile cli build",
        "up --wait",
        "run --rm --no-deps -T cli open",
    ]


def test_a_task_reaches_compose_as_text_with_the_checkouts_settings(mac):
    task = '--say "hi", it\'s $5 $(touch ran) $(shell touch ran)\n東京'
    (mac / ".env").touch()

    _, calls = make_run(mac, f"TASK={task}")

    assert calls[-1][3:] == ["--env-file", ".env", "run", "--rm", "--no-deps", "cli", "run", "--", task]
    assert not (mac / "ran").exists()


def test_with_docker_stopped_make_run_says_so(mac):
    (mac / "fail-info").touch()

    done, calls = make_run(mac)

    assert (done.returncode, "Start Docker Desktop" in done.stderr, calls) == (2, True, [["info"]])
