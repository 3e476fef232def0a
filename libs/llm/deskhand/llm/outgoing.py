"""A request that is ready to go, with all that a provider needs to read its reply."""

from msgspec import Struct

from deskhand.events.values import Role
from deskhand.llm.blocks import Block
from deskhand.llm.dialect import Dialect
from deskhand.llm.models import Model


class Outgoing(Struct, frozen=True):
    model: Model
    dialect: Dialect
    setup: Block
    body: bytes
    max_tokens: int
    role: Role
    task_id: str = ""
    version: int = 0  # Of the task, when this was built.

    def has_used(self, call_id: str) -> bool:
        return b'"id":"%b"' % call_id.encode() in self.body
