"""Signing a browser in and out."""

from typing import Annotated, Any

from litestar import Controller, Request, Response, delete, get, post
from litestar.datastructures import Cookie
from litestar.exceptions import NotAuthorizedException, PermissionDeniedException
from msgspec import Meta, Struct

from deskhand.api.credentials import (
    CODE_LIFETIME_S,
    COOKIE_PREFIX,
    SESSION_LIFETIME_S,
    Credentials,
    sessions_in,
)
from deskhand.api.guard import UNGUARDED
from deskhand.api.problems import invalid
from deskhand.bus.rights import RightsNews
from deskhand.events.team.rights import Caller

Secret = Annotated[str, Meta(max_length=2000)]


class SignIn(Struct, frozen=True, forbid_unknown_fields=True):
    code: Secret | None = None
    token: Secret | None = None


class CodeView(Struct, frozen=True):
    code: str
    lifetime_s: int


class SessionRoutes(Controller):
    opt = UNGUARDED

    @get("/session", status_code=204)
    async def check_session(self) -> None:
        """Whoever is not signed in has been refused before this."""

    @post("/session", status_code=204)
    async def sign_in(
        self, request: Request[Any, Any, Any], credentials: Credentials, data: SignIn
    ) -> Response[None]:
        session = await credentials.new_session(await _proven(credentials, data))
        cookie = _cookie(request, session, SESSION_LIFETIME_S)
        return Response(None, cookies=[cookie])

    @delete("/session")
    async def sign_out(
        self, request: Request[Any, Any, Any], credentials: Credentials, news: RightsNews
    ) -> Response[None]:
        await credentials.sign_out(sessions_in(request.headers))
        await news.tell()
        return Response(None, cookies=[_cookie(request, "", 0)])

    @post("/codes")
    async def create_code(
        self, request: Request[Any, Any, Any], credentials: Credentials, caller: Caller
    ) -> CodeView:
        if sessions_in(request.headers):  # Else a session could outlive its own end.
            raise PermissionDeniedException("Only a token makes sign-in links. Run `deskhand open`.")
        return CodeView(await credentials.new_code(caller), CODE_LIFETIME_S)


async def _proven(credentials: Credentials, offer: SignIn) -> Caller:
    if offer.code is not None:
        if caller := await credentials.redeem(offer.code.strip()):
            return caller
        raise NotAuthorizedException("This link has been used or has expired.")
    if offer.token is None:
        raise invalid("body", "give `code` or `token`.")
    if caller := await credentials.holder_of(offer.token.strip()):
        return caller
    raise NotAuthorizedException("That is not the token. Copy it again, whole, or ask if it was revoked.")


def _cookie(request: Request[Any, Any, Any], value: str, lifetime_s: int) -> Cookie:
    """Named for the port, since a browser keeps one set of cookies for all the ports of a host."""
    port = request.headers.get("host", "").rpartition(":")[2]
    return Cookie(
        key=f"{COOKIE_PREFIX}{port if port.isdecimal() else 'web'}",
        value=value,
        max_age=lifetime_s,
        httponly=True,
        samesite="strict",
        secure=request.headers.get("origin", request.url.scheme).startswith("https"),
    )
