"""Replies as people write them for the relay."""

import pytest

from deskhand.llm.relay_reply import read_reply
from deskhand.llm.replies import Malformed, text_of
from tests.models.asking import ONE_LOOP, calls_of, error_from, outgoing_for, reply_from, settings_with


def read(text):
    return read_reply(text, outgoing_for(settings_with(model="relay/me")))


def test_text_comes_first_and_a_calls_arguments_may_span_lines():
    blocks = read('I look.\n\n  CALL screenshot\nCALL bash {\n  "command": "ls"\n}\n')

    assert (text_of(blocks), calls_of(blocks)) == (
        "I look.",
        [("screenshot", {}), ("bash", {"command": "ls"})],
    )


@pytest.mark.parametrize(
    "text",
    [
        "\n",
        "CALL",
        'CALL bash {"command": "l',
        "CALL bash ls",
        "CALL wait 3",
        'key {"text": "a"}',
        "call screenshot",
    ],
)
def test_a_slip_of_the_pen_is_explained_and_ends_no_attempt(text):
    with pytest.raises(Malformed, match=r"empty|A call is a line such as"):
        read(text)


@ONE_LOOP
async def test_a_reply_that_was_written_while_no_worker_ran_is_taken(tmp_path):
    settings = settings_with('[models."relay/me"]\ntimeout_s = 0.2', model="relay/me")
    assert (await error_from(settings)).fault == "transient"

    (tmp_path / "relay/task/00007-executor/reply.txt").write_text("Done.")

    assert text_of((await reply_from(settings_with(model="relay/me"))).blocks) == "Done."


@ONE_LOOP
async def test_a_folder_that_cannot_be_used_names_its_setting(tmp_path):
    error = await error_from(settings_with(model="relay/me", relay_dir=tmp_path / "models.toml"))

    assert (error.fault, "DESKHAND_RELAY_DIR" in str(error)) == ("rejected", True)
