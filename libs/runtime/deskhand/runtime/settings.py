"""Settings: flags, then the environment, then `.env`, then defaults."""

import io
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from dotenv import dotenv_values
from msgspec import Meta, Struct, field

from deskhand.runtime.errors import SetupError
from deskhand.runtime.saved import decode_saved

Count = Annotated[int, Meta(ge=1)]
Port = Annotated[int, Meta(ge=1, le=65535)]
Seconds = Annotated[float, Meta(gt=0, le=10**8)]
Dollars = Annotated[float, Meta(gt=0, le=10**9)]
HttpUrl = Annotated[str, Meta(pattern=r"^https?://\S+$")]
HeaderValue = Annotated[str, Meta(pattern=r"^[!-~]+$")]

DOTENV = Path(".env")


def _default_data_dir() -> Path:
    return Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share") / "deskhand"


def variable(name: str) -> str:
    """The environment variable that sets the field `name`."""
    return name.upper() if name.startswith(("anthropic_", "openai_", "aws_")) else f"DESKHAND_{name.upper()}"


class Settings(Struct, frozen=True, rename=variable):
    anthropic_api_key: HeaderValue | None = None
    anthropic_base_url: HttpUrl | None = None
    openai_api_key: HeaderValue | None = None
    openai_base_url: HttpUrl | None = None
    model: str | None = None
    planner_model: str | None = None
    executor_model: str | None = None
    reflector_model: str | None = None
    summarizer_model: str | None = None
    models_file: Path | None = None
    model_timeout_s: Seconds | None = None
    relay_dir: Path | None = None
    prompts_dir: Path | None = None
    rules_file: Path | None = None
    python_tool_timeout_s: Seconds = 60.0
    daily_usd: Dollars = 50.0

    webhook_url: HttpUrl | None = None
    webhook_secret: HeaderValue | None = None
    alert_urls: str = ""

    data_dir: Path = field(default_factory=_default_data_dir)
    host: str = "127.0.0.1"
    port: Port = 9991
    url: HttpUrl | None = None
    token: HeaderValue | None = None
    secrets_key: Annotated[str, Meta(min_length=32)] | None = None
    database_url: str | None = None
    database_owner_url: str | None = None
    nats_url: str | None = None
    nats_host: str = "127.0.0.1"
    nats_port: Port | None = None
    nats_ca_file: Path | None = None
    nats_replicas: Annotated[int, Meta(ge=1, le=5)] | None = None
    trusted_proxies: str = ""
    preview_port: Port | None = None
    preview_url: HttpUrl | None = None
    requests_per_s: Count = 500
    streams_per_caller: Count = 1000
    streams: Count = 2000
    metrics_host: str = "127.0.0.1"
    metrics_port: Port | None = None
    log_level: Literal["debug", "info", "warning", "error"] = "info"
    bytebot: bool = False
    bytebot_desktop_port: Port | None = None
    bytebot_open_to: str = ""

    blob_url: Annotated[str, Meta(pattern=r"^s3://[A-Za-z0-9._-]+(/[A-Za-z0-9._/-]*)?$")] | None = None
    aws_endpoint_url: str | None = None
    aws_region: str | None = None
    aws_access_key_id: str | None = None
    aws_secret_access_key: str | None = None
    aws_session_token: str | None = None
    aws_ca_bundle: Path | None = None

    desktops: Annotated[int, Meta(ge=0)] = 2
    executors: Count = 1
    concurrency: Count = 8
    turns_at_once: Count = 64
    drain_s: Annotated[float, Meta(ge=0, le=10**8)] = 25.0
    warm_desktops: Annotated[int, Meta(ge=0)] = 1
    labels: Annotated[str, Meta(pattern=r"^[a-z0-9_.=, -]*$")] = ""
    attach: Literal["off", "screen", "shell"] = "off"
    screen: Annotated[str, Meta(pattern=r"^[1-9][0-9]{2,3}x[1-9][0-9]{2,3}$")] = "1280x800"
    sandbox_network: Literal["public", "listed", "off"] = "public"
    sandbox_allow: str = ""
    sandbox_memory_mb: Count = 4096
    sandbox_processes: Count = 2048
    sandbox_disk_mb: Count = 10_240
    lxc_rootfs: Path | None = None
    browser: Path | None = None
    command_timeout_s: Seconds = 120.0

    budget_usd: Dollars = 5.0
    budget_turns: Count = 200
    budget_seconds: Seconds = 3600.0
    attempts: Count = 3
    replans: Annotated[int, Meta(ge=0)] = 2
    model_retry_s: Seconds = 900.0
    computer_hold_s: Seconds = 1800.0
    preview_hold_s: Annotated[float, Meta(ge=0, le=10**8)] = 1800.0
    context_tokens: Count = 150_000
    screenshot_days: Annotated[float, Meta(gt=0, le=36_500)] | None = None

    @property
    def server_url(self) -> str:
        if self.url:
            return self.url.rstrip("/")
        host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(self.host, self.host)
        return f"http://[{host}]:{self.port}" if ":" in host else f"http://{host}:{self.port}"

    @property
    def screen_size(self) -> tuple[int, int]:
        width, _, height = self.screen.partition("x")
        return int(width), int(height)

    def __repr__(self) -> str:
        return f"Settings(data_dir={self.data_dir})"  # The rest may hold passwords.


def load_settings(flags: Mapping[str, object] | None = None) -> Settings:
    """`flags` are keyed by field name. A flag that is None, like an empty variable, is not set."""
    named_flags = {variable(name): str(value) for name, value in (flags or {}).items() if value is not None}
    values = {
        name: value.strip()
        for source in (read_dotenv(), os.environ, named_flags)
        for name in Settings.__struct_encode_fields__
        if (value := source.get(name)) and value.strip()
    }
    try:
        settings = msgspec.convert(values, Settings, strict=False, dec_hook=_to_path)
    except msgspec.ValidationError as error:
        expected, _, name = str(error).rpartition(" - at `$.")
        raise SetupError(
            f"{name.rstrip('`')} is not valid: {expected}. Correct it in the environment or in .env."
        ) from None
    return msgspec.structs.replace(settings, data_dir=settings.data_dir.expanduser().absolute())


def _to_path(_: type, value: Any) -> Path:
    return Path(value)


def read_dotenv() -> Mapping[str, str | None]:
    if not DOTENV.is_file():
        return {}
    try:
        raw = DOTENV.read_bytes()
    except OSError as error:
        raise SetupError(f"Cannot read {DOTENV.absolute()}: {error.strerror}. Check who owns it.") from None
    return dotenv_values(stream=io.StringIO(decode_saved(raw)), interpolate=False)
