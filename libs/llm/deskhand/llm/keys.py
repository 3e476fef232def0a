"""Each model's key, from the variable that is named for its server."""

import os
import re

from deskhand.llm.model_table import load_table
from deskhand.llm.models import HOSTED, Model, configured_models
from deskhand.runtime.errors import SetupError
from deskhand.runtime.settings import Settings, read_dotenv, variable

NO_KEY = "No model key is set. Put ANTHROPIC_API_KEY=<your key> in .env, or in the environment."


def key_of(model: Model, settings: Settings) -> str | None:
    """None for a server that may need none. Raises `SetupError` if one is needed and missing."""
    name = model.key_variable
    if name is None:
        return None
    usual = {variable(field): getattr(settings, field) for field in ("anthropic_api_key", "openai_api_key")}
    key = usual[name] if name in usual else _value_of(name)
    is_needed = model.provider == "anthropic" or model.entry.key_variable or model.base_url in HOSTED.values()
    if key or not is_needed:
        return key
    if name == "ANTHROPIC_API_KEY":
        raise SetupError(f"{NO_KEY} It is for {model.name}. To use another model: {model.how_to_change}.")
    own = "" if model.entry.key_variable else " For a server of your own, set OPENAI_BASE_URL instead."
    raise SetupError(f"No model key is set for {model.name}. Put {name}=<your key> in .env.{own}")


def key_problem(settings: Settings) -> str | None:
    """Why some role could not call its model at all."""
    try:
        for model in configured_models(settings).values():
            key_of(model, settings)
    except SetupError as error:
        return str(error)
    return None


def key_variables(settings: Settings) -> set[str]:
    """Those that the operator's table names."""
    try:
        return {entry.key_variable for entry in load_table(settings).values() if entry.key_variable}
    except SetupError:
        return set()


def _value_of(name: str) -> str | None:
    value = os.environ.get(name, "").strip() or (read_dotenv().get(name) or "").strip()
    if not re.fullmatch(r"[!-~]*", value):
        raise SetupError(f"{name} is not valid: it has spaces or odd signs in it. Paste the key alone.")
    return value or None
