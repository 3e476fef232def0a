import os
import runpy
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from tests.local.processes import program

ROOT = Path(__file__).parents[2]
PARTS = [*ROOT.glob("libs/*/deskhand"), *ROOT.glob("services/*/deskhand")]


def test_the_namespace_has_no_init_file():
    """One would hide every other folder of the package."""
    assert PARTS
    assert [part for part in PARTS if (part / "__init__.py").exists()] == []


@pytest.mark.thorough
def test_the_wheel_holds_every_file_of_every_part_and_the_sdist_makes_it_without_node(tmp_path):
    runpy.run_path(str(ROOT / "scripts/page.py"))["build"]()
    program(tmp_path / "bin/npm", "exit 1")
    build = [sys.executable, "-m", "uv", "build", "--quiet", "--out-dir", tmp_path, ROOT]
    subprocess.run(build, check=True, env=os.environ | {"PATH": f"{tmp_path / 'bin'}:{os.environ['PATH']}"})
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        packed = {name for name in wheel.namelist() if name.startswith("deskhand/")}

    sources = (path.relative_to(part.parent) for part in PARTS for path in part.rglob("*") if path.is_file())
    assert packed == {str(path) for path in sources if "__pycache__" not in path.parts}
    assert "deskhand/api/ui/built/index.html" in packed
    assert any(name.endswith(".sql") for name in packed)
    assert any("prompt" in name and not name.endswith(".py") for name in packed)


def test_the_lock_file_names_no_registry():
    assert '"resolved"' not in (ROOT / "web/package-lock.json").read_text()


def test_the_page_is_built_again_only_when_its_sources_change(tmp_path):
    shutil.copytree(ROOT / "scripts", tmp_path / "scripts")
    (tmp_path / "web/src").mkdir(parents=True)
    (tmp_path / "services/api/deskhand/api/ui/built").mkdir(parents=True)
    program(tmp_path / "bin/npm", 'echo "ran $3"; test ! -e src/broken')

    def build(node="v22.12.0"):
        program(tmp_path / "bin/node", f"echo {node}")
        command = [sys.executable, "-S", tmp_path / "scripts/page.py"]  # With no means to fetch Node.
        environment = {"PATH": str(tmp_path / "bin"), "XDG_CACHE_HOME": str(tmp_path)}
        done = subprocess.run(command, env=environment, capture_output=True, text=True)
        return done.returncode, done.stderr

    assert "Put Node 22.12 or later on PATH" in build(node="v18.19.0")[1]
    assert "ran build" in build()[1]
    assert build() == (0, "")
    (tmp_path / "web/src/broken").touch()
    assert [build()[0], build()[0]] == [1, 1]
