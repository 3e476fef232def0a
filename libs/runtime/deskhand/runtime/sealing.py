"""Encrypts secrets' values, with a key that is never in the database."""

import hashlib
import os
import secrets

from deskhand.runtime.errors import SetupError, Unavailable
from deskhand.runtime.kept import kept
from deskhand.runtime.settings import Settings

_NONCE_BYTES = 12
_FIX = (
    "Give every service the key that they were set with, as DESKHAND_SECRETS_KEY or in {}. "
    "If it is lost, delete all secrets and set them again."
)


class WrongKey(SetupError, Unavailable):
    """Nothing can be masked, so work waits until the key is put right."""


def make_key(settings: Settings) -> None:
    """Unless there is one."""
    if not settings.secrets_key:
        kept(settings.data_dir / "secrets-key", lambda: secrets.token_hex(32))


def seal(settings: Settings, value: str, bound_to: bytes) -> bytes:
    from cryptography.hazmat.primitives.ciphers.aead import AESGCM

    nonce = os.urandom(_NONCE_BYTES)
    return nonce + AESGCM(_key(settings)).encrypt(nonce, value.encode(), bound_to)


def unseal(settings: Settings, sealed: bytes, bound_to: bytes) -> str:
    from cryptography.exceptions import InvalidTag
    from cryptography.hazmat.primitives.ciphers.aead import AESGCM

    try:
        return AESGCM(_key(settings)).decrypt(sealed[:_NONCE_BYTES], sealed[_NONCE_BYTES:], bound_to).decode()
    except InvalidTag:
        fix = _FIX.format(settings.data_dir / "secrets-key")
        raise WrongKey(f"The key does not open the stored secrets. {fix}") from None


def _key(settings: Settings) -> bytes:
    path = settings.data_dir / "secrets-key"
    try:
        return hashlib.sha256(
            settings.secrets_key.encode() if settings.secrets_key else path.read_bytes().strip()
        ).digest()
    except OSError as error:
        raise WrongKey(f"The secrets' key cannot be read: {error.strerror}. {_FIX.format(path)}") from None
