"""Changing `.env`, with all else in it kept."""

import io
import os
import re
import tempfile
from collections.abc import Mapping
from pathlib import Path

from dotenv.parser import parse_stream

from deskhand.runtime.errors import SetupError
from deskhand.runtime.saved import decode_saved
from deskhand.runtime.settings import DOTENV

# Set for services that were started together, in one folder and with one environment.
SHARED_MARK = "_DESKHAND_SHARES_DOTENV"
ON_A_VOLUME = "volume"  # Its value where they are containers, each with a host name of its own.


def save_to_dotenv(variables: Mapping[str, str | None], path: Path = DOTENV) -> None:
    """None unsets one. A value that is displaced stays as a comment, since a key may have no other copy."""
    path = path.resolve()
    try:
        text = _changed(decode_saved(path.read_bytes()) if path.exists() else "", variables)
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".env-") as folder:
            draft = Path(folder, "draft")
            draft.touch(mode=0o600)
            with draft.open("w", encoding="utf-8") as file:
                file.write(text)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
    except OSError as error:
        raise SetupError(f"Cannot write {path}: {error.strerror}. Check who owns it.") from None


def _changed(text: str, variables: Mapping[str, str | None]) -> str:
    kept = ""
    for binding in parse_stream(io.StringIO(text)):
        source, name = binding.original.string, binding.key or ""
        is_displaced = name in variables and binding.value not in (None, "", variables[name])
        if is_displaced or binding.error:  # An open quote would swallow what is added below it.
            kept += re.sub(r"(?m)^(?=.)", "# ", source)
        elif name not in variables:
            kept += source
    kept += "\n" if kept and not kept.endswith("\n") else ""
    return kept + "".join(f"{name}={_quoted(name, value)}\n" for name, value in variables.items() if value)


def _quoted(name: str, value: str) -> str:
    if not re.fullmatch(r"[!-~]+", value):
        raise SetupError(f"{name} cannot be saved: it has spaces or odd signs in it.")
    if re.fullmatch(r"[\w./:@+=-]+", value):
        return value
    return "'" + value.replace("\\", "\\\\").replace("'", "\\'") + "'"
