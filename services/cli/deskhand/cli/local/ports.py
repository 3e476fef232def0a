"""Picking and checking TCP ports."""

import errno
import socket

from deskhand.runtime.errors import SetupError

LOOPBACK = "127.0.0.1"


def free_port() -> int:
    with socket.create_server((LOOPBACK, 0)) as listener:
        return int(listener.getsockname()[1])


def require_free(host: str, port: int) -> None:
    try:
        socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET).close()
    except (OSError, TypeError) as error:  # A name that IDNA cannot encode is a TypeError.
        raise SetupError(_why_not(host, port, getattr(error, "errno", None))) from None


def _why_not(host: str, port: int, number: int | None) -> str:
    another = "choose another with DESKHAND_PORT"
    if number == errno.EADDRINUSE:
        return (
            f"Port {port} on {host} is in use by another program, or by the stack of another "
            f"DESKHAND_DATA_DIR. Stop that, or {another}."
        )
    if number == errno.EACCES:
        return f"Port {port} is reserved for root: {another}."
    return f"{host} is not an address of this machine. Set DESKHAND_HOST to one that is, such as {LOOPBACK}."
