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

from deskhand.bus import words
from deskhand.events.commands import Meaning, Obstruct, RecordAbort, RecordFailure, RecordReply, WorkerCommand
from deskhand.events.task import Conversation, Task
from deskhand.events.task_events import Flaw, ModelCallAborted, ModelCallFailed, ModelReplied
from deskhand.events.values import Request, Role
from deskhand.llm import provider, transcript
from deskhand.llm.calling import call
from deskhand.llm.dialect import ADDED, compacts_at_images, dialect_of, setup_for
from deskhand.llm.faults import ModelError
from deskhand.llm.functions import has_screen
from deskhand.llm.models import Model, model_of
from deskhand.llm.observed import observed
from deskhand.llm.outgoing import Outgoing
from deskhand.llm.prices import priced
from deskhand.llm.replies import Malformed, calls_in, flaw_of, text_of, thinking_of
from deskhand.llm.streamed import Streamed
from deskhand.llm.transcript import BlobStore, Block, text_block
from deskhand.runtime.errors import SetupError
from deskhand.runtime.masking import Mask
from deskhand.runtime.prose import masked
from deskhand.runtime.settings import load_settings
from deskhand.runtime.text import clean
from deskhand.store import vault
from deskhand.store.blobs import GRACE_S, blob_of
from deskhand.worker.interruption import Interrupted
from deskhand.worker.tasks import Tasks

_FIRST_MAX_TOKENS = 16_000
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
    role = question.role
    try:
        settings = load_settings()  # Afresh, so that a key put in .env works without a restart.
        model = model_of(task, role, settings)
    except SetupError as error:
        return Obstruct(str(error))
    mask = await vault.mask_in(tasks.database, task.workspace)
    question = replace(question, system=mask.text(question.system), prompt=masked(question.prompt, mask))
    prompt = _prompt(task, question)
    request, outgoing = await prepare(tasks.blobs, task, question, model, prompt)
    parts = [await tasks.blobs.get(blob) for blob in (request.setup, *request.images)]
    streamed, started = Streamed(), time.monotonic()
    try:
        sending = partial(provider.send, settings, outgoing, streamed)
        send = partial(observed, sending, role, model, streamed, settings)
        async with words.telling(tasks.bus, task.id, role, task.version, partial(_so_far, streamed, mask)):
            if instead := await call(tasks, task, role, settings, model, send):
                return instead
    except Interrupted:
        usage = priced(model.price, streamed.tokens, model_calls=1)
        return RecordAbort(ModelCallAborted(role, model.name, usage))
    except ModelError as error:
        log.warning("model_call_failed", model=model.name, fault=error.fault, error=mask.text(str(error)))
        usage = priced(model.price, streamed.tokens, model_calls=0)
        failure = ModelCallFailed(role, task.version, model.name, error.fault, str(error), usage)
        return RecordFailure(failure, _delay_s(task, error))
    log.info("model_replied", model=model.name, duration_ms=round((time.monotonic() - started) * 1000))
    if time.monotonic() - started > GRACE_S / 2:  # No event refers to them yet, so they may have gone.
        await tasks.blobs.put_all(*parts)
    return await _record(tasks, task, question, model, request, prompt, streamed)


def _so_far(streamed: Streamed, mask: Mask) -> tuple[str, str]:
    text, thinking = streamed.so_far()
    return mask.so_far(text), mask.so_far(thinking)


def _prompt(task: Task, question: Question) -> bytes:
    prompt, flaws = question.prompt, task.trouble_of(question.role).flaws
    if flaws and flaws[-1].kind != "too_long":
        prompt = [*prompt, text_block(f"Your last reply could not be used. {flaws[-1].message} Reply again.")]
    return _encode(prompt or [text_block("Go on.")])


async def prepare(
    blobs: BlobStore, task: Task, question: Question, model: Model, prompt: bytes
) -> tuple[Request, Outgoing]:
    conversation, flaws = question.continues, task.trouble_of(question.role).flaws
    earlier, last = (conversation.exchanges, conversation.last_request) if conversation else ((), None)
    setup = msgspec.json.decode(await blobs.get(conversation.setup)) if conversation else setup_of(question)
    dialect = dialect_of(
        model, task.lease.screen if task.lease and has_screen(setup.get("tools", [])) else None
    )
    setup = setup_for(model, dialect, setup)
    encoded = _encode(setup)
    first_max_tokens = min(_FIRST_MAX_TOKENS, model.output_tokens)
    request = Request(
        builder=transcript.BUILDER if dialect.stored() or ADDED in setup else 1,
        sha256="",
        model=model.name,
        max_tokens=min(first_max_tokens << sum(f.kind == "cut_off" for f in flaws), model.output_tokens),
        setup=last.setup if last and last.setup == blob_of(encoded) else await blobs.put(encoded),
        prompt=blob_of(prompt),
        images=tuple(transcript.images_in(question.prompt)),
        previous=earlier[-1].version if earlier else None,
        thinking_after=conversation.thinking_after if conversation else 0,
        dialect=dialect.stored(),
        # Room for a reply, and for the results that answer it.
        context_tokens=model.context_tokens - first_max_tokens - model.context_tokens // 8,
        context_images=compacts_at_images(model),
    )
    # Thinking is bound to the model, and at Anthropic to all that came before it, pictures included.
    is_pruned = dialect.protocol == "messages" and dialect.newest_images is not None
    if last and (is_pruned or _addressed(last) != _addressed(request)):
        request = replace(request, thinking_after=earlier[-1].version)
    body = await transcript.build(blobs, request, earlier, prompt)
    outgoing = Outgoing(model, dialect, setup, body, request.max_tokens, question.role, task.id, task.version)
    return replace(request, sha256=transcript.digest(body)), outgoing


def _addressed(request: Request) -> object:
    return request.model, request.dialect, request.setup


def setup_of(question: Question) -> dict[str, Any]:
    setup: dict[str, Any] = {"system": [text_block(question.system)]}
    if question.tools:
        setup |= {"tools": question.tools, "thinking": {"type": "adaptive", "display": "summarized"}}
    if question.schema:
        setup["output_config"] = {"format": {"type": "json_schema", "schema": question.schema}}
    return setup


async def _record(
    tasks: Tasks,
    task: Task,
    question: Question,
    model: Model,
    request: Request,
    prompt: bytes,
    streamed: Streamed,
) -> RecordReply:
    said = clean(streamed.blocks)
    blocks = masked(said, await vault.mask_in(tasks.database, task.workspace))
    _, stored = await tasks.blobs.put_all(prompt, _encode(blocks))
    reply = ModelReplied(
        role=question.role,
        built_from=task.version,
        request=request,
        blocks=stored,
        stop_reason=streamed.stop_reason,
        usage=priced(model.price, streamed.tokens, model_calls=1),
        flaw=flaw_of(streamed, has_tools=bool(question.tools)),
        cleaned=blocks != streamed.blocks,
        thinking=thinking_of(blocks),
    )
    if reply.flaw:
        return RecordReply(reply)
    try:
        # Read as it came, so that no mask spoils its JSON. What it means is masked as it is logged.
        reply_read = replace(reply, text=text_of(blocks), calls=calls_in(blocks))
        return RecordReply(reply_read, question.interpret(text_of(said)))
    except Malformed as error:
        return RecordReply(replace(reply, flaw=Flaw("malformed", str(error))))


def _delay_s(task: Task, error: ModelError) -> float:
    if error.retry_after_s is not None and error.retry_after_s > 0:
        return min(error.retry_after_s, _LONGEST_ADVISED_S)
    backoff_s: float = min(0.5 * 2 ** len(task.trouble.faults), _LONGEST_BACKOFF_S)
    return backoff_s * random.uniform(0.75, 1.0)


def _encode(value: object) -> bytes:
    return msgspec.json.encode(clean(value))
