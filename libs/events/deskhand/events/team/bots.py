"""A bot: a named way of working, which tasks are given to."""

from typing import assert_never

from msgspec import Struct
from msgspec.structs import replace

from deskhand.events.commands import Forbidden
from deskhand.events.team.records import Record, Stream, given, require_unused
from deskhand.events.values import DEFAULT, Rule


class Setup(Struct, frozen=True):
    description: str = ""  # What it is good for. Coordinators choose by it.
    prompt: str = ""
    models: dict[str, str] = {}  # By role.
    tools: tuple[str, ...] = ("*",)  # Patterns of the names that it may call.
    rules: tuple[Rule, ...] = ()
    computers: tuple[str, ...] = ()  # Ids. A task gets the first, unless it or its session names another.
    throwaway: bool = True  # With no computer of its own, it gets a throw-away one.
    servers: tuple[str, ...] = ()  # The ids of its MCP servers.
    coordinator: bool = False


class BotCreated(Struct, frozen=True, tag="bot_created"):
    name: str
    workspace: str
    setup: Setup


class BotChanged(Struct, frozen=True, tag="bot_changed", omit_defaults=True):
    """None leaves a field as it was."""

    name: str | None = None
    workspace: str | None = None
    setup: Setup | None = None
    position: float | None = None


class BotDeleted(Struct, frozen=True, tag="bot_deleted"):
    pass


BotEvent = BotCreated | BotChanged | BotDeleted


class Bot(Record, frozen=True, kw_only=True):
    setup: Setup = Setup()
    position: float = 0.0

    @property
    def uses(self) -> tuple[str, ...]:
        return self.setup.computers + self.setup.servers


def evolve_bot(bot: Bot, event: BotEvent) -> Bot:
    match event:
        case BotCreated():
            return replace(bot, position=bot.created_at.timestamp(), **given(event))
        case BotChanged():
            return replace(bot, **given(event))
        case BotDeleted():
            return replace(bot, deleted=True)
        case _:
            assert_never(event)


def decide_bot(bot: Bot, event: BotEvent, users: list[str]) -> list[BotEvent]:
    """`users` names what would be in the way of deleting or moving it."""
    after = evolve_bot(bot, event)
    if bot.id == DEFAULT and (after.deleted, after.name, after.workspace) != (False, DEFAULT, DEFAULT):
        raise Forbidden("The default bot cannot be deleted, renamed or moved: it takes tasks that name none.")
    if after.deleted or (bot.version and after.workspace != bot.workspace):
        require_unused(f"The bot {bot.name} cannot be {'deleted' if after.deleted else 'moved'}", users)
    return [event] if after != bot else []


BOTS: Stream[Bot, BotEvent] = Stream("bot", Bot, BotEvent, evolve_bot, Bot(id=DEFAULT, name=DEFAULT))
