"""`deskhand doctor` finds what is wrong with a model before a task does."""

import re

import pytest
from PIL import ImageChops

from deskhand.events.values import Role
from deskhand.llm.models import configured
from deskhand.llm.trial import try_model
from deskhand.runtime.errors import SetupError
from tests.models.asking import ONE_LOOP, at_chat, at_claude
from tests.support.chat_standin import Refuses, Says, call
from tests.support.standin import Reply, computer

pytestmark = ONE_LOOP


def a_model(window=10**6, scale=(1, 1), counts=True, recalls=True):
    """It points at what is not white, and reads only the last `window` words."""

    def script(request):
        words = request.text.split()[-window:]
        usage = {"prompt_tokens": len(words), "completion_tokens": 9} if counts else None
        if not request.images:
            return Says(" ".join(re.findall(r"\d+", " ".join(words))) if recalls else "Eh?", usage=usage)
        left, top, right, bottom = ImageChops.invert(request.images[0]).getbbox()
        middle = [(left + right) / 2 * scale[0], (top + bottom) / 2 * scale[1]]
        return Says(None, call("left_click", {"coordinate": middle}), usage=usage)

    return script


async def tried(settings):
    return await try_model(settings, configured(Role.EXECUTOR, settings), [Role.EXECUTOR])


@pytest.mark.parametrize(
    ("script", "table", "found"),
    [
        (a_model(), "", "takes an image; calls tools; hits a target; reads 24,476 tokens whole"),
        (a_model(counts=False), "", "tokens whole"),
        (a_model(recalls=False), "", "tokens whole"),
        (a_model(counts=False, recalls=False), "", "truncation would go unseen"),
        (a_model(window=4096), "context_tokens = 4096", "tokens whole"),
        (a_model(scale=(1000 / 1280, 1000 / 800)), 'coordinates = "0-1000"', "hits a target"),
        (a_model(scale=(0.1, 0.1)), "", "missed the target"),
        (a_model(), "input_usd = 10\noutput_usd = 10", "$0.05"),
    ],
)
async def test_a_model_that_works_passes_with_what_was_seen(chat, script, table, found):
    chat.script = script

    assert found in await tried(at_chat(chat, table))


@pytest.mark.parametrize(
    ("script", "table", "named"),
    [
        (a_model(window=4096), "", "read only 4,096. Raise the server's context to 32,768"),
        (a_model(window=4096, counts=False), "", "forgot its start"),
        (a_model(scale=(1000 / 1280, 1000 / 800)), "", 'Set `coordinates = "0-1000"`'),
        (a_model(), 'coordinates = "0-1000"', 'Set `coordinates = "pixels"`'),
        (lambda _: Says("I would click it."), "", "It made no tool call"),
        (lambda _: Refuses(400, "It takes no images"), "", "It takes no images"),
    ],
)
async def test_each_fault_is_named_with_its_fix(chat, script, table, named):
    chat.script = script

    with pytest.raises(SetupError, match=re.escape(named)):
        await tried(at_chat(chat, table))


@pytest.mark.parametrize("model", ["claude-sonnet-5-6", "claude-sonnet-4-5"])
async def test_anthropics_models_get_an_image_and_their_own_computer_tool(claude, model):
    claude.script = lambda _: Reply(computer("left_click", coordinate=[0, 0]))

    assert "calls tools; but missed" in await tried(at_claude(claude, model=model))
    assert [len(request.images) for request in claude.received] == [1]
