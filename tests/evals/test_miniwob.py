import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

from deskhand.evals import miniwob
from deskhand.evals.case import Wrong
from deskhand.evals.web import Request
from deskhand.runtime.errors import SetupError


@pytest.fixture
def episode():
    return miniwob.Episode(Path(find_spec("miniwob").origin).parent / "html", "click-button", 7)


def hear(episode, **form):
    episode(Request("episode", form=form))


@pytest.mark.parametrize("reward", ["-1", "0.5", "nan"])
def test_after_a_failed_episode_there_is_no_second(episode, reward):
    page = Request("miniwob/click-button.html")
    assert b"Math.seedrandom(7)" in episode(page).body

    hear(episode, reward=reward)
    hear(episode, reward="1")

    assert b"<script" not in episode(page).body
    assert episode(Request("miniwob/click-test.html")).status == 404
    with pytest.raises(Wrong, match=f"raw reward was {reward}"):
        episode.check("Click.", None)


def test_only_a_finished_episode_with_the_given_instruction_passes(episode):
    with pytest.raises(Wrong, match="never opened"):
        episode.check("Click.", None)
    hear(episode, instruction="Click.")
    with pytest.raises(Wrong, match="not finished"):
        episode.check("Click.", None)

    hear(episode, reward="1")

    episode.check("Click.", None)
    with pytest.raises(SetupError, match="The seed does not fix this page"):
        episode.check("Type.", None)


def test_without_the_package_it_says_how_to_install_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "miniwob", None)

    with pytest.raises(SetupError, match="pip install --no-deps miniwob"):
        miniwob.cases(None)
