"""The model, its settings, and the size of the prompt."""

from ..content import Json
from ..models import MODELS, Model
from ..rejection import Rejection, require
from ..usage import block_tokens, cache_markers, prompt_blocks

MAX_OUTPUT_TOKENS = 128_000
MAX_BREAKPOINTS = 4


def check_model(body: Json) -> None:
    if body["model"] not in MODELS:
        raise Rejection(f"model: {body['model']}", "not_found_error")


def check_parameters(body: Json, model: Model) -> None:
    require(
        1 <= body["max_tokens"] <= MAX_OUTPUT_TOKENS,
        f"max_tokens: {body['max_tokens']} is not between 1 and {MAX_OUTPUT_TOKENS}",
    )
    check_thinking_mode(body, model)
    choice = body.get("tool_choice", {}).get("type")
    require(
        choice not in ("any", "tool") or model.takes_forced_tool_choice,
        f'tool_choice: type "{choice}" is not supported for this model.',
    )
    check_breakpoints(body)


def check_thinking_mode(body: Json, model: Model) -> None:
    mode = body.get("thinking", {}).get("type", "adaptive")
    if not model.thinks_adaptively:
        require(
            "thinking" not in body or mode != "adaptive", "adaptive thinking is not supported on this model"
        )
    elif mode == "disabled" and model.can_disable_thinking:
        effort = body.get("output_config", {}).get("effort")
        require(effort not in ("xhigh", "max"), f'thinking cannot be disabled at effort "{effort}".')
    else:
        require(mode == "adaptive", f'"thinking.type.{mode}" is not supported for this model.')


def check_breakpoints(body: Json) -> None:
    count = bool(body.get("cache_control")) + sum(cache_markers(block) for _, block in prompt_blocks(body))
    require(
        count <= MAX_BREAKPOINTS,
        f"A maximum of {MAX_BREAKPOINTS} blocks with cache_control may be provided. Found {count}.",
    )


def check_prompt_size(body: Json, model: Model) -> None:
    tokens = sum(block_tokens(block, model) for _, block in prompt_blocks(body))
    require(
        tokens <= model.context_tokens,
        f"prompt is too long: {tokens} tokens > {model.context_tokens} maximum",
    )
