"""A bucket in S3-compatible storage. Its client is imported only where one is configured."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta
from typing import IO, Any

from deskhand.runtime.errors import SetupError, Unavailable
from deskhand.runtime.settings import Settings
from deskhand.runtime.text import shorten

_PART_BYTES = 8 * 2**20
_PROBE = "deskhand-check"
_ROLE_VARIABLES = (
    "AWS_WEB_IDENTITY_TOKEN_FILE",
    "AWS_CONTAINER_CREDENTIALS_RELATIVE_URI",
    "AWS_CONTAINER_CREDENTIALS_FULL_URI",
)
_KEYS = "AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY"
# The first that is found in the client's message says what to mend. Anything else is an outage.
_FAULTS = {
    "NoSuchBucket": "there is no such bucket. Create it, or correct DESKHAND_BLOB_URL",
    "InvalidAccessKeyId|SignatureDoesNotMatch|ExpiredToken": f"it refuses the credentials. Correct {_KEYS}",
    "PermanentRedirect|AuthorizationHeaderMalformed|redirect without LOCATION": (
        "it is in another region. Correct AWS_REGION"
    ),
    "RequestTimeTooSkewed": "this machine's clock is wrong. Set it",
    "AccessDenied|403 Forbidden|401 Unauthorized": (
        f"access is denied. Check that the bucket exists, and that {_KEYS} may read, write and delete in it"
    ),
    "InvalidCertificate": "its certificate is not trusted. Name its authority's file in AWS_CA_BUNDLE",
}


class BucketRefuses(Unavailable):
    """Only the operator can mend it. Work waits for that as for the end of an outage."""


class NoSuchObject(Exception):
    pass


class Bucket:
    def __init__(self, settings: Settings) -> None:
        from obstore.exceptions import BaseError
        from obstore.store import S3Store

        self.url = settings.blob_url or ""
        name, _, prefix = self.url.removeprefix("s3://").partition("/")
        try:
            self._store = S3Store(
                name,
                prefix=prefix.strip("/") or None,
                config=_config(settings),
                client_options=_client_options(settings),
                retry_config={"max_retries": 1, "retry_timeout": timedelta(seconds=5)},
            )
        except (BaseError, ValueError) as error:
            raise SetupError(f"Cannot use {self.url}: {_gist(error)}. Check DESKHAND_BLOB_URL.") from None

    async def put(self, name: str, file: IO[bytes]) -> None:
        size = file.seek(0, os.SEEK_END)
        file.seek(0)
        content = file.read() if size <= _PART_BYTES else iter(lambda: file.read(_PART_BYTES), b"")
        with self._explaining():
            await self._store.put_async(name, content, chunk_size=_PART_BYTES, max_concurrency=2)

    async def get(self, name: str, start: int, end: int) -> bytes:
        with self._explaining(may_lack=True):
            data = bytes(await self._store.get_range_async(name, start=start, end=end))
        if len(data) != end - start:
            raise NoSuchObject
        return data

    async def delete(self, names: Sequence[str]) -> None:
        with self._explaining():
            await self._store.delete_async(names)

    async def check(self) -> None:
        """Raises `SetupError` for what needs mending, and `Unavailable` for an outage."""
        try:
            with self._explaining():
                await self._store.put_async(_PROBE, b"ok")
                await self._store.get_range_async(_PROBE, start=0, end=2)
                await self._store.delete_async([f"{_PROBE}-absent"])  # Another may be reading the probe.
        except BucketRefuses as error:
            raise SetupError(str(error)) from None

    @contextmanager
    def _explaining(self, *, may_lack: bool = False) -> Iterator[None]:
        from obstore.exceptions import BaseError

        try:
            yield
        except (BaseError, OSError) as error:
            for signs, fault in _FAULTS.items():
                if re.search(signs, str(error)):
                    raise BucketRefuses(f"Cannot use {self.url}: {fault}.") from None
            if may_lack and isinstance(error, FileNotFoundError):
                raise NoSuchObject from None
            raise Unavailable(f"The blob store {self.url} does not answer: {_gist(error)}") from None


def _config(settings: Settings) -> Any:
    if bool(settings.aws_access_key_id) != bool(settings.aws_secret_access_key):
        raise SetupError(f"Set both {_KEYS}, or neither.")
    # With nothing else to go by, the client asks the cloud's metadata address. Only AWS has one for it.
    on_aws = not settings.aws_endpoint_url or ".amazonaws.com" in settings.aws_endpoint_url
    may_ask = on_aws and os.environ.get("AWS_EC2_METADATA_DISABLED", "").lower() != "true"
    if not (settings.aws_access_key_id or may_ask or any(map(os.environ.get, _ROLE_VARIABLES))):
        raise SetupError(f"DESKHAND_BLOB_URL needs credentials. Set {_KEYS}.")
    if not re.fullmatch(r"https?://[^\s@]+", settings.aws_endpoint_url or "https://aws"):
        raise SetupError("AWS_ENDPOINT_URL is not valid. Write it as https://HOST:PORT.")
    config = {
        "access_key_id": settings.aws_access_key_id,
        "secret_access_key": settings.aws_secret_access_key,
        "session_token": settings.aws_session_token,
        "region": settings.aws_region,
        "endpoint": (settings.aws_endpoint_url or "").rstrip("/"),
    }
    return {name: value for name, value in config.items() if value}


def _client_options(settings: Settings) -> Any:
    options: dict[str, object] = {
        "allow_http": (settings.aws_endpoint_url or "").startswith("http://"),
        "connect_timeout": timedelta(seconds=3),
        "timeout": timedelta(seconds=30),
    }
    if path := settings.aws_ca_bundle:
        try:
            options["root_certificate"] = path.expanduser().read_bytes()
        except OSError as error:
            raise SetupError(f"Cannot read {path}: {error.strerror}. Correct AWS_CA_BUNDLE.") from None
    return options


def _gist(error: Exception) -> str:
    return shorten(str(error).partition("\n")[0], 300)
