"""What both SDKs' connections have in common."""

import os

import httpx2

from deskhand.llm.faults import ModelError
from deskhand.llm.models import Model
from deskhand.runtime.settings import variable

NO_KEY_NEEDED = "none"  # Given no key, an SDK would take one from the environment.


def patience(silence_s: float | None) -> httpx2.Timeout:
    return httpx2.Timeout(silence_s, connect=10)


def foreign_headers(model: Model) -> tuple[str, ...]:
    """Those that an SDK takes from the environment. They are meant for the usual server, like its key."""
    if model.key_variable == variable(f"{model.provider}_api_key"):
        return ()
    lines = os.environ.get(variable(f"{model.provider}_custom_headers"), "").splitlines()
    return ("OpenAI-Organization", "OpenAI-Project", *(line.partition(":")[0].strip() for line in lines))


def unreachable(model: Model, error: Exception) -> ModelError:
    cause = error.__cause__ or error
    setting = (
        f"`base_url` under {model.place}" if model.entry.base_url else variable(f"{model.provider}_base_url")
    )
    fix = f" Check that its server runs, the network, and {setting}."
    return ModelError(
        "transient",
        f"The connection to {model.host} for {model.name} failed: {cause!r}."
        + (fix if isinstance(cause, httpx2.ConnectError | httpx2.ConnectTimeout) else ""),
    )
