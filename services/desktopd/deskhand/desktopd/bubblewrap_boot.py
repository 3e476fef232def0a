"""Starts the guest under bubblewrap."""

import os
import subprocess
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path

from deskhand.desktopd import browser, bubblewrap, furnishing
from deskhand.desktopd.cgroups import Group
from deskhand.desktopd.children import Child, in_memory
from deskhand.desktopd.requirements import browser_problem, explain_failure, find_browser, missing_programs
from deskhand.events.values import Ability
from deskhand.runtime.settings import Settings


class Bubblewrap:
    def __init__(self, settings: Settings) -> None:
        self._settings, self._browser = settings, find_browser(settings)
        self.ids = bubblewrap.sandbox_ids()
        self.abilities: tuple[Ability, ...] = ("shell", "browser") if self._browser else ("shell",)

    def start(self, group: Group, home: Path, proxy_url: str, plan: bytes) -> Child:
        options = [*bubblewrap.scratch(), "--dir", "/home", "--bind", str(home), furnishing.HOME]
        options += [*self._browser_mount(), "--dir", "/run/deskhand"]
        options += ["--symlink", bubblewrap.PYTHON, furnishing.GUEST_PYTHON]
        files = furnishing.files(self._launcher(proxy_url), plan) | furnishing.accounts()
        with ExitStack() as stack:
            command, fds = furnished(stack, self._settings, options, furnishing.variables(proxy_url), files)
            return Child([*group.joining(), *command, *furnishing.GUEST_COMMAND], {}, fds, subprocess.PIPE)

    def explain(self, stderr: str) -> str | None:
        if missing := missing_programs():
            return " ".join(missing)
        return explain_failure(stderr) if stderr.startswith("bwrap:") else None

    def _launcher(self, proxy_url: str) -> str:
        if self._browser:
            return browser.launcher(self._browser, proxy_url)
        return browser.failing_launcher(browser_problem(self._settings) or "")

    def _browser_mount(self) -> list[str]:
        if self._browser is None or (inside := browser.path_inside(self._browser)) == self._browser:
            return []
        return ["--dir", "/opt", "--ro-bind", str(self._browser.parent), str(inside.parent)]


def furnished(
    stack: ExitStack,
    settings: Settings,
    options: list[str],
    variables: Mapping[str, str],
    files: Mapping[str, bytes],
) -> tuple[list[str], list[int]]:
    """The start of a command line, and the descriptors that it reads. `stack` closes them."""
    program, *words = [*bubblewrap.isolation(settings.data_dir), *options]
    for name, value in variables.items():
        words += ["--setenv", name, value]
    fds = {path: in_memory(stack, data) for path, data in files.items()}
    for path, fd in fds.items():
        words += ["--perms", "0755", "--file", str(fd), path]
    words += ["--remount-ro", "/"]
    # bubblewrap stays on inside as process 1, where its own arguments and variables can be read.
    hidden = in_memory(stack, b"".join(os.fsencode(word) + b"\0" for word in words))
    return [program, "--args", str(hidden)], [hidden, *fds.values()]
