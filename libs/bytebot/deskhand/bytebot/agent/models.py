"""Bytebot's names for models, and which model a task that gives one gets."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Annotated

from msgspec import UNSET, Meta, Struct, UnsetType

_Word = Annotated[str, Meta(max_length=200)]
_CHAT_PROVIDERS = ("openai", "google", "proxy")  # All of them are reached through /chat/completions.


class Model(Struct, frozen=True, rename="camel"):
    provider: _Word | UnsetType = UNSET
    name: _Word = ""
    title: _Word | UnsetType = UNSET
    context_window: Annotated[int, Meta(ge=0, le=10**12)] | UnsetType = UNSET


@dataclass(frozen=True)
class Models:
    """By deskhand's names."""

    usual: str  # The executor's.
    windows: Callable[[], Mapping[str, int]]  # Of each that is set or in the model table, and has its key.
    has_key: Callable[[str], bool]

    def listed(self) -> list[Model]:
        """The usual one comes first, since clients take the first."""
        windows = self.windows()
        return [named(name, windows[name]) for name in sorted(windows, key=lambda name: name != self.usual)]

    def choose(self, wanted: Model) -> str | None:
        """None leaves it to the settings. A name that nothing here knows may well be retired."""
        chat = wanted.name if wanted.name.startswith("openai/") else f"openai/{wanted.name}"
        is_chat, usable = wanted.provider in _CHAT_PROVIDERS, self.windows()
        for name in (chat, wanted.name) if is_chat else (wanted.name, chat):
            if name in usable:
                return None if name == self.usual else name
        is_the_only_way = is_chat and wanted.name and self.usual not in usable and self.has_key(chat)
        return chat if is_the_only_way else None


def named(name: str, window: int | UnsetType = UNSET) -> Model:
    provider = {"openai": "openai", "relay": "proxy"}.get(name.partition("/")[0], "anthropic")
    return Model(provider, name.removeprefix("openai/"), name.removeprefix("openai/"), window)
