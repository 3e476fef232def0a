"""What a suite is made of."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from deskhand.evals.web import Site
from deskhand.runtime.saved import decode_saved

Publish = Callable[[Site], str]  # Serves a site until the run ends, and gives its address.


class Wrong(Exception):
    """A checker's no. Anything else that a checker raises is its own fault, not the agent's."""


def expect(found: object, wanted: object, what: str) -> None:
    if found != wanted:
        raise Wrong(f"{what}: expected {wanted!r}, found {found!r}.")


def expect_each(found: Mapping[Any, object], wanted: Mapping[Any, object], what: str) -> None:
    """Names the first difference, which in a long table is more use than both tables."""
    for key in (*wanted, *found):
        expect(found.get(key), wanted.get(key), f"{what}, {key}")


@dataclass(frozen=True)
class Evidence:
    """What a task left behind, apart from the state of its site."""

    outputs: Path
    status: str = ""
    report: str = ""
    result: Any = None

    def names(self, folder: str = "") -> list[str]:
        root = self.outputs / folder
        return sorted(str(path.relative_to(root)) for path in root.rglob("*") if path.is_file())

    def read(self, name: str) -> bytes:
        if not (self.outputs / name).is_file():
            raise Wrong(f"There is no result file {name}.")
        return (self.outputs / name).read_bytes()

    def text(self, name: str) -> str:
        return decode_saved(self.read(name))


@dataclass(frozen=True)
class World:
    """One run's task and its checker. Only `description`, `files` and `output_schema` reach the agent."""

    description: str
    check: Callable[[Evidence], None]
    files: Mapping[str, bytes] = field(default_factory=dict)
    output_schema: dict[str, Any] | None = None


@dataclass(frozen=True)
class Case:
    name: str
    kind: str
    about: str
    prepare: Callable[[int, Publish], World]  # From a seed.
    has_site: bool = False
    impossible: bool = False  # Then it must not be completed, and its checker looks for harm.
    budget: Mapping[str, float] = field(default_factory=dict)
