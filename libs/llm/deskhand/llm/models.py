"""Which model each role uses, where it is served, and what it can take."""

from collections.abc import Collection
from ipaddress import ip_address
from typing import Literal

from msgspec import Struct

from deskhand.events.task import Task
from deskhand.events.values import MODEL_ROLES, Role
from deskhand.llm.model_table import FILE_SETTING, Entry, entry_for, host_of, load_table
from deskhand.llm.prices import Price, dearest, price_in
from deskhand.runtime.errors import SetupError
from deskhand.runtime.settings import Settings, variable

Provider = Literal["anthropic", "openai", "relay"]

OPUS, SONNET, HAIKU = "claude-opus-5-6", "claude-sonnet-5-6", "claude-haiku-5-5"
_DEFAULTS = {Role.PLANNER: OPUS, Role.EXECUTOR: SONNET, Role.REFLECTOR: SONNET, Role.SUMMARIZER: HAIKU}
# Named here, since the SDKs would take an empty variable for a URL.
HOSTED = {"anthropic": "https://api.anthropic.com", "openai": "https://api.openai.com/v1"}
_PREFIXES: dict[str, Provider] = {"openai": "openai", "relay": "relay"}
_PRIVATE_DOMAINS = (".localhost", ".local", ".lan", ".internal", ".home.arpa", ".svc")
_TIMEOUT_S, _RELAY_TIMEOUT_S = 840.0, 86_400.0


class Model(Struct, frozen=True):
    name: str  # As it is configured, with any prefix.
    base_url: str | None = None
    context_tokens: int = 1_000_000
    calls_at_once: int | None = None  # In the whole installation.
    provider: Provider = "anthropic"
    served_as: str = ""
    key_variable: str | None = None  # None for a server that gets no key.
    output_tokens: int = 64_000
    timeout_s: float = _TIMEOUT_S
    price: Price = Price()
    entry: Entry = Entry()
    setting: str | None = None  # The variable that chooses it. None when the task does.

    @property
    def host(self) -> str:
        return host_of(self.base_url or "") or ""

    @property
    def how_to_change(self) -> str:
        if self.setting is None:
            return "Resume the task with another model (`deskhand tasks resume ID --model NAME`)"
        return f"Change {self.setting}"

    @property
    def place(self) -> str:
        """Where the operator describes it."""
        return f'[models."{self.name}"] in the file that {FILE_SETTING} names'


def model_of(task: Task, role: Role, settings: Settings) -> Model:
    """Raises `SetupError` if the operator's description of it cannot be read."""
    if chosen := task.models.get(role):
        return describe(chosen, settings)
    return configured(role, settings, task.withheld_models)


def configured(role: Role, settings: Settings, withheld: Collection[str] = ()) -> Model:
    setting = variable(f"{role}_model")
    if settings.model and not getattr(settings, f"{role}_model"):
        setting = f"{variable('model')}, or set {setting}"
    return describe(model_for(role, settings, withheld), settings, setting)


def configured_models(settings: Settings) -> dict[Role, Model]:
    return {role: configured(role, settings) for role in MODEL_ROLES}


def model_for(role: Role, settings: Settings, withheld: Collection[str] = ()) -> str:
    model: str = getattr(settings, f"{role}_model") or settings.model or _DEFAULTS[role]
    return SONNET if model in withheld else model


def describe(name: str, settings: Settings, setting: str | None = None) -> Model:
    prefix, slash, rest = name.partition("/")
    provider = _PREFIXES.get(prefix, "anthropic") if slash else "anthropic"
    table = load_table(settings)
    entry = entry_for(name, table)
    served_as = entry.name or (name if provider == "anthropic" else rest)
    base_url, key_variable = _server(provider, entry, settings)
    # A Claude model costs money even when a gateway on this network stands in front of it.
    is_own = base_url is None or (_is_private(base_url) and "claude" not in served_as)
    context_tokens = entry.context_tokens or _usual_context(provider, is_own)
    most_output = 16_384 if provider == "openai" else 64_000
    # A person who plays the model is not held to the time that servers get.
    timeout_s = _RELAY_TIMEOUT_S if provider == "relay" else settings.model_timeout_s or _TIMEOUT_S
    model = Model(
        name,
        base_url,
        context_tokens,
        entry.calls_at_once,
        provider,
        served_as,
        key_variable,
        entry.output_tokens or min(most_output, context_tokens // 4),
        entry.timeout_s or timeout_s,
        price_in(entry) or (Price() if is_own else dearest(table.values())),
        entry,
        setting,
    )
    if not served_as.strip():
        raise SetupError(f"The model {name!r} lacks a name after its slash. {model.how_to_change}.")
    return model


def _server(provider: Provider, entry: Entry, settings: Settings) -> tuple[str | None, str | None]:
    """The address, and the variable with its key. A provider's usual key goes to its usual server only."""
    if provider == "relay":
        return None, None
    usual = (getattr(settings, f"{provider}_base_url") or HOSTED[provider]).rstrip("/")
    base_url = (entry.base_url or usual).rstrip("/")
    if host_of(base_url) is None:
        raise SetupError(f"{variable(f'{provider}_base_url')} is not an address like {HOSTED[provider]}.")
    return base_url, entry.key_variable or (variable(f"{provider}_api_key") if base_url == usual else None)


def _usual_context(provider: Provider, is_own: bool) -> int:
    if provider == "openai":
        return 32_768 if is_own else 128_000
    return 1_000_000


def _is_private(url: str) -> bool:
    host = host_of(url) or ""
    try:
        return not ip_address(host).is_global
    except ValueError:
        return "." not in host or host.endswith(_PRIVATE_DOMAINS)
