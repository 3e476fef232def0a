"""Whose certificate the bus must show. Given a context, the client never talks in the clear."""

import ssl
from pathlib import Path

import nats.errors

from deskhand.bus.pinning import pinned
from deskhand.runtime.errors import SetupError
from deskhand.runtime.saved import decode_saved


def tls_for(url: str, ca_file: Path | None) -> ssl.SSLContext | None:
    """None leaves it to the URL: `tls://` insists on TLS, by the system's authorities."""
    if (context := pinned(url)) or ca_file is None:
        return context
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    try:
        text = decode_saved(ca_file.expanduser().read_bytes())
        context.load_verify_locations(cadata=text.encode("ascii", "ignore").decode())
    except (ssl.SSLError, ValueError):
        raise SetupError(f"{ca_file} holds no certificate as PEM. Correct DESKHAND_NATS_CA_FILE.") from None
    except OSError as error:
        raise SetupError(f"Cannot read {ca_file}: {error.strerror}. Correct DESKHAND_NATS_CA_FILE.") from None
    return context


def distrust(fault: Exception) -> str | None:
    """What to tell the operator, if `fault` is that the server could not prove who it is."""
    if isinstance(fault, nats.errors.SecureConnWantedError):
        return (
            "The bus offers no TLS, so nothing was sent to it. Turn TLS on there, "
            "or use a nats:// address and unset DESKHAND_NATS_CA_FILE."
        )
    if isinstance(fault, ssl.SSLCertVerificationError):
        return (
            f"The bus's certificate is not trusted ({fault.verify_message.rstrip('.')}), so nothing was sent "
            "to it. Set DESKHAND_NATS_CA_FILE to the authority that signed it, and dial a name that it holds."
        )
    return None
