"""Builds the web page from web/ when that has changed. It runs before any dependency is installed.

scripts/page.py [--dev]     build it; with --dev, also install the tools that check it
scripts/page.py --npm ...   run npm in web/, with a Node that is new enough
"""

import asyncio
import hashlib
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
WEB, BUILT = ROOT / "web", ROOT / "services/api/deskhand/api/ui/built"

_SOURCES = ("src/**/*", "public/**/*", "index.html", "package-lock.json", "tsconfig.json", "vite.config.ts")
_BUILT_FROM = BUILT / "sources.sha256"
_FETCHED_NODE = 22
_GET_NODE = "Put Node 22.12 or later on PATH, with npm (https://nodejs.org), then try again."


class BuildError(Exception):
    pass


def is_current() -> bool:
    return _read(_BUILT_FROM) == _digest(*_SOURCES)


def build(*, dev: bool = False) -> None:
    if dev or not is_current():
        _install_packages(dev)
    if not is_current():
        sources = _digest(*_SOURCES)
        print("Building the web page.", file=sys.stderr)
        npm("run", "--silent", "build", "--", "--logLevel", "warn")
        _BUILT_FROM.write_text(sources)


def npm(*arguments: str) -> None:
    folder = find_node() or _fetch_node()
    path = os.pathsep.join([str(folder), os.environ.get("PATH", os.defpath)])
    command = [shutil.which("npm", path=path) or "npm", *arguments]
    if subprocess.run(command, cwd=WEB, env=os.environ | {"PATH": path}, stdout=sys.stderr).returncode:
        raise BuildError(f"`npm {' '.join(arguments)}` failed in {WEB}; its reason is above.")


def find_node() -> Path | None:
    """The folder of one that is new enough for Vite, and has npm to go with it."""
    fetched = str(_node_cache() / "bin") if (_node_cache() / ".fetched").exists() else ""
    for path in (os.environ.get("PATH", os.defpath), fetched):
        if (node := shutil.which("node", path=path)) and shutil.which("npm", path=path):
            printed = subprocess.run([node, "--version"], capture_output=True, text=True).stdout
            version = tuple(int(number) for number in re.findall(r"\d+", printed)[:2])
            if (20, 19) <= version < (21,) or version >= (22, 12):
                return Path(node).parent
    return None


def _install_packages(dev: bool) -> None:
    installed = _packages(WEB / "node_modules/.package-lock.json")
    dev = dev or any(package.get("dev") for package in installed.values())  # A developer keeps their tools.
    is_stale = any(
        installed.get(name, {}).get("version") != package["version"]
        for name, package in _packages(WEB / "package-lock.json").items()
        if name
        and not (package.get("optional") or package.get("devOptional"))
        and (dev or not package.get("dev"))
    )
    if is_stale:
        print("Installing the web page's packages.", file=sys.stderr)
        quietly = ("--no-audit", "--no-fund", "--no-update-notifier", "--loglevel=error")
        npm("ci", "--include=dev" if dev else "--omit=dev", "--ignore-scripts", "--prefer-offline", *quietly)


def _packages(lock: Path) -> dict[str, dict[str, object]]:
    return json.loads(_read(lock) or "{}").get("packages", {})


def _fetch_node() -> Path:
    try:
        from rattler import Gateway, VirtualPackage, exceptions, install, solve
    except ImportError:
        raise BuildError(f"Building the page needs Node. {_GET_NODE}") from None
    prefix = _node_cache()

    async def fetch(scratch: Path) -> None:
        gateway, here = Gateway(cache_dir=scratch / "index"), VirtualPackage.detect()
        records = await solve(["conda-forge"], [f"nodejs={_FETCHED_NODE}"], gateway, virtual_packages=here)
        await install(records, prefix, cache_dir=scratch / "packages", show_progress=False)

    print(f"Fetching Node from conda-forge into {prefix} (about 50 MB, once).", file=sys.stderr)
    try:
        prefix.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=prefix.parent) as scratch:
            asyncio.run(fetch(Path(scratch)))
        (prefix / ".fetched").touch()
    except (OSError, exceptions.GatewayError, exceptions.SolverError, exceptions.InstallerError) as error:
        raise BuildError(f"Fetching Node failed: {error}\n{_GET_NODE}") from None
    if (folder := find_node()) is None:
        raise BuildError(f"The Node in {prefix} does not run here. {_GET_NODE}")
    return folder


def _node_cache() -> Path:
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache").absolute()
    return cache / "deskhand" / f"nodejs-{_FETCHED_NODE}"


def _digest(*patterns: str) -> str:
    digest = hashlib.sha256()
    for path in sorted(path for pattern in patterns for path in WEB.glob(pattern) if path.is_file()):
        digest.update(f"{path.relative_to(WEB).as_posix()}\0".encode() + path.read_bytes() + b"\0")
    return digest.hexdigest()


def _read(path: Path) -> str | None:
    return path.read_text(encoding="utf-8") if path.is_file() else None


if __name__ == "__main__":
    try:
        npm(*sys.argv[2:]) if sys.argv[1:2] == ["--npm"] else build(dev="--dev" in sys.argv)
    except BuildError as error:
        sys.exit(str(error))
