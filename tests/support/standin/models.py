"""The models that exist, and how they differ."""

from dataclasses import dataclass

TOOLSET = "computer_toolset_20260801"
# Each older computer tool, with the beta header it needs.
SINGLE_TOOL_BETAS = {
    "computer_20251124": "computer-use-2025-11-24",
    "computer_20250124": "computer-use-2025-01-24",
}


@dataclass(frozen=True)
class Model:
    computer_tools: tuple[str, ...] = (TOOLSET,)
    context_tokens: int = 1_000_000
    max_images: int = 600
    image_edge_px: int = 2576
    image_tokens: int = 4784
    can_disable_thinking: bool = False
    thinks_adaptively: bool = True
    takes_forced_tool_choice: bool = True
    takes_nonstandard_keywords: bool = True


def generation_4_5(computer_tool: str) -> Model:
    return Model(
        (computer_tool,),
        context_tokens=200_000,
        max_images=100,
        image_edge_px=1568,
        image_tokens=1568,
        thinks_adaptively=False,
    )


GENERATION_5_6 = Model(takes_forced_tool_choice=False, takes_nonstandard_keywords=False)
GENERATION_5 = Model((TOOLSET, "computer_20251124"))
GENERATION_4_6 = Model(("computer_20251124",), image_edge_px=1568, image_tokens=1568)

MODELS = {
    "claude-opus-5-6": GENERATION_5_6,
    "claude-sonnet-5-6": GENERATION_5_6,
    "claude-opus-5-5": Model(),
    "claude-sonnet-5-5": Model(),
    "claude-haiku-5-5": Model(can_disable_thinking=True),
    "claude-opus-5": GENERATION_5,
    "claude-sonnet-5": GENERATION_5,
    "claude-opus-4-8": GENERATION_5,
    "claude-opus-4-7": Model(("computer_20251124",)),
    "claude-opus-4-6": GENERATION_4_6,
    "claude-sonnet-4-6": GENERATION_4_6,
    "claude-opus-4-5": generation_4_5("computer_20251124"),
    "claude-opus-4-5-20251101": generation_4_5("computer_20251124"),
    "claude-sonnet-4-5": generation_4_5("computer_20250124"),
    "claude-haiku-4-5": generation_4_5("computer_20250124"),
    "claude-haiku-4-5-20251001": generation_4_5("computer_20250124"),
}
