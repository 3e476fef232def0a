"""What can be known of the images without building them."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from fnmatch import fnmatch
from pathlib import Path

import pytest

from deskhand.desktopd import office
from deskhand.desktopd.requirements import DEBIAN_PACKAGES
from tests.deploy.rendered import DEPLOY, ROOT

LINES = (DEPLOY / "Dockerfile").read_text().replace("\\\n", "").splitlines()


def stage(name):
    start = next(index for index, line in enumerate(LINES) if line.endswith(f" AS {name}"))
    return LINES[start + 1 : LINES.index("", start)]


def in_context(path):
    """By .dockerignore, whose last matching line decides."""
    places, is_in = [Path(path), *Path(path).parents[:-1]], True
    for line in (ROOT / ".dockerignore").read_text().splitlines()[1:]:
        pattern = line.removeprefix("!")
        names = (place.name if pattern.startswith("**/") else str(place) for place in places)
        if any(fnmatch(name, pattern.removeprefix("**/")) for name in names):
            is_in = line.startswith("!")
    return is_in


def test_the_context_has_all_that_is_copied_and_no_key():
    copies = [line.split()[1:-1] for line in LINES if line.startswith("COPY") and "--from" not in line]
    tracked = subprocess.check_output(["git", "ls-files"], cwd=ROOT, text=True).splitlines()
    context = [Path(path) for path in tracked if in_context(path)]

    for source in (word for words in copies for word in words if not word.startswith("--")):
        assert any(path.is_relative_to(source) for path in context), source
    assert not any(
        map(in_context, (".env", "deploy/.env", "web/.env.local", ".venv/bin/python", "data/token"))
    )


def test_the_desktop_image_installs_what_set_up_does(tmp_path):
    [listing] = [line for line in stage("build") if line.endswith(">desktop-packages.txt")]
    command = listing.removeprefix("RUN ").replace("/opt/deskhand/bin/python", shlex.quote(sys.executable))

    subprocess.run(command, shell=True, cwd=tmp_path, check=True)

    packages = (tmp_path / "desktop-packages.txt").read_text().split()
    assert packages == [*DEBIAN_PACKAGES, *office.PACKAGES, "chromium"]


@pytest.mark.thorough
@pytest.mark.parametrize("machine", ["x86_64", "aarch64"])
def test_every_pin_has_a_wheel_for_debian_12(machine, tmp_path):
    command = [
        sys.executable,
        "-m",
        "uv",
        "pip",
        "install",
        "--dry-run",
        "--no-deps",
        "--only-binary",
        ":all:",
    ]
    command += ["--target", tmp_path, "--python-version", "3.11", "-r", ROOT / "requirements.txt"]

    subprocess.run([*command, "--python-platform", f"{machine}-manylinux_2_36"], check=True)


@pytest.mark.thorough
@pytest.mark.timeout(900)
def test_the_steps_that_build_the_page_and_the_program_work_on_the_context_alone(tmp_path):
    tracked = subprocess.check_output(["git", "ls-files"], cwd=ROOT, text=True).splitlines()
    context = tmp_path / "context"
    for path in filter(in_context, tracked):
        (context / path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / path, context / path)

    for name in ("page", "build"):
        _follow(stage(name), context, tmp_path / name)

    [package] = tmp_path.glob("build/opt/deskhand/lib/*/site-packages/deskhand")
    assert (package / "api/ui/built/index.html").is_file()
    assert list(package.glob("cli/__pycache__/main.*.pyc"))
    for role in ("api", "scheduler", "executor", "desktopd"):
        python = tmp_path / "build/opt/deskhand/bin/python"
        subprocess.run([python, "-Ic", f"import deskhand.{role}.service"], check=True)


def _follow(lines, context, root):
    """A stage's steps but apt's, with `root` in place of /."""
    here = root
    for word, _, rest in (line.partition(" ") for line in lines):
        if word == "WORKDIR":
            (here := root / rest.lstrip("/")).mkdir(parents=True)
        elif word == "COPY":
            *sources, target = rest.split()
            origin = root.with_name(sources.pop(0).partition("=")[2]) if "--from" in rest else context
            for source in (origin / each.lstrip("/") for each in sources):
                if source.is_dir():
                    shutil.copytree(source, here / target, dirs_exist_ok=True)
                else:
                    shutil.copy(source, here / target)
        elif word == "RUN" and "apt-get" not in rest:
            command = re.sub(r"(?<!\S)/opt/", f"{root}/opt/", rest)
            path = os.pathsep.join([os.defpath, os.environ["PATH"]]) if "venv" in rest else os.environ["PATH"]
            subprocess.run(command, shell=True, cwd=here, env=os.environ | {"PATH": path}, check=True)
