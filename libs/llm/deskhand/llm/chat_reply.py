"""Puts a reply from /chat/completions together, streamed or whole, and gives it the stored form."""

import json
import re
import secrets
from dataclasses import dataclass, field
from typing import Any

import msgspec

from deskhand.llm.blocks import Block, estimated_tokens, text_block
from deskhand.llm.chat_request import Kept
from deskhand.llm.dialect import ADDED
from deskhand.llm.outgoing import Outgoing
from deskhand.llm.repair import repaired
from deskhand.llm.streamed import Streamed
from deskhand.llm.written_calls import split_calls, split_thinking
from deskhand.runtime.text import clean

_CALL_ID = re.compile(r"[a-zA-Z0-9_-]{1,40}")  # What every provider takes.
_BROKEN_OFF = ("", "error", "abort", "insufficient_system_resource")
_FILTERED = ("content_filter", "safety", "recitation", "prohibited_content")


@dataclass
class _Call:
    name: str = ""
    arguments: str = ""
    id: str = ""
    index: object = None
    extra_content: object = None


@dataclass
class ChatReply:
    error: object = None
    _said: dict[str, str] = field(default_factory=dict)
    _calls: list[_Call] = field(default_factory=list)
    _usage: dict[str, Any] = field(default_factory=dict)
    _finish_reason: str = ""

    def add(self, chunk: dict[str, Any]) -> None:
        self.error = self.error or chunk.get("error")
        self._usage |= chunk.get("usage") or {}
        for choice in (chunk.get("choices") or [])[:1]:
            is_whole = not choice.get("delta") and "message" in choice
            delta = choice["message"] if is_whole else choice.get("delta") or {}
            for name in ("content", "reasoning_content", "reasoning", "refusal"):
                self._said[name] = self._said.get(name, "") + _text_of(delta.get(name))
            for piece in delta.get("tool_calls") or []:
                self._extend(piece, is_whole)
            self._finish_reason = str(choice.get("finish_reason") or self._finish_reason)
            self._finish_reason = self._finish_reason or ("stop" if is_whole else "")

    def so_far(self) -> tuple[str, str]:
        """Its text, short of any call written in it, and its thinking."""
        thought, text = split_thinking(self._said.get("content", ""))
        thought = self._said.get("reasoning_content") or self._said.get("reasoning") or thought
        return text.partition("<tool_call>")[0], thought

    def tokens(self, outgoing: Outgoing) -> dict[str, int]:
        """Estimated where the server has begun to answer and gives no count."""
        if not (self._usage or self._said):
            return {}
        details = self._usage.get("prompt_tokens_details")
        cached = _count(details, "cached_tokens")
        prompt = _count(self._usage, "prompt_tokens") or estimated_tokens(json.loads(outgoing.body))
        output = _count(self._usage, "completion_tokens") or estimated_tokens(
            [*self._said.values(), *(call.arguments for call in self._calls)]
        )
        # Gemini counts thinking only in the total.
        output = max(output, _count(self._usage, "total_tokens") - prompt)
        return {"input_tokens": prompt - cached, "cache_read_input_tokens": cached, "output_tokens": output}

    def finish(self, outgoing: Outgoing, reply: Streamed) -> None:
        if self._finish_reason.lower() in _BROKEN_OFF:
            return
        functions = {each["name"]: each for each in outgoing.setup.get(ADDED, {}).get("functions", [])}
        thought, text = split_thinking(self._said["content"])
        calls = self._calls
        if functions and not calls:
            text, written = split_calls(text, functions)
            calls = [_Call(name, arguments) for name, arguments in written]
        uses: list[Block] = []
        for call in calls:
            # Servers leave ids out, or count from 0 in every reply.
            is_taken = any(use["id"] == call.id for use in uses)
            if is_taken or not _CALL_ID.fullmatch(call.id) or outgoing.has_used(call.id):
                call.id = secrets.token_hex(5)[:9]  # Mistral's templates take nine letters or digits only.
            uses.append({"type": "tool_use", "id": call.id} | repaired(call.name, call.arguments, functions))
        reply.blocks = [*self._thinking(thought), *([text_block(text)] if text.strip() else []), *uses]
        reply.stop_reason = self._stop_reason(outgoing, reply.tokens, has_calls=bool(uses))
        reply.stop_details = {"explanation": self._said["refusal"] or self._finish_reason}
        reply.estimated = not _count(self._usage, "prompt_tokens")
        reply.whole = True

    def _extend(self, piece: dict[str, Any], is_whole: bool) -> None:
        function = piece.get("function") or {}
        name, id_ = str(function.get("name") or ""), str(piece.get("id") or "")
        call = next((call for call in reversed(self._calls) if call.index == piece.get("index")), None)
        # Gemini and Ollama have streamed every call under one index, or under none.
        if call is None or is_whole or (name and call.name and (id_ != call.id or _is_json(call.arguments))):
            self._calls.append(call := _Call(index=piece.get("index")))
        arguments = function.get("arguments")
        call.arguments += (
            arguments if isinstance(arguments, str) else "" if arguments is None else json.dumps(arguments)
        )
        call.name, call.id = call.name or name, call.id or id_
        call.extra_content = call.extra_content or piece.get("extra_content")

    def _thinking(self, written: str) -> list[Block]:
        extra = {call.id: call.extra_content for call in self._calls if call.extra_content}
        kept = Kept(bool(self._said["reasoning_content"]), clean(extra))
        thought = self._said["reasoning_content"] or self._said["reasoning"] or written
        signature = msgspec.json.encode(kept).decode()
        return [{"type": "thinking", "thinking": thought, "signature": signature}] if thought or extra else []

    def _stop_reason(self, outgoing: Outgoing, tokens: dict[str, int], has_calls: bool) -> str:
        reason = self._finish_reason.lower()
        if reason in ("length", "model_length", "max_tokens"):
            has_room = sum(tokens.values()) < outgoing.model.context_tokens
            is_own_limit = has_room or tokens["output_tokens"] >= outgoing.max_tokens
            return "max_tokens" if is_own_limit else "model_context_window_exceeded"
        if "malformed" in reason:
            return "schema_enforcement_failed"
        if self._said["refusal"] or reason.startswith(_FILTERED):
            return "refusal"
        return "tool_use" if has_calls else "end_turn"  # Whatever it says: "stop" comes beside calls too.


def _text_of(content: object) -> str:
    if isinstance(content, list):
        return "".join(part.get("text") or "" for part in content)
    return content if isinstance(content, str) else ""


def _count(usage: object, name: str) -> int:
    count = usage.get(name) if isinstance(usage, dict) else None
    return count if isinstance(count, int) else 0


def _is_json(text: str) -> bool:
    try:
        json.loads(text)
    except ValueError:
        return False
    return True
