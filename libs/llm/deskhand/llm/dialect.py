"""How a model's requests differ from the stored form. Each request keeps its own, for replay."""

from typing import Any, Literal

import msgspec
from msgspec import Struct

from deskhand.llm.blocks import Block
from deskhand.llm.functions import TOOLSET, functions_of
from deskhand.llm.model_table import ComputerTool
from deskhand.llm.models import Model

ADDED = "for_this_model"  # The part of a stored setup that holds wording for one dialect.

_FEW_IMAGES = 20  # Under this, compacting at the limit would leave a conversation too few turns.
_PIXELS = "Coordinates are [x, y] in pixels of the {}x{} screenshot, from its top left, even after a zoom."
_THOUSANDTHS = (
    "Coordinates are [x, y] on a scale of 0 to 1000 across the whole screenshot, even after a zoom: "
    "[0, 0] is its top left and [1000, 1000] its bottom right. Results of your calls use that scale too. "
    "Places in summaries and in accounts of earlier actions may be in pixels, so do not aim by them."
)
_JSON = "Reply with one JSON object and nothing else. It must fit this JSON Schema:\n{}"


class Dialect(Struct, frozen=True, omit_defaults=True):
    protocol: Literal["messages", "chat"] = "messages"
    served_as: str | None = None
    screen: tuple[int, int] | None = None  # Only where a request depends on it.
    thousandths: bool = False
    newest_images: int | None = None
    computer_tool: ComputerTool = TOOLSET
    thinking: bool = True
    output_tokens_field: str = "max_tokens"
    json_schema: bool = True
    signed_calls: bool = False

    def stored(self) -> dict[str, Any]:
        """As it will be read back from the log."""
        return msgspec.json.decode(msgspec.json.encode(self), type=dict[str, Any])


def dialect_of(model: Model, screen: tuple[int, int] | None) -> Dialect:
    """`screen` is None for a request without the computer's tools."""
    entry, is_chat = model.entry, model.provider == "openai"
    computer_tool = (entry.computer_tool or TOOLSET) if screen and model.provider == "anthropic" else TOOLSET
    thousandths = screen is not None and entry.coordinates == "0-1000"
    # OpenAI's newer models refuse the older field, and Ollama ignores the newer one.
    at_openai = is_chat and model.host.endswith((".openai.com", ".azure.com"))
    return Dialect(
        protocol="chat" if is_chat else "messages",
        served_as=None if model.served_as == model.name or model.provider == "relay" else model.served_as,
        screen=screen if is_chat or thousandths or computer_tool != TOOLSET else None,
        thousandths=thousandths,
        newest_images=entry.images if is_chat or compacts_at_images(model) is None else None,
        computer_tool=computer_tool,
        thinking=entry.thinking != "off",
        output_tokens_field=entry.output_tokens_field
        or ("max_completion_tokens" if at_openai else "max_tokens"),
        json_schema=entry.json_schema is not False,
        signed_calls=is_chat and model.host.endswith(".googleapis.com"),
    )


def compacts_at_images(model: Model) -> int | None:
    """None where there is no limit, or where only the newest pictures are sent instead."""
    limit = model.entry.images
    return limit if limit and limit >= _FEW_IMAGES else None


def setup_for(model: Model, dialect: Dialect, setup: Block) -> Block:
    """Wording is stored with the request, so that changing it here alters no replay."""
    setup = {name: value for name, value in setup.items() if name != ADDED}
    is_chat, notes = dialect.protocol == "chat", []
    if dialect.thousandths:
        notes.append(_THOUSANDTHS)
    elif is_chat and dialect.screen:
        notes.append(_PIXELS.format(*dialect.screen))
    # Servers enforce a schema without showing it to the model, or ignore it.
    if (is_chat or not dialect.json_schema) and (schema := schema_in(setup)):
        notes.append(_JSON.format(msgspec.json.encode(schema).decode()))
    added = {
        "notes": notes,
        "functions": functions_of(setup.get("tools", [])) if is_chat else [],
        "extra_body": model.entry.extra_body,
    }
    added = {name: value for name, value in added.items() if value}
    return setup | {ADDED: added} if added else setup


def schema_in(setup: Block) -> dict[str, Any] | None:
    schema: dict[str, Any] | None = setup.get("output_config", {}).get("format", {}).get("schema")
    return schema
