"""Tries a model as a task would use it, for `deskhand doctor`."""

import base64
import io
import random
from collections.abc import Collection

from deskhand.events.values import Role, Usage
from deskhand.llm import provider, transcript
from deskhand.llm.blocks import Block, text_block
from deskhand.llm.dialect import dialect_of, setup_for
from deskhand.llm.faults import ModelError
from deskhand.llm.functions import has_screen
from deskhand.llm.models import Model
from deskhand.llm.outgoing import Outgoing
from deskhand.llm.prices import priced
from deskhand.llm.relay import relay_folder
from deskhand.llm.replies import text_of
from deskhand.llm.streamed import Streamed
from deskhand.runtime.errors import SetupError
from deskhand.runtime.settings import Settings
from deskhand.runtime.text import shorten
from deskhand.tools.catalog import tool_definitions

_SCREEN, _TARGET_PX = (1280, 800), 160
_MOST_PROBE_USD = 0.05
_LEAST_SHARE_READ = 0.95
# Common words are one token each in any vocabulary, so their number is a floor for the server's count.
_FILLER = ("the", "and", "for", "was", "not", "but", "you", "all", "can", "one", "had", "out")


async def try_model(settings: Settings, model: Model, roles: Collection[Role]) -> str:
    """What worked and what it cost. Raises `SetupError` with each fault and its fix."""
    if model.provider == "relay":
        return f"not tried; its requests wait in {relay_folder(settings) / 'waiting'}"
    trial = _Trial(settings, model)
    try:
        await (trial.pointing() if Role.EXECUTOR in roles else trial.answering(roles))
        if model.provider == "openai":
            await trial.reading_it_all()
    except ModelError as error:
        trial.faults.append(str(error))
    price = " It has no price, so it counts as the dearest model." if model.price.assumed else ""
    cost = f"The trial took {trial.usage.input_tokens:,} input tokens and ${trial.usage.usd:.4f}.{price}"
    if trial.faults:
        raise SetupError("\n".join(trial.faults + ([cost] if trial.usage.model_calls else [])))
    return f"{'; '.join(trial.findings)}. {cost}"


class _Trial:
    def __init__(self, settings: Settings, model: Model) -> None:
        self._settings, self._model = settings, model
        self.findings: list[str] = []
        self.faults: list[str] = []
        self.usage = Usage()

    async def answering(self, roles: Collection[Role]) -> None:
        sees = set(roles) != {Role.SUMMARIZER} and self._model.entry.images != 0
        await self._ask([text_block("Say OK."), *([_picture((100, 100))] if sees else [])], max_tokens=16)
        self.findings.append("takes an image" if sees else "answers")

    async def pointing(self) -> None:
        model, tools = self._model, tool_definitions(())
        if model.entry.images == 0:
            reply = await self._ask([text_block("Call left_click at [100, 100].")], tools)
            self.findings.append("is sent no images")
        else:
            # Far from the top left, where pixels and thousandths would agree.
            target = random.randint(850, 1150), random.randint(560, 700)
            ask = text_block("This is the screen now. Call left_click on the middle of the red square.")
            reply = await self._ask([ask, _picture(target)], tools)
            self.findings.append("takes an image")
        calls = [block for block in reply.blocks if block["type"] == "tool_use"]
        if not calls and model.provider == "anthropic":  # That API refuses tools that it cannot serve.
            self.findings.append("takes the tools, but called none")
            return
        if not calls:
            said = shorten(text_of(reply.blocks), 120)
            fix = "Serve it with tool calls on (--jinja, --enable-auto-tool-choice) and a template for them"
            self.faults.append(f"It made no tool call, and said {said!r}. {fix}. Or: {model.how_to_change}.")
            return
        self.findings.append("calls tools")
        match calls[0]:
            case {"name": "left_click", "input": {"coordinate": [int(x), int(y)]}} if model.entry.images != 0:
                self._judge_aim((x, y), target)

    async def reading_it_all(self) -> None:
        """Some servers drop what does not fit, and say nothing."""
        model = self._model
        words = model.context_tokens * 3 // 4 - 100
        if model.price.input:
            words = min(words, int(_MOST_PROBE_USD * 1e6 / model.price.input))
        first, last = (str(random.randint(10_000, 99_999)) for _ in range(2))
        filler = " ".join(random.choices(_FILLER, k=words))
        text = f"The first code is {first}.\n{filler}\nThe last code is {last}. Reply with both codes."
        reply = await self._ask([text_block(text)], max_tokens=min(512, model.context_tokens // 8))
        read, said = self._counted(reply), text_of(reply.blocks)
        if (first in said and last in said) or read >= words * _LEAST_SHARE_READ:
            self.findings.append(
                f"reads {words:,} tokens whole, of the {model.context_tokens:,} in its context"
            )
            return
        # Some proxies give no count, or always the same.
        is_counted = read and read != self._counted(await self._ask([text_block("Say OK.")], max_tokens=16))
        if not is_counted and last not in said:
            self.findings.append(
                "but it neither counts tokens nor recalls text, so truncation would go unseen"
            )
            return
        sign = f"read only {read:,}" if is_counted else "forgot its start"
        self.faults.append(
            f"Its server silently truncates prompts: given {words:,} tokens, it {sign}. Raise the server's "
            f"context to {model.context_tokens:,} (OLLAMA_CONTEXT_LENGTH, llama-server -c), or state its "
            f"real size as `context_tokens` under {model.place}."
        )

    def _counted(self, reply: Streamed) -> int:
        return 0 if reply.estimated else priced(self._model.price, reply.tokens, 1).input_tokens

    def _judge_aim(self, click: tuple[int, int], target: tuple[int, int]) -> None:
        def hits(x: float, y: float) -> bool:
            return max(abs(x - target[0]), abs(y - target[1])) <= _TARGET_PX / 2

        model, (width, height), (x, y) = self._model, _SCREEN, click
        if model.entry.coordinates == "0-1000":
            other, otherwise = "pixels", (x * 1000 / width, y * 1000 / height)
        else:
            other, otherwise = "0-1000", (x * width / 1000, y * height / 1000)
        missed = f"It clicked at {click}, and the target was at {target}."
        if hits(x, y):
            self.findings.append("hits a target")
        elif hits(*otherwise):
            self.faults.append(f'{missed} Set `coordinates = "{other}"` under {model.place}.')
        else:
            self.findings.append("but missed the target, so it may not see images or not point well")

    async def _ask(
        self, prompt: list[Block], tools: list[Block] | None = None, max_tokens: int = 2048
    ) -> Streamed:
        model, reply = self._model, Streamed()
        dialect = dialect_of(model, _SCREEN if has_screen(tools or []) else None)
        setup: Block = {"system": [text_block("This is a test of your connection. Do just what is asked.")]}
        setup = setup_for(model, dialect, setup | {"tools": tools} if tools else setup)
        max_tokens, messages = min(max_tokens, model.output_tokens), [{"role": "user", "content": prompt}]
        body = transcript.encode(dialect, model.name, max_tokens, dict(setup), messages)
        await provider.send(
            self._settings, Outgoing(model, dialect, setup, body, max_tokens, Role.EXECUTOR), reply
        )
        self.usage += priced(model.price, reply.tokens, model_calls=1)
        return reply


def _picture(target: tuple[int, int]) -> Block:
    from PIL import Image

    (x, y), half, png = target, _TARGET_PX // 2, io.BytesIO()
    picture = Image.new("RGB", _SCREEN, "white")
    picture.paste("red", (x - half, y - half, x + half, y + half))
    picture.save(png, "PNG")
    source = {"type": "base64", "media_type": "image/png", "data": base64.b64encode(png.getvalue()).decode()}
    return {"type": "image", "source": source}
