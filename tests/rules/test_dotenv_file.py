"""Saving a setting keeps the rest of `.env`, however it was written."""

import stat

import pytest

from deskhand.runtime.dotenv_file import save_to_dotenv
from deskhand.runtime.errors import SetupError
from deskhand.runtime.settings import read_dotenv

BEFORE = (
    "# Clés\nexport OPENAI_API_KEY='old'\n\nNOTE=\"two\nlines\"\nANTHROPIC_API_KEY=\nBROKEN='open\nPORT=1"
)


@pytest.fixture
def dotenv(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path / ".env"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_other_lines_are_kept_and_a_displaced_key_is_not_lost(dotenv, encoding, newline):
    dotenv.write_text(BEFORE, encoding, newline=newline)

    save_to_dotenv({"ANTHROPIC_API_KEY": "a'b\\\"#$c", "OPENAI_API_KEY": None})

    assert read_dotenv() == {"NOTE": "two\nlines", "PORT": "1", "ANTHROPIC_API_KEY": "a'b\\\"#$c"}
    assert dotenv.read_text().startswith("# Clés\n# export OPENAI_API_KEY='old'\n")
    assert stat.S_IMODE(dotenv.stat().st_mode) == 0o600
    assert [*dotenv.parent.iterdir()] == [dotenv]


@pytest.mark.parametrize("value", ["a\nDESKHAND_HOST=0.0.0.0", "a\rB=1", "a\n", "a b"])
def test_a_value_cannot_add_a_line(dotenv, value):
    with pytest.raises(SetupError, match="KEY cannot be saved"):
        save_to_dotenv({"KEY": value})

    assert not dotenv.exists()
