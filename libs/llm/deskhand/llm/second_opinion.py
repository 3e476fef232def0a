"""A stored request, asked again with today's system prompt and tools. Nothing is run, and nothing is logged.

Its messages stay as they were, so the model gets the screenshot and the looks that it had then.
"""

from collections.abc import Sequence

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from deskhand.events.envelope import Recorded
from deskhand.events.evolve import fold
from deskhand.events.task import Task
from deskhand.events.task_events import ModelReplied
from deskhand.events.values import Blob, Call, Role, Usage
from deskhand.llm import provider
from deskhand.llm.ask import Question, prepare, setup_of
from deskhand.llm.background import standing_orders_in
from deskhand.llm.blocks import Block
from deskhand.llm.briefing import joined
from deskhand.llm.dialect import schema_in
from deskhand.llm.models import describe
from deskhand.llm.prices import priced
from deskhand.llm.prompt_names import prompt_names
from deskhand.llm.prompts import system_prompt
from deskhand.llm.replies import Malformed, calls_in, flaw_of, text_of, thinking_of
from deskhand.llm.streamed import Streamed
from deskhand.llm.transcript import BlobSource, load_blocks
from deskhand.runtime.settings import Settings
from deskhand.runtime.text import clean
from deskhand.store.blobs import blob_of
from deskhand.tools.allowed import definitions_for


class Opinion(Struct, frozen=True):
    model: str
    thinking: str
    text: str
    calls: tuple[Call, ...]
    flaw: str | None
    usage: Usage


class Opinions(Struct, frozen=True):
    version: int
    role: Role
    prompts_changed: bool
    then: Opinion
    now: Opinion


class _Scratch:
    """What is put here goes nowhere else."""

    def __init__(self, stored: BlobSource) -> None:
        self._stored, self._made = stored, dict[Blob, bytes]()

    async def get(self, blob: Blob) -> bytes:
        return self._made.get(blob) or await self._stored.get(blob)

    async def put(self, data: bytes) -> Blob:
        self._made[blob_of(data)] = data
        return blob_of(data)


async def ask_again(
    stored: BlobSource, history: Sequence[Recorded], version: int, settings: Settings, model_name: str | None
) -> Opinions:
    """`version` is a reply's. Without `model_name`, the same model is asked. Raises `ModelError`."""
    reply, blobs = _reply_at(history, version), _Scratch(stored)
    task, model = _asker(history, reply), describe(model_name or reply.request.model, settings)
    conversation = task.conversation if reply.role is Role.EXECUTOR else None
    # The system prompt and tools are chosen as a conversation opens.
    opener = _asker(history, _reply_at(history, conversation.exchanges[0].version)) if conversation else task
    setup = msgspec.json.decode(await blobs.get(reply.request.setup))
    system = setup["system"][0]["text"]
    question = Question(
        role=reply.role,
        system=joined(system_prompt(settings, *prompt_names(opener, reply.role)), standing_orders_in(system)),
        prompt=await load_blocks(blobs, reply.request.prompt),
        tools=_todays_tools(opener, setup.get("tools", [])) if reply.role is Role.EXECUTOR else [],
        schema=schema_in(setup),
    )
    if conversation:
        todays = await blobs.put(msgspec.json.encode(setup_of(question)))
        question = replace(question, continues=replace(conversation, setup=todays))
    _, outgoing = await prepare(blobs, task, question, model, await blobs.get(reply.request.prompt))
    streamed = Streamed()
    await provider.send(settings, outgoing, streamed)
    now = _opinion(model.name, streamed, bool(question.tools), priced(model.price, streamed.tokens, 1))
    blocks = await load_blocks(blobs, reply.blocks)
    flaw = reply.flaw.message if reply.flaw else None
    then = Opinion(reply.request.model, thinking_of(blocks), text_of(blocks), reply.calls, flaw, reply.usage)
    is_changed = (question.system, question.tools) != (system, setup.get("tools", []))
    return Opinions(version, reply.role, is_changed, then, now)


def _reply_at(history: Sequence[Recorded], version: int) -> ModelReplied:
    reply = history[version - 1].event
    assert isinstance(reply, ModelReplied)
    return reply


def _asker(history: Sequence[Recorded], reply: ModelReplied) -> Task:
    return fold(Task(history[0].stream_id), history[: reply.built_from])


def _todays_tools(task: Task, stored: list[Block]) -> list[Block]:
    """Outside tools stay as they were. None with a `type` is taken, since a provider might run it."""
    own = definitions_for(task)
    names = {tool.get("name") for tool in own}
    return own + [tool for tool in stored if "type" not in tool and tool["name"] not in names]


def _opinion(model: str, streamed: Streamed, has_tools: bool, usage: Usage) -> Opinion:
    blocks, flaw = clean(streamed.blocks), flaw_of(streamed, has_tools)
    opinion = Opinion(model, thinking_of(blocks), text_of(blocks), (), flaw.message if flaw else None, usage)
    try:
        return opinion if flaw else replace(opinion, calls=calls_in(blocks))
    except Malformed as error:
        return replace(opinion, flaw=str(error))
