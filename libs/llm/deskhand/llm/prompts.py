"""Prompts are files beside the service that uses them. An operator's file of the same name wins."""

from functools import cache
from importlib.resources import files
from pathlib import Path

from deskhand.events.values import MODEL_ROLES
from deskhand.runtime.errors import SetupError
from deskhand.runtime.saved import read_saved
from deskhand.runtime.settings import Settings, variable

_SETTING = variable("prompts_dir")
_MAX_BYTES = 200_000


@cache
def built_in() -> dict[str, str]:
    return {
        file.name.removesuffix(".md"): file.read_text(encoding="utf-8").strip()
        for role in MODEL_ROLES
        for file in sorted((files(f"deskhand.{role}") / "prompts").iterdir(), key=lambda file: file.name)
    }


def overrides(settings: Settings) -> dict[str, Path]:
    """Every Markdown file in the operator's folder, whether or not it names a prompt."""
    if settings.prompts_dir is None:
        return {}
    try:
        paths = sorted(settings.prompts_dir.expanduser().iterdir())
    except OSError as error:
        raise SetupError(
            f"Cannot read {settings.prompts_dir}: {error.strerror}. Correct {_SETTING}."
        ) from None
    return {path.stem.lower(): path for path in paths if path.suffix.lower() == ".md"}


def system_prompt(settings: Settings, *names: str) -> str:
    replaced = overrides(settings)
    parts = [
        read_saved(replaced[name], _SETTING, _MAX_BYTES).strip() if name in replaced else built_in()[name]
        for name in names
    ]
    if not parts[0]:
        raise SetupError(
            f"{replaced[names[0]]} is empty. Write the prompt in it, or remove it from {_SETTING}."
        )
    return "\n\n".join(filter(None, parts))
