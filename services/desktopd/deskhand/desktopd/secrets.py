"""What an action gets of its workspace's secrets: variables for the shell, and values for typed text."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from msgspec.structs import replace

from deskhand.desktopd.guest.wire import Failure
from deskhand.desktopd.results import TEXT_LIMIT, Result
from deskhand.events.desk import PLACEHOLDER, SecretValue
from deskhand.runtime.masking import Mask, mask_of
from deskhand.runtime.one_time import code_of
from deskhand.runtime.prose import masked
from deskhand.runtime.sites import is_listed
from deskhand.runtime.text import shorten


@dataclass
class Typing:
    """Text to type at one go. One that is `bound` begins with that secret, and goes only to its sites."""

    text: str = field(default="", repr=False)
    bound: SecretValue | None = None
    is_secret: bool = False

    def require_site(self, origin: str | None, so_far: str = "Nothing was typed") -> None:
        """`origin` is that of the page whose text field has the keyboard, if one has."""
        if self.bound and not (origin and is_listed(origin, self.bound.sites)):
            where = f"a page of {origin[:200]}" if origin else "no text field of a browser's page"
            raise Failure(
                f"{so_far}: {self.bound.name} may only be typed on {', '.join(self.bound.sites)}, "
                f"and the keyboard is in {where}. If you are on the right site, click the field first."
            )


def variables_of(secrets: Sequence[SecretValue]) -> dict[str, str]:
    return {name: secret.value for name, secret in _by_name(secrets).items() if not secret.sites}


def typings_of(text: str, secrets: Sequence[SecretValue]) -> list[Typing]:
    """Raises `Failure` before anything is typed."""
    usable, typings, end = _by_name(secrets), [Typing()], 0
    for name in usable:
        if mask_of(name) in text:
            raise Failure(f"Nothing was typed: {mask_of(name)} is only a mask. Type {{{{secret:{name}}}}}.")
    for placeholder in PLACEHOLDER.finditer(text):
        secret, value = _filled(placeholder, usable)
        typings[-1].text += text[end : placeholder.start()]
        if secret.sites:
            typings.append(Typing(bound=secret))
        typings[-1].text += value
        typings[-1].is_secret, end = True, placeholder.end()
    typings[-1].text += text[end:]
    return [each for each in typings if each.text] or typings


def fit_to_keep(result: Result, mask: Mask) -> Result:
    """Masked first, since a value that has been cut in two is no longer found."""
    result = masked(result, mask)
    return replace(result, text=shorten(result.text, TEXT_LIMIT))


def _by_name(secrets: Sequence[SecretValue]) -> dict[str, SecretValue]:
    return {secret.name: secret for secret in secrets}


def _filled(placeholder: re.Match[str], usable: dict[str, SecretValue]) -> tuple[SecretValue, str]:
    kind, name = placeholder.groups()
    if (secret := usable.get(name)) is None:
        known = f"There are: {', '.join(usable)}." if usable else "Ask a person to set it."
        raise Failure(f"Nothing was typed: there is no secret named {name}. {known}")
    if kind.lower() == "secret":
        if secret.sites and re.search(r"[\t\r\n]", secret.value.rstrip()):  # Those keys can leave the page.
            raise Failure(f"Nothing was typed: {name} has sites, so it must be one line with no tab.")
        return secret, secret.value
    try:
        return secret, code_of(secret.value)
    except ValueError:
        raise Failure(
            f"Nothing was typed: {name} is no seed for one-time codes. "
            "A person must set it to the site's base32 key or otpauth:// address."
        ) from None
