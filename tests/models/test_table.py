"""The model table: what it says, what is assumed without it, and how it can be wrong."""

from pathlib import Path

import pytest

from deskhand.cli.local.record import Urls
from deskhand.cli.local.services import service_environment
from deskhand.llm.dialect import compacts_at_images, dialect_of
from deskhand.llm.keys import key_of, key_problem
from deskhand.llm.models import describe
from deskhand.llm.prices import priced
from deskhand.runtime.errors import SetupError
from tests.models.asking import settings_with

MILLIONS = {"input_tokens": 10**6, "output_tokens": 10**6}


def usd(name, table="", tokens=MILLIONS, **fields):
    return priced(describe(name, settings_with(table, **fields)).price, tokens, 1).usd


def test_the_operators_values_win_one_by_one_and_an_edit_counts_at_once():
    assert usd("claude-sonnet-5-6") == 2 + 10
    assert usd("claude-sonnet-5-6", '[models."claude-sonnet-5-6"]\ninput_usd = 7') == 7 + 10


def test_a_snapshot_and_another_name_for_a_model_are_that_model():
    assert usd("claude-haiku-4-5-20251001") == usd("cheap", '[models.cheap]\nname = "claude-haiku-4-5"') == 6


def test_a_long_prompt_costs_more_and_its_cached_part_counts_towards_its_length():
    def haiku(cached):
        return usd("claude-haiku-5-5", tokens={"cache_read_input_tokens": cached, "output_tokens": 1000})

    assert (haiku(100_000), haiku(200_000)) == (0.0015, 0.0125)


@pytest.mark.parametrize(
    ("name", "host", "cost"),
    [
        ("openai/x", "localhost:11434", 0),
        ("openai/x", "[::1]:8080", 0),
        ("openai/x", "192.168.1.9", 0),
        ("openai/x", "ollama:11434", 0),
        ("openai/x", "api.example.com", 30),
        ("openai/x", "localhost.example.com", 30),
        ("openai/claude-next", "localhost:4000", 30),
        ("claude-next", "localhost:4000", 30),
    ],
)
def test_a_model_with_no_price_is_free_on_a_private_address_and_otherwise_the_dearest(name, host, cost):
    assert usd(name, openai_base_url=f"http://{host}/v1", anthropic_base_url=f"http://{host}") == cost


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_table_saved_on_windows_reads_like_any_other(encoding):
    settings = settings_with()
    settings.models_file.write_bytes('# für mich\r\n[models."openai/x"]\r\nimages = 2\r\n'.encode(encoding))

    assert describe("openai/x", settings).entry.images == 2


@pytest.mark.parametrize(
    ("table", "named"),
    [
        ("[models.openai/x]", "in quotes"),
        ("[models.gpt-5.1]\nimages = 1", "in quotes"),
        ('["openai/x"]\nimages = 1', "openai/x"),
        ("[models.x]\ncontext = 9000", "context_tokens"),
        ("[models.x]\ncontext_tokens = 8", "context_tokens"),
        ("[models.x]\ncontext_tokens = 8192\noutput_tokens = 8192", "half"),
        ("[models.x]\ninput_usd = 1", "output_usd"),
        ("[models.x]\ninput_usd = nan\noutput_usd = 1", "input_usd"),
        ('[models.x]\ncoordinates = "relative"', "0-1000"),
        ('[models.x]\nbase_url = "http://me:hunter2@host:port"', "base_url"),
        ('[models.x]\nkey_variable = "sk-hunter2"', "key_variable"),
        ('[models.x]\napi_key = "hunter2"', "key_variable"),
        ("[models.x]\nextra_body = {stream = false}", "stream"),
    ],
)
def test_a_fault_in_the_table_is_named_without_any_secret(table, named):
    with pytest.raises(SetupError, match=r"models\.toml") as raised:
        describe("x", settings_with(table))

    assert named in str(raised.value)
    assert "hunter2" not in str(raised.value)


def test_a_key_goes_only_to_the_server_that_it_is_named_for():
    Path(".env").write_text("THEIR_KEY=theirs")
    table = """
        [models."openai/keyed"]
        base_url = "https://one.example/v1"
        key_variable = "THEIR_KEY"
        [models."openai/open"]
        base_url = "https://two.example/v1"
        [models.gateway]
        base_url = "https://three.example"
    """
    settings = settings_with(table, openai_api_key="openai's", anthropic_api_key="anthropic's")

    names = ("openai/keyed", "openai/open", "gateway", "openai/gpt", "claude-opus-5-6")
    keys = [key_of(describe(name, settings), settings) for name in names]

    assert keys == ["theirs", None, None, "openai's", "anthropic's"]


def test_desktopd_is_not_given_a_key_that_the_table_names(monkeypatch):
    monkeypatch.setenv(
        "DESKHAND_MODELS_FILE", str(settings_with('[models.x]\nkey_variable = "K"').models_file)
    )
    urls = Urls(*["url"] * len(Urls.__struct_fields__))

    assert ["K" in service_environment(role, {"K": "k"}, urls) for role in ("executor", "desktopd")] == [
        True,
        False,
    ]


@pytest.mark.parametrize(
    ("fields", "missing"),
    [
        ({"model": "relay/me"}, None),
        ({"model": "openai/x", "openai_base_url": "http://localhost:11434/v1"}, None),
        ({"model": "openai/x"}, "OPENAI_API_KEY"),
        ({"executor_model": "relay/me"}, "ANTHROPIC_API_KEY"),
        ({"model": "openai/"}, "lacks a name"),
    ],
)
def test_only_the_keys_that_the_configured_models_need_are_asked_for(fields, missing):
    problem = key_problem(settings_with(**fields))

    assert problem is None if missing is None else missing in problem


@pytest.mark.parametrize(
    ("name", "images", "newest", "compacts_at"),
    [("openai/x", 0, 0, None), ("openai/x", 30, 30, 30), ("x", 3, 3, None), ("x", 30, None, 30)],
)
def test_a_small_image_limit_keeps_the_newest_and_a_large_one_compacts(name, images, newest, compacts_at):
    model = describe(name, settings_with(f'[models."{name}"]\nimages = {images}'))

    assert (dialect_of(model, None).newest_images, compacts_at_images(model)) == (newest, compacts_at)


def test_openai_and_gemini_get_what_only_they_need():
    def dialect(url):
        return dialect_of(describe("openai/x", settings_with(openai_base_url=url)), None)

    urls = (None, "https://generativelanguage.googleapis.com/v1beta/openai", "http://localhost:11434/v1")
    assert [(each.output_tokens_field, each.signed_calls) for each in map(dialect, urls)] == [
        ("max_completion_tokens", False),
        ("max_tokens", True),
        ("max_tokens", False),
    ]
