"""Whether the server takes a machine's token, and whether that machine is alone in using it.

Two desktopd under one id would both obey each command. So each calls a roll on a subject of that id,
over a small connection of its own, and the one that started later leaves.
"""

import asyncio
import secrets
import socket
import ssl
import time
from collections.abc import AsyncIterator, Awaitable
from contextlib import asynccontextmanager, suppress

import msgspec
import nats.errors
from msgspec import Struct
from nats.aio.client import Client
from nats.aio.msg import Msg

from deskhand.bus.desks import hears
from deskhand.bus.trust import distrust, tls_for
from deskhand.cli.join_token import NEW_TOKEN, JoinToken
from deskhand.runtime.errors import SetupError, Unavailable
from deskhand.runtime.settings import load_settings

_CONNECT_S = 10
_ROLL_S = 2.0
_TIE_S = 1.0  # Two that started this close together both leave, which is safer than neither.


class Revoked(SetupError):
    pass


class _Presence(Struct, frozen=True):
    process: str
    host: str
    uptime_s: float


def roll_subject(machine: str) -> str:
    return f"{hears(machine)}.roll"


async def is_accepted(token: JoinToken) -> bool:
    """Raises `Unavailable` if the server cannot say."""
    with suppress(Revoked):
        async with _connected(token):
            return True
    return False


class Standing:
    def __init__(self, token: JoinToken) -> None:
        self._token, self._subject = token, roll_subject(token.machine)
        self._process, self._started_at = secrets.token_hex(8), time.monotonic()

    async def check(self) -> None:
        """Raises `SetupError`, or `Unavailable` where trying again may help."""
        async with _connected(self._token) as client:
            with suppress(nats.errors.Error):  # Nobody answers.
                self._give_way((await client.request(self._subject, self._presence(), _ROLL_S)).data)

    async def guard(self, work: Awaitable[None]) -> None:
        """Do `work` for as long as this machine is in good standing."""
        working, watching = asyncio.ensure_future(work), asyncio.create_task(self._watch())
        try:
            first, _ = await asyncio.wait([working, watching], return_when=asyncio.FIRST_COMPLETED)
        finally:
            working.cancel()
            watching.cancel()
            await asyncio.gather(working, watching, return_exceptions=True)
        if working in first and working.exception():
            with suppress(Unavailable):
                await self.check()  # It knows better than desktopd why a bus hangs up.
        first.pop().result()

    async def _watch(self) -> None:
        while True:
            with suppress(Unavailable, nats.errors.Error, OSError):
                async with _connected(self._token) as client:
                    await self._call_roll(client)
            await asyncio.sleep(_ROLL_S)

    async def _call_roll(self, client: Client) -> None:
        calls: asyncio.Queue[Msg] = asyncio.Queue()
        await client.subscribe(self._subject, cb=calls.put)
        while True:
            await client.publish(self._subject, self._presence())
            with suppress(TimeoutError):
                async with asyncio.timeout(_ROLL_S):
                    await self._answer(client, calls)

    async def _answer(self, client: Client, calls: asyncio.Queue[Msg]) -> None:
        while call := await calls.get():
            if call.reply:
                await client.publish(call.reply, self._presence())
            else:
                self._give_way(call.data, unless_older=True)

    def _presence(self) -> bytes:
        return msgspec.json.encode(_Presence(self._process, socket.gethostname(), self._uptime_s))

    @property
    def _uptime_s(self) -> float:
        return time.monotonic() - self._started_at

    def _give_way(self, heard: bytes, *, unless_older: bool = False) -> None:
        other = msgspec.json.decode(heard, type=_Presence)
        if other.process == self._process or (unless_older and self._uptime_s > other.uptime_s + _TIE_S):
            return
        raise SetupError(
            f"Machine {self._token.machine} is already running on {other.host!r}, and a token is for one "
            f"machine. Stop that one, or make a token for this one with {NEW_TOKEN}."
        )


@asynccontextmanager
async def _connected(token: JoinToken) -> AsyncIterator[Client]:
    client, faults = Client(), []

    async def note(error: Exception) -> None:
        faults.append(error)

    try:
        try:
            await client.connect(
                token.url.split(","),
                tls=tls_for(token.url, load_settings().nats_ca_file),
                inbox_prefix=roll_subject(token.machine),
                allow_reconnect=False,
                max_reconnect_attempts=1,
                reconnect_time_wait=0,
                connect_timeout=_CONNECT_S,
                ping_interval=5,
                error_cb=note,
            )
        except (nats.errors.Error, OSError, ValueError) as error:
            raise _explain(token, faults[-1] if faults else error) from None
        yield client
    finally:
        with suppress(nats.errors.Error, OSError, RuntimeError):
            await client.close()


def _explain(token: JoinToken, fault: Exception) -> Exception:
    if "authorization violation" in str(fault).lower():
        return Revoked(
            f"The server refuses machine {token.machine}: its token was revoked, or never added to the bus. "
            f"Make another with {NEW_TOKEN}."
        )
    if not token.certificate and (why := distrust(fault)):
        return Unavailable(why)
    if isinstance(fault, ssl.SSLCertVerificationError | nats.errors.SecureConnWantedError):
        return Unavailable(
            f"What answers at {token.address} cannot prove that it is the server that made this token, so "
            f"nothing was sent to it. Check the address, or make another token with {NEW_TOKEN}."
        )
    return Unavailable(
        f"Cannot reach the server at {token.address} ({str(fault) or 'no answer'}). Check that it is up and "
        "that its firewall lets this port in. For another address, make a token with `join-token --address`."
    )
