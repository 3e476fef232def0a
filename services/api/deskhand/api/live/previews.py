"""The preview server: admits the holder of a pass, and joins them to one port inside a sandbox."""

import asyncio
import re
import time
from contextlib import suppress
from functools import partial

import h11
from litestar.exceptions import HTTPException, NotFoundException

from deskhand.api.credentials import COOKIE_PREFIX
from deskhand.api.live.exchange import Header, Peer, closing, exchange
from deskhand.api.live.passes import ENTRANCE, Pass, Passes
from deskhand.api.seats import Seat
from deskhand.bus.rights import RightsNews
from deskhand.bus.tunnels import Broken, Declined, open_tunnel, until_first_ends
from deskhand.bus.views import Connection
from deskhand.runtime.errors import Unavailable
from deskhand.store.callers import caller_of
from deskhand.worker.tasks import Tasks

_COOKIE = "deskhand_preview"
_FRAMED = "_framed"
# In a frame of another site a browser keeps only such cookies, and only for frames of that site.
_IN_A_FRAME = b"; SameSite=None; Secure; Partitioned"
_OURS = (_COOKIE.encode(), COOKIE_PREFIX.encode())
_PATIENCE_S = 30.0
_NO_PASS = "This preview needs a link that has not expired. Ask the API for a new one."
_NO_SUCH_NAME = "Previews are at {}. Have the proxy pass Host on, or correct DESKHAND_PREVIEW_URL."
_FORWARDING = (b"x-forwarded-", b"forwarded")  # An app would believe these over its Host.
_WITHDRAWN = "What this link showed is gone, or whoever made the link may no longer show it."


class Previews:
    def __init__(self, tasks: Tasks, passes: Passes, news: RightsNews) -> None:
        self._tasks, self._passes, self._news = tasks, passes, news

    async def serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        try:
            with suppress(OSError, h11.ProtocolError):  # The visitor has left, stalls, or speaks no HTTP.
                await self._answer(Peer.visitor(reader, writer))
                writer.close()
                await asyncio.wait_for(writer.wait_closed(), _PATIENCE_S)
        finally:
            writer.transport.abort()

    async def _answer(self, visitor: Peer) -> None:
        request = await asyncio.wait_for(visitor.next(), _PATIENCE_S)
        if not isinstance(request, h11.Request):
            return
        try:
            if not self._passes.could_name_one(_header(request, b"host")):
                raise HTTPException(_NO_SUCH_NAME.format(self._passes.origins), status_code=403)
            if request.target.startswith(ENTRANCE.encode()):
                await self._enter(visitor, request)
            else:
                await self._forward(visitor, request, self._admitted(request))
        except HTTPException as error:
            await visitor.answer(error.status_code, error.detail)
        except Declined as error:
            await visitor.answer(502, str(error))
        except h11.ProtocolError:
            await visitor.answer(502, "The program on this port did not answer in plain HTTP.")
        except (Broken, Unavailable):
            await visitor.answer(503, "The desktop is out of reach just now. Reload to try again.")

    async def _enter(self, visitor: Peer, request: h11.Request) -> None:
        """Move the pass into a cookie, so that the app has the whole path to itself."""
        text = request.target.decode().removeprefix(ENTRANCE).partition("?")[0]
        if not self._passes.check(text, _header(request, b"host")):
            raise HTTPException(_NO_PASS, status_code=403)
        cookies = [f"{_COOKIE}={text}; Path=/; HttpOnly; SameSite=Lax{'; Secure' * self._passes.is_secure}"]
        if _header(request, b"sec-fetch-dest") == "iframe":
            cookies.append(f"{_COOKIE}{_FRAMED}={text}; Path=/; HttpOnly{_IN_A_FRAME.decode()}")
        headers = [("location", "/"), *(("set-cookie", cookie) for cookie in cookies)]
        await visitor.answer(303, "The preview is at /.", headers)

    def _admitted(self, request: h11.Request) -> Pass:
        offered = re.findall(rf"(?:^|;)\s*{_COOKIE}(?:{_FRAMED})?=([\w.-]+)", _header(request, b"cookie"))
        checked = (self._passes.check(text, _header(request, b"host")) for text in offered)
        if not (pass_ := next(filter(None, checked), None)):
            raise HTTPException(_NO_PASS, status_code=403)
        # Sibling subdomains can count as one site, so a browser may send the cookie on their behalf.
        is_foreign = _header(request, b"origin") not in ("", self._passes.origin(pass_))
        is_from_elsewhere = _header(request, b"sec-fetch-site") in ("same-site", "cross-site")
        if is_foreign or (is_from_elsewhere and not _is_visit(request)):
            raise HTTPException("Another site's page may not use this preview.", status_code=403)
        return pass_

    async def _forward(self, visitor: Peer, request: h11.Request, pass_: Pass) -> None:
        mark = self._news.mark()
        seat = await self._seat(pass_)
        headers = self._inwards(request, pass_.port)
        inner = h11.Request(method=request.method, target=request.target, headers=headers)
        async with (
            asyncio.timeout(pass_.expires - time.time()),
            open_tunnel(self._tasks.bus, seat.machine, Connection(seat.computer, pass_.port)) as tunnel,
        ):
            is_framed = f"{_COOKIE}{_FRAMED}=" in _header(request, b"cookie")
            await until_first_ends(
                exchange(visitor, Peer.app(tunnel), inner, partial(self._outwards, pass_, is_framed)),
                self._until_withdrawn(pass_, seat, mark),
            )

    async def _seat(self, pass_: Pass) -> Seat:
        maker = await caller_of(self._tasks.database, pass_.actor)
        with suppress(NotFoundException):
            seat = await pass_.watched.seat_now(self._tasks, maker)
            if maker.may("operator", seat.workspace):
                return seat
        raise HTTPException(_WITHDRAWN, status_code=404)

    async def _until_withdrawn(self, pass_: Pass, seat: Seat, mark: asyncio.Event) -> None:
        while True:
            mark = await self._news.after(mark)
            with suppress(Unavailable):
                if not (await caller_of(self._tasks.database, pass_.actor)).may("operator", seat.workspace):
                    return

    def _inwards(self, request: h11.Request, port: int) -> list[Header]:
        """As from a browser inside the sandbox, since dev servers refuse other hosts and origins."""
        own = {b"host": b"localhost:%d" % port, b"origin": b"http://localhost:%d" % port}
        headers = []
        for name, value in request.headers.raw_items():
            if name.lower().startswith(_FORWARDING):
                continue
            if name.lower() == b"cookie":
                crumbs = (crumb.strip() for crumb in value.split(b";"))
                value = b"; ".join(each for each in crumbs if not each.startswith(_OURS))
            if value and not self._passes.reveals_token(value) and ENTRANCE.encode() not in value:
                headers.append((name, own.get(name.lower(), value)))
        return headers if _header(request, b"upgrade") else closing(headers)

    def _outwards(self, pass_: Pass, is_framed: bool, header: Header) -> Header:
        name, value = header
        if name.lower() == b"location":
            inside = rb"^http://(localhost|127\.0\.0\.1):%d(?=[/?#]|$)" % pass_.port
            return name, re.sub(inside, self._passes.origin(pass_).encode(), value)
        if name.lower() == b"set-cookie":  # For this preview alone.
            value = re.sub(rb"(?i);\s*domain\s*=[^;]*", b"", value).strip()
            return name, value + _IN_A_FRAME if is_framed else value  # The last of an attribute counts.
        return header


def _header(request: h11.Request, name: bytes) -> str:
    return b"; ".join(value for each, value in request.headers if each == name).decode("latin-1")


def _is_visit(request: h11.Request) -> bool:
    return _header(request, b"sec-fetch-mode") == "navigate"
