"""The owner's token, and what stands in for it in a browser: one-time codes and sessions."""

import asyncio
import hmac
import re
import secrets
import time

from litestar.datastructures import Headers

from deskhand.store import sign_ins
from deskhand.store.database import Database

COOKIE_PREFIX = "deskhand_session_"
CODE_LIFETIME_S, SESSION_LIFETIME_S = 15 * 60, 30 * 86400

_UNGUESSABLE_CHARS = 32
_FREE_GUESSES, _GUESS_S = 20, 0.5


class Guesses:
    """After a few wrong secrets, the next are heard one at a time, however many are sent at once."""

    def __init__(self) -> None:
        self._line, self._forgiven_at = asyncio.Lock(), 0.0

    async def wait_turn(self, *, is_wrong: bool) -> None:
        async with self._line:
            await asyncio.sleep(max(self._forgiven_at - time.monotonic() - _FREE_GUESSES * _GUESS_S, 0))
            if is_wrong:
                self._forgiven_at = max(self._forgiven_at, time.monotonic()) + _GUESS_S


class Credentials:
    def __init__(self, database: Database, token: str) -> None:
        self._database, self._token, self._guesses = database, token.encode(), Guesses()

    async def is_token(self, offered: str) -> bool:
        is_right = hmac.compare_digest(offered.encode(errors="replace"), self._token)
        # A short token waits even when it is right, or else a quick answer would give it away.
        if offered and not (is_right and len(offered) >= _UNGUESSABLE_CHARS):
            await self._guesses.wait_turn(is_wrong=not is_right)
        return is_right

    async def new_code(self) -> str:
        return await self._issue("code", CODE_LIFETIME_S)

    async def redeem(self, code: str) -> bool:
        if not (is_right := await sign_ins.take(self._database, [self._digest("code", code)])):
            await self._guesses.wait_turn(is_wrong=True)
        return is_right

    async def new_session(self) -> str:
        return await self._issue("session", SESSION_LIFETIME_S)

    async def is_signed_in(self, sessions: list[str]) -> bool:
        return await sign_ins.has_any(self._database, [self._digest("session", each) for each in sessions])

    async def sign_out(self, sessions: list[str]) -> None:
        await sign_ins.take(self._database, [self._digest("session", each) for each in sessions])

    async def _issue(self, kind: str, lifetime_s: float) -> str:
        secret = secrets.token_hex(16)
        await sign_ins.add(self._database, self._digest(kind, secret), lifetime_s)
        return secret

    def _digest(self, kind: str, secret: str) -> str:
        return hmac.new(self._token, f"{kind} {secret}".encode(), "sha256").hexdigest()


def sessions_in(headers: Headers) -> list[str]:
    """A browser sends the cookies of every port of a host, so some may be another stack's."""
    cookies = ";".join(headers.getall("cookie", []))
    return re.findall(rf"(?:^|;)\s*{COOKIE_PREFIX}\w+=([0-9a-f]{{32}})\b", cookies)
