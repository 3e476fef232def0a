"""One request through a real SDK, with no task around it."""

from pathlib import Path

import pytest

from deskhand.events.values import Role
from deskhand.llm import provider, transcript
from deskhand.llm.blocks import text_block
from deskhand.llm.dialect import dialect_of, setup_for
from deskhand.llm.faults import ModelError
from deskhand.llm.models import configured
from deskhand.llm.outgoing import Outgoing
from deskhand.llm.streamed import Streamed
from deskhand.runtime.settings import Settings
from deskhand.tools.catalog import tool_definitions

ONE_LOOP = pytest.mark.asyncio(loop_scope="session")  # As in a service: the SDKs' clients are kept.


def settings_with(table="", **fields):
    Path("models.toml").write_text(table)
    return Settings(models_file=Path("models.toml"), data_dir=Path.cwd(), **fields)


def at_chat(chat, table="", **fields):
    return settings_with(
        f'[models."openai/m"]\n{table}', model="openai/m", openai_base_url=chat.url, **fields
    )


def at_claude(claude, **fields):
    return settings_with(anthropic_base_url=claude.url, anthropic_api_key=claude.key, **fields)


def outgoing_for(settings):
    model = configured(Role.EXECUTOR, settings)
    dialect = dialect_of(model, (1280, 800))
    tools = tool_definitions(("shell", "browser"))
    setup = setup_for(model, dialect, {"system": [text_block("Work.")], "tools": tools})
    messages = [{"role": "user", "content": [text_block("Go.")]}]
    body = transcript.encode(dialect, model.name, 1000, dict(setup), messages)
    return Outgoing(model, dialect, setup, body, 1000, Role.EXECUTOR, "task", 7)


async def reply_from(settings):
    reply = Streamed()
    await provider.send(settings, outgoing_for(settings), reply)
    return reply


async def error_from(settings):
    with pytest.raises(ModelError) as raised:
        await reply_from(settings)
    return raised.value


def calls_of(blocks):
    return [(block["name"], block["input"]) for block in blocks if block["type"] == "tool_use"]
