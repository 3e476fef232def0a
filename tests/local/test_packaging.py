import subprocess
import sys
import zipfile
from pathlib import Path

ROOT = Path(__file__).parents[2]
PARTS = [*ROOT.glob("libs/*/deskhand"), *ROOT.glob("services/*/deskhand")]


def test_the_namespace_has_no_init_file():
    """One would hide every other folder of the package."""
    assert PARTS
    assert [part for part in PARTS if (part / "__init__.py").exists()] == []


def test_the_wheel_holds_every_file_of_every_part(tmp_path):
    build = [sys.executable, "-m", "uv", "build", "--quiet", "--wheel", "--out-dir", tmp_path, ROOT]
    subprocess.run(build, check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        packed = {name for name in wheel.namelist() if name.startswith("deskhand/")}

    sources = (path.relative_to(part.parent) for part in PARTS for path in part.rglob("*") if path.is_file())
    assert packed == {str(path) for path in sources if "__pycache__" not in path.parts}
    assert any(name.endswith(".sql") for name in packed)
    assert any("prompt" in name and not name.endswith(".py") for name in packed)
