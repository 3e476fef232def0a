"""One model call, from a role's prompt to the command that records how it went."""

import random
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import msgspec
import structlog
from msgspec import Struct
from msgspec.structs import replace

from deskhand.events.commands import Meaning, Obstruct, RecordAbort, RecordFailure, RecordReply, WorkerCommand
from deskhand.events.task import Conversation, Task
from deskhand.events.task_events import Flaw, ModelCallAborted, ModelCallFailed, ModelReplied
from deskhand.events.values import Request, Role
from deskhand.llm import provider, transcript
from deskhand.llm.calling import call
from deskhand.llm.faults import ModelError
from deskhand.llm.models import model_of, priced
from deskhand.llm.replies import Malformed, calls_in, flaw_of, text_of
from deskhand.llm.streamed import Streamed
from deskhand.llm.transcript import Block, text_block
from deskhand.runtime.errors import SetupError
from deskhand.runtime.settings import load_settings
from deskhand.runtime.text import clean
from deskhand.store.blobs import Blobs
from deskhand.worker.interruption import Interrupted
from deskhand.worker.tasks import Tasks

_FIRST_MAX_TOKENS, _MOST_MAX_TOKENS = 16_000, 64_000
_LONGEST_BACKOFF_S, _LONGEST_ADVISED_S = 60.0, 86_400.0

log = structlog.get_logger()


class Question(Struct, frozen=True, kw_only=True):
    role: Role
    system: str
    prompt: list[Block]
    tools: list[dict[str, Any]] = []
    schema: dict[str, Any] | None = None
    continues: Conversation | None = None  # Its frozen system prompt and tools are used instead.
    interpret: Callable[[str], Meaning | None] = lambda _: None  # May raise `Malformed`.


async def ask(tasks: Tasks, task: Task, question: Question) -> WorkerCommand:
    try:
        settings = load_settings()  # Afresh, so that a key put in .env works without a restart.
    except SetupError as error:
        return Obstruct(str(error))
    blobs, chosen = tasks.blobs, model_of(task, question.role, settings)
    model = chosen.name
    request, body = await _prepare(blobs, task, question, model)
    streamed, started = Streamed(), time.monotonic()
    try:
        send = partial(provider.send, settings, question.role, model, body, streamed)
        if instead := await call(tasks, task, question.role, settings, chosen, send):
            return instead
    except Interrupted:
        return RecordAbort(
            ModelCallAborted(question.role, model, priced(model, streamed.tokens, model_calls=1))
        )
    except ModelError as error:
        log.warning("model_call_failed", model=model, fault=error.fault, error=str(error))
        usage = priced(model, streamed.tokens, model_calls=0)
        failure = ModelCallFailed(question.role, task.version, model, error.fault, str(error), usage)
        return RecordFailure(failure, _delay_s(task, error))
    log.info("model_replied", model=model, duration_ms=round((time.monotonic() - started) * 1000))
    return await _record(blobs, task, question, request, streamed)


async def _prepare(blobs: Blobs, task: Task, question: Question, model: str) -> tuple[Request, bytes]:
    conversation = question.continues or Conversation(await blobs.put(_encode(_setup(question))))
    earlier, flaws = conversation.exchanges, task.trouble_of(question.role).flaws
    prompt = question.prompt
    if flaws and flaws[-1].kind != "too_long":
        prompt = [*prompt, text_block(f"Your last reply could not be used. {flaws[-1].message} Reply again.")]
    request = Request(
        builder=transcript.BUILDER,
        sha256="",
        model=model,
        max_tokens=min(_FIRST_MAX_TOKENS << sum(flaw.kind == "cut_off" for flaw in flaws), _MOST_MAX_TOKENS),
        setup=conversation.setup,
        prompt=await blobs.put(_encode(prompt or [text_block("Go on.")])),
        images=tuple(transcript.images_in(prompt)),
        previous=earlier[-1].version if earlier else None,
        thinking_after=conversation.thinking_after,
    )
    body = await transcript.build(blobs, request, earlier)
    return replace(request, sha256=transcript.digest(body)), body


def _setup(question: Question) -> dict[str, Any]:
    setup: dict[str, Any] = {"system": [text_block(question.system)]}
    if question.tools:
        setup |= {"tools": question.tools, "thinking": {"type": "adaptive", "display": "summarized"}}
    if question.schema:
        setup["output_config"] = {"format": {"type": "json_schema", "schema": question.schema}}
    return setup


async def _record(
    blobs: Blobs, task: Task, question: Question, request: Request, streamed: Streamed
) -> RecordReply:
    blocks = clean(streamed.blocks)
    reply = ModelReplied(
        role=question.role,
        built_from=task.version,
        request=request,
        blocks=await blobs.put(_encode(blocks)),
        stop_reason=streamed.stop_reason,
        usage=priced(request.model, streamed.tokens, model_calls=1),
        flaw=flaw_of(streamed, has_tools=bool(question.tools)),
        cleaned=blocks != streamed.blocks,
    )
    if reply.flaw:
        return RecordReply(reply)
    try:
        text = text_of(blocks)
        return RecordReply(replace(reply, text=text, calls=calls_in(blocks)), question.interpret(text))
    except Malformed as error:
        return RecordReply(replace(reply, flaw=Flaw("malformed", str(error))))


def _delay_s(task: Task, error: ModelError) -> float:
    if error.retry_after_s is not None and error.retry_after_s > 0:
        return min(error.retry_after_s, _LONGEST_ADVISED_S)
    backoff_s: float = min(0.5 * 2 ** len(task.trouble.faults), _LONGEST_BACKOFF_S)
    return backoff_s * random.uniform(0.75, 1.0)


def _encode(value: object) -> bytes:
    return msgspec.json.encode(clean(value))
