"""Tells `scripts/setup` what this machine lacks, by the product's own checks, and fetches what needs no root.

With no arguments it prints one need a line: a Debian package, or @browser, @apt-lists or @servers.
"""

import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from deskhand.cli.local import programs
from deskhand.cli.local.postgres import account_for, cluster_dir, major_of
from deskhand.desktopd import office
from deskhand.desktopd.requirements import DEBIAN_PACKAGES, find_browser, missing_programs
from deskhand.llm.keys import NO_KEY, key_problem
from deskhand.runtime.errors import SetupError
from deskhand.runtime.settings import Settings, load_settings


def needs(settings: Settings) -> Iterator[str]:
    if settings.desktops:
        yield from missing_packages()
        if shutil.which("apt-get"):
            yield from office.missing_packages()
        if not (settings.browser or find_browser(settings)):
            yield "@browser"
    if lacks_nats(settings) and shutil.which("apt-get") and not programs.can_fetch_nats():
        yield "@apt-lists"
    if lacks_nats(settings) or lacks_postgres(settings):
        yield "@servers"


def missing_packages() -> list[str]:
    if not shutil.which("dpkg-query"):
        return list(DEBIAN_PACKAGES) if missing_programs() else []
    query = ["dpkg-query", "--show", "--showformat=${Package} ${db:Status-Status}\n", *DEBIAN_PACKAGES]
    states = subprocess.run(query, capture_output=True, text=True).stdout.splitlines()
    return [package for package in DEBIAN_PACKAGES if f"{package} installed" not in states]


def lacks_nats(settings: Settings) -> bool:
    return not (settings.nats_url or programs.find_nats())


def lacks_postgres(settings: Settings) -> bool:
    cluster = cluster_dir(settings.data_dir)
    return not (settings.database_url or programs.find_postgres(major_of(cluster), account_for(cluster)))


def fetch_servers(settings: Settings) -> None:
    if lacks_nats(settings):
        programs.fetch_nats()
    if lacks_postgres(settings):
        cluster = cluster_dir(settings.data_dir)
        programs.fetch_postgres(major_of(cluster), account_for(cluster))


def download(url: str, target: Path) -> None:
    """A stock system has Python, but may have neither curl nor wget."""
    from http.client import HTTPException
    from urllib.request import urlopen

    try:
        with urlopen(url, timeout=30) as response:
            target.write_bytes(response.read())
    except (OSError, HTTPException) as error:
        raise SetupError(f"Cannot download {url}: {error}") from None


def main() -> None:
    match sys.argv[1:]:
        case ["--fetch-servers"]:
            fetch_servers(load_settings())
        case ["--download", url, target]:
            download(url, Path(target))
        case ["--model-key"]:
            print("@model-key" if NO_KEY in (key_problem(load_settings()) or "") else "")
        case _:
            print(*needs(load_settings()), sep="\n")


if __name__ == "__main__":
    try:
        main()
    except SetupError as error:
        sys.exit(str(error))
