"""A valid request, as a script or a test reads it."""

import base64
from dataclasses import dataclass
from email.message import Message
from typing import Literal

from .content import Json, output_schema, walk_messages


@dataclass(frozen=True, eq=False, repr=False)
class Received:
    body: Json
    raw: bytes
    headers: Message  # Looked up in any letter case.

    def __repr__(self) -> str:
        return f"<{self.role} request, turn {self.turn}: {self.last_text[-200:]!r}>"

    @property
    def model(self) -> str:
        return self.body["model"]

    @property
    def role(self) -> Literal["planner", "executor", "reflector", "summarizer"]:
        if self.body.get("tools"):
            return "executor"
        schema = output_schema(self.body)
        if schema is None:
            return "summarizer"
        return "reflector" if "verdict" in root_properties(schema) else "planner"

    @property
    def turn(self) -> int:
        """How many assistant messages the history holds."""
        return sum(message["role"] == "assistant" for message in self.body["messages"])

    @property
    def text(self) -> str:
        """All text in the messages, tool results included."""
        return text_of(self.body["messages"])

    @property
    def last_text(self) -> str:
        """The text that follows the last assistant message."""
        return text_of(self._since_last_reply())

    @property
    def results(self) -> list[Json]:
        """The tool results that follow the last assistant message."""
        return blocks_of(self._since_last_reply(), "tool_result")

    @property
    def images(self) -> list[bytes]:
        images = blocks_of(self.body["messages"], "image")
        return [base64.b64decode(image["source"]["data"]) for image in images]

    def _since_last_reply(self) -> list[Json]:
        messages = self.body["messages"]
        replies = [index for index, message in enumerate(messages) if message["role"] == "assistant"]
        return messages[max(replies, default=-1) + 1 :]


def blocks_of(messages: list[Json], type: str) -> list[Json]:
    return [block for _, block in walk_messages(messages) if block["type"] == type]


def text_of(messages: list[Json]) -> str:
    return "\n".join(block["text"] for block in blocks_of(messages, "text"))


def root_properties(schema: Json) -> Json:
    # Generators often put even the root object under $defs.
    root = schema.get("$defs", {}).get(schema.get("$ref", "").rpartition("/")[2], schema)
    return root.get("properties", {})
