"""Finds suites by name, and picks cases from them."""

from collections.abc import Sequence
from difflib import get_close_matches
from fnmatch import fnmatchcase
from pathlib import Path

from deskhand.evals import miniwob, office, suite_file
from deskhand.evals.case import Case
from deskhand.runtime.errors import SetupError


def load(name: str, browser: Path | None = None) -> list[Case]:
    if name == "office":
        _require_hidden(Path(office.__file__), "Install deskhand in a virtual environment elsewhere")
        return office.CASES
    if name == "miniwob":
        return miniwob.cases(browser)
    _require_hidden(Path(name), "Move the suite elsewhere")
    return suite_file.load(Path(name))


def _require_hidden(path: Path, fix: str) -> None:
    if path.resolve().is_relative_to("/usr"):
        raise SetupError(f"Sandboxes can read /usr, so the agent could read the answers in {path}. {fix}.")


def pick(cases: Sequence[Case], patterns: Sequence[str]) -> list[Case]:
    """A pattern is a name or a kind, and may hold `*`."""
    for pattern in patterns:
        if not any(_matches(case, pattern) for case in cases):
            close = get_close_matches(pattern, {word for case in cases for word in (case.name, case.kind)}, 1)
            hint = f"Did you mean {close[0]}? " if close else ""
            raise SetupError(f"No task or kind is named {pattern!r}. {hint}--list shows them all.")
    return [case for case in cases if not patterns or any(_matches(case, each) for each in patterns)]


def _matches(case: Case, pattern: str) -> bool:
    return fnmatchcase(case.name, pattern) or fnmatchcase(case.kind, pattern)
