from collections.abc import Iterator, Mapping, Sequence
from typing import TypedDict, Unpack

from deskhand.client.transport import Transport, path_of
from deskhand.events.team.views import BotView
from deskhand.events.values import Rule


class BotFields(TypedDict, total=False):
    workspace: str | None
    description: str | None
    prompt: str | None
    model: str | None
    models: Mapping[str, str] | None
    tools: Sequence[str] | None
    rules: Sequence[Rule | Mapping[str, str]] | None
    computers: Sequence[str] | None
    throwaway: bool | None
    servers: Sequence[str] | None
    coordinator: bool | None


class Bots:
    """`Client.bots`. A bot is given by its name or its id."""

    def __init__(self, api: Transport) -> None:
        self._api = api

    def create(self, name: str, **fields: Unpack[BotFields]) -> BotView:
        return self._api.post("/bots", BotView, {"name": name, **fields})

    def list(self, *, workspace: str | None = None) -> Iterator[BotView]:
        return self._api.items("/bots", BotView, workspace=workspace)

    def get(self, bot: str) -> BotView:
        return self._api.get(path_of("bots", bot), BotView)

    def change(
        self, bot: str, *, name: str | None = None, position: float | None = None, **fields: Unpack[BotFields]
    ) -> BotView:
        """A field that is given replaces what was there."""
        return self._api.patch(path_of("bots", bot), BotView, {"name": name, "position": position, **fields})

    def delete(self, bot: str) -> None:
        self._api.delete(path_of("bots", bot))
