"""All that a machine needs to join a server, as one word that survives copying and pasting."""

import base64
import zlib
from contextlib import suppress
from typing import Annotated, Self

import msgspec
from msgspec import Meta, Struct

from deskhand.bus.pinning import with_pin
from deskhand.runtime.errors import SetupError

NEW_TOKEN = "`deskhand computers join-token` on the server"
_PREFIX = "dh1."


class JoinToken(Struct, frozen=True, array_like=True):
    machine: Annotated[str, Meta(pattern=r"^[a-z0-9-]+$")]
    password: str
    servers: tuple[str, ...]  # Each is scheme://host:port.
    certificate: bytes = b""  # DER.

    @property
    def url(self) -> str:
        login = f"://{self.machine}:{self.password}@"
        return with_pin(",".join(server.replace("://", login) for server in self.servers), self.certificate)

    @property
    def address(self) -> str:
        return ", ".join(server.partition("://")[2] for server in self.servers)

    def encode(self) -> str:
        body = msgspec.msgpack.encode(self)
        return _PREFIX + base64.urlsafe_b64encode(body + _checksum(body)).decode().rstrip("=")

    @classmethod
    def decode(cls, text: str) -> Self:
        word = "".join(text.split())  # Mail and terminals fold long lines.
        with suppress(ValueError):
            raw = base64.urlsafe_b64decode(word.removeprefix(_PREFIX) + "==")
            if word.startswith(_PREFIX) and raw[-4:] == _checksum(raw[:-4]):
                return msgspec.msgpack.decode(raw[:-4], type=cls)
        raise SetupError(
            f"The join token is damaged or cut short. Copy all of it, from `{_PREFIX}` on, "
            f"or make another with {NEW_TOKEN}."
        )

    def __repr__(self) -> str:
        return f"JoinToken({self.machine})"


def _checksum(body: bytes) -> bytes:
    return zlib.crc32(body).to_bytes(4)
