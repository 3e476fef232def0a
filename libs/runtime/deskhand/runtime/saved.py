"""Text files as people save them."""

from pathlib import Path

from deskhand.runtime.errors import SetupError


def decode_saved(raw: bytes) -> str:
    """Windows editors add a byte order mark or use a code page, and PowerShell writes UTF-16."""
    if raw.startswith((b"\xff\xfe", b"\xfe\xff")):
        text = raw.decode("utf-16", "replace")
    else:
        try:
            text = raw.decode("utf-8-sig")
        except UnicodeDecodeError:
            text = raw.decode("cp1252", "replace")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_saved(path: Path, named_by: str, max_bytes: int = 1_000_000) -> str:
    """`named_by` is the setting or flag to correct if it cannot be read."""
    try:
        with path.expanduser().open("rb") as file:
            raw = file.read(max_bytes + 1)
    except OSError as error:
        raise SetupError(f"Cannot read {path}: {error.strerror}. Correct {named_by}.") from None
    if len(raw) > max_bytes:
        raise SetupError(f"{path} is over {max_bytes} bytes. Shorten it, or correct {named_by}.")
    return decode_saved(raw)
