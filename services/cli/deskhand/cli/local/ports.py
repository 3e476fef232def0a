"""Picking and checking TCP ports."""

import errno
import socket
from contextlib import suppress
from ipaddress import ip_address

from deskhand.runtime.errors import SetupError

LOOPBACK = "127.0.0.1"


def authority(host: str, port: int) -> str:
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


def is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ip_address(host).is_loopback
    return host == "localhost"


def free_port() -> int:
    with socket.create_server((LOOPBACK, 0)) as listener:
        return int(listener.getsockname()[1])


def is_free(host: str, port: int) -> bool:
    with suppress(SetupError):
        require_free(host, port)
        return True
    return False


def require_free(host: str, port: int, prefix: str = "DESKHAND") -> None:
    """`prefix` starts the names of the two variables that chose them."""
    try:
        socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET).close()
    except (OSError, TypeError) as error:  # A name that IDNA cannot encode is a TypeError.
        raise SetupError(_why_not(host, port, getattr(error, "errno", None), prefix)) from None


def _why_not(host: str, port: int, number: int | None, prefix: str) -> str:
    another = f"choose another with {prefix}_PORT"
    if number == errno.EADDRINUSE:
        return (
            f"Port {port} on {host} is in use by another program, or by the stack of another "
            f"DESKHAND_DATA_DIR. Stop that, or {another}."
        )
    if number == errno.EACCES:
        return f"Port {port} is reserved for root: {another}."
    return f"{host} is not an address of this machine. Set {prefix}_HOST to one that is, such as {LOOPBACK}."
