"""Parameters' names, and the fields that they are named after."""

import re
from collections.abc import Collection

from deskhand.events.values import Control


def name_for(control: Control | None) -> str:
    labels = (control.name, control.handle, control.near) if control else ()
    return next(filter(None, map(slug, labels)), "text")


def slug(text: str) -> str:
    return "_".join(_words(text))[:40].strip("_")


def unused(name: str, taken: Collection[str]) -> str:
    numbered = (f"{name}_{number}" for number in range(2, len(taken) + 3))
    return name if name not in taken else next(each for each in numbered if each not in taken)


def is_named_like(name: str, control: Control | None) -> bool:
    return control is not None and any(slug(name) == slug(each) for each in (control.name, control.handle))


def likeness(name: str, label: str) -> float:
    """The share of a name's words that the label has."""
    words = set(_words(name))
    return len(words & set(_words(label))) / max(len(words), 1)


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", text).lower())
