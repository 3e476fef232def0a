"""The files of deploy/, as their own tools read them. Neither tool needs an engine or a cluster for that."""

import json
import os
import subprocess
from pathlib import Path

import yaml

from tests.support.programs import program

ROOT = Path(__file__).parents[2]
DEPLOY = ROOT / "deploy"


def compose_services(*overrides, **variables):
    command = [program("docker-compose", alone=True), "--file", DEPLOY / "compose.yaml", "--profile", "cli"]
    command += [f"--file={DEPLOY / name}" for name in overrides]
    command += ["--env-file", os.devnull, "config", "--format", "json"]
    done = subprocess.run(command, env={"PATH": os.defpath} | variables, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    return json.loads(done.stdout)["services"]


def helm(*arguments, values=None):
    command = [program("helm", "kubernetes-helm", alone=True), *arguments, DEPLOY / "helm/deskhand"]
    given = json.dumps(values or {})
    return subprocess.run([*command, "--values", "-"], input=given, capture_output=True, text=True)


def chart(**values):
    """The objects of the release `deskhand`, by kind and by name without the release's."""
    done = helm("template", "--namespace", "office", "deskhand", values=values)
    assert done.returncode == 0, done.stderr
    objects = [each for each in yaml.safe_load_all(done.stdout) if each]
    return {(each["kind"], each["metadata"]["name"].removeprefix("deskhand-")): each for each in objects}


def pods_of(objects):
    return {
        name: each["spec"]["template"] for (_, name), each in objects.items() if "template" in each["spec"]
    }


def container_of(pod):
    [container] = pod["spec"]["containers"]
    return container


def plain_env(container):
    return {each["name"]: each["value"] for each in container["env"] if "value" in each}


def image_stage(target):
    """What the Dockerfile says of an image: the last ENTRYPOINT and USER, and all of ENV."""
    text = (DEPLOY / "Dockerfile").read_text().replace("\\\n", "")
    stages = {stage.split("\n")[0].split()[-1]: stage for stage in text.split("\nFROM ")[1:]}
    lines = [line.partition(" ") for line in (stages["base"] + stages[target]).splitlines()]
    last = {word: rest for word, _, rest in lines}
    env = dict(pair.split("=") for word, _, rest in lines if word == "ENV" for pair in rest.split())
    return {"entrypoint": json.loads(last["ENTRYPOINT"]), "user": last["USER"], "env": env}
