"""Tokens, and what stands in for them in a browser: one-time codes and sessions."""

import asyncio
import hashlib
import hmac
import re
import secrets
import time

from litestar.datastructures import Headers

from deskhand.events.team.rights import THE_OWNER, Caller
from deskhand.events.team.tokens import Token
from deskhand.store import callers, sign_ins
from deskhand.store.database import Database

COOKIE_PREFIX = "deskhand_session_"
CODE_LIFETIME_S, SESSION_LIFETIME_S = 15 * 60, 30 * 86400
INVITATION_LIFETIME_S = 7 * 86400
NAMED_TOKEN = re.compile(r"dh_[0-9a-f]{48}")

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

    async def holder_of(self, offered: str) -> Caller | None:
        is_owner = hmac.compare_digest(offered.encode(errors="replace"), self._token)
        if not is_owner and (token := await self._named(offered)):
            return None if token.revoked else token.caller
        # A short token waits even when it is right, or else a quick answer would give it away.
        if offered and not (is_owner and len(offered) >= _UNGUESSABLE_CHARS):
            await self._guesses.wait_turn(is_wrong=not is_owner)
        return THE_OWNER if is_owner else None

    async def new_code(self, caller: Caller) -> str:
        return await self._issue("code", CODE_LIFETIME_S, await self._id_of(caller))

    async def new_invitation(self, person: Token) -> str:
        return await self._issue("code", INVITATION_LIFETIME_S, person.id, is_invitation=True)

    async def redeem(self, code: str) -> Caller | None:
        if not (caller := await sign_ins.take(self._database, self._digests("code", [code]))):
            await self._guesses.wait_turn(is_wrong=True)
        return caller

    async def new_session(self, caller: Caller) -> str:
        return await self._issue("session", SESSION_LIFETIME_S, await self._id_of(caller))

    async def signed_in(self, sessions: list[str]) -> Caller | None:
        return await sign_ins.holder_of(self._database, self._digests("session", sessions))

    async def sign_out(self, sessions: list[str]) -> None:
        await sign_ins.take(self._database, self._digests("session", sessions))

    async def _named(self, offered: str) -> Token | None:
        is_like_one = NAMED_TOKEN.fullmatch(offered)
        return await callers.token_with(self._database, digest_of(offered)) if is_like_one else None

    async def _id_of(self, caller: Caller) -> str | None:
        if caller.actor == THE_OWNER.actor:
            return None
        token = await callers.token_of(self._database, caller.actor)
        assert token  # None is ever deleted.
        return token.id

    async def _issue(
        self, kind: str, lifetime_s: float, holder: str | None, *, is_invitation: bool = False
    ) -> str:
        secret = secrets.token_hex(16)
        digest = self._digest(kind, secret, is_named=holder is not None)
        await sign_ins.add(self._database, digest, lifetime_s, holder, is_invitation=is_invitation)
        return secret

    def _digests(self, kind: str, offered: list[str]) -> list[str]:
        return [self._digest(kind, each, is_named=is_named) for each in offered for is_named in (False, True)]

    def _digest(self, kind: str, secret: str, *, is_named: bool) -> str:
        """An older gateway takes any row that it finds for the owner's, so it must find no other."""
        return hmac.new(self._token, f"{'named ' * is_named}{kind} {secret}".encode(), "sha256").hexdigest()


def new_token() -> str:
    return f"dh_{secrets.token_hex(24)}"


def digest_of(token: str) -> str:
    """It is too long to guess, so a plain hash will do."""
    return hashlib.sha256(token.encode()).hexdigest()


def sessions_in(headers: Headers) -> list[str]:
    """A browser sends the cookies of every port of a host, so some may be another stack's."""
    cookies = ";".join(headers.getall("cookie", []))
    return re.findall(rf"(?:^|;)\s*{COOKIE_PREFIX}\w+=([0-9a-f]{{32}})\b", cookies)
