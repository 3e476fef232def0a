"""Programs that only tests need, fetched from conda-forge into the cache the first time."""

import asyncio
import re
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

from rattler import Gateway, VirtualPackage, install, solve

from deskhand.cli.local.locks import Lock
from deskhand.cli.local.programs import cache_dir


@cache
def program(name, package=None, *, alone=False):
    """The path of `name` in `package`, which may carry a version, as in `nginx=1`.

    `alone` leaves out what the package depends on, which a program written in Go seldom needs.
    """
    package = package or name
    prefix = cache_dir() / "test-programs" / re.sub(r"[^\w.]+", "-", package)
    fetched = prefix / ".fetched"
    prefix.mkdir(parents=True, exist_ok=True)
    with Lock(prefix) as lock:
        lock.take()
        if not fetched.exists():
            with ThreadPoolExecutor(1) as thread:  # The caller may be inside an event loop.
                thread.submit(asyncio.run, _fetch(package, prefix, alone)).result()
            fetched.touch()
    for folder in ("bin", "sbin", "**"):
        for path in prefix.glob(f"{folder}/{name}"):
            if path.is_file():
                return path
    raise FileNotFoundError(f"{package} from conda-forge holds no {name}: see {prefix}.")


async def _fetch(package, prefix, alone):
    gateway = Gateway(cache_dir=prefix.parent / ".index")  # Shared: reading it is most of the work.
    records = await solve(["conda-forge"], [package], gateway, virtual_packages=VirtualPackage.detect())
    if alone:
        records = [record for record in records if record.name.normalized == re.match(r"[\w.-]+", package)[0]]
    with tempfile.TemporaryDirectory(dir=prefix.parent) as scratch:
        await install(records, prefix, cache_dir=Path(scratch), show_progress=False)
