"""A scripted stand-in for /v1/chat/completions that refuses what the strictest real servers refuse.

It shares no code with the product. A script returns a `Says`, a `Refuses`, or a raw `Response`.
"""

import base64
import io
import json
import re
from dataclasses import dataclass
from email.message import Message
from itertools import count, pairwise
from threading import Thread

from PIL import Image

from tests.support.standin.responses import Response
from tests.support.standin.wire import Listener

FIELDS = {"model", "messages", "tools", "stream", "stream_options", "response_format", "max_tokens"}
FIELDS |= {"max_completion_tokens", "temperature"}
FIELDS_OF_ROLE = {
    "system": {"content"},
    "user": {"content"},
    "assistant": {"content", "tool_calls", "reasoning_content"},
    "tool": {"content", "tool_call_id"},
}
MAY_FOLLOW = {
    "system": {"user"},
    "user": {"assistant"},
    "assistant": {"user", "tool"},
    "tool": {"tool", "user", "assistant"},
}
NAME = re.compile(r"[a-zA-Z0-9_-]{1,64}")
PNG_URL = "data:image/png;base64,"
USAGE = {"prompt_tokens": 1000, "completion_tokens": 100}

_ids = count(1)


def call(name, arguments="{}", /, **fields):
    """Text goes out as it is, and a dict as its JSON."""
    source = json.dumps(arguments) if isinstance(arguments, dict) else arguments
    function = {"name": name, "arguments": source}
    return {"id": f"call_{next(_ids)}", "type": "function", "function": function} | fields


class Says:
    def __init__(self, content, *calls, finish_reason=None, usage=USAGE, streamed=True, **fields):
        self.message = {"role": "assistant", "content": content, **fields}
        self.calls, self.usage, self.streamed = calls, usage, streamed
        self.finish_reason = finish_reason or ("tool_calls" if calls else "stop")

    def response(self):
        if self.streamed:
            return events(*self.chunks(), "[DONE]")
        message = self.message | {"tool_calls": [*self.calls]}
        choice = {"index": 0, "message": message, "finish_reason": self.finish_reason}
        return Response([json.dumps({"choices": [choice], "usage": self.usage}).encode()])

    def chunks(self):
        deltas = [self.message | {"content": ""}, *({"content": x} for x in halves(self.message["content"]))]
        for index, each in enumerate(self.calls):
            opening = each | {"index": index, "function": each["function"] | {"arguments": ""}}
            rest = (
                {"index": index, "function": {"arguments": x}} for x in halves(each["function"]["arguments"])
            )
            deltas += [{"tool_calls": [piece]} for piece in (opening, *rest)]
        ending = [chunk({}, self.finish_reason), {"choices": [], "usage": self.usage}]
        return [*map(chunk, deltas), *ending]


@dataclass
class Refuses:
    status: int
    message: str
    code: object = None
    headers: dict | None = None

    def response(self):
        error = {"message": self.message, "type": "invalid_request_error", "code": self.code}
        return Response([json.dumps({"error": error}).encode()], self.status, headers=self.headers or {})


def halves(text):
    return [text[: len(text) // 2], text[len(text) // 2 :]] if text else []


def chunk(delta, finish_reason=None):
    return {"choices": [{"index": 0, "delta": delta, "finish_reason": finish_reason}]}


def events(*chunks):
    lines = (each if isinstance(each, str) else json.dumps(each) for each in chunks)
    return Response([f"data: {line}\n\n".encode() for line in lines], content_type="text/event-stream")


@dataclass(eq=False, repr=False)
class Received:
    body: dict
    raw: bytes
    headers: Message

    @property
    def role(self):
        if "tools" in self.body:
            return "executor"
        if "response_format" not in self.body:
            return "summarizer"
        schema = self.body["response_format"]["json_schema"]["schema"]
        return "reflector" if "verdict" in schema["properties"] else "planner"

    @property
    def parts(self):
        contents = (message["content"] or "" for message in self.body["messages"])
        listed = ([{"type": "text", "text": x}] if isinstance(x, str) else x for x in contents)
        return [part for parts in listed for part in parts]

    @property
    def text(self):
        return "\n".join(part["text"] for part in self.parts if part["type"] == "text")

    @property
    def images(self):
        urls = (part["image_url"]["url"] for part in self.parts if part["type"] == "image_url")
        return [Image.open(io.BytesIO(base64.b64decode(url.removeprefix(PNG_URL)))) for url in urls]

    @property
    def results(self):
        return [message["content"] for message in self.body["messages"] if message["role"] == "tool"]

    @property
    def calls(self):
        return [each for message in self.body["messages"] for each in message.get("tool_calls", ())]


class ChatStandIn:
    """Serves on a free loopback port for a `with` block, which fails if any request was invalid."""

    def __init__(self, script=None):
        self.script, self.received, self._failures = script, [], []
        self.models = []

    def __enter__(self):
        self._listener = Listener(self._serve)
        self.url = f"http://127.0.0.1:{self._listener.server_address[1]}/v1"
        Thread(target=self._listener.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._listener.shutdown()
        self._listener.server_close()
        if self._failures:
            raise self._failures[0]

    def asked(self, role):
        return [request for request in self.received if request.role == role]

    def _serve(self, exchange, raw):
        if (exchange.command, exchange.path) == ("GET", "/v1/models"):
            exchange.send(Response([json.dumps({"data": [{"id": name} for name in self.models]}).encode()]))
            return
        try:
            assert exchange.path == "/v1/chat/completions", exchange.path
            request = Received(json.loads(raw), raw, exchange.headers)
            check(request)
            self.received.append(request)
            outcome = self.script(request)
        except Exception as failure:  # noqa: BLE001 - It is raised again when the block ends.
            self._failures.append(failure)
            outcome = Refuses(400, f"The request or the script is wrong: {failure!r}")
        exchange.send(outcome if isinstance(outcome, Response) else outcome.response())


def check(request):
    body, messages = request.body, request.body["messages"]
    assert body.keys() <= FIELDS, body.keys()
    names = [tool["function"]["name"] for tool in body.get("tools", ())]
    assert len(set(names)) == len(names), "A function is declared twice."
    for tool in body.get("tools", ()):
        assert (tool["type"], tool["function"]["parameters"]["type"]) == ("function", "object")
    roles = [message["role"] for message in messages]
    assert all(role in MAY_FOLLOW[before] for before, role in pairwise(roles)), roles
    assert roles[-1] in ("user", "tool"), roles
    unanswered = []
    for message in messages:
        assert message.keys() - {"role"} <= FIELDS_OF_ROLE[message["role"]], message.keys()
        assert message["content"] or message.get("tool_calls"), "A message is empty."
        assert message["role"] == "user" or not isinstance(message["content"], list), "Only users send parts."
        if message["role"] == "tool":
            unanswered.remove(message["tool_call_id"])
        else:
            assert not unanswered, f"Calls lack results: {unanswered}"
            unanswered = [each["id"] for each in message.get("tool_calls", ())]
    assert not unanswered, f"Calls lack results: {unanswered}"
    assert len({each["id"] for each in request.calls}) == len(request.calls), "A call's id is repeated."
    for each in request.calls:
        assert NAME.fullmatch(each["function"]["name"]), each
        assert 0 < len(each["id"]) <= 40, each
        assert isinstance(json.loads(each["function"]["arguments"]), dict), each
    assert all(part.keys() == {"type", part["type"]} for part in request.parts), "A part has odd fields."
    assert all(image.format == "PNG" for image in request.images)
