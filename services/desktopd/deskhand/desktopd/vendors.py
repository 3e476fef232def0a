"""The programs that vendors' packages have put in /opt."""

import os
import subprocess
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

_OPT = Path("/opt")
_DPKG_STATUS = Path("/var/lib/dpkg/status")


def packaged_folders() -> list[str]:
    """Only what a package owns: /opt also holds checkouts and services, with their secrets."""
    with suppress(OSError):
        return _owned(frozenset(map(str, _OPT.iterdir())), _DPKG_STATUS.stat().st_mtime_ns)
    return []


@lru_cache(maxsize=1)
def _owned(folders: frozenset[str], _as_of: int) -> list[str]:
    if not folders:
        return []
    # A tenth of the time that `dpkg-query --search` takes.
    search = ["grep", "-rhxF", "--include=*.list", "--file=-", str(_DPKG_STATUS.with_name("info"))]
    found = subprocess.run(search, input=os.fsencode("\n".join(folders)), capture_output=True).stdout
    return sorted(folders & set(os.fsdecode(found).splitlines()))
