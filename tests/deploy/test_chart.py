"""The objects that Helm renders."""

import pytest

from deskhand.cli.local.roles import ROLES
from deskhand.runtime.settings import load_settings
from tests.deploy.rendered import chart, compose_services, container_of, helm, image_stage, plain_env, pods_of

EVERYTHING = {
    "url": "https://deskhand.example.com",
    "previewUrl": "https://preview.example.net:8443",
    "natsCaConfigMap": "nats-ca",
    "drainSeconds": 120,
    "turnsAtOnce": 16,
    "settings": {"DESKHAND_CONTEXT_TOKENS": 1_000_000, "DESKHAND_MODEL": 'odd: "name"'},
    "desktopd": {"replicas": 3, "seccompProfile": {"type": "Unconfined"}},
    "ingress": {"enabled": True, "tlsSecret": "certificate", "trustedProxies": "10.42.0.0/16"},
    "keda": {"enabled": True, "prometheusUrl": "http://prometheus:9090"},
    "podMonitor": {"enabled": True},
    "networkPolicy": {"servicesEgress": [{"ports": [{"port": 443}]}]},
}


@pytest.fixture(scope="module")
def plain():
    return chart()


@pytest.fixture(scope="module")
def full():
    return chart(**EVERYTHING)


def selected(objects, selector):
    labels = {name: pod["metadata"]["labels"] for name, pod in pods_of(objects).items()}
    return {name for name in labels if selector.items() <= labels[name].items()}


@pytest.mark.parametrize("values", [{}, EVERYTHING])
def test_helm_finds_no_fault(values):
    done = helm("lint", "--strict", values=values)

    assert done.returncode == 0, done.stdout


def test_the_chart_runs_the_commands_and_checks_that_compose_does(plain):
    services, pods = compose_services(), pods_of(plain)

    assert pods.keys() == {*ROLES, "migrate"}
    for name in pods.keys() - {"desktopd"}:
        assert container_of(pods[name])["args"] == services[name]["command"]
    for role in ROLES:
        container = container_of(pods[role])
        ports = {each["name"]: each["containerPort"] for each in container["ports"]}
        ready, env = container["readinessProbe"]["httpGet"], plain_env(container)
        assert services[role]["healthcheck"]["test"][-1].endswith(f":{ports[ready['port']]}{ready['path']}")
        assert container["livenessProbe"]["httpGet"] == ready | {"path": "/healthz"}
        fixed = {name: value for name, value in services[role]["environment"].items() if value}
        assert {name for name in fixed if env.get(name) != fixed[name]} <= {"_DESKHAND_SHARES_DOTENV"}


def test_every_pods_settings_load_and_it_has_time_to_drain(full, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    for role in ROLES:
        pod = pods_of(full)[role]
        monkeypatch.setattr("os.environ", plain_env(container_of(pod)))

        settings = load_settings()

        assert 120 == settings.drain_s < pod["spec"]["terminationGracePeriodSeconds"] - 5
        assert settings.metrics_host == "0.0.0.0"
        assert ((settings.context_tokens, settings.model) == (10**6, 'odd: "name"')) == (role != "desktopd")


def test_pods_are_restricted_but_for_what_a_sandbox_needs(plain):
    confined = {"allowPrivilegeEscalation": False, "readOnlyRootFilesystem": True}
    confined["capabilities"] = {"drop": ["ALL"]}
    more = {
        "procMount": "Unmasked",
        "seccompProfile": {"type": "Localhost", "localhostProfile": "deskhand.json"},
        "appArmorProfile": {"type": "Unconfined"},
    }
    for name, pod in pods_of(plain).items():
        spec, context = pod["spec"], pod["spec"]["securityContext"]
        assert container_of(pod)["securityContext"] == confined | (more if name == "desktopd" else {})
        image = image_stage("desktop" if name == "desktopd" else "services")
        assert f"{context['runAsUser']}:{context['runAsGroup']}" == image["user"] == "10001:10001"
        assert (spec["automountServiceAccountToken"], spec["enableServiceLinks"]) == (False, False)
    assert pods_of(plain)["desktopd"]["spec"]["hostUsers"] is False


def test_only_the_migration_is_the_databases_owner_and_a_machine_sees_only_its_own_token(plain):
    pods = pods_of(plain)
    mounts = {each["name"]: each for each in container_of(pods["desktopd"])["volumeMounts"]}

    assert [name for name, pod in pods.items() if "deskhand-owner" in str(pod)] == ["migrate"]
    assert plain["Job", "migrate"]["metadata"]["annotations"]["helm.sh/hook"] == "pre-install,pre-upgrade"
    assert "Secret" not in {kind for kind, _ in plain}
    assert not any(word in str(pods["desktopd"]) for word in ("secretRef", "secretKeyRef"))
    assert mounts["tokens"]["subPathExpr"] == "$(POD_NAME)"
    assert mounts["data"]["mountPath"] == image_stage("desktop")["env"]["DESKHAND_DATA_DIR"]


def test_every_selector_finds_its_own_pods_and_every_mount_its_volume(full):
    for role in ROLES:
        assert selected(full, full["PodDisruptionBudget", role]["spec"]["selector"]["matchLabels"]) == {role}
        spec = full["StatefulSet" if role == "desktopd" else "Deployment", role]["spec"]
        assert selected(full, spec["selector"]["matchLabels"]) == {role}
        claims = [each["metadata"] for each in spec.get("volumeClaimTemplates", [])]
        volumes = {each["name"] for each in spec["template"]["spec"]["volumes"] + claims}
        assert {each["name"] for each in container_of(spec["template"])["volumeMounts"]} == volumes
    assert selected(full, full["Service", "api"]["spec"]["selector"]) == {"api"}


def test_only_the_api_and_metrics_can_be_dialled_and_desktops_reach_nothing_private(plain):
    policies = {name: each["spec"] for (kind, name), each in plain.items() if kind == "NetworkPolicy"}
    opened = {
        (pod, port["port"])
        for policy in policies.values()
        for pod in selected(plain, policy["podSelector"]["matchLabels"])
        for rule in policy.get("ingress", [])
        for port in rule["ports"]
    }
    dns, bus, public = policies["desktopd"]["egress"]

    assert opened == {(pod, 9464) for pod in pods_of(plain)} | {("api", 9991), ("api", 9992)}
    assert {port["port"] for port in dns["ports"] + bus["ports"]} == {53, 4222}
    assert {"10.0.0.0/8", "169.254.0.0/16"} <= set(public["to"][0]["ipBlock"]["except"])


def test_keda_owns_the_number_of_executors_only_when_it_is_on(plain, full):
    scaled = full["ScaledObject", "executor"]["spec"]
    [trigger] = scaled["triggers"]

    assert scaled["scaleTargetRef"]["name"] == full["Deployment", "executor"]["metadata"]["name"]
    assert trigger["metadata"]["query"] == 'max(deskhand_work{role="executor",namespace="office"})'
    assert trigger["metadata"]["threshold"] == "12"
    assert [each["Deployment", "executor"]["spec"].get("replicas") for each in (plain, full)] == [2, None]
    assert not {kind for kind, _ in plain} & {"ScaledObject", "PodMonitor", "Ingress"}


def test_the_ingress_leads_to_the_page_and_to_every_preview(full):
    spec = full["Ingress", "api"]["spec"]
    ports = {each["host"]: each["http"]["paths"][0]["backend"]["service"]["port"] for each in spec["rules"]}

    assert ports == {"deskhand.example.com": {"name": "http"}, "*.preview.example.net": {"name": "previews"}}
    assert spec["tls"] == [{"secretName": "certificate", "hosts": list(ports)}]


@pytest.mark.parametrize(
    ("values", "named"),
    [
        ({"services": {"executer": {"replicas": 4}}}, "executer"),
        ({"settings": {"ANTHROPIC_API_KEY": "sk-mine"}}, "ANTHROPIC_API_KEY"),
        ({"desktopd": {"settings": {"DESKHAND_DRAIN_S": 600}}}, "DESKHAND_DRAIN_S"),
        ({"url": "deskhand.example.com"}, "url"),
        ({"ingress": {"enabled": True}}, "Set url and previewUrl"),
        ({"keda": {"enabled": True}}, "Set keda.prometheusUrl"),
    ],
)
def test_a_wrong_value_is_refused_by_name(values, named):
    done = helm("template", values=values)

    assert (done.returncode, named in done.stderr) == (1, True), done.stderr
