"""One-time codes, from a seed as people paste it."""

import hashlib
import re
from urllib.parse import parse_qs

_ADDRESS = "otpauth://totp"


def seed_in(value: str) -> str | None:
    seed = _options(value).get("secret", value)
    seed = re.sub(r"[\s-]", "", seed).rstrip("=").upper()
    return seed if re.fullmatch("[A-Z2-7]{8,}", seed) else None


def code_of(value: str) -> str:
    """The one that is valid now. Raises `ValueError`, whose words may hold the value."""
    import pyotp

    options = _options(value)
    digits, period_s = int(options.get("digits", 6)), int(options.get("period", 30))
    algorithm = options.get("algorithm", "sha1").lower()
    if not (seed := seed_in(value)) or algorithm not in ("sha1", "sha256", "sha512") or period_s < 1:
        raise ValueError("It is no seed.")
    return pyotp.TOTP(seed, digits=digits, digest=getattr(hashlib, algorithm), interval=period_s).now()


def _options(value: str) -> dict[str, str]:
    query = value.strip().partition("?")[2] if value.strip().lower().startswith(_ADDRESS) else ""
    return {name.lower(): given[0] for name, given in parse_qs(query).items()}
