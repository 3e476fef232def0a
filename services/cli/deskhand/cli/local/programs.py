"""Finding Postgres and nats-server, and fetching them when this machine has none."""

import asyncio
import os
import re
import shutil
import stat
import tempfile
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path

from deskhand.cli.local.child import Account, Command
from deskhand.cli.local.locks import Lock
from deskhand.cli.local.output import notice
from deskhand.runtime.errors import SetupError

OLDEST_POSTGRES, FETCHED_POSTGRES = 14, 18
DEBIAN_POSTGRES = Path("/usr/lib/postgresql")
_SHARED_CACHE = Path("/var/cache/deskhand")
_FETCHED = ".fetched"  # Written last: a conda prefix cannot be built elsewhere and moved into place.


def cache_dir() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache").absolute() / "deskhand"


def find_postgres(major: int | None, account: Account | None) -> Path | None:
    """A folder of programs that `account` can run. A data folder opens only with the major that made it."""
    for folder in _postgres_folders(account):
        found = _postgres_major(folder, account)
        if found and (found == major if major else found >= OLDEST_POSTGRES):
            return folder
    return None


def _postgres_folders(account: Account | None) -> Iterator[Path]:
    if on_path := shutil.which("postgres"):
        yield Path(on_path).resolve().parent
    yield from sorted(DEBIAN_POSTGRES.glob("*/bin"), reverse=True)
    for mark in sorted(_cache_for(account).glob(f"postgresql-*/{_FETCHED}"), reverse=True):
        yield mark.parent / "bin"


def _postgres_major(folder: Path, account: Account | None) -> int | None:
    if not (folder / "initdb").is_file():
        return None
    try:
        printed = Command([folder / "postgres", "--version"], {}, "/", account).run().stdout
    except OSError:
        return None
    version = re.search(r"\(PostgreSQL\) (\d+)", printed)
    return int(version[1]) if version else None


def _cache_for(account: Account | None) -> Path:
    """Root runs Postgres under another account, which cannot enter root's home."""
    cache = cache_dir()
    closed = any(path.exists() and not path.stat().st_mode & stat.S_IXOTH for path in (cache, *cache.parents))
    return _SHARED_CACHE if account and closed else cache


def how_to_get_postgres(major: int | None) -> str:
    wanted = f"Postgres {major}, which made this data folder," if major else "Postgres"
    package = f"postgresql-{major}" if major else "postgresql"
    return (
        f"{wanted} is not installed. Install it (`sudo apt-get install {package}`), "
        "or install deskhand with its `fetch` extra, or set DESKHAND_DATABASE_URL."
    )


def can_fetch_postgres() -> bool:
    return find_spec("rattler") is not None


def fetch_postgres(major: int | None, account: Account | None) -> Path:
    if not can_fetch_postgres():
        raise SetupError(how_to_get_postgres(major))
    from rattler import exceptions as faults

    prefix = _cache_for(account) / f"postgresql-{major or FETCHED_POSTGRES}"
    umask = os.umask(0o022)
    try:
        prefix.mkdir(parents=True, exist_ok=True)
        with Lock(prefix) as lock:
            lock.take()
            if not (prefix / _FETCHED).exists():
                notice(f"Fetching Postgres from conda-forge into {prefix} (about 40 MB, once).")
                asyncio.run(_install_from_conda(f"postgresql={major or FETCHED_POSTGRES}", prefix))
                (prefix / _FETCHED).touch()
    except (OSError, faults.GatewayError, faults.SolverError, faults.InstallerError) as error:
        raise SetupError(f"{how_to_get_postgres(major)}\nFetching it failed: {error}") from None
    finally:
        os.umask(umask)
    return prefix / "bin"


async def _install_from_conda(spec: str, prefix: Path) -> None:
    from rattler import Gateway, VirtualPackage, install, solve

    with tempfile.TemporaryDirectory(dir=prefix.parent) as scratch:
        gateway = Gateway(cache_dir=Path(scratch, "index"))
        records = await solve(["conda-forge"], [spec], gateway, virtual_packages=VirtualPackage.detect())
        await install(records, prefix, cache_dir=Path(scratch, "packages"), show_progress=False)


def find_nats() -> Path | None:
    path = os.pathsep.join([os.environ.get("PATH", os.defpath), "/usr/sbin", str(cache_dir())])
    found = shutil.which("nats-server", path=path)
    return Path(found).absolute() if found else None


HOW_TO_GET_NATS = (
    "nats-server is not installed. On Debian or Ubuntu run `sudo apt-get update`, and deskhand will "
    "fetch it. Elsewhere put a release from https://nats.io/download on PATH, or set DESKHAND_NATS_URL."
)


def can_fetch_nats() -> bool:
    if not (shutil.which("apt-get") and shutil.which("dpkg-deb")):
        return False
    return Command(["apt-get", "download", "--print-uris", "nats-server"], os.environ).run().returncode == 0


def fetch_nats() -> Path:
    """Unpacking the package needs no root, and starts no system service as installing it would."""
    if not can_fetch_nats():
        raise SetupError(HOW_TO_GET_NATS)
    program = cache_dir() / "nats-server"
    notice(f"Fetching nats-server with apt-get into {program.parent} (about 4 MB, once).")
    try:
        program.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=program.parent) as scratch:
            _fetch_step(scratch, "apt-get", "download", "nats-server")
            _fetch_step(scratch, "dpkg-deb", "-x", *Path(scratch).glob("*.deb"), "files")
            next(Path(scratch).glob("files/usr/*bin/nats-server")).replace(program)
    except OSError as error:
        raise SetupError(
            f"Cannot fetch nats-server: {error}. Set XDG_CACHE_HOME to a folder of yours."
        ) from None
    return program


def _fetch_step(folder: str, *argv: str | Path) -> None:
    done = Command(argv, os.environ, folder).run()
    if done.returncode:
        raise SetupError(f"{HOW_TO_GET_NATS}\n{argv[0]} said: {done.stderr.strip()}")
