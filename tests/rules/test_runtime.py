import pytest

from deskhand.events.values import Call
from deskhand.runtime.errors import SetupError
from deskhand.runtime.settings import Settings, load_settings
from deskhand.runtime.text import clean, shorten


@pytest.fixture
def dotenv(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in Settings.__struct_encode_fields__:
        monkeypatch.delenv(name, raising=False)
    return tmp_path / ".env"


def test_text_is_cleaned_at_any_depth_and_a_split_emoji_is_joined():
    call = Call("\x00", "\ud83d" + "\ude00", {"k\x00": ["\udc00", 1, None]})

    assert clean(call) == Call("\ufffd", "😀", {"k\ufffd": ["\ufffd", 1, None]})


def test_long_text_keeps_both_ends():
    assert shorten("abcdefghij", 4) == "ab\n[… 6 characters left out …]\nij"


def test_flags_beat_the_environment_which_beats_dotenv(dotenv, monkeypatch):
    dotenv.write_text("DESKHAND_PORT=1\nDESKHAND_DESKTOPS=1\nDESKHAND_EXECUTORS=7\n")
    monkeypatch.setenv("DESKHAND_PORT", "2")
    monkeypatch.setenv("DESKHAND_DESKTOPS", "3")
    monkeypatch.setenv("DESKHAND_EXECUTORS", "")

    settings = load_settings({"port": 4, "desktops": None})

    assert (settings.port, settings.desktops, settings.executors) == (4, 3, 7)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_dotenv_reads_the_same_however_it_was_saved(dotenv, encoding):
    dotenv.write_bytes('export ANTHROPIC_API_KEY = "a$b"  # mine\r\n\r\n'.encode(encoding))

    assert load_settings().anthropic_api_key == "a$b"


@pytest.mark.parametrize(
    "line", ["DESKHAND_PORT=http", "DESKHAND_URL=localhost", "ANTHROPIC_API_KEY=“hunter2”"]
)
def test_a_bad_setting_is_named_and_not_repeated(dotenv, line):
    dotenv.write_text(line)

    with pytest.raises(SetupError, match=line.partition("=")[0]) as caught:
        load_settings()

    assert "hunter2" not in str(caught.value)
